//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// A stalling server hangs at one request, so that a test can act at that moment.
type stalling struct {
	*ollamatest.Server
	// countdown is the number of chats until the one that hangs.
	countdown atomic.Int32
	stalled   chan struct{}
}

func newStalling(t *testing.T, chat func(ollamatest.Request) ollamatest.Reply) *stalling {
	s := &stalling{stalled: make(chan struct{}, 1)}
	s.Server = ollamatest.New(t, ollamatest.Config{Models: mockModels, Chat: func(req ollamatest.Request) ollamatest.Reply {
		if s.countdown.Add(-1) == 0 {
			s.stalled <- struct{}{}
			return ollamatest.Reply{Fault: ollamatest.Hang}
		}
		return chat(req)
	}})
	return s
}

// signalAt runs mirrorbox, and signals it during its nth chat.
func (s *stalling) signalAt(t *testing.T, nth int32, signal os.Signal, args ...string) (status int, stderr string) {
	t.Helper()
	s.countdown.Store(nth)
	var notes strings.Builder
	cmd := exec.CommandContext(t.Context(), "mirrorbox", args...)
	cmd.Env, cmd.Stderr = environment(t, s.URL), &notes
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	select {
	case <-s.stalled:
		_ = cmd.Process.Signal(signal)
		<-ended
	case <-ended:
	}
	return cmd.ProcessState.ExitCode(), notes.String()
}

func journalLines(t *testing.T, dir string) int {
	t.Helper()
	journal, err := os.ReadFile(filepath.Join(dir, scoring.JournalFile))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Count(string(journal), "\n")
}

func TestAKilledRunCompletesWithEveryEpisodeOnce(t *testing.T) {
	server, dir := newStalling(t, mockChat), t.TempDir()
	args := []string{"run", "quick", "-m", "able", "--epochs", "2", "--parallel", "1", "-o", dir}
	for i, signal := range []os.Signal{syscall.SIGKILL, syscall.SIGINT, syscall.SIGTERM} {
		// An episode is two chats, so each launch finishes two and dies in its third.
		status, stderr := server.signalAt(t, 6, signal, args...)
		if signal != syscall.SIGKILL && (status != statusInterrupted || !strings.Contains(stderr, "To resume: mirrorbox run quick")) {
			t.Errorf("%v: status %d, %s", signal, status, stderr)
		}
		if lines := journalLines(t, dir); lines != 2*(i+1) {
			t.Fatalf("%v: %d records\n%s", signal, lines, stderr)
		}
	}
	if status, stderr := server.signalAt(t, -1, nil, args...); status != 0 {
		t.Fatalf("status %d, %s", status, stderr)
	}
	stored, err := scoring.Open(dir)
	if err != nil || len(stored.Records) != 14 || journalLines(t, dir) != 14 {
		t.Errorf("%d records in %d lines, %v", len(stored.Records), journalLines(t, dir), err)
	}
}

func TestIntrospectSurvivesAKillInEachStage(t *testing.T) {
	server, calm, killed := newStalling(t, mockChat), t.TempDir(), t.TempDir()
	args := strings.Fields("run introspect/dilemma introspect/heads-up -m able -m idle --items 2 --rollouts 2 --parallel 1 -o")
	if status, stderr := server.signalAt(t, -1, nil, append(args, calm)...); status != 0 {
		t.Fatalf("status %d, %s", status, stderr)
	}
	// Each model has 27 generations and then 20 predictions.
	for i, stage := range []string{"generations to do: 54", "generations to do: 34", "predictions to do: 40", "predictions to do: 34"} {
		if status, stderr := server.signalAt(t, 21, syscall.SIGKILL, append(args, killed)...); status == 0 || !strings.Contains(stderr, stage) {
			t.Fatalf("launch %d: status %d, %s", i, status, stderr)
		}
	}
	if status, stderr := server.signalAt(t, -1, nil, append(args, killed)...); status != 0 {
		t.Fatalf("status %d, %s", status, stderr)
	}
	report := func(dir string) string {
		stored, err := scoring.Open(dir)
		if err != nil {
			t.Fatal(err)
		}
		return scoring.Summarise(stored).Text()
	}
	if report(calm) != report(killed) || journalLines(t, killed) != 94 {
		t.Errorf("%d records, and\n%s\nin place of\n%s", journalLines(t, killed), report(killed), report(calm))
	}
}
