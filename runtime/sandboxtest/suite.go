// Package sandboxtest is the conformance suite that every [sandbox.Runtime]
// passes. It defines the details that the contract leaves open.
//
// No check depends on how long something takes, so the suite holds on a loaded
// machine.
package sandboxtest

import (
	"bytes"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

// A Subject is a runtime to be checked, and what it can do beyond the contract.
type Subject struct {
	// New returns a new runtime, which the suite closes.
	New func(t *testing.T) sandbox.Runtime
	// Seeded declares that the clock and the random numbers derive from the
	// seed, and that sleeping takes no real time.
	Seeded bool
	// Leftovers, if set, lists what closed runtimes have left on the host.
	Leftovers func(t *testing.T) []string
}

// Run runs the suite as subtests, one after another.
func Run(t *testing.T, subject Subject) {
	runtime := subject.New(t)
	t.Cleanup(func() { _ = runtime.Close() })
	for _, group := range []struct {
		name   string
		checks checks
	}{
		{"files", fileChecks}, {"exec", execChecks}, {"host commands", hostCommandChecks},
		{"limits", limitChecks}, {"isolation", isolationChecks}, {"seed", seedChecks},
	} {
		t.Run(group.name, func(t *testing.T) {
			for _, name := range slices.Sorted(maps.Keys(group.checks)) {
				t.Run(name, func(t *testing.T) { group.checks[name](&check{t, subject, runtime}) })
			}
		})
	}
	t.Run("close", func(t *testing.T) { closesRuntime(&check{t, subject, runtime}) })
}

type checks map[string]func(*check)

type check struct {
	*testing.T
	subject Subject
	runtime sandbox.Runtime
}

// patience is the time limit wherever the limit is not what is checked.
const patience = 3 * time.Minute

// start returns a sandbox that is closed when the check ends.
func (c *check) start(spec sandbox.Spec) *box {
	c.Helper()
	if spec.Limits.Time == 0 {
		spec.Limits.Time = patience
	}
	started, err := c.runtime.Start(c.Context(), spec)
	if err != nil {
		c.Fatalf("Start: %v", err)
	}
	c.Cleanup(func() {
		if err := started.Close(); err != nil {
			c.Errorf("Close: %v", err)
		}
	})
	return &box{started, c.T}
}

func (c *check) empty() *box {
	c.Helper()
	return c.start(sandbox.Spec{})
}

func (c *check) limited(limits sandbox.Limits) *box {
	c.Helper()
	return c.start(sandbox.Spec{Limits: limits})
}

// A box is a sandbox whose errors fail the check.
type box struct {
	sandbox.Sandbox
	t *testing.T
}

type outcome struct {
	sandbox.Result
	stdout, stderr string
}

// exec captures the streams that cmd leaves nil.
func (b *box) exec(cmd sandbox.Command) outcome {
	b.t.Helper()
	var stdout, stderr bytes.Buffer
	if cmd.Stdout == nil {
		cmd.Stdout = &stdout
	}
	if cmd.Stderr == nil {
		cmd.Stderr = &stderr
	}
	result, err := b.Exec(b.t.Context(), cmd)
	if err != nil {
		b.t.Fatalf("%.200s\nExec: %v", cmd.Script, err)
	}
	if strings.Contains(stdout.String()+stderr.String(), "goroutine ") {
		b.t.Errorf("%.200s\nshowed a Go stack dump: %.500s", cmd.Script, stdout.String()+stderr.String())
	}
	return outcome{result, stdout.String(), stderr.String()}
}

func (b *box) run(script string) outcome {
	b.t.Helper()
	return b.exec(sandbox.Command{Script: script})
}

// prints checks that a script succeeds with just this on standard output.
func (b *box) prints(script, want string) {
	b.t.Helper()
	b.gives(sandbox.Command{Script: script}, want)
}

func (b *box) gives(cmd sandbox.Command, want string) {
	b.t.Helper()
	if got := b.exec(cmd); got.stdout != want || got.Status != 0 || got.Stopped != "" {
		b.t.Errorf("%.200s\ngave %.500q, %+v, stderr %.500q\nwant %.500q", cmd.Script, got.stdout, got.Result, got.stderr, want)
	}
}

// fails checks that a script fails by itself, with this on standard error.
func (b *box) fails(script, message string) outcome {
	b.t.Helper()
	got := b.run(script)
	if got.Status == 0 || got.Stopped != "" || !strings.Contains(got.stderr, message) {
		b.t.Errorf("%s\ngave %+v, stderr %.500q\nwant a failure with %q", script, got.Result, got.stderr, message)
	}
	return got
}

// works checks that the next command does.
func (b *box) works() {
	b.t.Helper()
	if got := b.run("echo next | cat"); got.stdout != "next\n" || got.Status != 0 || got.Stopped != "" || got.JobsEnded || len(got.Gaps) > 0 {
		b.t.Errorf("the next command gave %+v", got)
	}
}

func (b *box) write(file sandbox.File) {
	b.t.Helper()
	if err := b.WriteFile(b.t.Context(), file); err != nil {
		b.t.Fatalf("WriteFile %s: %v", file.Path, err)
	}
}

func (b *box) holds(path, want string) {
	b.t.Helper()
	got, err := b.ReadFile(b.t.Context(), path, int64(len(want)))
	if err != nil || string(got) != want {
		b.t.Errorf("ReadFile %s gave %.200q, %v; want %.200q", path, got, err, want)
	}
}

func (b *box) snapshot() []sandbox.File {
	b.t.Helper()
	files, err := b.Snapshot(b.t.Context())
	if err != nil {
		b.t.Fatalf("Snapshot: %v", err)
	}
	return files
}

func text(path, content string) sandbox.File {
	return sandbox.File{Path: path, Data: []byte(content), Mode: 0o644}
}

func link(path, target string) sandbox.File {
	return sandbox.File{Path: path, Data: []byte(target), Mode: fs.ModeSymlink | 0o777}
}

// everyByte returns size bytes that go through all values.
func everyByte(size int) string {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(i + i>>8)
	}
	return string(data)
}
