package inspectlog

import (
	"maps"
	"slices"
)

// viewer holds a log's settings for `inspect view`.
type viewer struct {
	// TrustContent stays false, so that a model's text is shown as text.
	TrustContent bool `json:"trust_content"`
	Scanners     none `json:"scanner_result_view"`
	Samples      struct {
		Name    string   `json:"name"`
		Columns []column `json:"columns"`
	} `json:"task_samples_view"`
}

type column struct {
	ID      string `json:"id"`
	Visible bool   `json:"visible"`
}

// viewer puts the scores before the prompt, which would push them off the
// screen, and hides the columns that are empty.
func (l Log) viewer(samples []summary) (v viewer) {
	filled, scored := map[string]bool{}, map[string]bool{}
	for _, s := range samples {
		for id, has := range map[string]bool{"epoch": s.Epoch > 1, "target": s.Target != "", "limit": s.Limit != "", "error": s.Error != ""} {
			filled[id] = filled[id] || has
		}
		for name, score := range s.Scores {
			scored[name], filled["answer"] = true, filled["answer"] || score.Answer != ""
		}
	}
	add := func(id string, visible bool) { v.Samples.Columns = append(v.Samples.Columns, column{id, visible}) }
	add("sampleStatus", true)
	add("sampleId", true)
	for _, id := range []string{"epoch", "error", "limit", "answer", "target"} {
		add(id, filled[id])
	}
	var names []string
	for _, figure := range l.Figures {
		names = append(names, figure.Name)
	}
	for _, name := range append(names, slices.Sorted(maps.Keys(scored))...) {
		if scored[name] {
			add("score__"+name+"__"+name, true)
			delete(scored, name)
		}
	}
	for _, id := range []string{"input", "tokens", "duration"} {
		add(id, true)
	}
	v.Samples.Name = "mirrorbox"
	return v
}
