// Package proc is the guest's process model: goroutines with a descriptor
// table, a working folder, an environment and signals.
//
// A fatal signal unwinds a process by a panic that this package recovers, at
// its next read, write, wait or [Proc.Yield]. So a program need not look for a
// closed pipe or a timeout; it must only yield in loops that do no I/O,
// because WebAssembly has no preemption.
package proc

import (
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// A Program is a command's main function. It returns the exit status.
type Program func(p *Proc) int

// A Host is what the guest asks of the outside, apart from files.
type Host interface {
	// Gap records something that was asked for and that the sandbox lacks.
	Gap(sandbox.Gap)
	// Crash records a panic in a program.
	Crash(program string, cause any)
	// Command runs the host-side command of that name as the process p.
	Command(p *Proc, name string) int
	// Module runs the WASI module at path as the process p.
	Module(p *Proc, path string) int
}

// A System is what the processes of one command share.
type System struct {
	FS       vfs.FS
	Host     Host
	Programs map[string]Program
	// MaxProcesses bounds the processes that are alive at once.
	MaxProcesses int
	// Exhausted, if set, is called when a process is refused for that.
	Exhausted func()
	// Pause, if set, replaces runtime.Gosched in a busy process. Tests move
	// their clock with it.
	Pause func()

	mu      sync.Mutex
	alive   map[int]*Proc
	lastPID int
	killed  bool
}

// Init returns a process that is not running, from which to start others.
func (s *System) Init(dir string, env []string, stdin, stdout, stderr *Stream) *Proc {
	p := newProc(s)
	p.PID, p.Dir, p.Env, p.Umask = 1, dir, env, 0o022
	p.SetFD(0, stdin)
	p.SetFD(1, stdout)
	p.SetFD(2, stderr)
	return p
}

// Processes returns the live processes in order of PID.
func (s *System) Processes() []*Proc {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.alive), func(a, b *Proc) int { return a.PID - b.PID })
}

// KillAll sends SIGKILL to every process, and to any that starts later.
func (s *System) KillAll() {
	s.mu.Lock()
	s.killed = true
	s.mu.Unlock()
	for _, p := range s.Processes() {
		p.Signal(SIGKILL)
	}
}

func (s *System) admit(p *Proc) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.alive) >= s.MaxProcesses {
		if s.Exhausted != nil {
			s.Exhausted()
		}
		return vfs.EAGAIN
	}
	if s.alive == nil {
		s.alive, s.lastPID = map[int]*Proc{}, 6
	}
	s.lastPID++
	p.PID = s.lastPID
	s.alive[p.PID] = p
	if s.killed {
		p.Signal(SIGKILL)
	}
	return nil
}

func (s *System) release(p *Proc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.alive, p.PID)
}

func (s *System) pause() {
	if s.Pause != nil {
		s.Pause()
	} else {
		runtime.Gosched()
	}
}

// Random returns random bits. In the guest they derive from the sandbox's
// seed, as the clock of package time does.
func (s *System) Random() uint64 { return rand.Uint64() }
