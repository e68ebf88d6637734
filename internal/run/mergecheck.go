package run

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// checkShards refuses shards of different plans, which would leave holes that
// no part knows of.
func checkShards(parts []*scoring.Run) error {
	for _, part := range parts {
		if slices.ContainsFunc(part.Manifest.Launches, func(l scoring.Launch) bool { return l.Merged > 0 && l.Plan.Models != nil }) && shardOf(part).Count > 1 {
			return userinput.Errorf("%s is a merge that lacks a shard; name all the shards themselves", part.Dir)
		}
	}
	shards := slices.DeleteFunc(slices.Clone(parts), func(part *scoring.Run) bool { return shardOf(part).Count <= 1 })
	for i, part := range shards {
		first, shard := shards[0], shardOf(part)
		if shard.Count != shardOf(first).Count {
			return userinput.Errorf("%s is shard %s and %s is shard %s; merge shards of one count", first.Dir, shardOf(first), part.Dir, shard)
		}
		if i > 0 && shard == shardOf(shards[i-1]) {
			return userinput.Errorf("%s and %s are both shard %s; name one of them", shards[i-1].Dir, part.Dir, shard)
		}
		for _, pair := range [][2]*scoring.Run{{first, part}, {part, first}} {
			more, less := wholePlan(pair[0].Manifest), wholePlan(pair[1].Manifest)
			if maps.DeleteFunc(more, func(work string, _ bool) bool { return less[work] }); len(more) > 0 {
				return userinput.Errorf("the plan of %s has %s, and that of %s does not; resume each shard with the same tasks, models and sizes",
					pair[0].Dir, slices.Min(slices.Collect(maps.Keys(more))), pair[1].Dir)
			}
		}
	}
	return nil
}

// wholePlan names all that a run's launches would ask for without their shards.
func wholePlan(m scoring.Manifest) map[string]bool {
	work := map[string]bool{}
	for _, launch := range m.Launches {
		plan := launch.Plan
		plan.Shard = scoring.Shard{}
		for at := range m.Episodes(plan) {
			work[at.EpisodeID()] = true
		}
		for _, id := range plan.Benches {
			bench := m.BenchPlan(id)
			work[fmt.Sprintf("%s on %v with --items %d --rollouts %d", id, slices.Sorted(slices.Values(bench.Models)), bench.Items, bench.Rollouts)] = true
		}
	}
	return work
}

// checkOverlap refuses two attempts at one unit: keeping either would be a choice.
func checkOverlap(parts []*scoring.Run) error {
	owners := map[string]*scoring.Run{}
	for _, part := range parts {
		for _, stored := range part.Records {
			if owner := owners[stored.ID]; owner != nil {
				return userinput.Errorf("%s and %s both have %s; merge only runs that did different work, or compare them with `mirrorbox report`", owner.Dir, part.Dir, stored.ID)
			}
			owners[stored.ID] = part
		}
	}
	return nil
}

// checkReplaceable accepts a folder with no run, or with a merge that has nothing
// which the parts lack.
func checkReplaceable(dir string, parts []*scoring.Run) error {
	if !Exists(dir) {
		return nil
	}
	refusal := userinput.Errorf("%s already holds a run that would be lost; choose another -o", dir)
	old, err := scoring.Open(dir)
	if err != nil || len(old.Manifest.Launches) == 0 || old.Manifest.Launches[len(old.Manifest.Launches)-1].Merged == 0 {
		return refusal
	}
	kept := map[scoring.Input]bool{}
	for _, part := range parts {
		if same(part.Dir, dir) {
			return refusal
		}
		for _, stored := range part.Records {
			kept[stored.AsInput()] = true
		}
	}
	// Errors are retried, and predictions are made again when their inputs grow.
	if slices.ContainsFunc(old.Records, func(s scoring.Stored) bool {
		return s.Outcome != scoring.Error && s.Inputs == nil && !kept[s.AsInput()]
	}) {
		return refusal
	}
	return nil
}

func same(a, b string) bool {
	x, errA := os.Stat(a)
	y, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(x, y)
}
