package container

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/internal/imagetest"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

// shared is the runtime of the tests that need none of their own.
var shared struct {
	sync.Mutex
	*Runtime
}

func TestMain(m *testing.M) {
	if root := os.Getenv(victimRoot); root != "" {
		runVictim(root)
	}
	status := m.Run()
	if shared.Runtime != nil {
		if err := shared.Close(); err != nil {
			fmt.Fprintln(os.Stderr, "closing the shared runtime:", err)
			status = 1
		}
	}
	os.Exit(status)
}

func privateOptions(t testing.TB) Options {
	t.Helper()
	imagetest.Containerd(t)
	return Options{Image: imagetest.Default(t), Address: Private}
}

func sharedRuntime(t testing.TB) *Runtime {
	t.Helper()
	opts := privateOptions(t)
	shared.Lock()
	defer shared.Unlock()
	if shared.Runtime == nil {
		var err error
		if shared.Runtime, err = New(context.Background(), opts); err != nil {
			t.Fatal(err)
		}
	}
	return shared.Runtime
}

func start(t testing.TB, r *Runtime, spec sandbox.Spec) sandbox.Sandbox {
	t.Helper()
	if spec.Limits.Time == 0 {
		spec.Limits.Time = 5 * time.Minute // the machine may be very busy
	}
	b, err := r.Start(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := b.Close(); err != nil {
			t.Error(err)
		}
	})
	return b
}

// run returns what a script prints on both streams, and how it ended.
func run(t testing.TB, b sandbox.Sandbox, script string) (string, sandbox.Result) {
	t.Helper()
	var out strings.Builder
	result, err := b.Exec(t.Context(), sandbox.Command{Script: script, Stdout: &out, Stderr: &out})
	if err != nil {
		t.Fatalf("%.200s: %v", script, err)
	}
	return out.String(), result
}

// expect runs a script that must print want and succeed.
func expect(t testing.TB, b sandbox.Sandbox, script, want string) {
	t.Helper()
	if got, result := run(t, b, script); got != want || result.Status != 0 {
		t.Errorf("%.300s\nprinted %.500q and ended with %+v\n   want %.500q", script, got, result, want)
	}
}
