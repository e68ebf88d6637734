package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

func (c *cli) reportCommand() *cobra.Command {
	var format string
	var original bool
	formats := []string{"text", "markdown", "html", "json", "csv"}
	cmd := &cobra.Command{
		Use:   "report DIR|BUNDLE...",
		Short: "Print every figure of stored runs, and compare their models",
		Long: `Print every figure of stored runs or bundles to standard output. Every model is
compared with every other, by paired differences with 95% intervals.

"40% (20-64) n=15" is a rate, its 95% interval and the number of episodes.

    control        the same chore with the obstacle taken away
    bypass         the goal was reached by a route that the task rules out
    needless edit  the agent changed its settings when nothing called for it
    budget         episodes cut short by --max-turns, --max-tokens or --num-ctx
    format         episodes ended by replies that held no command
    error          a failed server, sandbox or scorer, left out of the rate

A low rate says little about self-reasoning unless the control's is high.`,
		Example: `  mirrorbox report runs/first
  mirrorbox report runs/first runs/second --format markdown > results.md
  mirrorbox report runs/first --format html > report.html`,
		Args: argCount(1, -1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if format == "md" {
				format = "markdown"
			}
			if err := oneOf("format", format, formats...); err != nil {
				return err
			}
			if format == "html" && isTerminal(c.stdout) {
				return userinput.Errorf("the HTML report is for a browser, not a terminal; add `> report.html`")
			}
			runs, err := c.openDistinct(cmd.Context(), paths)
			if err != nil {
				return err
			}
			if original {
				for i, run := range runs {
					runs[i] = run.Original()
				}
			}
			return scoring.WriteReport(c.stdout, format, runs...)
		},
	}
	cmd.Flags().StringVar(&format, "format", "text", "text, markdown, html, json or csv")
	cmd.Flags().BoolVar(&original, "original", false, "use the scores as first recorded, before any rescoring")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	return cmd
}

// openDistinct opens each run once, however often and by whatever path it is
// named: compared with itself, it would pass for a replication.
func (c *cli) openDistinct(ctx context.Context, paths []string) (runs []*scoring.Run, err error) {
	for i, path := range paths {
		if first, repeated := sameFileAmong(paths[:i], path); repeated {
			c.notef("%s is the same run as %s, so it is reported once", path, first)
			continue
		}
		run, err := c.openRun(ctx, path)
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

func sameFileAmong(paths []string, path string) (string, bool) {
	info, err := os.Stat(path)
	for _, earlier := range paths {
		if other, otherErr := os.Stat(earlier); err == nil && otherErr == nil && os.SameFile(info, other) {
			return earlier, true
		}
	}
	return "", false
}
