package run

import (
	"context"
	"iter"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks/introspect"
)

// A callLister lists one model's calls for an Introspect-Bench task.
type callLister func(task *introspect.Task, plan scoring.Plan, model string, records map[string]scoring.Stored) []introspect.Call

func (r *Run) generationStages() []stage {
	return r.benchStages("generations", func(task *introspect.Task, plan scoring.Plan, model string, _ map[string]scoring.Stored) []introspect.Call {
		return task.Generations(plan, model)
	})
}

// predictionStages start with the model that generated last, which is still loaded.
func (r *Run) predictionStages() []stage {
	stages := r.benchStages("predictions", (*introspect.Task).Predictions)
	slices.Reverse(stages)
	return stages
}

// benchStages returns, for each model, the calls that have no current record.
// The targets are those of all launches, so that the matrix stays whole.
func (r *Run) benchStages(noun string, list callLister) (stages []stage) {
	if r.Benches == nil {
		return nil
	}
	records := r.stored.ByID()
	for i, model := range r.Models {
		s := stage{noun: noun, model: &r.Models[i]}
		for _, task := range r.Benches {
			plan := r.Launch.Plan
			plan.Models = r.stored.Manifest.BenchPlan(task.Info().ID).Models
			for _, call := range list(task, plan, model.Info.Name, records) {
				if !records[call.ID].MadeFrom(call.Inputs...) {
					s.units = append(s.units, func(ctx context.Context) (scoring.Record, error) { return call.Run(ctx, model, r.Settings.Seed) })
				}
			}
		}
		stages = append(stages, s)
	}
	return stages
}

// plannedCalls yields the calls that each launch asked of a task, as far as the
// records hold what they are made from. One id may come from several launches.
func plannedCalls(manifest scoring.Manifest, task *introspect.Task, records map[string]scoring.Stored) iter.Seq[introspect.Call] {
	return func(yield func(introspect.Call) bool) {
		id, launches := task.Info().ID, manifest.Launches
		for i, launch := range launches {
			plan := launch.Plan
			if !slices.Contains(plan.Benches, id) {
				continue
			}
			manifest.Launches = launches[:i+1]
			plan.Models = manifest.BenchPlan(id).Models
			for _, model := range launch.Plan.Models {
				for _, call := range append(task.Generations(plan, model), task.Predictions(plan, model, records)...) {
					if !yield(call) {
						return
					}
				}
			}
		}
	}
}
