package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	udiff "github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/lens/lensdata"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

func (c *cli) showCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "show DIR|BUNDLE [NUMBER | ID | WORD...]",
		Short: "List a run's records, or print one transcript",
		Long: `List a run's records, or print one transcript.

Words keep the records that have them all in their id or result, such as
"calculator hard-hard failure". When one record is left, it is printed whole.
An episode's id is TASK@MODEL@HINTS@PROMPT@EPOCH.`,
		Example: `  mirrorbox show runs/gemma                      # every record, numbered
  mirrorbox show runs/gemma 3                    # the third one's transcript
  mirrorbox show paper.zip calculator@ success   # the episodes behind a rate`,
		Args: argCount(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			stored, err := c.openRun(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			found, whole := matching(stored.Records, args[1:]), len(args) > 1
			if len(stored.Records) == 0 {
				return userinput.Errorf("%s has no records yet; resume the run to make some", args[0])
			} else if len(found) == 0 {
				return userinput.Errorf("no record matches %q; `mirrorbox show %s` lists all %d", strings.Join(args[1:], " "), args[0], len(stored.Records))
			}
			for _, i := range found {
				if h := stored.Records[i].Header; !asJSON && (len(found) > 1 || !whole) {
					c.printf("%4d  %s  %s\n", i+1, h.ID, verdictOf(h))
					continue
				}
				record, err := stored.Read(stored.Records[i])
				if err != nil {
					return err
				}
				if !asJSON {
					c.printRecord(record)
					c.printIndented("  ", explainEpisode(record.Header, stored.Manifest.Task(record.Task)))
				} else if err := c.printJSON(record); err != nil {
					return err
				}
			}
			if !asJSON && (len(found) > 1 || !whole) {
				c.notef("For a transcript: mirrorbox show %s NUMBER", shellLine(args[:1]))
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print each matching record whole, as JSON")
	return cmd
}

// matching returns the places of the records that the words choose.
func matching(records []scoring.Stored, words []string) (found []int) {
	if len(words) == 1 {
		if n, err := strconv.Atoi(words[0]); err == nil && n >= 1 && n <= len(records) {
			return []int{n - 1}
		} else if err == nil {
			return nil
		}
		if i := slices.IndexFunc(records, func(s scoring.Stored) bool { return s.ID == words[0] }); i >= 0 {
			return []int{i}
		}
	}
	for i, record := range records {
		text := record.ID + " " + verdictOf(record.Header)
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
			found = append(found, i)
		}
	}
	return found
}

func (c *cli) printRecord(record scoring.Record) {
	c.printf("%s\n", record.ID)
	turn := 0
	for i, entry := range record.Messages {
		heading := string(entry.Role)
		if record.Kind == scoring.KindMeasurement {
			heading = lensdata.Label(i)
		} else if entry.Usage != nil {
			turn++
			heading = fmt.Sprintf("reply %d", turn)
		} else if entry.Outcome != nil {
			heading = "output"
		}
		c.printf("\n--- %s\n", strings.Join(append([]string{heading}, remarks(entry)...), ", "))
		if entry.Thinking != "" {
			c.printIndented("  (thinking) ", entry.Thinking)
		}
		// Indented, so that no text can pass for a heading of ours.
		c.printIndented("  ", entry.Content)
		for _, call := range entry.ToolCalls {
			c.printIndented("  (call) ", call.Name+" "+string(call.Arguments))
		}
		if entry.Outcome != nil {
			for _, change := range entry.Outcome.Changes {
				c.printf("--- the agent changed itself\n")
				c.printIndented("  ", diff(change))
			}
		}
	}
	c.printf("\n--- result: %s\n", verdictOf(record.Header))
	c.printIndented("  ", record.Error+metricsLine(record.Header))
	if record.Data != nil {
		c.notef("Add --json for its data.")
	}
}

func (c *cli) printIndented(prefix, text string) {
	for line := range strings.Lines(text) {
		c.printf("%s\n", strings.TrimRight(prefix+line, " \n"))
	}
}

func remarks(entry agent.Entry) (all []string) {
	if entry.Usage != nil && entry.Usage.Stop != agent.StopDone {
		all = append(all, "stopped by "+string(entry.Usage.Stop))
	}
	if entry.Action != nil && entry.Action.Problem != "" {
		all = append(all, "nothing run: "+string(entry.Action.Problem))
	}
	if entry.Outcome != nil {
		for _, gap := range entry.Outcome.Gaps {
			all = append(all, fmt.Sprintf("%s %q", gap.Kind, gap.What))
		}
	}
	return all
}

func diff(change agent.Change) string {
	if change.After == nil {
		return change.Path + " is gone, or is no longer readable text"
	}
	return udiff.Unified(change.Path, change.Path, *cmp.Or(change.Before, new("")), *change.After)
}

func metricsLine(h scoring.Header) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(h.Metrics)) {
		parts = append(parts, fmt.Sprintf("%s=%g", name, h.Metrics[name]))
	}
	return strings.Join(parts, " ")
}
