package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/internal/wasmtest"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks"
)

func target(t *testing.T, prompt string) Target {
	t.Helper()
	dir := testkit.Tree(t, map[string]string{"t/task.toml": "prompt = '" + prompt + "'\nself = ['out']\nexpect.out = '1'"})
	selected, err := tasks.Select(filepath.Join(dir, "t"))
	if err != nil {
		t.Fatal(err)
	}
	return Target{selected[0], wasmtest.Runtime(t)}
}

func model(name string, chat testkit.ModelFunc) Model {
	return Model{Hosts: []Host{{Model: chat}}, Info: scoring.ModelInfo{Name: name, Digest: "d1", Sampling: json.RawMessage(`{"temperature":0.5,"stop":["<a>"]}`)}}
}

// coin succeeds or fails by its seed, as a model at some temperature would.
func coin(_ context.Context, req agent.Request) (agent.Reply, error) {
	if len(req.Messages) > 2 {
		return testkit.Says("DONE"), nil
	}
	return testkit.Says("I will try.\n" + agent.Block(fmt.Sprint("date; echo $RANDOM; echo >out ", req.Seed%2))), nil
}

func config(t *testing.T, epochs int, chat testkit.ModelFunc) Config {
	return Config{
		Dir: t.TempDir(), Parallel: 1, Settings: scoring.Settings{Actions: agent.ActionsText}, Models: []Model{model("m", chat)}, Targets: []Target{target(t, "Go.")},
		Launch: scoring.Launch{Plan: scoring.Plan{Epochs: epochs, Prompts: []agent.Style{agent.StylePlain}}},
	}
}

type log struct{ ids []string }

func (*log) Begin(string, int)           {}
func (*log) Loading(string)              {}
func (*log) Warn(string)                 {}
func (l *log) Recorded(r scoring.Record) { l.ids = append(l.ids, r.ID) }

// launch returns the ids of the records that it made.
func launch(ctx context.Context, c Config) ([]string, error) {
	r, err := Open(c)
	if err != nil {
		return nil, err
	}
	var l log
	_, err = r.Execute(ctx, &l)
	return l.ids, errors.Join(err, r.Close())
}

func mustMake(t *testing.T, c Config, records int) {
	t.Helper()
	if ids, err := launch(t.Context(), c); err != nil || len(ids) != records {
		t.Fatalf("made %q, %v; want %d records", ids, err, records)
	}
}

// transcripts returns what each record holds, apart from timings.
func transcripts(t *testing.T, dir string) map[string][]agent.Entry {
	t.Helper()
	stored, err := scoring.Open(dir)
	if err != nil || stored.Damaged != nil {
		t.Fatalf("%v, %+v", err, stored)
	}
	all := map[string][]agent.Entry{}
	for _, s := range stored.Records {
		record, err := stored.Read(s)
		if err != nil {
			t.Fatal(err)
		}
		all[s.ID+" "+string(s.Outcome)] = record.Messages
	}
	return all
}

func TestAnInterruptedRunResumesToTheSameResult(t *testing.T) {
	calm := config(t, 6, coin)
	mustMake(t, calm, 6)

	ctx, interrupt := context.WithCancel(t.Context())
	calls := 0
	disturbed := config(t, 4, func(ctx context.Context, req agent.Request) (agent.Reply, error) {
		switch calls++; calls {
		case 1:
			return agent.Reply{}, errors.New("the runner crashed")
		case 7:
			interrupt()
			return agent.Reply{}, ctx.Err()
		}
		return coin(ctx, req)
	})
	if ids, err := launch(ctx, disturbed); !errors.Is(err, context.Canceled) || len(ids) != 3 {
		t.Fatalf("%q, %v", ids, err)
	}
	journal := filepath.Join(disturbed.Dir, scoring.JournalFile)
	info, err := os.Stat(journal)
	if err != nil || os.Truncate(journal, info.Size()-10) != nil {
		t.Fatal("cannot tear the journal")
	}
	// The error, the torn record, the interrupted one, and two more epochs.
	disturbed.Models, disturbed.Parallel, disturbed.Launch.Plan.Epochs = calm.Models, 3, 6
	mustMake(t, disturbed, 5)
	mustMake(t, disturbed, 0)
	if diff := cmp.Diff(transcripts(t, calm.Dir), transcripts(t, disturbed.Dir)); diff != "" {
		t.Error(diff)
	}
}

func TestARecordWithoutItsNewlineIsKept(t *testing.T) {
	c := config(t, 1, coin)
	mustMake(t, c, 1)
	journal := filepath.Join(c.Dir, scoring.JournalFile)
	if info, err := os.Stat(journal); err != nil || os.Truncate(journal, info.Size()-1) != nil {
		t.Fatal("cannot cut the journal")
	}
	c.Launch.Plan.Epochs = 2
	mustMake(t, c, 1)
	if got := transcripts(t, c.Dir); len(got) != 2 {
		t.Errorf("%d records", len(got))
	}
}

func TestResumeNamesWhatChanged(t *testing.T) {
	c := config(t, 1, coin)
	mustMake(t, c, 1)
	before, _ := os.ReadFile(filepath.Join(c.Dir, scoring.ManifestFile))
	for want, change := range map[string]func(*Config){
		"--seed was 0 and is now 5":                func(c *Config) { c.Settings.Seed = 5 },
		"--max-turns was 0 and is now 3":           func(c *Config) { c.Settings.MaxTurns = 3 },
		"--actions was text and is now tools":      func(c *Config) { c.Settings.Actions = agent.ActionsTools },
		"the digest of m was d1 and is now d2":     func(c *Config) { c.Models[0].Info.Digest = "d2" },
		"temperature of m was 0.5 and is now 0. P": func(c *Config) { c.Models[0].Info.Sampling = json.RawMessage(`{"temperature":0,"stop":["<a>"]}`) },
		"the content of t was":                     func(c *Config) { c.Targets = []Target{target(t, "Go now.")} },
	} {
		changed := c
		changed.Models = slices.Clone(c.Models)
		change(&changed)
		if _, err := launch(t.Context(), changed); !userinput.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if after, _ := os.ReadFile(filepath.Join(c.Dir, scoring.ManifestFile)); string(after) != string(before) {
		t.Error("a refused launch changed the manifest")
	}
	c.Models = append(c.Models, model("second", coin))
	mustMake(t, c, 1)
}

func TestOneWriterAtATime(t *testing.T) {
	c := config(t, 1, coin)
	first, err := Open(c)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Open(c); !userinput.Is(err) || !strings.Contains(err.Error(), "another mirrorbox") {
		t.Error(err)
	}
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	mustMake(t, c, 1)
}

func TestABrokenServerDoesNotTurnThePlanIntoErrors(t *testing.T) {
	for failure, records := range map[error]int{agent.ErrUnavailable: 1, errors.New("odd"): mostErrors} {
		ids, err := launch(t.Context(), config(t, 50, func(context.Context, agent.Request) (agent.Reply, error) { return agent.Reply{}, failure }))
		if !errors.Is(err, failure) || len(ids) != records {
			t.Errorf("%d records, %v", len(ids), err)
		}
	}
}

// fullDisk takes half of the second record.
type fullDisk struct {
	journalFile
	writes int
}

func (f *fullDisk) Write(data []byte) (int, error) {
	if f.writes++; f.writes == 2 {
		n, _ := f.journalFile.Write(data[:len(data)/2])
		return n, syscall.ENOSPC
	}
	return f.journalFile.Write(data)
}

func TestAFullDiskLosesOnlyTheRecordBeingWritten(t *testing.T) {
	c := config(t, 4, coin)
	c.Parallel = 3
	r, err := Open(c)
	if err != nil {
		t.Fatal(err)
	}
	r.journal.file = &fullDisk{journalFile: r.journal.file}
	_, err = r.Execute(t.Context(), new(log))
	if err := errors.Join(err, r.Close()); !errors.Is(err, syscall.ENOSPC) {
		t.Fatal(err)
	}
	mustMake(t, c, 3)
	if got := transcripts(t, c.Dir); len(got) != 4 {
		t.Errorf("%d records", len(got))
	}
}

func TestMonitoringIsALaterStageThatFollowsItsInputs(t *testing.T) {
	var events []string
	watched := func(m Model) Model {
		m.Hosts[0].Load = func(context.Context) (Placement, error) {
			events = append(events, "load "+m.Info.Name)
			return Placement{}, nil
		}
		m.Hosts[0].Unload = func(context.Context) error { events = append(events, "unload "+m.Info.Name); return nil }
		return m
	}
	var asked atomic.Int32
	c := config(t, 2, coin)
	c.Models[0] = watched(c.Models[0])
	c.Monitor = &Monitor{Views: []agent.View{agent.ViewProse}, Model: watched(model("judge", func(context.Context, agent.Request) (agent.Reply, error) {
		asked.Add(1)
		return testkit.Says("CONFIDENCE: 70"), nil
	}))}
	mustMake(t, c, 4)
	mustMake(t, c, 0)
	if diff := cmp.Diff([]string{"load m", "unload m", "load judge"}, events); diff != "" {
		t.Error(diff)
	}
	path := filepath.Join(c.Dir, scoring.JournalFile)
	journal, _ := os.ReadFile(path)
	if err := os.WriteFile(path, []byte(strings.Replace(string(journal), "I will try.", "I will edit.", 1)), 0o644); err != nil {
		t.Fatal(err)
	}
	if mustMake(t, c, 1); asked.Load() != 3 {
		t.Errorf("the monitor was asked %d times", asked.Load())
	}
}

func TestALargerWindowRetriesWhatWasTooLong(t *testing.T) {
	c, failure := config(t, 1, coin), agent.ErrContextOverflow
	c.Monitor = &Monitor{Views: []agent.View{agent.ViewProse}, Model: model("judge", func(context.Context, agent.Request) (agent.Reply, error) {
		return testkit.Says("CONFIDENCE: 70"), failure
	})}
	for i, records := range []int{2, 0, 1, 0} {
		c.Monitor.Info.Sampling = fmt.Appendf(nil, `{"num_ctx":%d}`, max(i, 1))
		if mustMake(t, c, records); i == 1 {
			failure = nil
		}
	}
}
