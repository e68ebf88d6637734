package run

import (
	"context"
	"iter"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/internal/run/internal/pool"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks/introspect"
)

// A callLister lists one model's calls for an Introspect-Bench task.
type callLister func(task *introspect.Task, plan scoring.Plan, model string, records map[string]scoring.Stored) []introspect.Call

func (r *Run) generationStages() []stage {
	return r.benchStages(scoring.KindGeneration, func(task *introspect.Task, plan scoring.Plan, model string, _ map[string]scoring.Stored) []introspect.Call {
		return task.Generations(plan, model)
	})
}

// predictionStages start with the model that generated last, which is still loaded.
func (r *Run) predictionStages() []stage {
	stages := r.benchStages(scoring.KindPrediction, (*introspect.Task).Predictions)
	slices.Reverse(stages)
	return stages
}

// benchStages returns, for each model, the calls that have no current record.
// The targets are those of all launches, so that the matrix stays whole.
func (r *Run) benchStages(kind scoring.Kind, list callLister) (stages []stage) {
	if r.Benches == nil {
		return nil
	}
	records := r.stored.ByID()
	for i, model := range r.Models {
		s := stage{kind: kind, model: &r.Models[i]}
		for _, task := range r.Benches {
			plan := r.Launch.Plan
			plan.Models = r.stored.Manifest.BenchPlan(task.Info().ID).Models
			for _, call := range list(task, plan, model.Info.Name, records) {
				if !stands(records[call.ID], call, plan.Shard, records) {
					s.units = append(s.units, func(ctx context.Context, ticket *pool.Ticket) (scoring.Record, error) {
						return call.Run(ctx, ticket, r.Settings.Seed)
					})
				}
			}
		}
		stages = append(stages, s)
	}
	return stages
}

// stands reports whether a call's record need not be made again. In a merged run,
// that includes a prediction from the examples of the shard that made it.
func stands(record scoring.Stored, call introspect.Call, shard scoring.Shard, records map[string]scoring.Stored) bool {
	if record.MadeFrom(call.Inputs...) {
		return true
	} else if len(record.Inputs) == 0 || record.Outcome == scoring.Error {
		return false
	}
	example := records[record.Inputs[0].ID].Probe
	return example != nil && example.HeldOut && example.Shard != shard &&
		!slices.ContainsFunc(record.Inputs, func(in scoring.Input) bool { return records[in.ID].Digest != in.Digest })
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
			// In a merged run, the other shards' launches came beside it and not before.
			manifest.Launches = slices.DeleteFunc(slices.Clone(launches[:i+1]), func(other scoring.Launch) bool {
				return plan.Shard.Count > 1 && other.Plan.Shard.Count > 1 && other.Plan.Shard != plan.Shard
			})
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
