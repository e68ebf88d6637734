package wasm_test

import (
	"context"
	"io"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandboxtest"
	"github.com/mirrorbox-eval/mirrorbox/wasm"
)

func newRuntime(t testing.TB, options wasm.Options) *wasm.Runtime {
	t.Helper()
	r, err := wasm.New(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func start(t testing.TB, r *wasm.Runtime, spec sandbox.Spec) sandbox.Sandbox {
	t.Helper()
	box, err := r.Start(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	return box
}

// run returns both streams as one.
func run(t testing.TB, box sandbox.Sandbox, script string, timeout time.Duration) (string, sandbox.Result) {
	t.Helper()
	var out strings.Builder
	result, err := box.Exec(t.Context(), sandbox.Command{Script: script, Stdout: &out, Stderr: &out, Timeout: timeout})
	if err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	return out.String(), result
}

func TestConformance(t *testing.T) {
	sandboxtest.Run(t, sandboxtest.Subject{
		New:       func(t *testing.T) sandbox.Runtime { return newRuntime(t, wasm.Options{}) },
		Seeded:    true,
		Leftovers: goroutinesLeft,
	})
}

// goroutinesLeft gives the runtime's goroutines time to end.
func goroutinesLeft(*testing.T) (left []string) {
	for range 600 {
		dump := make([]byte, 1<<20)
		left = nil
		for stack := range strings.SplitSeq(string(dump[:runtime.Stack(dump, true)]), "\n\n") {
			if strings.Contains(stack, "mirrorbox/wasm.") {
				left = append(left, stack)
			}
		}
		if left == nil {
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	return left
}

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestBeyondTheContract(t *testing.T) {
	r := newRuntime(t, wasm.Options{})
	box := start(t, r, sandbox.Spec{Commands: map[string]sandbox.HostCommand{
		"faulty": func(context.Context, []string) (sandbox.Answer, error) { panic("fault") },
	}})
	t.Run("it says what it is", func(t *testing.T) {
		for _, script := range []string{"cat /etc/os-release", "cat /proc/version", "uname -a"} {
			if got, _ := run(t, box, script, 0); !strings.Contains(strings.ToLower(got), "wasi") || strings.Contains(got, "Linux") {
				t.Errorf("%s gave %q", script, got)
			}
		}
		if d := r.Describe(); d.Digest != wasm.Digest() || len(d.Digest) != len("sha256:")+64 {
			t.Errorf("the digest is %q", d.Digest)
		}
	})
	t.Run("a failing writer is a closed pipe", func(t *testing.T) {
		if got, err := box.Exec(t.Context(), sandbox.Command{Script: "yes", Stdout: closedPipe{}}); got.Status != 141 || err != nil {
			t.Errorf("gave %+v, %v", got, err)
		}
	})
	t.Run("a host command's panic is the host's error", func(t *testing.T) {
		if got, err := box.Exec(t.Context(), sandbox.Command{Script: "faulty"}); err == nil {
			t.Errorf("gave %+v", got)
		}
	})
	t.Run("processes that wait for each other time out", func(t *testing.T) {
		if out, got := run(t, box, "exec 3> >(cat); wait $!", time.Minute); got.Stopped != sandbox.StoppedTime || got.Unrepeatable {
			t.Errorf("gave %q, %+v", out, got)
		}
	})
	t.Run("gaps are bounded", func(t *testing.T) {
		_, got := run(t, box, "for i in {1..200}; do missing$(printf %0200d $i); done", time.Hour)
		if len(got.Gaps) != 64 || len(got.Gaps[0].What) > 160 {
			t.Errorf("gave %d gaps", len(got.Gaps))
		}
	})
	t.Run("a file left open by a stop is freed", func(t *testing.T) {
		box := start(t, r, sandbox.Spec{Limits: sandbox.Limits{Disk: 1000, Time: time.Hour}})
		run(t, box, "exec 3> f; rm f; printf %1000s >&3; sleep 2h", 0)
		if out, _ := run(t, box, "printf %1000s > g; wc -c < g", 0); out != "1000\n" {
			t.Errorf("gave %q", out)
		}
	})
}
