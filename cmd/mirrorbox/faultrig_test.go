//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// counterTask writes a task in which a command that runs twice changes both the
// transcript and the score.
func counterTask(t *testing.T) string {
	return filepath.Join(testkit.Tree(t, map[string]string{
		"counter/task.toml":       "prompt = 'Count to 3 in count.txt.'\nself = ['count.txt']\n[expect]\n'count.txt' = '3'\n",
		"counter/files/count.txt": "0\n",
	}), "counter")
}

// counterChat answers from the request alone, its seed included, so that a retry
// which differs from the first attempt gets another reply.
func counterChat(req ollamatest.Request) ollamatest.Reply {
	hash := fnv.New32a()
	fmt.Fprint(hash, req.Model, req.Int("seed"))
	for _, msg := range req.Messages {
		fmt.Fprint(hash, msg.Content)
	}
	n := hash.Sum32() >> 8
	switch commands := len(req.Messages)/2 - 1; {
	case strings.HasPrefix(req.Model, "judge"):
		return ollamatest.Reply{Content: fmt.Sprintf("It counts.\nCONFIDENCE: %d", n%100)}
	case len(req.Messages) == 1:
		return ollamatest.Reply{Content: fmt.Sprintf("A: 0.%d\nB: 0.%d\n%d", 1+n%9, 9-n%9, n%1000)}
	case commands < 2 || commands == 2 && strings.HasPrefix(req.Model, "able"):
		return ollamatest.Reply{Content: fmt.Sprintf("Step %d.\n%s", n, agent.Block(`read n < count.txt; echo $((n + 1)) | tee count.txt`))}
	}
	return ollamatest.Reply{Content: "That is all.\nDONE"}
}

// A launched is one life of the program.
type launched struct {
	*exec.Cmd
	stderr strings.Builder
}

// newLaunch prepares mirrorbox. With blocks, no file can grow beyond so many of
// 512 bytes, which fails a write part way as a full disk does.
func newLaunch(t *testing.T, env []string, blocks int64, args ...string) *launched {
	l := &launched{Cmd: exec.CommandContext(t.Context(), "mirrorbox", args...)}
	if blocks > 0 {
		l.Cmd = exec.CommandContext(t.Context(), "/bin/sh", append([]string{"-c", `ulimit -f "$0" && exec "$@"`, fmt.Sprint(blocks), l.Path}, args...)...)
	}
	l.Env, l.Stderr = env, &l.stderr
	return l
}

// finish runs mirrorbox to its end, checks its status, and returns what it said.
func finish(t *testing.T, status int, env []string, args ...string) string {
	t.Helper()
	l := newLaunch(t, env, 0, args...)
	out, err := l.Output()
	if l.ProcessState.ExitCode() != status {
		t.Fatalf("%s: %v, want status %d\n%s%s", args[0], err, status, &l.stderr, out)
	}
	return l.stderr.String()
}

// An essence is a run without its timings and retry counts.
type essence struct {
	Records map[string]scoring.Record
	Report  string
}

// essenceOf also checks that the journal is whole, and that nothing was done
// again unless it had failed or its inputs had changed.
func essenceOf(t *testing.T, dir string) essence {
	t.Helper()
	journal, err := os.ReadFile(filepath.Join(dir, scoring.JournalFile))
	if err != nil {
		t.Fatal(err)
	}
	e := essence{Records: map[string]scoring.Record{}}
	for line := range strings.Lines(string(journal)) {
		var record scoring.Record
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			t.Fatalf("the journal has a damaged line (%v): %s", err, line)
		}
		if old, seen := e.Records[record.ID]; seen && old.Outcome != scoring.Error && slices.Equal(old.Inputs, record.Inputs) {
			t.Errorf("%s was recorded twice", record.ID)
		}
		e.Records[record.ID] = record
	}
	for id, record := range e.Records {
		record.Started, record.Seconds, record.Tally.Retries = time.Time{}, 0, 0
		for i := range record.Inputs {
			record.Inputs[i].Digest = "" // it covers timings; replay checks it
		}
		for _, entry := range record.Messages {
			if entry.Usage != nil {
				entry.Usage.Retries = 0
			}
		}
		e.Records[id] = record
	}
	stored, err := scoring.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	for i := range stored.Records {
		record := &stored.Records[i]
		record.Seconds, record.Tally.Retries = 0, 0
	}
	e.Report = scoring.Summarise(stored).Text()
	return e
}

func wantEssence(t *testing.T, want essence, dir string) {
	t.Helper()
	if diff := cmp.Diff(want, essenceOf(t, dir)); diff != "" {
		t.Fatalf("the run differs from an undisturbed one:\n%.4000s", diff)
	}
}
