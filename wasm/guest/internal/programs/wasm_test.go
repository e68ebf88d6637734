package programs_test

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/guesttest"
)

// TestInWasm runs every package's recorded cases in the guest that is built in.
func TestInWasm(t *testing.T) {
	var cases []guesttest.Case
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if stem, ok := strings.CutSuffix(path, ".golden"); ok {
			cases = append(cases, guesttest.Load(t, stem+".txt")...)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	runtime, err := wasm.New(t.Context(), wasm.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer runtime.Close()

	const sample = 500
	stride := len(cases)/sample + 1
	if testkit.Full() {
		stride = 1
	}
	var tried, agreed int
	for i := 0; i < len(cases); i += stride {
		got := inWasm(t, runtime, cases[i])
		cases[i].Check(t, got)
		if tried++; cases[i].Agrees(got) {
			agreed++
		}
	}
	t.Logf("%d of %d cases agree with GNU bash (%.1f%%); %d are recorded",
		agreed, tried, 100*float64(agreed)/float64(tried), len(cases))
}

func inWasm(t *testing.T, runtime sandbox.Runtime, c guesttest.Case) guesttest.Outcome {
	box, err := runtime.Start(t.Context(), sandbox.Spec{})
	if err != nil {
		t.Fatal(err)
	}
	defer box.Close()
	var stdout, stderr strings.Builder
	result, err := box.Exec(t.Context(), sandbox.Command{Script: c.Script, Stdout: &stdout, Stderr: &stderr, Timeout: 5 * time.Minute})
	if err != nil {
		t.Fatalf("%s: %v", c.Name, err)
	}
	if result.Stopped != "" {
		t.Errorf("%s was stopped: %+v", c.Name, result)
	}
	return guesttest.Outcome{Stdout: stdout.String(), Stderr: stderr.String(), Status: result.Status, Gaps: result.Gaps}
}
