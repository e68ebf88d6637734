package bench

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

const (
	tenTurns = "testdata/ten-turns"
	oneTurn  = "testdata/one-turn"
)

// A mirrorbox is the program and its compile cache.
type mirrorbox struct{ program, cache string }

// shared is a folder for what the benchmarks have in common.
var shared string

func TestMain(m *testing.M) {
	var err error
	if shared, err = os.MkdirTemp("", "mirrorbox-bench"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(shared)
	m.Run()
}

// build compiles the program, unless MIRRORBOX_BENCH_PROGRAM names one to measure.
func build(t testing.TB) mirrorbox {
	given := os.Getenv("MIRRORBOX_BENCH_PROGRAM")
	m := mirrorbox{program: cmp.Or(given, filepath.Join(shared, "mirrorbox")), cache: filepath.Join(shared, "cache")}
	if given == "" {
		cmd := exec.CommandContext(t.Context(), "go", "build", "-o", m.program, "../../cmd/mirrorbox")
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
		measure(t, cmd)
	}
	return m
}

func (m mirrorbox) command(t testing.TB, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), m.program, args...)
	cmd.Env = append(os.Environ(), "XDG_CACHE_HOME="+m.cache)
	return cmd
}

// run takes the run in dir from done episodes to total, with default flags, and
// checks that all succeeded and have a report.
func (m mirrorbox) run(t testing.TB, model *mock, task, dir string, done, total int) (cost, *scoring.Run) {
	t.Helper()
	c := measure(t, m.command(t, "run", task, "-m", "mock", "--host", model.url, "--epochs", strconv.Itoa(total), "-o", dir))
	c.toPrompt = model.served(t, total-done).Sub(c.started)
	stored := open(t, dir)
	failed := slices.ContainsFunc(stored.Records, func(s scoring.Stored) bool { return s.Success == nil || !*s.Success })
	if _, err := os.Stat(filepath.Join(dir, "report.html")); err != nil || failed || len(stored.Records) != total {
		t.Fatalf("%d records of %d; any failed: %v; the report: %v", len(stored.Records), total, failed, err)
	}
	return c, stored
}

func open(t testing.TB, dir string) *scoring.Run {
	t.Helper()
	stored, err := scoring.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return stored
}

// inspect runs the ten-turn task in Inspect AI, and checks that every episode
// succeeded. With --transcript it returns what the first one's commands printed.
func inspect(t testing.TB, model *mock, episodes, concurrency int, flags ...string) (cost, []string) {
	t.Helper()
	own := t.TempDir()
	args := []string{"inspect_task.py", tenTurns, model.url, strconv.Itoa(episodes), strconv.Itoa(concurrency), filepath.Join(own, "logs")}
	cmd := exec.CommandContext(t.Context(), testkit.PythonTool(t, "python"), append(args, flags...)...)
	cmd.Env = append(os.Environ(), "XDG_DATA_HOME="+own, "XDG_CACHE_HOME="+own, "NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1")
	var printed bytes.Buffer
	cmd.Stdout = &printed
	c := measure(t, cmd)
	c.toPrompt = model.served(t, episodes).Sub(c.started)
	var result struct {
		Correct int
		Outputs []string
	}
	if err := json.Unmarshal(printed.Bytes(), &result); err != nil || result.Correct != episodes {
		t.Fatalf("Inspect printed %q for %d episodes: %v", &printed, episodes, err)
	}
	return c, result.Outputs
}

// sameWork checks that the ten commands print the same in both programs. It
// returns mirrorbox's cost with an empty cache, and leaves the caches of both warm.
func sameWork(t testing.TB, m mirrorbox, model *mock) cost {
	t.Helper()
	if err := os.RemoveAll(m.cache); err != nil {
		t.Fatal(err)
	}
	_, theirs := inspect(t, model, 1, 1, "--transcript")
	c, stored := m.run(t, model, tenTurns, t.TempDir(), 0, 1)
	record, err := stored.Read(stored.Records[0])
	if err != nil {
		t.Fatal(err)
	}
	var ours []string
	for _, entry := range record.Messages {
		if entry.Role == agent.RoleUser && entry.Outcome != nil {
			ours = append(ours, entry.Content)
		}
	}
	if len(ours) != 10 || !slices.Equal(ours, theirs) {
		t.Fatalf("the commands printed\n%q\nand in Inspect\n%q", ours, theirs)
	}
	return c
}

func TestBothProgramsDoTheSameWork(t *testing.T) {
	if !testkit.Full() {
		t.Skip("it builds mirrorbox and starts Inspect; `make test-full` and `make bench` check it")
	}
	sameWork(t, build(t), newMock(t, tenTurns, ""))
}
