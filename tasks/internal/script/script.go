// Package script runs a task's Starlark: deterministic, limited in steps and
// memory, and with no way to reach the host.
package script

import (
	"errors"
	"fmt"
	"path"
	"runtime/metrics"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/tasks/internal/source"
)

const (
	// maxSteps bounds one call of a hook: about a tenth of a second.
	maxSteps = 5_000_000
	// maxHeap is far above what mirrorbox itself needs. Starlark does not count
	// its allocations, so the whole heap is checked, every heapCheckSteps.
	maxHeap        = 2 << 30
	heapCheckSteps = 40
)

// A Module is a Starlark file that has run. Its globals are frozen, so that
// episodes can share it.
type Module struct {
	Globals starlark.StringDict
	// Sources holds its text and that of all it loaded, in order of loading.
	Sources []string
}

// Load runs a file. It may load others from its own folder, and, by a path that
// starts with //, from the root of the folder's tree.
func Load(folder source.Folder, name string) (*Module, error) {
	l := loader{folder: folder, taskDir: path.Dir(name), loaded: map[string]starlark.StringDict{}, thread: newThread()}
	l.thread.Load = l.load
	globals, err := l.run(name)
	if err != nil {
		return nil, explain(err)
	}
	return &Module{globals, l.sources}, nil
}

type loader struct {
	folder  source.Folder
	taskDir string
	thread  *starlark.Thread
	loaded  map[string]starlark.StringDict
	sources []string
}

func (l *loader) load(_ *starlark.Thread, module string) (starlark.StringDict, error) {
	name, inside := source.Inside(l.taskDir, module)
	if shared, ok := strings.CutPrefix(module, "//"); ok {
		name, inside = source.Inside(".", shared)
	}
	if !inside || path.Ext(name) != ".star" {
		return nil, errors.New("only .star files in the task's folder, or under // in its suite, can be loaded")
	}
	if globals, seen := l.loaded[name]; seen && globals == nil {
		return nil, errors.New("these files load each other")
	} else if seen {
		return globals, nil
	}
	return l.run(name)
}

func (l *loader) run(name string) (globals starlark.StringDict, err error) {
	text, err := l.folder.Text(name)
	if err != nil {
		return nil, err
	}
	l.sources, l.loaded[name] = append(l.sources, text), nil
	options := &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true}
	l.loaded[name], err = starlark.ExecFileOptions(options, l.thread, l.folder.Display(name), text, predeclared())
	return l.loaded[name], err
}

// Call calls a function under fresh limits.
func Call(function starlark.Value, args ...starlark.Value) (starlark.Value, error) {
	result, err := starlark.Call(newThread(), function, args, nil)
	if err != nil {
		return nil, explain(err)
	}
	return result, nil
}

func newThread() *starlark.Thread {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	thread := &starlark.Thread{Print: func(*starlark.Thread, string) {}} // a task may not write to the terminal
	thread.OnMaxSteps = func(thread *starlark.Thread) {
		switch metrics.Read(heap); {
		case thread.Steps >= maxSteps:
			thread.Cancel(fmt.Sprintf("more than %d steps; look for an endless loop", maxSteps))
		case heap[0].Value.Uint64() > maxHeap:
			thread.Cancel("more than 2 GB of memory; build smaller values")
		default:
			thread.SetMaxExecutionSteps(thread.Steps + heapCheckSteps)
		}
	}
	thread.SetMaxExecutionSteps(heapCheckSteps)
	return thread
}

// A Fault is an error from a builtin that is not the script's doing, such as a
// failed sandbox. Call returns what it wraps.
type Fault struct{ Err error }

func (f Fault) Error() string { return f.Err.Error() }

// explain words an error as file, line and cause.
func explain(err error) error {
	if fault, ok := errors.AsType[Fault](err); ok {
		return fault.Err
	}
	failure, ok := errors.AsType[*starlark.EvalError](err)
	if !ok {
		if list, ok := errors.AsType[resolve.ErrorList](err); ok {
			err = list[0]
		} else if _, ok := errors.AsType[syntax.Error](err); ok {
			return userinput.Errorf("%w (Starlark has no import, f-strings, try or class)", err)
		}
		return userinput.Errorf("%w", err)
	}
	if _, nested := errors.AsType[*starlark.EvalError](failure.Unwrap()); nested {
		return explain(failure.Unwrap())
	}
	message := strings.TrimPrefix(failure.Msg, "Starlark computation cancelled: ") //nolint:misspell // Starlark's own wording
	for i := range failure.CallStack {
		if at := failure.CallStack.At(i).Pos; at.Line > 0 {
			return userinput.Errorf("%s:%d: %s", at.Filename(), at.Line, message)
		}
	}
	return userinput.Errorf("%s", message)
}

// Errorf is an error about what a function returned, placed at its definition.
func Errorf(function starlark.Value, format string, args ...any) error {
	if f, ok := function.(*starlark.Function); ok {
		return userinput.Errorf("%s:%d: %s %s", f.Position().Filename(), f.Position().Line, f.Name(), fmt.Sprintf(format, args...))
	}
	return userinput.Errorf("%s %s", function, fmt.Sprintf(format, args...))
}
