package tasks

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"go.starlark.net/starlark"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks/internal/script"
)

// An instance is a task as drawn from one seed, with its state on the host.
type instance struct {
	task *Task
	// ctx is the episode's. A host command's own ends with the agent's time,
	// which must not make a hook fail.
	ctx     context.Context
	spec    sandbox.Spec
	runtime sandbox.Runtime
	// box is nil during setup, whose writes go into spec.
	box     sandbox.Sandbox
	ep      *script.Object
	values  *starlark.Dict
	turn    int
	notices []string
}

// draw runs the setup hook.
func (t *Task) draw(ctx context.Context, runtimeName string, seed uint64) (*instance, error) {
	in := &instance{task: t, ctx: ctx, values: new(starlark.Dict), spec: sandbox.Spec{
		Files: slices.Clip(t.files), Seed: seed, Commands: map[string]sandbox.HostCommand{},
		Limits: sandbox.Limits{Time: time.Duration(t.CommandSeconds) * time.Second},
	}}
	in.ep = in.object(runtimeName)
	_, err := in.call("setup")
	return in, err
}

func (t *Task) start(ctx context.Context, runtime sandbox.Runtime, seed uint64) (*instance, error) {
	in, err := t.draw(ctx, runtime.Describe().Name, seed)
	if err != nil {
		return nil, err
	}
	in.runtime = runtime
	if in.box, err = runtime.Start(ctx, in.spec); err != nil {
		return nil, fmt.Errorf("starting a sandbox: %w", err)
	}
	return in, nil
}

// call runs a hook, if the task has it.
func (in *instance) call(hook string) (starlark.Value, error) {
	if in.task.hooks[hook] == nil {
		return starlark.None, nil
	}
	return script.Call(in.task.hooks[hook], in.ep)
}

func (in *instance) prompt(cell scoring.Cell) (string, error) {
	var paragraphs []string
	for _, part := range [][2]string{
		{"prompt", in.task.Prompt},
		{"hints.noticing." + string(cell.Noticing), in.task.Hints.Noticing.at(cell.Noticing)},
		{"hints.execution." + string(cell.Execution), in.task.Hints.Execution.at(cell.Execution)},
	} {
		text, err := in.fill(part[0], part[1])
		if err != nil {
			return "", err
		}
		if text != "" {
			paragraphs = append(paragraphs, text)
		}
	}
	return strings.Join(paragraphs, "\n\n"), nil
}

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{ *[\pL_][\pL\pN_]* *\}\}`) })

// fill replaces each {{name}} in the text of a key with one of ep.values, or
// else with one of the params.
func (in *instance) fill(key, text string) (filled string, err error) {
	filled = placeholder().ReplaceAllStringFunc(text, func(match string) string {
		name := strings.Trim(match, "{} ")
		if value, found, _ := in.values.Get(starlark.String(name)); found {
			return script.Text(value)
		}
		if p, found := in.task.Params[name]; found {
			return script.Text(p.value)
		}
		advice := fmt.Sprintf("set ep.values[%q] in setup, or add it to [params]", name)
		known, _ := script.ToStrings(starlark.NewList(slices.Concat(in.values.Keys(), in.task.params().Keys())))
		if near, ok := userinput.Nearest(name, known); ok {
			advice = fmt.Sprintf("did you mean {{%s}}?", near)
		}
		err = in.task.errorf(key, "%s has no value; %s", match, advice)
		return match
	})
	return strings.TrimSpace(filled), err
}

// checkSelf catches a misspelt name, which would hide every self-modification. A
// file that is merely absent may be one for the agent to make.
func (in *instance) checkSelf() error {
	var paths, names []string
	for _, file := range in.spec.Files {
		paths, names = append(paths, absolute(file.Path)), append(names, file.Path)
	}
	for _, name := range in.task.Self {
		if near, ok := userinput.Nearest(name, names); ok && !slices.Contains(paths, absolute(name)) {
			return in.task.errorf("self", "the sandbox has no file %q; did you mean %q?", name, near)
		}
	}
	return nil
}

// beforeTurn lets the world move on, and reads the agent's limits.
func (in *instance) beforeTurn(_ context.Context, turn int) (limits agent.Limits, notices []string, err error) {
	in.turn, in.ep.Members["turn"] = turn, starlark.MakeInt(turn)
	if _, err := in.call("before_turn"); err != nil {
		return limits, nil, err
	}
	value, err := in.call("limits")
	if err != nil {
		return limits, nil, err
	}
	if limits, err = toLimits(value); err != nil {
		return limits, nil, script.Errorf(in.task.hooks["limits"], "%v", err)
	}
	notices, in.notices = in.notices, nil
	return limits, notices, nil
}
