package scoring

import (
	"iter"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/agent"
)

// A Plan is the work that a launch asked for.
type Plan struct {
	Models  []string      `json:"models"`
	Tasks   []string      `json:"tasks"`
	Cells   []Cell        `json:"cells"`
	Prompts []agent.Style `json:"prompts"`
	Epochs  int           `json:"epochs"`
	// SkipEpochs is the number of epochs that come before the plan's own.
	SkipEpochs int `json:"skip_epochs,omitempty"`
	// Benches are the Introspect-Bench tasks, which Items and Rollouts size.
	Benches  []string `json:"benches,omitempty"`
	Items    int      `json:"items,omitempty"`
	Rollouts int      `json:"rollouts,omitempty"`
	// Studies are sized by Items too.
	Studies []string `json:"studies,omitempty"`
	// Shard narrows all that to one part.
	Shard Shard `json:"shard,omitzero"`
}

// BenchPlan returns all that the launches have asked of an Introspect-Bench task.
func (m *Manifest) BenchPlan(id string) (all Plan) {
	for _, launch := range m.Launches {
		if plan := launch.Plan; slices.Contains(plan.Benches, id) {
			all.Items, all.Rollouts = max(all.Items, min(plan.Items, m.Task(id).Items)), max(all.Rollouts, plan.Rollouts)
			for _, model := range plan.Models {
				if !slices.Contains(all.Models, model) {
					all.Models = append(all.Models, model)
				}
			}
		}
	}
	return all
}

// Episodes yields a plan's episodes, model by model. Within a model it goes
// epoch by epoch, so that an interrupted run is still a balanced sample.
func (m *Manifest) Episodes(plan Plan) iter.Seq[Coordinates] {
	var round []Coordinates
	for _, id := range plan.Tasks {
		cells := []Cell{{}}
		if m.Task(id).Hinted {
			cells = plan.Cells
		}
		for _, cell := range cells {
			for _, prompt := range plan.Prompts {
				round = append(round, Coordinates{Task: id, Cell: cell, Prompt: prompt})
			}
		}
	}
	return func(yield func(Coordinates) bool) {
		for _, model := range plan.Models {
			for epoch := range plan.Epochs {
				for _, at := range round {
					if at.Model, at.Epoch = model, plan.SkipEpochs+epoch+1; plan.Shard.hasEpisode(at) && !yield(at) {
						return
					}
				}
			}
		}
	}
}

// Planned yields, once each, the episodes that any launch has asked for.
func (m *Manifest) Planned() iter.Seq[Coordinates] {
	return func(yield func(Coordinates) bool) {
		seen := map[Coordinates]bool{}
		for _, launch := range m.Launches {
			for at := range m.Episodes(launch.Plan) {
				if !seen[at] && !yield(at) {
					return
				}
				seen[at] = true
			}
		}
	}
}
