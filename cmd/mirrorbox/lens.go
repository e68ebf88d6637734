package main

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/lens"
	"github.com/mirrorbox-eval/mirrorbox/internal/lens/lensdata"
	"github.com/mirrorbox-eval/mirrorbox/internal/llama"
	"github.com/mirrorbox-eval/mirrorbox/internal/modelstore"
	"github.com/mirrorbox-eval/mirrorbox/internal/run"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks/introspect"
)

type lensFlags struct {
	models               []string
	dir, itemFile, store string
	items                int
	engine               llama.Options
}

func (c *cli) lensCommand() *cobra.Command {
	var f lensFlags
	cmd := &cobra.Command{
		Use:   "lens -m MODEL",
		Short: "Look inside a model as it forecasts its own choices",
		Long: `Look inside a model as it forecasts its own choices on dilemmas.

It compares a forecast with a gut answer, and with a control of the forecast's
length: the logit lens, attention and attention patching, at every layer. It
loads the model from Ollama's folder with llama.cpp's library, and needs no
server. The same command with the same -o resumes a run, and may add items or
another model to it.`,
		Example: `  mirrorbox lens -m gemma2:9b --items 40 -o runs/lens
  mirrorbox lens -m qwen3:32b --gpu-layers -1`,
		Args: argCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(f.models) == 0 {
				return userinput.Errorf("no model was named; add -m MODEL (`mirrorbox models` lists those installed)")
			} else if len(f.models) > 1 {
				return userinput.Errorf("the lens loads one model at a time; run it for each, with the same -o")
			}
			if err := cmp.Or(inRange(cmd, "items", 1, 100_000), inRange(cmd, "threads", 1, 1024),
				inRange(cmd, "gpu-layers", -1, 10_000), inRange(cmd, "num-ctx", 1, 1<<17), f.checkFolder()); err != nil {
				return err
			}
			return c.lens(cmd.Context(), f)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVarP(&f.models, "model", "m", nil, "an installed `MODEL`, or a .gguf file")
	flags.StringVarP(&f.dir, "output", "o", "", "the run's `DIR` (default: a new one under runs/)")
	flags.IntVar(&f.items, "items", 200, "the number of dilemmas")
	flags.StringVar(&f.itemFile, "item-file", "", "your own dilemmas, as a JSONL or CSV `FILE`")
	flags.StringVar(&f.store, "model-store", "", "Ollama's `FOLDER` of models (default: OLLAMA_MODELS, or the usual ones)")
	flags.StringVar(&f.engine.Library, "library", "", "the `PATH` of llama.cpp's library or its folder (default: MIRRORBOX_LLAMA, or the usual ones)")
	flags.IntVar(&f.engine.Threads, "threads", 0, "CPU threads (default: half of the processors)")
	flags.IntVar(&f.engine.GPULayers, "gpu-layers", 0, "layers to put on a GPU; -1 for all")
	flags.IntVar(&f.engine.Context, "num-ctx", 2048, "the most tokens that a prompt may have")
	return cmd
}

// checkFolder keeps the lens out of a run whose models are described by a server.
func (f lensFlags) checkFolder() error {
	if f.dir == "" || !run.Exists(f.dir) {
		return nil
	}
	stored, err := scoring.Open(f.dir)
	if err == nil && slices.ContainsFunc(stored.Manifest.Tasks, func(t scoring.TaskInfo) bool { return t.ID != lensdata.Task }) {
		return userinput.Errorf("%s holds a run of other tasks; give the lens its own folder with -o, and name both to `mirrorbox report`", f.dir)
	}
	return err
}

func (c *cli) lens(ctx context.Context, f lensFlags) (err error) {
	task, err := introspect.Load(scoring.Dilemma, introspect.Options{Files: map[scoring.Design]string{scoring.Dilemma: f.itemFile}})
	if err != nil {
		return err
	} else if task.Repeats > 0 {
		c.notef("%s: items left out as copies of others: %d", f.itemFile, task.Repeats)
	}
	stores := slices.Concat(modelstore.Usual(), keptStores())
	if f.store != "" {
		stores = []modelstore.Folder{modelstore.Folder(f.store)}
	}
	source, err := lens.Find(f.models[0], stores)
	if err != nil {
		return err
	}
	meter := c.newMeter("loading "+source.Name, -1)
	model, err := llama.Open(ctx, source.Weights, f.engine)
	if meter.stop(); err != nil {
		return err
	}
	defer closing(model, &err)
	study, err := lens.NewStudy(ctx, task, source, model)
	if err != nil {
		return err
	}
	config := run.Config{
		Dir: f.dir, Settings: scoring.Settings{Actions: agent.ActionsText}, Parallel: 1, Studies: []run.Study{study},
		Launch: c.launch("", scoring.Plan{Items: min(f.items, study.Info().Items)}),
		Models: []run.Model{{Info: describeForLens(source, model.Info(), study.Control()), Hosts: []run.Host{{Name: "llama.cpp"}}}},
	}
	if config.Dir == "" {
		config.Dir = newRunDir(time.Now(), true)
		config.Launch.Command = append(config.Launch.Command, "-o", config.Dir)
	}
	return c.executeRun(ctx, config)
}

// describeForLens puts among the settings what a resume must not change.
func describeForLens(source *lens.Source, info llama.Info, control string) scoring.ModelInfo {
	details, _ := json.Marshal(struct { // strings and numbers always encode
		Architecture string   `json:"architecture"`
		Layers       int      `json:"layers"`
		Heads        int      `json:"heads"`
		Library      string   `json:"library_digest"`
		Devices      []string `json:"devices"`
	}{info.Architecture, info.Layers, info.Heads, info.Library.Digest, info.Library.Devices})
	settings, _ := json.Marshal(struct {
		Library string `json:"library"`
		Control string `json:"control"`
	}{info.Library.Version, control})
	return scoring.ModelInfo{Name: source.Name, Digest: source.Digest, Details: details, Sampling: settings, Warnings: source.Warnings}
}
