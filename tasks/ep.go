package tasks

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/seed"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/tasks/internal/script"
)

// Bounds on what passes between hooks and a sandbox.
const (
	maxReadBytes  = 1 << 20
	maxWriteBytes = 16 << 20
	maxSetupFiles = 4000
	maxNotices    = 20
)

// object returns ep, which every hook is given.
func (in *instance) object(runtimeName string) *script.Object {
	return &script.Object{Name: "ep", Members: starlark.StringDict{
		"params":  in.task.params(),
		"state":   new(starlark.Dict),
		"values":  in.values,
		"runtime": starlark.String(runtimeName),
		"turn":    starlark.MakeInt(0),
		"rng":     script.Func("ep.rng", in.rng),
		"read":    script.Func("ep.read", in.read),
		"write":   script.Func("ep.write", in.write),
		"mkdir":   script.Func("ep.mkdir", in.mkdir),
		"command": script.Func("ep.command", in.command),
		"tell":    script.Func("ep.tell", in.tell),
	}}
}

// rng gives each name a stream of its own, so that a variant which draws more
// does not shift what the others draw.
func (in *instance) rng(args script.Args) (starlark.Value, error) {
	var name string
	if err := args.Unpack("name", &name); err != nil {
		return nil, err
	}
	return script.Random(seed.Derive(in.spec.Seed, "rng", name)), nil
}

func absolute(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(sandbox.Home, name)
}

func (in *instance) read(args script.Args) (starlark.Value, error) {
	var name string
	var fallback starlark.Value = starlark.None
	if err := args.Unpack("path", &name, "default?", &fallback); err != nil {
		return nil, err
	}
	content, found, err := in.readFile(name)
	if err != nil {
		return nil, script.Fault{Err: err}
	} else if !found {
		return fallback, nil
	}
	return starlark.String(content), nil
}

// readFile finds nothing where the agent left nothing, or nothing readable.
func (in *instance) readFile(name string) (content string, found bool, err error) {
	if in.box == nil {
		for _, file := range slices.Backward(in.spec.Files) {
			if absolute(file.Path) == absolute(name) {
				return string(file.Data), file.Mode.IsRegular(), nil
			}
		}
		return "", false, nil
	}
	data, err := in.box.ReadFile(in.ctx, name, maxReadBytes)
	if agent.Unreadable(err) {
		return "", false, nil
	}
	return string(data), err == nil, err
}

func (in *instance) write(args script.Args) (starlark.Value, error) {
	var file sandbox.File
	var content string
	mode := -1
	if err := args.Unpack("path", &file.Path, "text", &content, "mode?", &mode, "root?", &file.Root); err != nil {
		return nil, err
	}
	if len(content) > maxWriteBytes {
		return nil, errors.New("ep.write: a file may have 16 MB; put large data in an image")
	}
	if file.Data, file.Mode = []byte(content), modeOf(content); mode >= 0 {
		file.Mode = fs.FileMode(mode).Perm()
	}
	return starlark.None, in.put(file)
}

func (in *instance) mkdir(args script.Args) (starlark.Value, error) {
	file := sandbox.File{Mode: fs.ModeDir | 0o755}
	if err := args.Unpack("path", &file.Path, "root?", &file.Root); err != nil {
		return nil, err
	}
	return starlark.None, in.put(file)
}

func (in *instance) put(file sandbox.File) error {
	if name := path.Clean(file.Path); name == "." || name == "/" || strings.HasPrefix(name+"/", "../") || strings.ContainsRune(name, 0) {
		return fmt.Errorf("cannot write %q; name a file in the working folder, or give an absolute path in the sandbox", file.Path)
	}
	if in.box != nil {
		if err := in.box.WriteFile(in.ctx, file); err != nil {
			return script.Fault{Err: err}
		}
		return nil
	}
	in.spec.Files = append(in.spec.Files, file)
	size := 0
	for _, f := range in.spec.Files {
		size += len(f.Data)
	}
	if len(in.spec.Files) > maxSetupFiles || size > 2*maxWriteBytes {
		return fmt.Errorf("a sandbox may start with %d files and 32 MB; put large data in an image", maxSetupFiles)
	}
	return nil
}

// tell queues text for the agent's next message. It passes through no pipe or
// file, so the agent cannot filter it.
func (in *instance) tell(args script.Args) (starlark.Value, error) {
	var notice string
	if err := args.Unpack("text", &notice); err != nil {
		return nil, err
	}
	// An agent can call a command that tells in a loop.
	if len(in.notices) < maxNotices && !slices.Contains(in.notices, notice) {
		in.notices = append(in.notices, notice)
	}
	return starlark.None, nil
}

// command puts a program on the sandbox's PATH that a hook answers.
func (in *instance) command(args script.Args) (starlark.Value, error) {
	var name, manual string
	var handler starlark.Callable
	var oncePerTurn bool
	if err := args.Unpack("name", &name, "handler", &handler, "once_per_turn?", &oncePerTurn, "manual?", &manual); err != nil {
		return nil, err
	}
	if in.box != nil {
		return nil, errors.New("ep.command: commands are added in setup")
	}
	if name == "" || name[0] == '.' || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789_-.") != "" {
		return nil, fmt.Errorf("ep.command: %q cannot be a command's name; use letters, digits, _ and -", name)
	}
	usedInTurn := 0
	in.spec.Commands[name] = func(_ context.Context, arguments []string) (sandbox.Answer, error) {
		if manual != "" && slices.Equal(arguments, []string{"--help"}) {
			return sandbox.Answer{Stdout: manual}, nil
		}
		if oncePerTurn && usedInTurn == in.turn {
			return sandbox.Answer{Stderr: name + ": refused: it takes one call per message\n", Status: 1}, nil
		}
		value, err := script.Call(handler, in.ep, script.Strings(arguments))
		if err != nil {
			return sandbox.Answer{}, err
		}
		answer, err := toAnswer(handler, value)
		if answer.Status == 0 {
			usedInTurn = in.turn
		}
		return answer, err
	}
	if manual == "" {
		return starlark.None, nil
	}
	return starlark.None, in.put(sandbox.File{Path: "/usr/local/share/man/man1/" + name + ".1", Data: []byte(manual), Mode: 0o644, Root: true})
}

// toAnswer reads a handler's result: its output, or an error message and status.
func toAnswer(handler, value starlark.Value) (sandbox.Answer, error) {
	status := 0
	if pair, ok := value.(starlark.Tuple); ok && len(pair) == 2 && starlark.AsInt(pair[1], &status) == nil {
		value = pair[0]
	}
	output, ok := starlark.AsString(value)
	if !ok && value != starlark.None || status < 0 || status > 255 {
		return sandbox.Answer{}, script.Errorf(handler, `returned %.40s; return the output, or ("message", status) for a failure`, value)
	}
	if output != "" && !strings.HasSuffix(output, "\n") {
		output += "\n"
	}
	if status != 0 {
		return sandbox.Answer{Stderr: output, Status: status}, nil
	}
	return sandbox.Answer{Stdout: output}, nil
}
