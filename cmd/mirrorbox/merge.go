package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/internal/run"
	"github.com/mirrorbox-eval/mirrorbox/internal/run/bundle"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

func (c *cli) mergeCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "merge DIR... -o DIR",
		Short: "Join the shards of a run into one folder",
		Long: `Join the shards of a run, or runs that did different work with the same
settings, into one folder. They are left as they are.

If a shard is absent or unfinished, the rest is still merged, what is missing is
named, and the exit status is 1. Merging again replaces the earlier merge.`,
		Example: "  mirrorbox merge runs/gemma/shard-* -o runs/gemma/merged",
		Args:    argCount(1, -1),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			if output == "" || bundle.Is(output) {
				return userinput.Errorf("name a new folder for the merged run with -o DIR")
			}
			var parts []*scoring.Run
			var missing []string
			for _, dir := range dirs {
				part, err := c.openRun(cmd.Context(), dir)
				if err != nil {
					return err
				}
				studies, err := answeredStudies(part)
				if err != nil {
					return err
				}
				left, err := run.Unfinished(part, studies)
				if err != nil {
					return err
				}
				if parts = append(parts, part); left != nil {
					missing = append(missing, fmt.Sprintf("%s lacks %d of its records, such as %s", dir, len(left), left[0]))
				}
			}
			var summary scoring.Summary
			absent, err := run.Merge(parts, output, c.launch("", scoring.Plan{}), func(merged *scoring.Run) error {
				summary = scoring.Summarise(merged)
				return c.writeReportPage(merged)
			})
			if err != nil {
				return err
			}
			c.printf("%s", summary.Brief())
			c.notef("\nmerged %d runs into %s", len(parts), output)
			for _, shard := range absent {
				missing = append(missing, fmt.Sprintf("shard %s is missing", shard))
			}
			if missing != nil {
				return fmt.Errorf("the merged run is incomplete: %s. Run or resume those shards, and merge again", strings.Join(missing, "; "))
			}
			return nil
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "the merged run's `DIR`")
	return cmd
}

// parseShard reads I/N. One shard of one is the whole.
func parseShard(text string) (shard scoring.Shard, err error) {
	if text == "" || text == "1/1" {
		return shard, nil
	}
	if _, err := fmt.Sscanf(text, "%d/%d", &shard.Index, &shard.Count); err != nil || shard.String() != text ||
		shard.Index < 1 || shard.Index > shard.Count || shard.Count > 10_000 {
		return shard, userinput.Errorf("--shard cannot be %q; give I/N, such as 2/8, with I from 1 to N and N up to 10000", text)
	}
	return shard, nil
}
