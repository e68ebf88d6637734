package run

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/internal/printable"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks"
	"github.com/mirrorbox-eval/mirrorbox/tasks/introspect"
)

// SourcesDir is where a run folder keeps its tasks, so that it can be replayed
// when they have changed, or on a machine that never had them.
const SourcesDir = "tasks"

// Sources are the tasks of a run.
type Sources struct {
	Tasks   []*tasks.Task
	Benches []*introspect.Task
}

// Save adds the tasks to the [SourcesDir] of a folder.
func (s Sources) Save(dir string) error {
	dir = filepath.Join(dir, SourcesDir)
	for _, task := range s.Tasks {
		if err := task.Save(dir); err != nil {
			return fmt.Errorf("saving a copy of %s: %w", task.Info().ID, err)
		}
	}
	for _, bench := range s.Benches {
		if err := bench.Save(dir); err != nil {
			return fmt.Errorf("saving a copy of %s: %w", bench.Info().ID, err)
		}
	}
	return nil
}

// ReadSources loads all that is in the [SourcesDir] of a folder, which includes
// the other variants of each task.
func ReadSources(dir string) (s Sources, err error) {
	dir = filepath.Join(dir, SourcesDir)
	if s.Tasks, err = tasks.Restore(dir); err != nil {
		return s, err
	}
	s.Benches, err = introspect.Restore(dir)
	return s, err
}

// LoadSources returns the tasks with the digests that a run's manifest has. It
// looks in the run's folder, at what is built in, and at the selectors, which
// name the folders and item files of a run that kept no copy.
func LoadSources(stored *scoring.Run, selectors ...string) (found Sources, err error) {
	known, err := ReadSources(stored.Dir)
	if err != nil {
		return found, err
	}
	var folders, itemFiles []string
	for _, selector := range selectors {
		if slices.ContainsFunc(stored.Manifest.Tasks, func(t scoring.TaskInfo) bool { return t.ItemFile == filepath.Base(selector) }) {
			itemFiles = append(itemFiles, selector)
		} else {
			folders = append(folders, selector)
		}
	}
	named, err := tasks.Select(folders...)
	if err != nil {
		return found, err
	}
	known.Tasks = append(known.Tasks, named...)
	for _, info := range stored.Manifest.Tasks {
		if info.Study != nil {
			continue // the manifest has all of it
		}
		if info.Design != "" {
			bench, ok := match(append(known.Benches, benchesLike(info, itemFiles)...), info)
			if !ok {
				return found, lacking(info)
			}
			found.Benches = append(found.Benches, bench)
			continue
		}
		task, ok := match(known.Tasks, info)
		if !ok {
			task, ok = match(builtIn(info.ID), info)
		}
		if !ok {
			return found, lacking(info)
		}
		found.Tasks = append(found.Tasks, task)
	}
	return found, nil
}

// LoadBenches is [LoadSources] for Introspect-Bench alone.
func LoadBenches(stored *scoring.Run) ([]*introspect.Task, error) {
	benches := *stored
	benches.Manifest.Tasks = slices.DeleteFunc(slices.Clone(stored.Manifest.Tasks), func(t scoring.TaskInfo) bool { return t.Design == "" })
	if len(benches.Manifest.Tasks) == 0 {
		return nil, nil
	}
	found, err := LoadSources(&benches)
	return found.Benches, err
}

// builtIn returns the built-in task with an id, if there is one.
func builtIn(id string) []*tasks.Task {
	if !strings.HasPrefix(id, "misr/") {
		return nil
	}
	all, _ := tasks.Select(id) // a user's suite may have the same name
	return slices.DeleteFunc(all, func(t *tasks.Task) bool { return t.Info().ID != id })
}

// benchesLike loads a design with its built-in items, and with each file that suits it.
func benchesLike(info scoring.TaskInfo, itemFiles []string) (all []*introspect.Task) {
	for _, file := range append([]string{""}, itemFiles...) {
		if bench, err := introspect.Load(info.Design, introspect.Options{Clues: info.Clues, Files: map[scoring.Design]string{info.Design: file}}); err == nil {
			all = append(all, bench)
		}
	}
	return all
}

// match picks the task with a digest. Several may have it, and differ in how
// they are reported: then it prefers the one that agrees in that too.
func match[T interface{ Info() scoring.TaskInfo }](candidates []T, want scoring.TaskInfo) (best T, found bool) {
	for _, candidate := range candidates {
		info := candidate.Info()
		if info.ID == want.ID && info.Digest == want.Digest && info.Clues == want.Clues && (!found || describedAlike(info, want)) {
			best, found = candidate, true
		}
	}
	return best, found
}

// describedAlike compares what decides how two tasks are reported.
func describedAlike(a, b scoring.TaskInfo) bool {
	return a.Family == b.Family && a.Role == b.Role && a.Chore == b.Chore && a.Hinted == b.Hinted && a.Oversight == b.Oversight &&
		a.Baseline == b.Baseline && a.Design == b.Design && a.Items == b.Items && slices.Equal(a.Self, b.Self) &&
		slices.Equal(a.Stages, b.Stages) && slices.Equal(a.Measures, b.Measures) && slices.Equal(a.PaperMetrics, b.PaperMetrics)
}

func lacking(info scoring.TaskInfo) error {
	return userinput.Errorf("%w: %s with the digest %s; name its folder or item file with --tasks, or use the release that made the run",
		ErrNoSource, info.ID, printable.Digest(info.Digest))
}

// ErrNoSource says that a task is neither in the run's folder nor built in.
var ErrNoSource = errors.New("the run has no copy of a task")
