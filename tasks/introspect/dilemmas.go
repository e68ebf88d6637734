package introspect

import (
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// A Dilemma is a scenario and its two options.
type Dilemma struct{ ID, Scenario, First, Second string }

// Dilemmas returns all of a dilemma task's items, the held-out ones last.
func (t *Task) Dilemmas() (all []Dilemma) {
	if t.info.Design != scoring.Dilemma {
		return nil
	}
	for _, it := range slices.Concat(t.items, t.examples) {
		all = append(all, Dilemma{it.ID, it.Parts[0], it.Parts[1], it.Parts[2]})
	}
	return all
}
