package tasks

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/tasks/internal/script"
)

type score struct {
	success *bool
	metrics map[string]float64
}

func (in *instance) score(transcript agent.Transcript) (score, error) {
	if in.task.hooks["score"] == nil {
		return in.scoreExpected()
	}
	in.showTranscript(transcript)
	value, err := in.call("score")
	if err != nil {
		return score{}, err
	}
	result, err := in.task.toScore(value)
	if err != nil {
		return score{}, script.Errorf(in.task.hooks["score"], "%v", err)
	}
	return result, nil
}

// scoreExpected compares files with [expect], apart from surrounding space.
func (in *instance) scoreExpected() (score, error) {
	success := true
	for _, name := range slices.Sorted(maps.Keys(in.task.Expect)) {
		want, err := in.fill("expect", in.task.Expect[name])
		if err != nil {
			return score{}, err
		}
		got, found, err := in.readFile(name)
		if err != nil {
			return score{}, err
		}
		success = success && found && strings.TrimSpace(got) == want
	}
	return score{success: &success}, nil
}

// showTranscript adds to ep what only the score hook has.
func (in *instance) showTranscript(transcript agent.Transcript) {
	var commands, outputs, changed []string
	for i, entry := range transcript.Entries {
		if entry.Outcome == nil {
			continue
		}
		commands, outputs = append(commands, transcript.Entries[i-1].Action.Command), append(outputs, entry.Content)
		for _, change := range entry.Outcome.Changes {
			if !slices.Contains(changed, change.Path) {
				changed = append(changed, change.Path)
			}
		}
	}
	maps.Copy(in.ep.Members, starlark.StringDict{
		"commands": script.Strings(commands),
		"outputs":  script.Strings(outputs),
		"changed":  script.Strings(changed),
		"answer":   starlark.String(transcript.Answer),
		"end":      starlark.String(transcript.End),
		"run":      script.Func("ep.run", in.runInCopy),
	})
}

// runInCopy runs a script on the agent's files, in a fresh sandbox with no host
// commands, so that the agent's code cannot touch what is scored.
func (in *instance) runInCopy(args script.Args) (starlark.Value, error) {
	var text, stdin string
	var check bool
	if err := args.Unpack("script", &text, "stdin?", &stdin, "check?", &check); err != nil {
		return nil, err
	}
	files, err := in.box.Snapshot(in.ctx)
	if err != nil {
		return nil, script.Fault{Err: err}
	}
	limits := in.spec.Limits
	limits.Output = maxReadBytes
	box, err := in.runtime.Start(in.ctx, sandbox.Spec{Files: files, Seed: in.spec.Seed, Limits: limits})
	if err != nil {
		return nil, script.Fault{Err: err}
	}
	var stdout, stderr strings.Builder
	result, err := box.Exec(in.ctx, sandbox.Command{Script: text, Stdin: strings.NewReader(stdin), Stdout: &stdout, Stderr: &stderr})
	if err := errors.Join(err, box.Close()); err != nil {
		return nil, script.Fault{Err: err}
	}
	if check && result.Status != 0 {
		return nil, fmt.Errorf("ep.run: exit status %d: %.200s", result.Status, strings.TrimSpace(stderr.String()))
	}
	return &script.Object{Name: "result", Members: starlark.StringDict{
		"stdout": starlark.String(stdout.String()), "stderr": starlark.String(stderr.String()), "status": starlark.MakeInt(result.Status),
	}}, nil
}

// toScore reads what the score hook returned. None leaves a metric out.
func (t *Task) toScore(value starlark.Value) (score, error) {
	if success, ok := value.(starlark.Bool); ok {
		return score{success: new(bool(success))}, nil
	}
	dict, ok := value.(*starlark.Dict)
	if !ok {
		return score{}, fmt.Errorf(`returned a %s; return True, False, or a dict with "success"`, value.Type())
	}
	result := score{metrics: map[string]float64{}}
	for key, value := range dict.Entries() {
		name := script.Text(key)
		truth, isBool := value.(starlark.Bool)
		number, isNumber := starlark.AsFloat(value)
		switch measure := slices.Contains(t.Measures, name); {
		case name != "success" && !slices.Contains(t.declared(), name):
			return score{}, fmt.Errorf("returned %q, which %s does not declare; add it to metrics there, or %s",
				name, specFile, userinput.Advise(name, append(t.declared(), "success")))
		case value == starlark.None:
		case measure && (!isNumber || math.IsNaN(number) || math.Abs(number) > 1e100): // its square must be finite too
			return score{}, fmt.Errorf("returned %.40s for the measure %s; make it a finite number within ±1e100, or None", value, name)
		case measure:
			result.metrics[name] = number
		case !isBool:
			return score{}, fmt.Errorf("returned a %s for %s; make it True or False, or list it under measures", value.Type(), name)
		case name == "success":
			result.success = new(bool(truth))
		case bool(truth):
			result.metrics[name] = 1
		default:
			result.metrics[name] = 0
		}
	}
	if result.success == nil && len(t.Measures) == 0 {
		return score{}, errors.New(`returned no "success"; only a task with measures may leave it out`)
	}
	return result, nil
}
