//go:build unix

package main

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// A faultCount counts the faults that took effect, over all seeds.
type faultCount struct {
	sync.Mutex
	seen map[string]int
}

func (c *faultCount) add(name string) {
	c.Lock()
	defer c.Unlock()
	c.seen[name]++
}

// chaos is one seed's mischief. The seed decides what happens at the nth request;
// which request that is depends on scheduling, and must not matter.
type chaos struct {
	count *faultCount

	mu      sync.Mutex
	random  *rand.Rand
	servers []*ollamatest.Server
	// rate is the share of chats that go wrong.
	rate float64
	// chatsLeft counts down to the closing of due.
	chatsLeft int
	due       chan struct{}
}

func (c *chaos) chat(server int, req ollamatest.Request) ollamatest.Reply {
	reply := counterChat(req)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.chatsLeft--; c.chatsLeft == 0 {
		close(c.due)
	}
	if c.random.Float64() >= c.rate {
		return reply
	}
	name, part := "", reply.Content[:c.random.IntN(len(reply.Content)+1)]
	switch n := c.random.IntN(20); {
	case n < 4:
		name, reply = "503", ollamatest.Reply{Status: 503, Error: "server busy, please try again.  maximum pending requests exceeded"}
	case n < 7:
		name, reply = "crash mid-stream", ollamatest.Reply{Content: part, Error: "model runner has unexpectedly stopped"}
	case n < 10:
		name, reply = "connection cut", ollamatest.Reply{Content: part, Fault: ollamatest.Cut}
	case n < 15:
		name, reply = "no done", ollamatest.Reply{Content: part, Fault: ollamatest.NoDone}
	case n < 16:
		name, reply = "stall", ollamatest.Reply{Content: part, Fault: ollamatest.Hang}
	case n < 18:
		name, reply = "endless reply", ollamatest.Reply{Content: part, Fault: ollamatest.Endless}
	default:
		name = "server restart"
		c.servers[server].Restart(c.random.IntN(16))
	}
	c.count.add(name)
	return reply
}

// arm readies the servers for a launch. The channel closes at its nth chat.
func (c *chaos) arm(rate float64, nth int) <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rate, c.chatsLeft, c.due = rate, nth, make(chan struct{})
	for _, server := range c.servers {
		server.Restart(0)
	}
	return c.due
}

// A trial is one seed's run, and the undisturbed one that it must come to equal.
type trial struct {
	*chaos
	// plan draws what the test does, apart from the servers' goroutines.
	plan      *rand.Rand
	env, args []string
	dir, calm string
	// chats and took are those of the undisturbed run.
	chats int
	took  time.Duration
}

func fileSize(dir, name string) int64 {
	info, err := os.Stat(filepath.Join(dir, name))
	if err != nil {
		return 0
	}
	return info.Size()
}

// room returns a limit on files, in blocks, that the launch is likely to meet.
func (tr *trial) room() int64 {
	name := []string{scoring.ManifestFile, scoring.JournalFile, scoring.JournalFile, reportFile}[tr.plan.IntN(4)]
	now, final := fileSize(tr.dir, name), fileSize(tr.calm, name)
	if name == reportFile {
		now = final / 2
	}
	return 1 + (now+tr.plan.Int64N(max(final-now, 1)))/512
}

// disturb launches the run with faulty servers, and perhaps ends it early.
func (tr *trial) disturb(t *testing.T) {
	due := tr.arm(0.25*tr.plan.Float64(), 1+tr.plan.IntN(tr.chats/2))
	delay := time.Duration(tr.plan.Int64N(int64(3 * time.Millisecond)))
	var blocks int64
	var signal os.Signal = syscall.SIGKILL
	switch n := tr.plan.IntN(10); {
	case n < 3:
		blocks, due = tr.room(), nil
	case n < 5: // at any moment, which may be before the first request or after the last
		now := make(chan struct{})
		close(now)
		due, delay = now, time.Duration(tr.plan.Float64()*float64(tr.took))
	case n < 6:
		signal = syscall.SIGTERM
	case n < 7:
		due = nil
	}
	l := newLaunch(t, append(slices.Clip(tr.env), "MIRRORBOX_RETRY_DELAY=1ms", "MIRRORBOX_STALL_TIMEOUT=100ms"), blocks, tr.launchArgs()...)
	if err := l.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		select {
		case <-due:
			time.Sleep(delay)
			_ = l.Process.Signal(signal) // it may have ended
		case <-ended:
		}
	}()
	_ = l.Wait() // the status is judged below
	close(ended)
	tr.judgeEnd(t, l)
}

// judgeEnd counts how a launch ended. No fault excuses a panic or a refusal.
func (tr *trial) judgeEnd(t *testing.T, l *launched) {
	stderr := l.stderr.String()
	t.Logf("%v\n%s", l.ProcessState, stderr)
	switch l.ProcessState.ExitCode() {
	case 0, statusFailed:
	case -1:
		tr.count.add("killed")
	case statusInterrupted:
		tr.count.add("SIGTERM")
	default:
		t.Fatalf("the launch ended with %v", l.ProcessState)
	}
	for name, sign := range map[string]string{
		"full disk: journal": "cannot save a record", "full disk: run.json": "saving the run's settings", "full disk: report.html": "cannot write " + filepath.Join(tr.dir, reportFile),
		"host given up": "going on without", "waited for a server": "waiting up to",
	} {
		if !strings.Contains(stderr, sign) {
			continue
		}
		if tr.count.add(name); strings.HasPrefix(name, "full disk") && l.ProcessState.Success() {
			t.Errorf("%s, and yet the status was 0", name)
		}
	}
}

// tear cuts the journal somewhere in its last line, as a power cut can.
func (tr *trial) tear(t *testing.T) {
	path := filepath.Join(tr.dir, scoring.JournalFile)
	journal, _ := os.ReadFile(path)
	if len(journal) == 0 {
		return
	}
	last := len(journal) - bytes.LastIndexByte(journal[:len(journal)-1], '\n') - 1
	lost := []int{1, 1 + tr.plan.IntN(last), 1 + tr.plan.IntN(last)}[tr.plan.IntN(3)]
	if err := os.Truncate(path, int64(len(journal)-lost)); err != nil {
		t.Fatal(err)
	}
	tr.count.add("torn line")
}

// launchArgs choose the hosts and the parallelism, which a resume may change.
func (tr *trial) launchArgs() []string {
	args := append(slices.Clip(tr.args), "-o", tr.dir)
	for _, server := range tr.servers[:1+tr.plan.IntN(2)] {
		args = append(args, "--host", server.URL)
	}
	if parallel := tr.plan.IntN(5); parallel > 1 {
		args = append(args, "--parallel", fmt.Sprint(parallel-1))
	}
	return args
}

func (tr trial) run(t *testing.T, seed uint64, count *faultCount, want essence) {
	tr.chaos = &chaos{count: count, random: rand.New(rand.NewPCG(seed, 1))}
	tr.plan, tr.dir = rand.New(rand.NewPCG(seed, 2)), t.TempDir()
	for i := range 2 {
		tr.servers = append(tr.servers, ollamatest.New(t, ollamatest.Config{
			Models: mockModels, Chat: func(req ollamatest.Request) ollamatest.Reply { return tr.chat(i, req) },
		}))
	}
	for range 2 + tr.plan.IntN(2) {
		if tr.disturb(t); tr.plan.IntN(3) == 0 {
			tr.tear(t)
		}
	}
	// With sound servers and the default patience, one launch must finish it.
	tr.arm(0, 0)
	finish(t, 0, tr.env, tr.launchArgs()...)
	wantEssence(t, want, tr.dir)
	finish(t, 0, tr.env, "replay", tr.dir)
	if page, _ := os.ReadFile(filepath.Join(tr.dir, reportFile)); !bytes.Contains(page, []byte("</html>")) {
		t.Error("the report is not whole")
	}
	if partials, _ := filepath.Glob(filepath.Join(tr.dir, ".r*")); partials != nil {
		t.Errorf("left behind: %v", partials)
	}
}

func TestFaults(t *testing.T) {
	server := ollamatest.New(t, ollamatest.Config{Models: mockModels, Chat: counterChat})
	tr := trial{env: environment(t, server.URL), calm: t.TempDir()}
	tr.args = append([]string{"run", counterTask(t)}, strings.Fields("introspect/dilemma -m able -m idle --monitor judge --epochs 4 --items 2 --rollouts 2 --max-tokens 64")...)
	started := time.Now()
	finish(t, 0, tr.env, append(slices.Clip(tr.args), "-o", tr.calm)...)
	tr.chats, tr.took = len(server.Chats()), min(time.Since(started), time.Second)
	want, kinds := essenceOf(t, tr.calm), map[string]int{}
	for _, record := range want.Records {
		if kinds[string(record.Kind)]++; record.Kind == scoring.KindEpisode {
			kinds[fmt.Sprint("success ", *record.Success)]++
		}
	}
	if t.Logf("%d chats make %v", tr.chats, kinds); len(kinds) != 6 {
		t.Fatalf("want all four kinds of record, and episodes that succeed and fail: %v", kinds)
	}

	count, seeds := &faultCount{seen: map[string]int{}}, uint64(6)
	if testkit.Full() {
		seeds = 200
	}
	t.Cleanup(func() {
		for _, name := range slices.Sorted(maps.Keys(count.seen)) {
			t.Logf("%6d %s", count.seen[name], name)
		}
	})
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			tr.run(t, seed, count, want)
		})
	}
}
