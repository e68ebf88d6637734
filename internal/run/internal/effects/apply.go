package effects

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/printable"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

// A Player is the runtime of one replayed episode. In the agent's sandbox it
// applies the recorded effects of a command, where there are any, and runs every other.
type Player struct {
	sandbox.Runtime
	// Entries are the recorded transcript.
	Entries []agent.Entry
	// Name is that of the runtime that recorded it, about which a task may ask.
	Name    string
	started bool
}

type playing struct {
	sandbox.Sandbox
	spec     sandbox.Spec
	outcomes []*agent.Outcome
}

// Describe implements [sandbox.Runtime].
func (p *Player) Describe() sandbox.Description {
	description := p.Runtime.Describe()
	description.Name = p.Name
	return description
}

// Start implements [sandbox.Runtime].
func (p *Player) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Sandbox, error) {
	inner, err := p.Runtime.Start(ctx, spec)
	if err != nil || p.started {
		return inner, err
	}
	p.started = true
	box := &playing{Sandbox: inner, spec: spec}
	for _, entry := range p.Entries {
		if entry.Outcome != nil {
			box.outcomes = append(box.outcomes, entry.Outcome)
		}
	}
	return box, nil
}

func (p *playing) Exec(ctx context.Context, cmd sandbox.Command) (sandbox.Result, error) {
	recorded := &agent.Outcome{}
	if len(p.outcomes) > 0 {
		recorded, p.outcomes = p.outcomes[0], p.outcomes[1:]
	}
	if !recorded.Unrepeatable || recorded.Stopped == "" || recorded.Effects == nil {
		return p.Sandbox.Exec(ctx, cmd)
	}
	var e effects
	if err := json.Unmarshal(recorded.Effects, &e); err != nil {
		return sandbox.Result{}, fmt.Errorf("its recorded effects are damaged: %w", err)
	}
	e.Output.writeTo(cmd.Stdout, p.spec.Limits.WithDefaults().Output)
	for _, c := range e.Calls {
		if err := p.call(ctx, c); err != nil {
			return sandbox.Result{}, err
		}
	}
	want := treeOf(p.spec.Files)
	for _, name := range e.Removed {
		delete(want, name)
	}
	for _, f := range e.Files {
		want[f.Path] = sandbox.File(f)
	}
	return recorded.Result, p.become(ctx, want)
}

func (p *playing) call(ctx context.Context, c call) error {
	answer := p.spec.Commands[c.Name]
	if answer == nil {
		return fmt.Errorf("its recorded effects call %q, which the task lacks", c.Name)
	}
	args := make([]string, len(c.Args))
	for i, arg := range c.Args {
		args[i] = string(arg)
	}
	_, err := answer(ctx, args)
	return err
}

// become makes the sandbox's files those of a tree.
func (p *playing) become(ctx context.Context, want tree) error {
	have, err := p.Snapshot(ctx)
	if err != nil {
		return err
	}
	// Only a command can remove a file. The modes that it opens are put back below.
	if _, extra := want.against(treeOf(have)); extra != nil {
		var script strings.Builder
		script.WriteString("chmod -R u+rwx " + sandbox.Home + " /tmp\n")
		for _, name := range extra {
			fmt.Fprintf(&script, "rm -rf %s\n", printable.Quote(name))
		}
		if _, err := p.Sandbox.Exec(ctx, sandbox.Command{Script: script.String(), Dir: "/"}); err != nil {
			return err
		}
		if have, err = p.Snapshot(ctx); err != nil {
			return err
		}
	}
	changed, _ := want.against(treeOf(have))
	for _, f := range changed {
		if err := p.WriteFile(ctx, f); err != nil {
			return err
		}
	}
	return nil
}
