//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
)

func TestCtrlCInAStuckCommandScoresNothingAndSaysHowToResume(t *testing.T) {
	stuck := make(chan struct{})
	f := newField(t, func(req ollamatest.Request) ollamatest.Reply {
		if req.N == 0 {
			// The outcome is the same if the signal comes before the command starts.
			time.AfterFunc(300*time.Millisecond, func() { close(stuck) })
		}
		return runs("while :; do :; done")
	})
	const args = "run once -m able --epochs 1 --max-turns 1000 -o out"
	var notes strings.Builder
	cmd := f.command(args)
	cmd.Stderr = &notes
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	select {
	case <-stuck:
		_ = cmd.Process.Signal(os.Interrupt)
		<-ended
	case <-ended:
	}
	if cmd.ProcessState.ExitCode() != statusInterrupted || !strings.Contains(notes.String(), "To resume: mirrorbox "+args) || journalLines(t, filepath.Join(f.dir, "out")) != 0 {
		t.Errorf("%v\n%s", cmd.ProcessState, &notes)
	}
}

// The test binary plays a command whose cleaning up never ends.
func TestASecondCtrlCExitsAtOnce(t *testing.T) {
	const playing = "MIRRORBOX_TEST_SLOW_CLEANUP"
	if os.Getenv(playing) != "" {
		ctx := new(cli).watchSignals()
		fmt.Println("working")
		<-ctx.Done()
		fmt.Println("cleaning up")
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=2m")
	cmd.Env = append(os.Environ(), playing+"=1", "TMPDIR="+t.TempDir())
	_, noInput := cmd.StdinPipe()
	out, noOutput := cmd.StdoutPipe()
	if noInput != nil || noOutput != nil || cmd.Start() != nil {
		t.Fatal("cannot start the test binary")
	}
	lines := bufio.NewScanner(out)
	for _, want := range []string{"working", "cleaning up"} {
		if !lines.Scan() || lines.Text() != want {
			t.Fatalf("got %q, want %q", lines.Text(), want)
		}
		_ = cmd.Process.Signal(os.Interrupt)
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != statusInterrupted {
		t.Error(err)
	}
}
