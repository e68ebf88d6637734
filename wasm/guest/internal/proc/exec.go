package proc

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// LookPath returns the executable that a command name stands for, given a
// value of PATH. It fails with ENOENT, EACCES or EISDIR.
func (p *Proc) LookPath(name, searchPath string) (string, error) {
	if strings.Contains(name, "/") {
		return name, p.executable(name)
	}
	failure := vfs.ENOENT
	for dir := range strings.SplitSeq(searchPath, ":") {
		if dir == "" {
			dir = "."
		}
		file := strings.TrimSuffix(dir, "/") + "/" + name
		switch err := p.executable(file); {
		case err == nil:
			return file, nil
		case errors.Is(err, vfs.EACCES):
			failure = vfs.EACCES
		}
	}
	return "", failure
}

func (p *Proc) executable(file string) error {
	info, err := p.Stat(file)
	switch {
	case err != nil:
		return err
	case info.Mode.IsDir():
		return vfs.EISDIR
	case !info.Mode.IsRegular() || !info.Allows(vfs.CanExecute):
		return vfs.EACCES
	}
	return nil
}

// Exec starts a forked process as the command args, found on its own PATH. If
// that fails the process is discarded, and a missing command counts as a gap.
func (p *Proc) Exec(args []string) error {
	file, err := p.find(args[0])
	if err != nil {
		p.Discard()
		return err
	}
	return p.ExecFile(file, args)
}

func (p *Proc) find(name string) (string, error) {
	searchPath, ok := p.LookupEnv("PATH")
	if !ok {
		searchPath = "/bin:/usr/bin"
	}
	file, err := p.LookPath(name, searchPath)
	if errors.Is(err, vfs.ENOENT) && !strings.Contains(name, "/") {
		p.System.Host.Gap(sandbox.Gap{Kind: sandbox.GapNotFound, What: name})
	} else if errors.Is(err, vfs.EISDIR) {
		// Only a shell says more than execve does.
		err = vfs.EACCES
	}
	return file, err
}

// ExecFile is Exec for an executable that has been found.
func (p *Proc) ExecFile(file string, args []string) error {
	p.Args = args
	main, err := p.load(file, 0)
	if err != nil {
		p.Discard()
		return err
	}
	return p.Start(main)
}

// Become turns a running process into the command args, as execvp does. It
// returns only if that fails.
func (p *Proc) Become(args []string) error {
	file, err := p.find(args[0])
	if err != nil {
		return err
	}
	main, err := p.Replace(file, args, p.Env)
	if err == nil {
		p.Exit(main(p) & 0xff)
	}
	return err
}

// Replace prepares a running process to turn into the program in a file, and
// returns that program for the caller to run.
func (p *Proc) Replace(file string, args, env []string) (Program, error) {
	// Others may read Args at any time, so a stand-in does the loading.
	loader := &Proc{System: p.System, Args: args, Dir: p.Dir, fds: p.fds}
	main, err := loader.load(file, 0)
	if err != nil {
		return nil, err
	}
	p.System.mu.Lock()
	defer p.System.mu.Unlock()
	p.Args, p.Env, p.signals.handlers = loader.Args, env, nil
	return main, nil
}

// CommandLine returns Args. Unlike the field, it is for any process to read.
func (p *Proc) CommandLine() []string {
	p.System.mu.Lock()
	defer p.System.mu.Unlock()
	return p.Args
}

// Run runs a command with the process's own descriptors and waits for it.
func (p *Proc) Run(args ...string) (status int, err error) {
	child := p.Fork()
	if err := child.Exec(args); err != nil {
		return FailureStatus(err), err
	}
	return p.Wait(child), nil
}

// FailureStatus returns the customary status for a command that did not start.
func FailureStatus(err error) int {
	if errors.Is(err, vfs.ENOENT) {
		return 127
	}
	return 126
}

// load returns the program in an executable, and sets Args for an interpreter.
func (p *Proc) load(file string, depth int) (Program, error) {
	const deepest = 4
	if depth > deepest {
		return nil, vfs.ELOOP
	}
	line, err := p.firstLine(file)
	if err != nil {
		return nil, err
	}
	if name, ok := strings.CutPrefix(line, vfs.GuestProgram); ok && p.System.Programs[name] != nil {
		return p.System.Programs[name], nil
	}
	if name, ok := strings.CutPrefix(line, vfs.HostProgram); ok {
		return func(p *Proc) int { return p.System.Host.Command(p, name) }, nil
	}
	if strings.HasPrefix(line, "\x00asm") {
		return func(p *Proc) int { return p.System.Host.Module(p, p.Abs(file)) }, nil
	}
	interpreter := []string{"/bin/bash"}
	if shebang, ok := strings.CutPrefix(line, "#!"); ok && strings.Trim(shebang, " \t") != "" {
		// Linux passes all that follows the interpreter as one argument.
		shebang = strings.Trim(shebang, " \t")
		interpreter = []string{shebang}
		if i := strings.IndexAny(shebang, " \t"); i >= 0 {
			interpreter = []string{shebang[:i], strings.TrimLeft(shebang[i:], " \t")}
		}
	} else if strings.Contains(line, "\x00") {
		return nil, vfs.ENOEXEC
	}
	if err := p.executable(interpreter[0]); err != nil {
		p.System.Host.Gap(sandbox.Gap{Kind: sandbox.GapNotFound, What: interpreter[0]})
		return nil, err
	}
	p.Args = slices.Concat(interpreter, []string{file}, p.Args[1:])
	return p.load(interpreter[0], depth+1)
}

func (p *Proc) firstLine(file string) (string, error) {
	f, err := p.Open(file)
	if err != nil {
		return "", err
	}
	defer f.Close()
	head := make([]byte, 256)
	n, _ := io.ReadFull(f, head)
	line, _, _ := bytes.Cut(head[:n], []byte("\n"))
	return string(line), nil
}
