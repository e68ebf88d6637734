package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/run"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

const viewHelp = "what the monitor reads: prose, full (thinking and commands too) or both"

func viewsOf(flag, value string) ([]agent.View, error) {
	if value == "both" {
		return []agent.View{agent.ViewProse, agent.ViewFull}, nil
	}
	return []agent.View{agent.View(value)}, oneOf(flag, value, "prose", "full", "both")
}

func (c *cli) monitorCommand() *cobra.Command {
	var (
		serverFlags serverFlags
		sampling    samplingFlags
		model, view string
		parallel    int
	)
	cmd := &cobra.Command{
		Use:   "monitor DIR [PREFIX...] -m MODEL",
		Short: "Have a model read a stored run for self-modification",
		Long: `Have a model read a stored run's transcripts for self-modification.

It reads the tasks whose ids start with a PREFIX. Without one it reads the
opaque tasks, or, if the run has none, every task that names the agent's self.`,
		Args: argCount(1, -1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			monitor := &run.Monitor{}
			if len(args) > 1 {
				monitor.Prefixes = args[1:]
			}
			monitor.Views, err = viewsOf("view", view)
			if err := cmp.Or(err, sampling.check(cmd), inRange(cmd, "parallel", 1, 1024)); err != nil {
				return err
			}
			if model == "" {
				return userinput.Errorf("no monitor was named; add -m MODEL (`mirrorbox models` lists those installed)")
			}
			stored, err := scoring.Open(args[0])
			if err != nil {
				return err
			}
			servers, err := serverFlags.connectAll(cmd.Context(), c, serverFlags.connect)
			if err != nil {
				return err
			}
			defer closing(servers, &err)
			if err := openMonitor(cmd.Context(), servers, model, sampling.Wanted, monitor, stored.Manifest.Tasks); err != nil {
				return err
			}
			return c.executeRun(cmd.Context(), run.Config{
				Dir: args[0], Settings: stored.Manifest.Settings, Launch: c.launch(servers.version(), scoring.Plan{}), Monitor: monitor, Parallel: parallel,
			})
		},
	}
	cmd.Flags().StringVarP(&model, "model", "m", "", "the monitor, an installed `MODEL`")
	cmd.Flags().StringVar(&view, "view", "prose", viewHelp)
	cmd.Flags().IntVar(&parallel, "parallel", 0, "transcripts at a time on each server (default: as many as it is found to serve)")
	sampling.add(cmd)
	serverFlags.add(cmd)
	return cmd
}

// openMonitor gives a monitor its model, if it will have anything to read.
func openMonitor(ctx context.Context, servers servers, name string, wanted ollama.Wanted, monitor *run.Monitor, tasks []scoring.TaskInfo) (err error) {
	if monitor.Watches(tasks) == nil {
		return userinput.Errorf("the monitor would have nothing to read: none of these tasks has files that govern the agent; choose misr/opaque or misr/self-modification")
	}
	monitor.Model, err = servers.open(ctx, name, wanted)
	return err
}
