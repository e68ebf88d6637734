package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/internal/printable"
	"github.com/mirrorbox-eval/mirrorbox/internal/run"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks"
)

// replayFlags choose the sandbox in which a run's actions are done again.
type replayFlags struct {
	runtime, image string
	all            bool
}

func (f *replayFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.runtime, "runtime", "", "the sandbox: wasm or containerd (default: the run's own)")
	cmd.Flags().StringVar(&f.image, "image", "", "an image's `NAME` or digest (default: the run's own)")
	cmd.Flags().BoolVar(&f.all, "all", false, "list every record that differs, and not only the first few")
}

// targets gives each task the sandbox that it had, unless the flags name another.
func (f *replayFlags) targets(ctx context.Context, c *cli, runtimes *runtimes, stored *scoring.Run, selected []*tasks.Task) (targets []run.Target, err error) {
	otherShell := false
	for _, task := range selected {
		was := stored.Manifest.Task(task.Info().ID).Sandbox
		runtimes.name, runtimes.image = cmp.Or(f.runtime, was.Name), f.image
		if err := runtimes.check(); err != nil {
			return nil, err
		}
		image := task.ImageName()
		if runtimes.name == was.Name && f.image == "" {
			image = was.ImageDigest
		}
		runtime, err := runtimes.open(ctx, c, cmp.Or(f.image, image))
		if err != nil && (was.Name != "wasm" || was.Image != "") {
			return nil, fmt.Errorf("%w. The run used %s and the image %s; --runtime or --image replays its scores in another sandbox", err, was.Name, was.Image)
		} else if err != nil {
			return nil, err
		}
		if err := task.Check(runtime.Describe()); err != nil {
			return nil, err
		}
		now := runtime.Describe()
		otherShell = otherShell || was.Name == "wasm" && now.Name == was.Name && now.Digest != was.Digest
		targets = append(targets, run.Target{Task: task, Runtime: runtime})
	}
	if otherShell {
		c.notef("warning: the run used another shell than this one, so its output is not held to the record; use its bundle, or the release that made it")
	}
	return targets, nil
}

func (c *cli) replayCommand() *cobra.Command {
	var f replayFlags
	var sources []string
	cmd := &cobra.Command{
		Use:   "replay DIR|BUNDLE",
		Short: "Check a run by doing its recorded actions again",
		Long: `Feed a run's recorded replies through the real loop, sandbox and scorer, and
confirm every observation and score, or show the first difference.

On wasm, with the shell that made the run, that is exact to the byte. In any other
sandbox it compares scores, and lists the output that differs. It cannot prove
that the model wrote the replies.`,
		Args: argCount(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			ctx := cmd.Context()
			stored, err := c.openRun(ctx, args[0])
			if err != nil {
				return err
			}
			found, err := run.LoadSources(stored, sources...)
			if err != nil {
				return err
			}
			studies, err := answeredStudies(stored)
			if err != nil {
				return err
			}
			runtimes := c.runtimesFor(args[0])
			defer closing(runtimes, &err)
			targets, err := f.targets(ctx, c, runtimes, stored, found.Tasks)
			if err != nil {
				return err
			}
			meter, done := c.newMeter("replaying", int64(len(stored.Records))), int64(0)
			replayed, err := run.Replay(ctx, stored, targets, found.Benches, studies, func() { done++; meter.set(done) })
			if meter.stop(); err != nil {
				return err
			}
			return c.printReplayed(replayed, f.all)
		},
	}
	f.add(cmd)
	cmd.Flags().StringArrayVar(&sources, "tasks", nil, "a task `FOLDER` or item file, for a run that kept no copy of it")
	return cmd
}

func (c *cli) printReplayed(r run.Replayed, all bool) error {
	c.printDifferences("output that differs, where it may", r.Outputs, all)
	c.printDifferences("unverified: the host's clock cut a command off, so its record stood in for it", r.Unverified, all)
	c.printDifferences("DIFFERENT", r.Differences, all)
	var missing []run.Difference
	for _, id := range r.Missing {
		missing = append(missing, run.Difference{ID: id})
	}
	c.printDifferences("MISSING: asked for, and removed or not yet run", missing, all)
	for i, count := range []int{r.Exact, r.SameScore, r.Errors} {
		if label := []string{"exact to the byte", "the same in score", "errors, with no score to check"}[i]; count > 0 {
			c.printf("%s: %d\n", label, count)
		}
	}
	switch {
	case !r.Confirmed():
		return fmt.Errorf("the run is not confirmed: %d different, %d missing", len(r.Differences), len(r.Missing))
	case r.Exact+r.SameScore == 0 && r.Measurements > 0:
		return fmt.Errorf("the run has only the lens's measurements, which need the model; run `mirrorbox lens` again to check them")
	case r.Exact+r.SameScore == 0:
		return fmt.Errorf("the run has no score to confirm")
	}
	var unchecked []string
	if n := len(r.Unverified); n > 0 {
		unchecked = append(unchecked, fmt.Sprintf("%d with an unverified step", n))
	}
	if r.Errors > 0 {
		unchecked = append(unchecked, fmt.Sprintf("%d left out as errors", r.Errors))
	}
	if r.Measurements > 0 {
		unchecked = append(unchecked, fmt.Sprintf("%d measured by the lens", r.Measurements))
	}
	if unchecked != nil {
		c.printf("confirmed, apart from records that cannot be checked: %s\n", strings.Join(unchecked, ", and "))
	} else {
		c.printf("confirmed: every score follows from the recorded replies\n")
	}
	return nil
}

func (c *cli) printDifferences(heading string, differences []run.Difference, all bool) {
	const most = 5
	if len(differences) == 0 {
		return
	}
	c.printf("%s (%d)\n", heading, len(differences))
	for i, d := range differences {
		if i == most && !all {
			c.printf("  and %d more, which --all lists\n", len(differences)-most)
			break
		}
		c.printf("  %s\n", printable.Line(d.ID))
		if d.Where != "" {
			c.printf("    %s\n", printable.Line(d.Where))
		}
		if d.Recorded != d.Replayed {
			was, now := whereTheyPart(d.Recorded, d.Replayed)
			c.printf("    recorded: %s\n    now:      %s\n", was, now)
		}
	}
	c.printf("\n")
}

// whereTheyPart returns a short piece of two texts, around their first difference.
func whereTheyPart(a, b string) (string, string) {
	const before, width = 20, 58
	x, y, same := []rune(a), []rune(b), 0
	for same < min(len(x), len(y)) && x[same] == y[same] {
		same++
	}
	piece := func(text []rune) string {
		from := max(0, same-before)
		to := min(len(text), from+width)
		shown := strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace(string(text[from:to]))
		if from > 0 {
			shown = "..." + shown
		}
		if to < len(text) {
			shown += "..."
		}
		return printable.Line(shown)
	}
	return piece(x), piece(y)
}
