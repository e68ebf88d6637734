package guesttest

import (
	"maps"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/programs"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/memfs"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/rootfs"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// patience is the real time after which a script is taken to be endless.
const patience = time.Minute

// An Outcome is what a script did.
type Outcome struct {
	Stdout, Stderr string
	Status         int
	// Gaps are known only in the guest.
	Gaps []sandbox.Gap
}

var baseTree = sync.OnceValues(func() (*memfs.FS, error) {
	return rootfs.New(slices.Collect(maps.Keys(programs.All())), nil)
})

// Run runs a script, with no fixture, in a new sandbox's home. A panic in a
// program or a script that does not end fails the test.
func Run(t *testing.T, script string) Outcome {
	t.Helper()
	base, err := baseTree()
	if err != nil {
		t.Fatal(err)
	}
	var overdue atomic.Bool
	defer time.AfterFunc(patience, func() { overdue.Store(true) }).Stop()

	var host recorder
	var stdout, stderr capture
	var status int
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(rootfs.Built.AddDate(0, 5, 14).Add(12 * time.Hour)))
		limits := sandbox.Limits{}.WithDefaults()
		tree := base.Fork(memfs.Options{
			Bytes: limits.Disk, Names: rootfs.Names, Now: time.Now, Random: rand.NewChaCha8([32]byte{}),
		})
		for _, file := range rootfs.Machine(limits, nil) {
			if err := tree.Put(file); err != nil {
				t.Fatal(err)
			}
		}
		system := &proc.System{FS: tree, Host: &host, Programs: programs.All(), MaxProcesses: limits.Processes}
		system.Pause = func() {
			// The fake clock moves only when everything sleeps.
			time.Sleep(time.Millisecond)
			if overdue.Load() {
				system.KillAll()
			}
		}
		defer time.AfterFunc(24*time.Hour, func() { overdue.Store(true); system.KillAll() }).Stop()
		status, _ = programs.RunScript(system.Init(sandbox.Home, sandbox.Environment(),
			proc.NewStream(strings.NewReader(""), nil), proc.NewStream(nil, &stdout), proc.NewStream(nil, &stderr)), script)
	})
	if overdue.Load() {
		t.Errorf("the script did not end:\n%s", strings.TrimPrefix(script, Fixture))
	}
	for _, crash := range host.crashes {
		t.Errorf("%s panicked: %v\n%s", crash.program, crash.cause, crash.stack)
	}
	return Outcome{string(stdout.data), string(stderr.data), status, host.gaps}
}

// A capture keeps output, up to a bound.
type capture struct {
	mu   sync.Mutex
	data []byte
}

func (c *capture) Write(data []byte) (int, error) {
	const most = 64 << 20
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.data) > most {
		return 0, vfs.EPIPE
	}
	c.data = append(c.data, data...)
	return len(data), nil
}

// A recorder is a host with no commands and no modules.
type recorder struct {
	mu      sync.Mutex
	gaps    []sandbox.Gap
	crashes []crash
}

type crash struct {
	program string
	cause   any
	stack   []byte
}

func (r *recorder) Gap(gap sandbox.Gap) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.gaps = append(r.gaps, gap)
}

func (r *recorder) Crash(program string, cause any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.crashes = append(r.crashes, crash{program, cause, debug.Stack()})
}

func (*recorder) Command(p *proc.Proc, _ string) int { return cannotExecute(p) }

func (*recorder) Module(p *proc.Proc, _ string) int { return cannotExecute(p) }

func cannotExecute(p *proc.Proc) int {
	p.Errorf("%v", vfs.ENOEXEC)
	return proc.FailureStatus(vfs.ENOEXEC)
}
