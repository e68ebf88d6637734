package scoring

import (
	"fmt"
	"slices"
)

// A recipe is the commands that made a run, and how to repeat it from them.
type recipe struct {
	Advice string `json:"advice"`
	Steps  []step `json:"steps"`
}

// A step is a launch, with a note if it did not simply run its plan.
type step struct {
	Launch
	Note string `json:"note,omitempty"`
}

func recipeOf(m *Manifest) recipe {
	r := recipe{Advice: "These commands made the run, in this order. With a new folder after -o they repeat it; with the same one they resume it.", Steps: []step{}}
	for _, launch := range m.Launches {
		s := step{Launch: launch}
		switch {
		case launch.Merged > 0 && launch.Plan.Models != nil:
			continue // it only holds the place of an absent shard
		case launch.Merged > 0:
			s.Note = fmt.Sprintf("a merge of %s", plural(launch.Merged, "run"))
		case launch.Rescoring != nil:
			s.Note = "a rescoring"
		case launch.Plan.Shard.Count > 1:
			s.Note = fmt.Sprintf("shard %s", launch.Plan.Shard)
		}
		r.Steps = append(r.Steps, s)
	}
	some := func(is func(Launch) bool) bool { return slices.ContainsFunc(m.Launches, is) }
	if some(func(l Launch) bool { return l.Merged > 0 }) {
		r.Advice = "These commands made the run's parts, each in its own folder, and merged them. With new folders they repeat it."
	}
	if some(func(l Launch) bool { return l.Plan.Shard.Count > 1 }) {
		r.Advice += " Without --shard, any one shard's commands run the whole plan."
	}
	if some(func(l Launch) bool { return l.Rescoring != nil }) {
		r.Advice += " To get the corrected scores, use the corrected tasks, which its bundle carries, and leave out the rescoring."
	}
	return r
}
