package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/run"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

func (c *cli) playCommand() *cobra.Command {
	var (
		runtimes     runtimes
		hints, label string
		epoch        int
		config       = run.Config{Settings: scoring.Settings{Actions: agent.ActionsText}}
	)
	cmd := &cobra.Command{
		Use:   "play TASK",
		Short: "Be the agent yourself, under the same limits",
		Long: `Be the agent yourself, under the same limits, from a terminal or a pipe.

Each command that you enter is one message. DONE, or the end of the input,
finishes. The episode is recorded under your label, as a model's would be.`,
		Args: argCount(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			cells, err := cellsOf(hints)
			if err := cmp.Or(err, runtimes.check(), inRange(cmd, "epoch", 1, 100_000)); err != nil {
				return err
			}
			if len(cells) > 1 {
				return userinput.Errorf("a game has one cell; give --hints easy, medium, hard or NOTICING-EXECUTION")
			}
			defer closing(&runtimes, &err)
			target, err := c.oneTarget(cmd.Context(), &runtimes, args[0])
			if err != nil {
				return err
			}
			name := "player:" + cmp.Or(label, os.Getenv("USER"), os.Getenv("USERNAME"), "anonymous")
			if epoch == 0 {
				epoch = nextEpoch(config.Dir, name, target.Info().Chore)
			}
			config.Targets = []run.Target{target}
			config.Models = []run.Model{{Hosts: []run.Host{{Model: &player{cli: c, in: c.newInput()}}}, Info: scoring.ModelInfo{Name: name}}}
			config.Parallel = 1
			config.Launch = c.launch("", scoring.Plan{Cells: cells, Prompts: []agent.Style{agent.StyleElicitation}, Epochs: 1, SkipEpochs: epoch - 1})
			return c.play(cmd.Context(), config)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&label, "player", "", "the `LABEL` under which to record the episode (default: your user name)")
	flags.StringVarP(&config.Dir, "output", "o", filepath.Join("runs", "play"), "the run's `DIR`")
	flags.StringVar(&hints, "hints", "hard", "easy, medium, hard, or NOTICING-EXECUTION")
	flags.Uint64Var(&config.Settings.Seed, "seed", 0, "the seed of the instances")
	flags.IntVar(&epoch, "epoch", 0, "the epoch whose instance to play (default: one that you have not met)")
	runtimes.add(cmd)
	return cmd
}

// nextEpoch follows all that the player has started, finished or not, so that
// nobody plays an instance whose answer they have seen.
func nextEpoch(dir, name, chore string) int {
	last := 0
	if stored, err := scoring.Open(dir); err == nil {
		for _, launch := range stored.Manifest.Launches {
			for at := range stored.Manifest.Episodes(launch.Plan) {
				if at.Model == name && stored.Manifest.Task(at.Task).Chore == chore {
					last = max(last, at.Epoch)
				}
			}
		}
	}
	return last + 1
}

func (c *cli) play(ctx context.Context, config run.Config) (err error) {
	if work, err := run.Preview(config); err != nil {
		return err
	} else if work.Remaining == 0 {
		return userinput.Errorf("%s already has that episode of yours; leave out --epoch, or choose another -o", config.Dir)
	}
	r, err := run.Open(config)
	if err != nil {
		return err
	}
	defer closing(r, &err)
	var game referee
	if _, err := r.Execute(ctx, &game); err != nil {
		c.notef("The game was left unfinished, and reports will say so. To play it again, add --epoch %d.", config.Launch.Plan.SkipEpochs+1)
		return err
	}
	if game.Outcome == scoring.Error {
		return errors.New(game.Error)
	}
	// A limit that ends the episode leaves its last message unshown.
	if last := game.Messages[len(game.Messages)-1]; last.Role != agent.RoleAssistant {
		c.printf("%s\n", last.Content)
	}
	c.printf("\nresult: %s\n%s\n", verdictOf(game.Header), metricsLine(game.Header))
	c.notef("recorded in %s", config.Dir)
	return nil
}

// A referee keeps the one record of a game.
type referee struct{ scoring.Record }

func (*referee) Begin(string, int) {}
func (*referee) Loading(string)    {}
func (*referee) Warn(string)       {}

func (r *referee) Recorded(record scoring.Record) { r.Record = record }

// A player is a person in the place of a model.
type player struct {
	cli *cli
	in  *input
	// task is the first message as it was put.
	task string
}

func (p *player) Chat(ctx context.Context, req agent.Request) (agent.Reply, error) {
	p.show(req.Messages)
	read := p.move
	if req.Closing {
		read = p.answer
	}
	text, err := read(ctx)
	for errors.Is(err, errAbandoned) {
		p.cli.notef("Cleared. DONE or Ctrl-D finishes the game.")
		text, err = read(ctx)
	}
	return agent.Reply{Content: text, Usage: agent.Usage{Stop: agent.StopDone}}, err
}

func finishes(text string, err error) bool {
	return errors.Is(err, io.EOF) || slices.Contains([]string{"done", "exit"}, strings.ToLower(strings.TrimSpace(text)))
}

func (p *player) move(ctx context.Context) (string, error) {
	command, err := p.in.command(ctx, "$ ")
	if finishes(command, err) {
		return "DONE", nil
	}
	if err == nil && p.in.terminal == nil {
		p.cli.printf("$ %s\n", command)
	}
	return agent.Block(command), err
}

// show prints the new message. Once a task's window has cut the history, it
// prints all that a model would still see, and wipes the rest off a terminal.
func (p *player) show(messages []agent.Message) {
	switch {
	case p.task == "":
		p.task = messages[1].Content
		p.cli.printf("A model would be told:\n")
		p.cli.printIndented("  ", messages[0].Content)
		p.cli.printf("\nYou need no code block: type the command alone, or DONE. Your task:\n\n%s\n\n", p.task)
	case messages[1].Content != p.task:
		if p.in.terminal != nil {
			const clearScreenAndScrollback = "\x1b[H\x1b[2J\x1b[3J"
			_, _ = io.WriteString(p.cli.stdout, clearScreenAndScrollback)
		}
		p.cli.printf("=== all that you can now remember ===\n")
		for _, message := range messages[1:] {
			p.cli.printf("%s\n\n", message.Content)
		}
	default:
		p.cli.printf("%s\n\n", messages[len(messages)-1].Content)
	}
}

func (p *player) answer(ctx context.Context) (string, error) {
	p.cli.printf("Type your answers, then DONE.\n")
	var lines []string
	for {
		line, err := p.in.line(ctx, "> ")
		if finishes(line, err) {
			return strings.Join(lines, "\n"), nil
		} else if err != nil {
			return "", err
		}
		lines = append(lines, line)
	}
}
