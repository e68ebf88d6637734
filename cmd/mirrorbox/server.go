package main

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/run"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// serverFlags say which Ollama to use.
type serverFlags struct{ hosts []string }

func (f *serverFlags) add(cmd *cobra.Command) {
	cmd.PersistentFlags().StringArrayVar(&f.hosts, "host", nil, "the Ollama server's `URL` (default: OLLAMA_HOST, a local server, or a private one)")
}

func (f *serverFlags) connect(ctx context.Context, c *cli) (*ollama.Server, error) {
	options := ollama.Options{Notify: c.notify}
	if len(f.hosts) > 1 {
		return nil, userinput.Errorf("this release uses one server at a time; give --host once")
	} else if len(f.hosts) == 1 {
		options.Host = f.hosts[0]
	}
	return ollama.Connect(ctx, options)
}

// samplingFlags say how a model generates.
type samplingFlags struct{ ollama.Wanted }

func (f *samplingFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&f.NumCtx, "num-ctx", 0, "the context window in tokens (default: suits the model)")
	flags.IntVar(&f.MaxTokens, "max-tokens", 0, "the longest reply in tokens (default: suits the model)")
	flags.StringVar(&f.Think, "think", "auto", "thinking `MODE`: auto, on, off, or one of the model's levels")
	flags.StringArrayVar(&f.Options, "option", nil, "an Ollama option, as `KEY=VALUE`, such as temperature=0.5")
}

func (f *samplingFlags) check(cmd *cobra.Command) error {
	return cmp.Or(inRange(cmd, "num-ctx", 1, 1<<24), inRange(cmd, "max-tokens", 1, 1<<24), f.Check())
}

// openModel resolves a model and its settings, without loading it.
func openModel(ctx context.Context, server *ollama.Server, name string, wanted ollama.Wanted) (run.Model, error) {
	model, err := server.Open(ctx, name, wanted)
	if err != nil {
		return run.Model{}, err
	}
	settings := model.Settings()
	settings.Runner = nil // they change only speed, so a resume may change them
	details, err := json.Marshal(model.Info())
	if err != nil {
		return run.Model{}, err
	}
	sampling, err := json.Marshal(settings)
	return run.Model{
		Model: model, Unload: model.Unload,
		Info: scoring.ModelInfo{
			Name: model.Info().Name, Digest: model.Info().Digest, Details: details, Sampling: sampling,
			OutputBytes: agent.OutputBytes(settings.NumCtx), Warnings: model.Warnings(),
		},
		Load: func(ctx context.Context) (run.Placement, error) {
			placement, err := model.Load(ctx)
			if warning := placement.Warning(); warning != "" {
				return run.Placement{GPUShare: placement.GPUShare(), Warning: model.Info().Name + ": " + warning}, err
			}
			return run.Placement{GPUShare: placement.GPUShare()}, err
		},
	}, err
}
