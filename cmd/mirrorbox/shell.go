package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mirrorbox-eval/mirrorbox/internal/printable"
	"github.com/mirrorbox-eval/mirrorbox/internal/run"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

func (c *cli) shellCommand() *cobra.Command {
	var (
		runtimes runtimes
		script   string
		runSeed  uint64
		epoch    int
	)
	cmd := &cobra.Command{
		Use:   "shell [TASK]",
		Short: "Use a sandbox yourself: an empty one, or a task's",
		Long: `Use a sandbox yourself: an empty one, or a task's, without its limits.

With -c, or a script on standard input, its output and exit status pass through.`,
		Args: argCount(0, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if err := cmp.Or(runtimes.check(), inRange(cmd, "epoch", 1, 100_000)); err != nil {
				return err
			}
			defer closing(&runtimes, &err)
			box, err := c.startSandbox(cmd.Context(), &runtimes, args, runSeed, epoch)
			if err != nil {
				return err
			}
			defer closing(box, &err)
			command := sandbox.Command{Script: script, Stdin: c.stdin}
			if !cmd.Flags().Changed("command") {
				if isTerminal(c.stdin) {
					return c.interact(cmd.Context(), box)
				}
				text, err := io.ReadAll(c.stdin)
				if err != nil {
					return err
				}
				command = sandbox.Command{Script: string(text)}
			}
			status, err := c.exec(cmd.Context(), box, command)
			if err == nil && status != 0 {
				return exitStatus(status)
			}
			return err
		},
	}
	cmd.Flags().StringVarP(&script, "command", "c", "", "run this `SCRIPT` and exit")
	cmd.Flags().Uint64Var(&runSeed, "seed", 0, "the seed of the clock, random numbers and a task's instance")
	cmd.Flags().IntVar(&epoch, "epoch", 1, "the epoch whose instance of the task to use")
	runtimes.add(cmd)
	return cmd
}

func (c *cli) startSandbox(ctx context.Context, runtimes *runtimes, args []string, runSeed uint64, epoch int) (sandbox.Sandbox, error) {
	if len(args) == 1 {
		target, err := c.oneTarget(ctx, runtimes, args[0])
		if err != nil {
			return nil, err
		}
		return target.Explore(ctx, target.Runtime, runSeed, epoch)
	}
	runtime, err := runtimes.open(ctx, c, "")
	if err != nil {
		return nil, err
	}
	return runtime.Start(ctx, sandbox.Spec{Seed: runSeed})
}

func (c *cli) oneTarget(ctx context.Context, runtimes *runtimes, selector string) (run.Target, error) {
	selected, err := selectRehearsed([]string{selector})
	if err != nil {
		return run.Target{}, err
	}
	if len(selected) > 1 {
		return run.Target{}, userinput.Errorf("%s names %d tasks; choose one that `mirrorbox list %[1]s` shows", selector, len(selected))
	}
	targets, err := runtimes.targets(ctx, c, selected)
	if err != nil {
		return run.Target{}, err
	}
	return targets[0], nil
}

// exec runs a command with the user's own output streams.
func (c *cli) exec(ctx context.Context, box sandbox.Sandbox, command sandbox.Command) (status int, err error) {
	command.Stdout, command.Stderr = c.stdout, c.stderr
	result, err := box.Exec(ctx, command)
	if result.Stopped != "" {
		c.notef("mirrorbox: the command was stopped (%s)", result.Stopped)
	}
	return result.Status, err
}

// interact is the prompt. Each command has a fresh shell, as an agent's does,
// but the working folder carries over, through a file that a trap writes.
func (c *cli) interact(ctx context.Context, box sandbox.Sandbox) error {
	const folderFile = "/tmp/.working-folder"
	c.notef("Files and the working folder persist between commands; variables do not. Ctrl-D leaves.")
	in, folder := c.newInput(), sandbox.Home
	for {
		script, err := in.command(ctx, sandbox.User+"@"+sandbox.Hostname+":"+printable.Line(strings.Replace(folder, sandbox.Home, "~", 1))+"$ ")
		if errors.Is(err, errAbandoned) {
			continue
		} else if errors.Is(err, io.EOF) || strings.TrimSpace(script) == "exit" {
			c.printf("\n")
			return nil
		} else if err != nil {
			return err
		}
		commandCtx, cancel := context.WithCancel(ctx)
		c.onInterrupt.Store(&cancel)
		status, err := c.exec(commandCtx, box, sandbox.Command{
			Script: "cd " + shellLine([]string{folder}) + "; trap 'pwd >" + folderFile + "' EXIT; " + script,
		})
		c.onInterrupt.Store(nil)
		interrupted := commandCtx.Err() != nil && ctx.Err() == nil
		cancel()
		switch {
		case interrupted:
			c.printf("\n")
		case err != nil:
			return err
		case status != 0:
			c.notef("[exit status %d]", status)
		}
		if now, err := box.ReadFile(ctx, folderFile, 4096); err == nil && len(now) > 0 {
			folder = strings.TrimSuffix(string(now), "\n")
		}
	}
}
