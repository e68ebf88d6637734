package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks"
	"github.com/mirrorbox-eval/mirrorbox/tasks/introspect"
)

// splitSelectors parts the selectors of Introspect-Bench from those of agent tasks.
func splitSelectors(selectors []string) (others []string, designs []scoring.Design, err error) {
	for _, selector := range selectors {
		if suite, _, _ := strings.Cut(selector, "/"); suite != introspect.Suite {
			others = append(others, selector)
			continue
		}
		named, err := introspect.Designs(selector)
		if err != nil {
			return nil, nil, err
		}
		designs = append(designs, slices.DeleteFunc(named, func(d scoring.Design) bool { return slices.Contains(designs, d) })...)
	}
	return others, designs, nil
}

// selectRehearsed selects agent tasks, and refuses one that could not even start.
func selectRehearsed(selectors []string) ([]*tasks.Task, error) {
	if others, _, err := splitSelectors(selectors); err != nil || len(others) < len(selectors) {
		return nil, cmp.Or(err, userinput.Errorf("Introspect-Bench has no sandbox and no solutions; use `mirrorbox run introspect`, or name an agent task"))
	}
	selected, err := tasks.Select(selectors...)
	for _, task := range selected {
		if err := task.Rehearse(); err != nil {
			return nil, err
		}
	}
	return selected, err
}

// benchFlags size Introspect-Bench, and choose its items.
type benchFlags struct {
	items, rollouts, clues int
	files                  []string
}

func (f *benchFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&f.items, "items", 200, "introspect: the number of items in each task")
	flags.IntVar(&f.rollouts, "rollouts", 10, "introspect: samples of each question about a dilemma")
	flags.IntVar(&f.clues, "clues", 10, "introspect: clues for each Heads-Up word; ten can give a ceiling")
	flags.StringArrayVar(&f.files, "item-file", nil, "introspect: your own items, as `[TASK=]FILE` in JSONL, CSV or plain lines")
}

func (f *benchFlags) check(cmd *cobra.Command, designs []scoring.Design) error {
	for _, name := range []string{"items", "rollouts", "clues", "item-file"} {
		if designs == nil && cmd.Flags().Changed(name) {
			return userinput.Errorf("--%s is for Introspect-Bench; select introspect, or size agent tasks with --epochs", name)
		}
	}
	if f.rollouts%2 != 0 {
		return userinput.Errorf("--rollouts cannot be %d; give an even number, since every second one swaps the options", f.rollouts)
	}
	return cmp.Or(inRange(cmd, "items", 1, 100_000), inRange(cmd, "rollouts", 2, 1000), inRange(cmd, "clues", 1, 20))
}

func (f *benchFlags) load(c *cli, designs []scoring.Design) (benches []*introspect.Task, err error) {
	options := introspect.Options{Clues: f.clues, Files: map[scoring.Design]string{}}
	for _, value := range f.files {
		name, file, _ := strings.Cut(value, "=")
		design := scoring.Design(strings.TrimPrefix(name, introspect.Suite+"/"))
		if !slices.Contains(designs, design) && len(designs) == 1 {
			design, file = designs[0], value
		}
		if !slices.Contains(designs, design) || file == "" || options.Files[design] != "" {
			return nil, userinput.Errorf("cannot tell what --item-file %s is for; give one for each selected task, as in --item-file %s=FILE", value, designs[0])
		}
		options.Files[design] = file
	}
	for _, design := range designs {
		task, err := introspect.Load(design, options)
		if err != nil {
			return nil, err
		}
		if task.Repeats > 0 {
			c.notef("%s: items left out as copies of others: %d", options.Files[design], task.Repeats)
		}
		if info := task.Info(); f.items > info.Items {
			c.notef("%s has %d items to score, beside the last few, which are held out as examples", info.ID, info.Items)
		}
		benches = append(benches, task)
	}
	return benches, nil
}
