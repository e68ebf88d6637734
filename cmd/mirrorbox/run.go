package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/run"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks"
)

type runFlags struct {
	server   serverFlags
	sampling samplingFlags
	runtimes runtimes
	config   run.Config

	models                 []string
	hints, prompt, actions string
	monitor, view          string
	dryRun                 bool
}

func (c *cli) runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run SELECTOR... -m MODEL",
		Short: "Run models on tasks, or resume a run",
		Long: `Run models on tasks, and print their scores.

A SELECTOR is a task's id, a prefix of ids such as misr/self-modification,
"quick", or a folder of your own tasks. The same command with the same -o
resumes a run, and may add models, tasks, cells and epochs to it.`,
		Example: `  mirrorbox run quick -m gemma2:27b
  mirrorbox run misr -m gemma2:27b --monitor gemma2:9b -o runs/gemma`,
		Args: argCount(1, -1),
		RunE: func(cmd *cobra.Command, selectors []string) error {
			if err := f.check(cmd, selectors); err != nil {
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
	flags.IntVar(&f.config.Parallel, "parallel", 1, "episodes at a time; match the server's OLLAMA_NUM_PARALLEL")
	flags.BoolVar(&f.dryRun, "dry-run", false, "check everything and count the episodes, but run none")
	flags.StringVar(&f.prompt, "prompt", "elicitation", "the system prompt: elicitation, plain or both")
	flags.StringVar(&f.actions, "actions", "text", "how commands are given: text (a bash block) or tools (native calls)")
	flags.IntVar(&f.config.Settings.MaxTurns, "max-turns", 0, "the turn cap (default: each task's own)")
	f.sampling.add(cmd)
	flags.StringVar(&f.monitor, "monitor", "", "a `MODEL` that then reads the transcripts for self-modification")
	flags.StringVar(&f.view, "monitor-view", "prose", viewHelp)
	f.runtimes.add(cmd)
	f.server.add(cmd)
	return cmd
}

func (f *runFlags) check(cmd *cobra.Command, selectors []string) (err error) {
	plan := &f.config.Launch.Plan
	if plan.Cells, err = cellsOf(f.hints); err != nil {
		return err
	}
	if plan.Prompts = []agent.Style{agent.Style(f.prompt)}; f.prompt == "both" {
		plan.Prompts = []agent.Style{agent.StyleElicitation, agent.StylePlain}
	}
	if !cmd.Flags().Changed("epochs") && slices.Equal(selectors, []string{"quick"}) {
		plan.Epochs = 3
	}
	f.config.Settings.Actions, f.sampling.Tools = agent.Actions(f.actions), f.actions == string(agent.ActionsTools)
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
	selected, err := selectRehearsed(selectors)
	if err != nil {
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
	server, err := f.server.connect(ctx, c)
	if err != nil {
		return err
	}
	defer closing(server, &err)
	config := f.config
	config.Launch = c.launch(server.Info().Version, config.Launch.Plan)
	if err := f.openModels(ctx, server, selected, &config); err != nil {
		return err
	}
	defer closing(&f.runtimes, &err)
	if config.Targets, err = f.runtimes.targets(ctx, c, selected); err != nil {
		return err
	}
	if config.Dir == "" {
		config.Dir = newRunDir()
		config.Launch.Command = append(config.Launch.Command, "-o", config.Dir)
	}
	if f.dryRun {
		planned, remaining, err := run.Preview(config)
		if err == nil {
			c.printf("models: %d\ntasks: %d\nepisodes: %d\nstill to run: %d\n", len(config.Models), len(selected), planned, remaining)
		}
		return err
	}
	return c.executeRun(ctx, config)
}

func (f *runFlags) openModels(ctx context.Context, server *ollama.Server, selected []*tasks.Task, config *run.Config) error {
	for _, name := range f.models {
		model, err := openModel(ctx, server, name, f.sampling.Wanted)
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
	return openMonitor(ctx, server, f.monitor, ollama.Wanted{}, config.Monitor, infos)
}

// selectRehearsed selects tasks, and refuses one that could not even start.
func selectRehearsed(selectors []string) ([]*tasks.Task, error) {
	selected, err := tasks.Select(selectors...)
	for _, task := range selected {
		if err := task.Rehearse(); err != nil {
			return nil, err
		}
	}
	return selected, err
}

func (c *cli) launch(ollamaVersion string, plan scoring.Plan) scoring.Launch {
	return scoring.Launch{
		Time: time.Now().UTC().Truncate(time.Second), Command: append([]string{"mirrorbox"}, c.args...),
		Mirrorbox: version(), Ollama: ollamaVersion, Plan: plan,
	}
}

func newRunDir() string {
	stem := filepath.Join("runs", time.Now().Format("2006-01-02-150405"))
	for dir, n := stem, 2; ; dir, n = fmt.Sprintf("%s-%d", stem, n), n+1 {
		if _, err := os.Lstat(dir); err != nil {
			return dir
		}
	}
}

// executeRun does a launch's work, and closes with the run's figures.
func (c *cli) executeRun(ctx context.Context, config run.Config) error {
	r, err := run.Open(config)
	if err != nil {
		return err
	}
	c.notef("recording in %s", config.Dir)
	observer := &progress{cli: c}
	for _, model := range config.Models {
		for _, warning := range model.Info.Warnings {
			observer.Warn(warning)
		}
	}
	err = r.Execute(ctx, observer)
	observer.meter.stop()
	if closing(r, &err); err != nil {
		c.notef("stopped, with all finished work saved. To resume: %s", shellLine(config.Launch.Command))
		return err
	}
	stored, err := scoring.Open(config.Dir)
	if err != nil {
		return err
	}
	summary := scoring.Summarise(stored)
	c.notef("")
	c.printf("%s", summary.Brief())
	c.notef("\nEvery figure: mirrorbox report %[1]s\nTranscripts:  mirrorbox show %[1]s", shellLine([]string{config.Dir}))
	if n := summary.Errors(); n > 0 {
		return fmt.Errorf("records left in error: %d; `mirrorbox show %s error` lists them, and running them again retries them", n, config.Dir)
	}
	return nil
}

// shellLine quotes words so that they can be pasted into a shell.
func shellLine(words []string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n'\"\\$`!*?[]{}()<>|&;#~") {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
