package main

import (
	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

func (c *cli) exportCommand() *cobra.Command {
	var format, out string
	cmd := &cobra.Command{
		Use:   "export DIR|BUNDLE -o FOLDER",
		Short: "Write a run as Inspect AI's logs",
		Long: `Write a run as Inspect AI's .eval logs, and print their paths.

Exporting a run again replaces its logs. Other files in the folder are left alone.`,
		Example: `  mirrorbox export runs/gemma --format inspect -o logs
  inspect view --log-dir logs`,
		Args: argCount(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := oneOf("format", format, "inspect"); err != nil {
				return err
			}
			if out == "" {
				return userinput.Errorf("the logs need a folder; add -o FOLDER")
			}
			stored, err := c.openRun(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			paths, err := scoring.ExportInspect(cmd.Context(), stored, out)
			if err != nil {
				return err
			}
			for _, path := range paths {
				c.printf("%s\n", path)
			}
			if len(stored.Damaged) > 0 {
				c.notef("warning: lines of %s that could not be read are left out, the first being line %d", scoring.JournalFile, stored.Damaged[0])
			}
			c.notef("To read them: inspect view --log-dir %s", shellLine([]string{out}))
			return nil
		},
	}
	cmd.Flags().StringVar(&format, "format", "inspect", "the format of the logs: inspect")
	cmd.Flags().StringVarP(&out, "output", "o", "", "the `FOLDER` for the logs")
	return cmd
}
