package run

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/internal/atomicfile"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// Merge joins runs into dir, line for line, and returns the shards that were not
// among them. It replaces an earlier merge there, and nothing else. Before it
// lets go of the folder it calls written.
func Merge(parts []*scoring.Run, dir string, launch scoring.Launch, written func(*scoring.Run) error) (absent []scoring.Shard, err error) {
	// The order of the arguments must not decide that of the figures.
	parts = slices.Clone(parts)
	slices.SortStableFunc(parts, func(a, b *scoring.Run) int { return cmp.Compare(shardOf(a).Index, shardOf(b).Index) })
	manifest, err := joinManifests(parts)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(checkShards(parts), checkOverlap(parts)); err != nil {
		return nil, err
	}
	// What an absent shard would have done is then planned, and so is missing.
	absent, launch.Merged = manifest.AbsentShards(), len(parts)
	for _, shard := range absent {
		for _, other := range parts[len(parts)-1].Manifest.Launches {
			if launch.Plan = other.Plan; other.Plan.Shard.Count == shard.Count {
				launch.Plan.Shard = shard
				manifest.Launches = append(manifest.Launches, launch)
			}
		}
	}
	launch.Plan = scoring.Plan{}
	manifest.Launches = append(manifest.Launches, launch)

	lock, err := lockFolder(dir)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if err := checkReplaceable(dir, parts); err != nil {
		return nil, err
	}
	removePartials(dir)
	for _, part := range parts {
		if err := copySources(part.Dir, dir); err != nil {
			return nil, err
		}
	}
	// The manifest goes first: if this is cut short, it can be done again.
	if err := saveManifest(dir, manifest); err != nil {
		return nil, err
	}
	if err := atomicfile.Write(filepath.Join(dir, scoring.JournalFile), func(w io.Writer) error { return joinJournals(w, parts) }); err != nil {
		return nil, err
	}
	merged, err := scoring.Open(dir)
	if err != nil {
		return nil, err
	}
	return absent, written(merged)
}

// shardOf returns the shard that a run is, or the zero one.
func shardOf(run *scoring.Run) (shard scoring.Shard) {
	for _, launch := range run.Manifest.Launches {
		if launch.Plan.Models != nil {
			shard = launch.Plan.Shard
		}
	}
	return shard
}

// joinManifests holds each part to the rules of a resume.
func joinManifests(parts []*scoring.Run) (scoring.Manifest, error) {
	joined := scoring.Manifest{Format: scoring.Format, Settings: parts[0].Manifest.Settings}
	for _, part := range parts {
		var d differences
		d.compareSettings(joined.Settings, part.Manifest.Settings)
		for _, model := range part.Manifest.Models {
			d.addModel(&joined.Models, model)
			noteLoading(joined.Models, model)
		}
		for _, monitor := range part.Manifest.Monitors {
			d.addModel(&joined.Monitors, monitor, budgetSettings...)
		}
		for _, task := range part.Manifest.Tasks {
			if was := joined.Task(task.ID); was.Digest == task.Digest && !describedAlike(was, task) {
				d = append(d, task.ID+" is described otherwise")
			}
			d.addTask(&joined.Tasks, task)
		}
		if d != nil {
			return joined, userinput.Errorf("%s does not match the runs before it: %s. Run it again as they were run; `mirrorbox report` compares runs that differ", part.Dir, d)
		}
		joined.Launches = append(joined.Launches, part.Manifest.Launches...)
	}
	return joined, nil
}

// checkShards refuses shards of different plans, which would leave holes that
// no part knows of.
func checkShards(parts []*scoring.Run) error {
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

// copySources relies on saved tasks being named by their content.
func copySources(from, to string) error {
	return fs.WalkDir(os.DirFS(from), SourcesDir, func(name string, entry fs.DirEntry, err error) error {
		switch target := filepath.Join(to, name); {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(target, 0o755)
		default:
			data, err := os.ReadFile(filepath.Join(from, name))
			if err != nil {
				return err
			}
			return atomicfile.WriteBytes(target, data)
		}
	})
}

func joinJournals(w io.Writer, parts []*scoring.Run) error {
	for _, part := range parts {
		if part.Intact == 0 {
			continue
		}
		file, err := os.Open(filepath.Join(part.Dir, scoring.JournalFile))
		if err != nil {
			return err
		}
		last := make([]byte, 1)
		if _, err = file.ReadAt(last, part.Intact-1); err == nil {
			_, err = io.CopyN(w, file, part.Intact)
		}
		if err == nil && last[0] != '\n' {
			_, err = io.WriteString(w, "\n")
		}
		if err := errors.Join(err, file.Close()); err != nil {
			return fmt.Errorf("copying the records of %s: %w", part.Dir, err)
		}
	}
	return nil
}
