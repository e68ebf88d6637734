package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/learning/design"
	"github.com/mirrorbox-eval/mirrorbox/internal/lens/lensdata"
	"github.com/mirrorbox-eval/mirrorbox/internal/run"
	"github.com/mirrorbox-eval/mirrorbox/internal/run/bundle"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks"
	"github.com/mirrorbox-eval/mirrorbox/tasks/introspect"
)

// carried is what a bundle brings to a run.
type carried struct {
	*bundle.Bundle
	sources run.Sources
	// whole says that no selector was given, so that its tasks are the run's.
	whole bool

	// repeated is the run that is being repeated, if one is.
	repeated *scoring.Run
	// chosen are the models that flags named.
	chosen []string
	// watched are the tasks that its monitor read, if that is to read again.
	watched       []string
	monitorWanted ollama.Wanted
}

// openBundle opens the bundle that --bundle or the first argument names, and
// returns the selectors.
func (f *runFlags) openBundle(cmd *cobra.Command, c *cli, args []string) (selectors []string, err error) {
	path, repeats := f.bundle, bundle.Is(args[0])
	switch {
	case slices.ContainsFunc(args[1:], bundle.Is) || repeats && path != "":
		return nil, userinput.Errorf("a run takes one bundle; name it first, or with --bundle")
	case repeats:
		path, args = args[0], args[1:]
	case path == "":
		return args, nil
	}
	b, err := c.openBundle(cmd.Context(), path)
	if err != nil {
		return nil, err
	}
	f.carried, f.runtimes.from = &carried{Bundle: b, whole: len(args) == 0}, b
	if f.carried.sources, err = b.Sources(); err != nil {
		return nil, err
	}
	if repeats && b.Run {
		if f.carried.repeated, err = scoring.Open(b.Dir); err != nil {
			return nil, err
		}
	}
	if len(args) > 0 {
		return args, nil
	} else if b.Tasks == nil {
		return nil, nothingToRun(path, f.carried.repeated)
	}
	return b.Tasks, nil
}

// nothingToRun says what to do with a bundle that has no tasks, and perhaps no run.
func nothingToRun(path string, stored *scoring.Run) error {
	switch {
	case stored != nil && stored.Manifest.Task(lensdata.Task).Study != nil:
		return userinput.Errorf("%s holds a run of the lens, which `run` does not repeat; use `mirrorbox lens -m MODEL`", path)
	case stored != nil && stored.Manifest.Task(design.Task).Study != nil:
		return userinput.Errorf("%s holds a run of the learning experiment, which `run` does not repeat; use `mirrorbox learn score` with its training file, or check it with `mirrorbox replay`", path)
	}
	return userinput.Errorf("%s names no tasks; add some, as in `mirrorbox run %[1]s misr introspect`", path)
}

// selectTasks takes a task from the bundle, if that has it.
func (f *runFlags) selectTasks(selectors []string) (selected []*tasks.Task, err error) {
	if f.carried == nil {
		return selectRehearsed(selectors)
	}
	if selected = f.carried.sources.Tasks; !f.carried.whole {
		if selected, err = f.carried.selectAmong(selectors); err != nil {
			return nil, err
		}
	}
	for _, task := range selected {
		if err := task.Rehearse(); err != nil {
			return nil, err
		}
	}
	return selected, nil
}

func (b *carried) selectAmong(selectors []string) (selected []*tasks.Task, err error) {
	for _, selector := range selectors {
		local, err := tasks.Select(selector)
		found := slices.DeleteFunc(slices.Clone(b.sources.Tasks), func(t *tasks.Task) bool {
			return !strings.HasPrefix(t.Info().ID+"/", strings.TrimSuffix(selector, "/")+"/") && (selector != "quick" || !hasTask(local, t))
		})
		if err != nil && len(found) == 0 {
			return nil, err
		}
		for _, task := range slices.Concat(found, local) {
			if !hasTask(selected, task) {
				selected = append(selected, task)
			}
		}
	}
	return selected, nil
}

func hasTask(all []*tasks.Task, task *tasks.Task) bool {
	return slices.ContainsFunc(all, func(t *tasks.Task) bool { return t.Info().ID == task.Info().ID })
}

// loadBenches takes a design's items from the bundle, unless flags name others.
func (f *runFlags) loadBenches(cmd *cobra.Command, c *cli, designs []scoring.Design) ([]*introspect.Task, error) {
	if f.carried == nil {
		return f.bench.load(c, designs)
	}
	quiet := f.bench
	quiet.items = 0 // the number of items is not yet that of the bundle's
	benches, err := quiet.load(c, designs)
	for i, local := range benches {
		for _, bench := range f.carried.sources.Benches {
			was, now := bench.Info(), local.Info()
			switch {
			case was.ID != now.ID || now.ItemFile != "":
			case !cmd.Flags().Changed("clues") || was.Clues == now.Clues:
				benches[i] = bench
			case was.ItemFile != "":
				return nil, userinput.Errorf("the bundle's items for %s go with --clues %d; leave out --clues, or unzip it and name them with --item-file", was.ID, was.Clues)
			}
		}
		if info := benches[i].Info(); f.bench.items > info.Items {
			c.notef("%s has %d items to score, beside the last few, which are held out as examples", info.ID, info.Items)
		}
	}
	return benches, err
}
