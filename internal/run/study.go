package run

import (
	"context"
	"fmt"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/lens/lensdata"
	"github.com/mirrorbox-eval/mirrorbox/internal/run/internal/pool"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// A Study is a task with no sandbox, whose records need nothing of each other.
type Study interface {
	// Info has its Study set.
	Info() scoring.TaskInfo
	// Kind is that of its records. An answer follows from the replies of the model
	// that Make is given, and can be replayed. A measurement does not.
	Kind() scoring.Kind
	// IDs lists a model's records, of which the plan's Items sets the number.
	IDs(plan scoring.Plan, model string) []string
	// Make makes one of those. With an error, the record is of that error.
	Make(ctx context.Context, id, modelName string, model agent.Model) (scoring.Record, error)
}

func (r *Run) studyStages() (stages []stage) {
	if r.Studies == nil {
		return nil
	}
	records := r.stored.ByID()
	for i, model := range r.Models {
		for _, study := range r.Studies {
			s := stage{kind: study.Kind(), model: &r.Models[i]}
			for _, id := range study.IDs(r.Launch.Plan, model.Info.Name) {
				if !records[id].MadeFrom() {
					s.units = append(s.units, func(ctx context.Context, ticket *pool.Ticket) (scoring.Record, error) {
						return study.Make(ctx, id, model.Info.Name, ticket)
					})
				}
			}
			stages = append(stages, s)
		}
	}
	return stages
}

// studyRedos also returns the ids that were asked for and have no record.
func studyRedos(run *scoring.Run, studies []Study) (redos []redo, missing []string) {
	records, seen := run.ByID(), map[string]bool{}
	for _, study := range studies {
		for _, launch := range run.Manifest.Launches {
			if !slices.Contains(launch.Plan.Studies, study.Info().ID) {
				continue
			}
			for _, model := range launch.Plan.Models {
				for _, id := range study.IDs(launch.Plan, model) {
					if stored, recorded := records[id]; !seen[id] && !recorded {
						missing = append(missing, id)
					} else if !seen[id] {
						redos = append(redos, redo{stored, true, func(ctx context.Context, recorded scoring.Record) (scoring.Record, error) {
							return study.Make(ctx, id, model, modelOf(recorded))
						}})
					}
					seen[id] = true
				}
			}
		}
	}
	return redos, missing
}

// unmeasured names the lens's items that were asked for and have no record. A run
// does not keep their ids, so it gives their places in the list.
func unmeasured(run *scoring.Run) (missing []string) {
	seen := map[scoring.Coordinates]bool{}
	for _, stored := range run.Records {
		seen[stored.Coordinates] = true
	}
	for _, launch := range run.Manifest.Launches {
		if !slices.Contains(launch.Plan.Studies, lensdata.Task) {
			continue
		}
		for _, model := range launch.Plan.Models {
			for i := range min(launch.Plan.Items, run.Manifest.Task(lensdata.Task).Items) {
				if at := (scoring.Coordinates{Task: lensdata.Task, Model: model, Epoch: i + 1}); !seen[at] {
					seen[at], missing = true, append(missing, fmt.Sprintf("item %d of %s for %s", at.Epoch, at.Task, model))
				}
			}
		}
	}
	return missing
}
