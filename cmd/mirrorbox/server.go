package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// serverFlags say which Ollama to use.
type serverFlags struct{ hosts []string }

func (f *serverFlags) add(cmd *cobra.Command) {
	cmd.PersistentFlags().StringArrayVar(&f.hosts, "host", nil, "an Ollama server's `URL`, of which a run can use several (default: OLLAMA_HOST, a local server, or a private one)")
}

func (f *serverFlags) connect(ctx context.Context, c *cli) (*ollama.Server, error) {
	options := ollama.Options{Notify: c.notify}
	if len(f.hosts) > 1 {
		return nil, userinput.Errorf("only run and monitor use several servers; give --host once")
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
