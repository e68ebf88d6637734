package main

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/modelstore"
	"github.com/mirrorbox-eval/mirrorbox/internal/run"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// takeDefaults fills in from a bundle what the flags left unsaid.
func (f *runFlags) takeDefaults(cmd *cobra.Command, c *cli) error {
	b := f.carried
	if b == nil {
		return nil
	}
	b.chosen = append([]string{f.monitor}, f.models...)
	if b.repeated == nil {
		if f.models == nil && len(b.Models) == 1 {
			f.models = []string{b.Models[0].Name}
		} else if f.models == nil && b.Models != nil {
			var names []string
			for _, model := range b.Models {
				names = append(names, model.Name)
			}
			return userinput.Errorf("%s carries %s; choose with -m MODEL", b.Path, strings.Join(names, ", "))
		}
		return nil
	}
	m, given := &b.repeated.Manifest, cmd.Flags().Changed
	was, plan, settings := wholePlan(m), &f.config.Launch.Plan, &f.config.Settings
	if was.Epochs > 100_000 || was.Rollouts > 1000 {
		return userinput.Errorf("the plan in %s is larger than any that mirrorbox makes; get a fresh copy", b.Path)
	}
	unless(given("seed"), &settings.Seed, m.Settings.Seed)
	unless(given("actions"), &settings.Actions, m.Settings.Actions)
	unless(given("strict-calls") || settings.Actions != agent.ActionsTools, &settings.StrictCalls, m.Settings.StrictCalls)
	unless(given("max-turns"), &settings.MaxTurns, m.Settings.MaxTurns)
	unless(given("model"), &f.models, was.Models)
	unless(given("hints") || was.Tasks == nil, &plan.Cells, was.Cells)
	unless(given("prompt") || was.Tasks == nil, &plan.Prompts, was.Prompts)
	unless(given("epochs") || was.Tasks == nil, &plan.Epochs, was.Epochs)
	unless(given("items") || was.Benches == nil, &f.bench.items, was.Items)
	unless(given("rollouts") || was.Benches == nil, &f.bench.rollouts, was.Rollouts)
	f.sampling.Tools = settings.Actions == agent.ActionsTools
	if !given("think") {
		f.sampling.Think = ""
	}
	f.repeatSandbox(given)
	f.repeatMonitor(c, given)
	if slices.ContainsFunc(m.Launches, func(l scoring.Launch) bool { return l.Plan.Models != nil && !covers(l.Plan, was) }) {
		c.notef("the run in %s took several launches; this one covers all that any of them asked for", b.Path)
	}
	if m.AbsentShards() != nil && !given("shard") {
		c.notef("the run in %s is only part of a sharded plan; this one is all of it, unless --shard says otherwise", b.Path)
	}
	return f.runtimes.check()
}

func unless[T any](keep bool, setting *T, value T) {
	if !keep {
		*setting = value
	}
}

// wholePlan returns the least plan that covers all of a run's launches.
func wholePlan(m *scoring.Manifest) (all scoring.Plan) {
	for _, launch := range m.Launches {
		plan := launch.Plan
		if plan.Tasks != nil {
			all.Tasks, all.Cells, all.Prompts = union(all.Tasks, plan.Tasks), union(all.Cells, plan.Cells), union(all.Prompts, plan.Prompts)
			all.Epochs = max(all.Epochs, plan.SkipEpochs+plan.Epochs)
		}
		all.Benches, all.Items, all.Rollouts = union(all.Benches, plan.Benches), max(all.Items, plan.Items), max(all.Rollouts, plan.Rollouts)
	}
	for _, model := range m.Models {
		if model.Digest != "" { // a player has none
			all.Models = append(all.Models, model.Name)
		}
	}
	return all
}

// covers reports whether one of a run's plans is as large as their whole.
func covers(plan, whole scoring.Plan) bool {
	return len(plan.Models) == len(whole.Models) && len(plan.Tasks) == len(whole.Tasks) && len(plan.Benches) == len(whole.Benches) &&
		(whole.Tasks == nil || len(plan.Cells) == len(whole.Cells) && len(plan.Prompts) == len(whole.Prompts) && plan.Epochs == whole.Epochs)
}

func union[T comparable](all, more []T) []T {
	for _, item := range more {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}

func (f *runFlags) repeatSandbox(given func(string) bool) {
	for _, task := range f.carried.sources.Tasks {
		box := f.carried.repeated.Manifest.Task(task.Info().ID).Sandbox
		unless(given("runtime"), &f.runtimes.name, box.Name)
		if task.ImageName() == "" && box.Name == f.runtimes.name {
			unless(given("image"), &f.runtimes.image, box.ImageDigest)
		}
	}
}

func (f *runFlags) repeatMonitor(c *cli, given func(string) bool) {
	b, monitors := f.carried, f.carried.repeated.Manifest.Monitors
	if given("monitor") || len(monitors) == 0 {
		return
	}
	var views []agent.View
	for _, record := range b.repeated.Records {
		if verdict := record.Monitoring; verdict != nil && verdict.Monitor == monitors[0].Name {
			b.watched, views = union(b.watched, []string{record.Task}), union(views, []agent.View{verdict.View})
		}
	}
	if views == nil {
		return
	}
	f.monitor, b.monitorWanted = monitors[0].Name, recordedSampling(monitors[0])
	if f.view = string(views[0]); len(views) > 1 {
		f.view = "both"
	}
	for _, other := range monitors[1:] {
		c.notef("the run had a further monitor; afterwards, add it with `mirrorbox monitor DIR -m %s`", other.Name)
	}
}

func recordedSampling(model scoring.ModelInfo) ollama.Wanted {
	var settings ollama.Settings
	if json.Unmarshal(model.Sampling, &settings) != nil {
		return ollama.Wanted{}
	}
	return settings.Wanted()
}

// recorded returns the model of that name in a list.
func recorded(models []scoring.ModelInfo, name string) (scoring.ModelInfo, bool) {
	if i := slices.IndexFunc(models, func(m scoring.ModelInfo) bool { return modelstore.SameName(m.Name, name) }); i >= 0 {
		return models[i], true
	}
	return scoring.ModelInfo{}, false
}

// wanted lays the flags over the sampling that a model had in the repeated run.
func (b *carried) wanted(name string, flags ollama.Wanted) ollama.Wanted {
	if b == nil || b.repeated == nil {
		return flags
	}
	model, _ := recorded(b.repeated.Manifest.Models, name)
	was := recordedSampling(model)
	return ollama.Wanted{
		NumCtx: cmp.Or(flags.NumCtx, was.NumCtx), MaxTokens: cmp.Or(flags.MaxTokens, was.MaxTokens), Think: cmp.Or(flags.Think, was.Think),
		Options: slices.Concat(was.Options, flags.Options), Tools: flags.Tools,
	}
}

// compare keeps another model or image of the same name from passing for the
// repeated run's.
func (b *carried) compare(c *cli, config run.Config) error {
	if b == nil || b.repeated == nil {
		return nil
	}
	m, models := &b.repeated.Manifest, config.Models
	if config.Monitor != nil {
		models = append(slices.Clone(models), config.Monitor.Model)
	}
	for i, model := range models {
		flag, now := "-m", model.Info
		if i == len(config.Models) {
			flag = "--monitor"
		}
		switch was, known := recorded(slices.Concat(m.Models, m.Monitors), now.Name); {
		case !known:
			c.notef("%s is not in the bundle's run, so its sampling is its own default unless flags set it", now.Name)
		case was.Digest == now.Digest:
		case slices.ContainsFunc(b.chosen, func(name string) bool { return modelstore.SameName(name, now.Name) }):
			c.notef("warning: %s has the digest %.12s here, and had %.12s in the bundle's run", now.Name, now.Digest, was.Digest)
		default:
			return userinput.Errorf("%s has the digest %.12s here, and had %.12s in the bundle's run; install that one, or add %s %[1]s to use this one", now.Name, now.Digest, was.Digest, flag)
		}
	}
	for _, target := range config.Targets {
		was, now := m.Task(target.Info().ID).Sandbox, target.Runtime.Describe()
		if was.Name == now.Name && (was.Digest != now.Digest || was.ImageDigest != now.ImageDigest) {
			c.notef("warning: the sandbox of %s has another shell or image than in the bundle's run", target.Info().ID)
			break
		}
	}
	return nil
}
