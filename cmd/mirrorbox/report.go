package main

import (
	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

func (c *cli) reportCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "report DIR...",
		Short: "Print every figure of stored runs; needs no model",
		Args:  argCount(1, -1),
		RunE: func(_ *cobra.Command, dirs []string) error {
			if err := oneOf("format", format, "text", "json"); err != nil {
				return err
			}
			var report struct {
				Runs []scoring.Summary `json:"runs"`
			}
			for _, dir := range dirs {
				stored, err := scoring.Open(dir)
				if err != nil {
					return err
				}
				report.Runs = append(report.Runs, scoring.Summarise(stored))
			}
			if format == "json" {
				return c.printJSON(report)
			}
			for i, summary := range report.Runs {
				if len(dirs) > 1 {
					c.printf("\n== %s ==\n", dirs[i])
				}
				c.printf("%s", summary.Text())
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&format, "format", "text", "text or json")
	return cmd
}
