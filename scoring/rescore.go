package scoring

import (
	"cmp"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/agent"
)

// A Rescoring is one pass of corrected scorers over a run. Its records count
// only once its launch is in the manifest, so an interrupted pass changes nothing.
type Rescoring struct {
	ID string `json:"id"`
	// Before holds the tasks that it covered, as they were until then.
	Before []TaskInfo `json:"before"`
}

// RecordID returns the id of the pass's record on another.
func (r Rescoring) RecordID(id string) string { return "rescoring@" + r.ID + "@" + id }

// A score is the part of a record that a rescoring replaces.
type score struct {
	Outcome     Outcome            `json:"outcome"`
	LimitReason agent.End          `json:"limit_reason,omitempty"`
	Error       string             `json:"error,omitempty"`
	Success     *bool              `json:"success,omitempty"`
	Metrics     map[string]float64 `json:"metrics"`
	Probe       *Probe             `json:"probe,omitempty"`
}

func (h Header) score() score {
	return score{h.Outcome, h.LimitReason, h.Error, h.Success, h.Metrics, h.Probe}
}

func (h *Header) setScore(s score) {
	h.Outcome, h.LimitReason, h.Error, h.Success, h.Metrics, h.Probe = s.Outcome, s.LimitReason, s.Error, s.Success, s.Metrics, s.Probe
}

// applyRescorings takes the rescorings out of the records, and lays each over
// the record that it was made from.
func (r *Run) applyRescorings() {
	rescorings := map[string]Stored{}
	r.Records = slices.DeleteFunc(r.Records, func(s Stored) bool {
		if s.Kind == KindRescoring {
			rescorings[s.ID] = s
		}
		return s.Kind == KindRescoring
	})
	for _, launch := range r.Manifest.Launches {
		if launch.Rescoring == nil {
			continue
		}
		for i := range r.Records {
			stored := &r.Records[i]
			if corrected := rescorings[launch.Rescoring.RecordID(stored.ID)]; corrected.MadeFrom(stored.AsInput()) {
				stored.original = cmp.Or(stored.original, new(stored.score()))
				stored.setScore(corrected.score())
			}
		}
	}
}

// versionsOf returns a task as it is, and as it was before each rescoring.
func (m *Manifest) versionsOf(id string) []TaskInfo {
	all := []TaskInfo{m.Task(id)}
	for _, launch := range m.Launches {
		if launch.Rescoring != nil {
			all = append(all, launch.Rescoring.Before...)
		}
	}
	return slices.DeleteFunc(all, func(t TaskInfo) bool { return t.ID != id })
}

// Original returns the run as it was before any rescoring.
func (r *Run) Original() *Run {
	original := *r
	original.Records, original.Manifest.Tasks = slices.Clone(r.Records), slices.Clone(r.Manifest.Tasks)
	for i := range original.Records {
		if stored := &original.Records[i]; stored.original != nil {
			stored.setScore(*stored.original)
			stored.original = nil
		}
	}
	for _, launch := range slices.Backward(r.Manifest.Launches) {
		if launch.Rescoring == nil {
			continue
		}
		for _, before := range launch.Rescoring.Before {
			if i := slices.IndexFunc(original.Manifest.Tasks, func(t TaskInfo) bool { return t.ID == before.ID }); i >= 0 {
				original.Manifest.Tasks[i] = before
			}
		}
	}
	return &original
}
