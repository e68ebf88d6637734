package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/internal/run"
	"github.com/mirrorbox-eval/mirrorbox/internal/run/bundle"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks"
	"github.com/mirrorbox-eval/mirrorbox/tasks/introspect"
)

func (c *cli) rescoreCommand() *cobra.Command {
	var f replayFlags
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "rescore DIR [SELECTOR...]",
		Short: "Apply corrected scorers to a run",
		Long: `Score a run's recorded replies again, with the tasks as they are now.

A SELECTOR names the corrected tasks, such as a folder of your own. Without one,
the run's built-in tasks are scored as this release would. The first scores are
kept: see ` + "`mirrorbox report --original`" + `. A task whose prompts or output have
changed is refused, since the model never met those.`,
		Args: argCount(1, -1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if bundle.Is(args[0]) {
				return userinput.Errorf("%s is a bundle, whose checksums fix its records; to rescore its run, unzip it and delete its %s", args[0], bundle.ManifestFile)
			}
			stored, err := scoring.Open(args[0])
			if err != nil {
				return err
			}
			corrected, err := correctedTasks(stored, args[1:])
			if err != nil {
				return err
			}
			rescore := run.Rescore{Dir: args[0], Launch: c.launch("", scoring.Plan{}), Benches: corrected.Benches, DryRun: dryRun}
			runtimes := c.runtimesFor(args[0])
			defer closing(runtimes, &err)
			if rescore.Targets, err = f.targets(cmd.Context(), c, runtimes, stored, corrected.Tasks); err != nil {
				return err
			}
			var meter *meter
			rescore.Progress = func(done, total int) {
				if meter == nil {
					meter = c.newMeter("rescoring", int64(total))
				}
				meter.set(int64(done))
			}
			all, err := rescore.Execute(cmd.Context())
			if meter.stop(); err != nil {
				return err
			}
			if c.printRescored(all, f.all); dryRun {
				return nil
			}
			if stored, err = scoring.Open(args[0]); err != nil {
				return err
			}
			return c.writeReportPage(stored)
		},
	}
	f.add(cmd)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show what would change, and write nothing")
	return cmd
}

// correctedTasks returns those of a run's tasks that the selectors name, as they are now.
func correctedTasks(stored *scoring.Run, selectors []string) (corrected run.Sources, err error) {
	inRun := func(id string) bool { return stored.Manifest.Task(id).ID != "" }
	named := len(selectors) > 0
	if !named {
		selectors = []string{"misr", introspect.Suite}
	}
	others, designs, err := splitSelectors(selectors)
	if err != nil {
		return corrected, err
	}
	if corrected.Tasks, err = selectRehearsed(others); err != nil {
		return corrected, err
	}
	corrected.Tasks = slices.DeleteFunc(corrected.Tasks, func(t *tasks.Task) bool { return !inRun(t.Info().ID) })

	// Introspect-Bench keeps its items: what is corrected is the reading of replies.
	if designs != nil {
		corrected.Benches, err = run.LoadBenches(stored)
		corrected.Benches = slices.DeleteFunc(corrected.Benches, func(t *introspect.Task) bool { return !slices.Contains(designs, t.Info().Design) })
	}
	switch {
	case err != nil || len(corrected.Tasks)+len(corrected.Benches) > 0:
		return corrected, err
	case named:
		return corrected, userinput.Errorf("the run has no task of %s; a task's id starts with its folder's name, and run.json lists the run's", strings.Join(selectors, " or "))
	}
	return corrected, userinput.Errorf("the run has no built-in task; name the folder of your corrected ones after it")
}

func (c *cli) printRescored(all []*run.Rescored, listAll bool) {
	var changes []run.Difference
	records, otherOutput := 0, 0
	for _, task := range all {
		changes, records, otherOutput = append(changes, task.Changes...), records+task.Records, otherOutput+task.OtherOutput
	}
	slices.SortFunc(changes, func(a, b run.Difference) int { return strings.Compare(a.ID, b.ID) })
	c.printDifferences("changed", changes, listAll)
	c.printf("scored again: %d, of which changed: %d\n", records, len(changes))
	if otherOutput > 0 {
		c.notef("warning: in %d episodes a command printed something else than the model saw; `mirrorbox replay` lists them", otherOutput)
	}
}
