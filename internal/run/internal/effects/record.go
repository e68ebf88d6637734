package effects

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

// A Recorder is the runtime of one episode. It watches the first sandbox, which
// is the agent's; later ones are the scorer's.
type Recorder struct {
	sandbox.Runtime
	box *recording
}

type recording struct {
	sandbox.Sandbox
	start []sandbox.File
	// current and its size belong to the command that is running.
	current effects
	size    int
	// kept has an entry for each command: nil if it is repeatable, or did too much.
	kept []json.RawMessage
}

// Start implements [sandbox.Runtime].
func (r *Recorder) Start(ctx context.Context, spec sandbox.Spec) (_ sandbox.Sandbox, err error) {
	if r.box != nil {
		return r.Runtime.Start(ctx, spec)
	}
	box := &recording{start: spec.Files}
	spec.Commands = maps.Clone(spec.Commands)
	for name, answer := range spec.Commands {
		spec.Commands[name] = func(ctx context.Context, args []string) (sandbox.Answer, error) {
			box.noteCall(name, args)
			return answer(ctx, args)
		}
	}
	if box.Sandbox, err = r.Runtime.Start(ctx, spec); err != nil {
		return nil, err
	}
	r.box = box
	return box, nil
}

// Attach adds the effects to the episode's transcript.
func (r *Recorder) Attach(entries []agent.Entry) {
	command := 0
	for _, entry := range entries {
		if entry.Outcome != nil {
			entry.Outcome.Effects = r.box.kept[command]
			command++
		}
	}
}

func (r *recording) noteCall(name string, args []string) {
	c := call{Name: name}
	r.size += len(name) + 32
	for _, arg := range args {
		c.Args, r.size = append(c.Args, []byte(arg)), r.size+len(arg)+4
	}
	if r.size <= mostBytes {
		r.current.Calls = append(r.current.Calls, c)
	}
}

// Exec takes the agent's commands, which have one writer for both streams.
func (r *recording) Exec(ctx context.Context, cmd sandbox.Command) (sandbox.Result, error) {
	r.current, r.size = effects{}, 0
	cmd.Stdout = io.MultiWriter(cmd.Stdout, &r.current.Output)
	cmd.Stderr = cmd.Stdout
	result, err := r.Sandbox.Exec(ctx, cmd)
	var kept json.RawMessage
	if err == nil && result.Unrepeatable {
		kept = r.encode(ctx)
	}
	r.kept = append(r.kept, kept)
	return result, err
}

// encode returns nil rather than fail: the episode is sound without its effects.
func (r *recording) encode(ctx context.Context) json.RawMessage {
	snapshot, err := r.Snapshot(ctx)
	if err != nil {
		return nil
	}
	changed, removed := treeOf(snapshot).against(treeOf(r.start))
	r.current.Removed = removed
	for _, f := range changed {
		if r.size += len(f.Path) + len(f.Data) + 32; !utf8.ValidString(f.Path) {
			return nil
		}
		r.current.Files = append(r.current.Files, file(f))
	}
	if r.size > mostBytes {
		return nil
	}
	encoded, _ := json.Marshal(r.current) // it holds nothing that could fail
	return encoded
}
