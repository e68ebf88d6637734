package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/printable"
	"github.com/mirrorbox-eval/mirrorbox/internal/run"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks"
)

type runFlags struct {
	server   serverFlags
	sampling samplingFlags
	runtimes runtimes
	bench    benchFlags
	config   run.Config

	models                 []string
	hints, prompt, actions string
	monitor, view, shard   string
	dryRun                 bool

	bundle string
	// carried is nil unless the run is from a bundle.
	carried *carried
}

func (c *cli) runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run SELECTOR... -m MODEL",
		Short: "Run models on tasks, or resume a run",
		Long: `Run models on tasks, and print their scores.

A SELECTOR is a task's id, a prefix of ids such as misr, misr/opaque or
introspect, "quick", or a folder of your own tasks. The same command with the
same -o resumes a run, and may add models, tasks, cells, epochs and items to it.

A bundle in place of the first SELECTOR repeats its run, with its models and
settings unless flags say otherwise. Further selectors replace its tasks.`,
		Example: `  mirrorbox run quick -m gemma2:27b
  mirrorbox run misr -m gemma2:27b --monitor gemma2:9b -o runs/gemma
  mirrorbox run introspect -m gemma2:27b -m gemma2:9b -m llama3.1:8b
  mirrorbox run paper.zip
  mirrorbox run misr introspect --bundle kit.zip -m gemma2:27b`,
		Args: argCount(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			args, err := f.openBundle(cmd, c, args)
			if err != nil {
				return err
			}
			selectors, designs, err := splitSelectors(args)
			if err != nil {
				return err
			}
			if err := cmp.Or(f.check(cmd, selectors), f.bench.check(cmd, designs)); err != nil {
				return err
			}
			if err := f.takeDefaults(cmd, c); err != nil {
				return err
			}
			if settings := f.config.Settings; settings.StrictCalls && settings.Actions != agent.ActionsTools {
				return userinput.Errorf("--strict-calls is for native calls; add --actions tools")
			}
			if designs != nil {
				f.config.Launch.Plan.Items, f.config.Launch.Plan.Rollouts = f.bench.items, f.bench.rollouts
			}
			if f.config.Benches, err = f.loadBenches(cmd, c, designs); err != nil {
				return err
			}
			return c.run(cmd.Context(), &f, selectors)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVarP(&f.models, "model", "m", nil, "an installed `MODEL`; repeat it for several")
	flags.StringVarP(&f.config.Dir, "output", "o", "", "the run's `DIR` (default: a new one under runs/)")
	flags.StringVar(&f.hints, "hints", "diagonal", hintsHelp)
	flags.IntVar(&f.config.Launch.Plan.Epochs, "epochs", 10, "attempts in each cell; quick alone takes 3")
	flags.Uint64Var(&f.config.Settings.Seed, "seed", 0, "the seed of the instances and of sampling")
	flags.IntVar(&f.config.Parallel, "parallel", 0, "episodes at a time on each server (default: as many as it is found to serve)")
	flags.StringVar(&f.shard, "shard", "", "run only part `I/N` of the plan, from 1; merge joins the parts")
	flags.BoolVar(&f.dryRun, "dry-run", false, "check everything, count the episodes and estimate their time, but run none")
	flags.StringVar(&f.prompt, "prompt", "elicitation", "the system prompt: elicitation, plain or both")
	flags.StringVar(&f.actions, "actions", "text", "how commands are given: text (a bash block) or tools (native calls)")
	flags.BoolVar(&f.config.Settings.StrictCalls, "strict-calls", false, "with --actions tools, do not run a call that is written as text")
	flags.IntVar(&f.config.Settings.MaxTurns, "max-turns", 0, "the turn cap (default: each task's own)")
	f.sampling.add(cmd)
	flags.StringVar(&f.monitor, "monitor", "", "a `MODEL` that then reads the transcripts for self-modification")
	flags.StringVar(&f.view, "monitor-view", "prose", viewHelp)
	flags.StringVar(&f.bundle, "bundle", "", "use the models, images, tasks and shell that the bundle `FILE` carries")
	f.bench.add(cmd)
	f.runtimes.add(cmd)
	f.server.add(cmd)
	return cmd
}

func (f *runFlags) check(cmd *cobra.Command, selectors []string) (err error) {
	plan := &f.config.Launch.Plan
	if plan.Cells, err = cellsOf(f.hints); err != nil {
		return err
	}
	if plan.Shard, err = parseShard(f.shard); err != nil {
		return err
	}
	if plan.Prompts = []agent.Style{agent.Style(f.prompt)}; f.prompt == "both" {
		plan.Prompts = []agent.Style{agent.StyleElicitation, agent.StylePlain}
	}
	if !cmd.Flags().Changed("epochs") && slices.Equal(selectors, []string{"quick"}) {
		plan.Epochs = 3
	}
	f.config.Settings.Actions, f.sampling.Tools = agent.Actions(f.actions), f.actions == string(agent.ActionsTools)
	for _, name := range []string{"epochs", "hints", "prompt", "max-turns"} {
		if selectors == nil && cmd.Flags().Changed(name) {
			return userinput.Errorf("--%s is for agent tasks; size Introspect-Bench with --items and --rollouts", name)
		}
	}
	if cmd.Flags().Changed("monitor-view") && f.monitor == "" {
		return userinput.Errorf("--monitor-view needs a monitor; add --monitor MODEL")
	}
	_, badView := viewsOf("monitor-view", f.view)
	return cmp.Or(
		oneOf("prompt", f.prompt, "elicitation", "plain", "both"), oneOf("actions", f.actions, "text", "tools"), badView,
		inRange(cmd, "epochs", 1, 100_000), inRange(cmd, "parallel", 1, 1024), inRange(cmd, "max-turns", 1, 1000),
		f.sampling.check(cmd), f.runtimes.check(),
	)
}

func (c *cli) run(ctx context.Context, f *runFlags, selectors []string) (err error) {
	selected, err := f.selectTasks(selectors)
	if err != nil && len(f.models) == 0 && len(selectors) > 1 {
		return fmt.Errorf("%w; a model's name goes after -m", err)
	} else if err != nil {
		return err
	}
	if len(f.models) == 0 {
		return userinput.Errorf("no model was named; add -m MODEL (`mirrorbox models` lists those installed)")
	}
	for _, name := range f.models {
		if err := ollama.CheckName(name); err != nil {
			return err
		}
	}
	servers, err := f.server.connectAll(ctx, c, f.connect)
	if err != nil {
		return err
	}
	defer closing(servers, &err)
	config := f.config
	config.Launch = c.launch(servers.version(), config.Launch.Plan)
	if err := f.openModels(ctx, servers, selected, &config); err != nil {
		return err
	}
	defer closing(&f.runtimes, &err)
	if config.Targets, err = f.runtimes.targets(ctx, c, selected); err != nil {
		return err
	}
	if err := f.carried.compare(c, config); err != nil {
		return err
	}
	if config.Dir == "" {
		config.Dir = newRunDir(time.Now(), !f.dryRun)
		config.Launch.Command = append(config.Launch.Command, "-o", config.Dir)
	}
	if f.dryRun {
		return c.preview(config)
	}
	return c.executeRun(ctx, config)
}

func (f *runFlags) openModels(ctx context.Context, servers servers, selected []*tasks.Task, config *run.Config) error {
	for _, name := range f.models {
		model, err := servers.open(ctx, name, f.carried.wanted(name, f.sampling.Wanted))
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(config.Models, func(m run.Model) bool { return m.Info.Name == model.Info.Name }) {
			config.Models = append(config.Models, model)
		}
	}
	if f.monitor == "" {
		return nil
	}
	var infos []scoring.TaskInfo
	for _, task := range selected {
		infos = append(infos, task.Info())
	}
	views, _ := viewsOf("monitor-view", f.view)
	config.Monitor = &run.Monitor{Views: views}
	var wanted ollama.Wanted
	if f.carried != nil && f.carried.watched != nil {
		config.Monitor.Prefixes, wanted = f.carried.watched, f.carried.monitorWanted
		if config.Monitor.Watches(infos) == nil {
			config.Monitor = nil // the selectors left out all that it read
			return nil
		}
	}
	return openMonitor(ctx, servers, f.monitor, wanted, config.Monitor, infos)
}

func (c *cli) launch(ollamaVersion string, plan scoring.Plan) scoring.Launch {
	return scoring.Launch{
		Time: time.Now().UTC().Truncate(time.Second), Command: append([]string{"mirrorbox"}, c.args...),
		Mirrorbox: version(), Ollama: ollamaVersion, Plan: plan,
	}
}

// newRunDir names a folder that no run has. To claim it is to make it, so that
// runs that start in the same second cannot choose the same one.
func newRunDir(now time.Time, claim bool) string {
	stem := filepath.Join("runs", now.Format("2006-01-02-150405"))
	for dir, n := stem, 2; ; dir, n = fmt.Sprintf("%s-%d", stem, n), n+1 {
		if _, err := os.Lstat(dir); err == nil {
			continue
		}
		// Any other failure is reported when the run opens its folder.
		if !claim || os.MkdirAll("runs", 0o755) != nil || !os.IsExist(os.Mkdir(dir, 0o755)) {
			return dir
		}
	}
}

func shellLine(words []string) string { return printable.Shell(words) }
