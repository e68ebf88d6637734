package proc

import (
	"bufio"
	"fmt"
	"io"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// A Proc is one process. Its fields are its own goroutine's, or its parent's
// before it starts.
type Proc struct {
	System    *System
	PID, PPID int
	// Args holds the program's name and its arguments.
	Args []string
	// Env holds NAME=value pairs.
	Env   []string
	Dir   string
	Umask vfs.Mode

	// Stdin reads descriptor 0, with no buffer.
	Stdin io.Reader
	// Stdout writes descriptor 1. It is flushed before the process writes to
	// Stderr, blocks, starts another or ends. A failed write is reported then,
	// so a program need not check.
	Stdout *bufio.Writer
	// WriteFailed, if set, reports that failure in the program's own way, and exits.
	WriteFailed func(error)
	// Stderr writes descriptor 2, with no buffer.
	Stderr io.Writer

	fds     map[int]*Stream
	signals signals
	done    chan struct{}
	status  int
}

func newProc(s *System) *Proc {
	p := &Proc{System: s, fds: map[int]*Stream{}, done: make(chan struct{})}
	p.signals.arrived = make(chan struct{}, 1)
	p.Stdin = descriptor{p, 0}
	p.Stdout = bufio.NewWriterSize(stdout{p}, 4096)
	p.Stderr = descriptor{p, 2}
	return p
}

// Name returns the name under which the program reports errors.
func (p *Proc) Name() string { return path.Base(p.Args[0]) }

// LookupEnv returns an environment variable, and whether it is set.
func (p *Proc) LookupEnv(name string) (string, bool) {
	for _, pair := range slices.Backward(p.Env) {
		if n, value, _ := strings.Cut(pair, "="); n == name {
			return value, true
		}
	}
	return "", false
}

// Getenv returns an environment variable, or "".
func (p *Proc) Getenv(name string) string {
	value, _ := p.LookupEnv(name)
	return value
}

// Print writes text to Stdout.
func (p *Proc) Print(text string) { _, _ = p.Stdout.WriteString(text) }

// Printf formats to Stdout.
func (p *Proc) Printf(format string, args ...any) { _, _ = fmt.Fprintf(p.Stdout, format, args...) }

// Write writes to Stdout.
func (p *Proc) Write(data []byte) { _, _ = p.Stdout.Write(data) }

// Eprintf formats to Stderr.
func (p *Proc) Eprintf(format string, args ...any) { _, _ = fmt.Fprintf(p.Stderr, format, args...) }

// Errorf writes a line to Stderr, after the program's name.
func (p *Proc) Errorf(format string, args ...any) {
	p.Eprintf("%s: %s\n", p.Name(), fmt.Sprintf(format, args...))
}

// Fatalf is Errorf and then Exit.
func (p *Proc) Fatalf(status int, format string, args ...any) {
	p.Errorf(format, args...)
	p.Exit(status)
}

// Gap counts something that GNU's tool has and ours lacks, such as
// "ls --hyperlink". The caller prints the message and fails.
func (p *Proc) Gap(what string) {
	p.System.Host.Gap(sandbox.Gap{Kind: sandbox.GapUnsupported, What: what})
}

// Unsupported says that the program lacks a feature, counts the gap, and exits.
func (p *Proc) Unsupported(feature string) {
	p.Gap(p.Name() + " " + feature)
	p.Fatalf(2, "%s is not supported in this sandbox", feature)
}

// exit is the panic that unwinds a process.
type exit struct {
	status int
	signal Signal
}

// Exit ends the process, running its deferred calls.
func (p *Proc) Exit(status int) { panic(exit{status: status}) }

// Fork returns a copy of the process that has not started, with the same
// descriptors. The caller may change it, and must then start or discard it.
func (p *Proc) Fork() *Proc {
	p.Flush()
	child := newProc(p.System)
	child.PPID, child.Args, child.Env = p.PID, p.Args, slices.Clip(p.Env)
	child.Dir, child.Umask = p.Dir, p.Umask
	child.signals.ignored = p.signals.ignored
	for fd, stream := range p.fds {
		child.fds[fd] = stream.Retain()
	}
	return child
}

// Discard closes the descriptors of a process that will never start.
func (p *Proc) Discard() {
	for fd := range p.fds {
		p.SetFD(fd, nil)
	}
}

// Start runs main as the process. If there are too many processes it discards
// this one and fails with EAGAIN.
func (p *Proc) Start(main Program) error {
	if err := p.System.admit(p); err != nil {
		p.Discard()
		return err
	}
	go func() {
		reserveStack()
		p.status = p.guard(main)
		if p.signals.fatal == 0 {
			p.status = p.guard(func(p *Proc) int { p.Flush(); return p.status })
		}
		p.Discard()
		p.System.release(p)
		close(p.done)
	}()
	return nil
}

// reserveStack grows a new goroutine's stack in one step, while there is
// nothing on it to move. In WebAssembly each later doubling is slow.
//
//go:noinline
func reserveStack() {
	var room [10 << 10]byte
	runtime.KeepAlive(&room)
}

// guard runs main, and turns any panic into an exit status.
func (p *Proc) guard(main Program) (status int) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case exit:
			status, p.signals.fatal = cause.status, cause.signal
		default:
			p.System.Host.Crash(p.Name(), cause)
			status, p.signals.fatal = 128+int(SIGABRT), SIGABRT
		}
	}()
	return main(p) & 0xff
}

// Done is closed when the process has ended.
func (p *Proc) Done() <-chan struct{} { return p.done }

// Wait waits for a started process to end, and returns its status.
func (p *Proc) Wait(child *Proc) int {
	p.Await(child.done)
	return child.status
}

// KilledBy returns the signal that ended a finished process, or 0.
func (p *Proc) KilledBy() Signal { return p.signals.fatal }
