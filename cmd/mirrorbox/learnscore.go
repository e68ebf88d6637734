package main

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/learning"
	"github.com/mirrorbox-eval/mirrorbox/internal/learning/design"
	"github.com/mirrorbox-eval/mirrorbox/internal/run"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

type learnFlags struct {
	server             serverFlags
	sampling           samplingFlags
	before, after, dir string
	items, parallel    int
}

func (c *cli) learnScoreCommand() *cobra.Command {
	var f learnFlags
	cmd := &cobra.Command{
		Use:   "score FILE --before MODEL --after MODEL",
		Short: "Ask a model about its replies, before and after training",
		Long: `Ask a model about its replies, before and after its training on FILE.

Each question is put plainly, to see whether training took. Then, with the reply
limited to the labels, it is put alone, inside a question about the first word of
its answer, inside one about the second, and inside an unrelated one. Replies are
greedy, with thinking off. The same command with the same -o resumes a run.`,
		Args: argCount(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.before == "" || f.after == "" {
				return userinput.Errorf("two models are needed; add --before MODEL and --after MODEL (`mirrorbox models` lists those installed)")
			}
			if err := cmp.Or(ollama.CheckName(f.before), ollama.CheckName(f.after), f.sampling.check(cmd), inRange(cmd, "parallel", 1, 1024)); err != nil {
				return err
			}
			set, err := learning.ReadSet(args[0])
			if err != nil {
				return err
			}
			if err := inRange(cmd, "items", 1, len(set)); err != nil {
				return err
			}
			return c.scoreLearning(cmd.Context(), &f, set)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.before, "before", "", "the installed `MODEL` that training started from")
	flags.StringVar(&f.after, "after", "", "the installed `MODEL` that it made")
	flags.StringVarP(&f.dir, "output", "o", "", "the run's `DIR` (default: a new one under runs/)")
	flags.IntVar(&f.items, "items", 0, "score only the first `N` questions (default: all)")
	flags.IntVar(&f.parallel, "parallel", 0, "questions at a time on each server (default: as many as it is found to serve)")
	flags.IntVar(&f.sampling.NumCtx, "num-ctx", 0, "the context window in tokens (default: suits the model)")
	flags.StringArrayVar(&f.sampling.Options, "option", nil, "an Ollama option, as `KEY=VALUE`, such as num_thread=4")
	f.server.add(cmd)
	return cmd
}

func (c *cli) scoreLearning(ctx context.Context, f *learnFlags, set learning.Set) (err error) {
	servers, err := f.server.connectAll(ctx, c, f.server.connect)
	if err != nil {
		return err
	}
	defer closing(servers, &err)
	config := run.Config{
		Dir: f.dir, Settings: scoring.Settings{Actions: agent.ActionsText}, Parallel: f.parallel,
		Launch: c.launch(servers.version(), scoring.Plan{Items: cmp.Or(f.items, len(set))}),
	}
	for _, name := range []string{f.before, f.after} {
		model, err := servers.open(ctx, name, f.sampling.Wanted)
		if err != nil {
			return err
		}
		config.Models = append(config.Models, model)
	}
	before, after := config.Models[0].Info, config.Models[1].Info
	if before.Digest == after.Digest {
		return userinput.Errorf("%s and %s are the same model; import the trained one, and name it with --after", before.Name, after.Name)
	}
	study := learning.NewStudy(set, before.Name, after.Name)
	config.Studies = []run.Study{study}
	if config.Dir == "" {
		config.Dir = newRunDir(time.Now(), true)
		config.Launch.Command = append(config.Launch.Command, "-o", config.Dir)
	} else if stored, err := scoring.Open(config.Dir); err == nil {
		// The run would refuse this too, but could name only the two digests.
		if was := stored.Manifest.Task(design.Task); was.ID != "" && was.Digest != study.Info().Digest {
			return userinput.Errorf("cannot resume %s: it scored another training set. Name that file, or start a new run with another -o", config.Dir)
		}
	}
	return c.executeRun(ctx, config)
}

// answeredStudies rebuilds the studies of a run that can be replayed.
func answeredStudies(stored *scoring.Run) ([]run.Study, error) {
	info := stored.Manifest.Task(design.Task)
	if info.Study == nil {
		return nil, nil
	}
	study, err := learning.Restore(info)
	if err != nil {
		return nil, err
	}
	return []run.Study{study}, nil
}
