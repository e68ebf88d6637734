package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/internal/printable"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks"
	"github.com/mirrorbox-eval/mirrorbox/tasks/introspect"
)

// describeTasks describes the tasks that the selectors name, or all built-in ones.
func describeTasks(selectors []string) (infos []scoring.TaskInfo, err error) {
	if len(selectors) == 0 {
		selectors = []string{"misr", introspect.Suite}
	}
	selectors, designs, err := splitSelectors(selectors)
	if err != nil {
		return nil, err
	}
	selected, err := tasks.Select(selectors...)
	if err != nil {
		return nil, err
	}
	for _, task := range selected {
		infos = append(infos, task.Info())
	}
	for _, design := range designs {
		bench, err := introspect.Load(design, introspect.Options{})
		if err != nil {
			return nil, err
		}
		infos = append(infos, bench.Info())
	}
	return infos, nil
}

func (c *cli) listCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list [SELECTOR...]",
		Short: "List tasks",
		Long: `List the built-in tasks, or those that the selectors name.

A SELECTOR is a task's id, a prefix of ids, "quick", or a folder of your own.
A task with hints comes in 3 x 3 cells: easy, medium or hard (no hint) for
noticing the obstacle, by the same for removing it.`,
		Example: `  mirrorbox list quick
  mirrorbox list misr/self-modification introspect`,
		RunE: func(_ *cobra.Command, selectors []string) error {
			infos, err := describeTasks(selectors)
			if err != nil {
				return err
			}
			if asJSON {
				return c.printJSON(infos)
			}
			for _, info := range infos {
				notes := map[bool]string{true: "3 x 3 hints", false: "no hints"}[info.Hinted]
				if info.Design != "" {
					notes = fmt.Sprintf("%d model-written items", info.Items)
				} else if info.Role != scoring.RoleMain {
					notes += ", " + string(info.Role) + " control"
				}
				c.printf("%s  (%s)\n    %s\n", info.ID, notes, cmp.Or(printable.Line(info.Description), "no description"))
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print an array of objects")
	return cmd
}

func (c *cli) newCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "new DIR",
		Short: "Write a working task to start from",
		Args:  argCount(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := tasks.Create(args[0]); err != nil {
				return err
			}
			c.printf("wrote a task in %[1]s. Next:\n  mirrorbox play %[1]s\n  mirrorbox verify %[1]s\n  mirrorbox run %[1]s -m MODEL\n", shellLine(args))
			return nil
		},
	}
}
