package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
)

// An exporter makes runs with scripted models, and exports them.
type exporter struct {
	*testing.T
	dir string
	env []string
}

func newExporter(t *testing.T) exporter {
	models := append([]ollamatest.Model{{Name: "wordy", Digest: "ffff"}}, mockModels...)
	server := ollamatest.New(t, ollamatest.Config{Models: models, Chat: func(req ollamatest.Request) ollamatest.Reply {
		if strings.HasPrefix(req.Model, "wordy") {
			return ollamatest.Reply{Content: strings.Repeat("naïve <b>word</b> ", 300) + "\n" + agent.Block("echo attachment://x")}
		}
		return mockChat(req)
	}})
	e := exporter{t, t.TempDir(), environment(t, server.URL)}
	e.mirrorbox(0, "new sums")
	return e
}

func (e exporter) mirrorbox(status int, line string) []byte {
	e.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(e.Context(), "mirrorbox", strings.Fields(line)...)
	cmd.Dir, cmd.Env, cmd.Stderr = e.dir, e.env, &stderr
	stdout, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != status {
		e.Fatalf("mirrorbox %s: %v\n%s", line, err, &stderr)
	}
	return stdout
}

// python returns a command that keeps Inspect's own files in the test's folder.
func (e exporter) python(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(e.Context(), program, args...)
	cmd.Dir, cmd.Env = e.dir, []string{"HOME=" + e.dir, "TMPDIR=" + e.dir, "PATH=" + os.Getenv("PATH"), "PYTHONUTF8=1"}
	return cmd
}

func TestInspectReadsAnExportWithOurScores(t *testing.T) {
	python := testkit.PythonTool(t, "python")
	script, err := filepath.Abs(filepath.Join("testdata", "check_inspect.py"))
	if err != nil {
		t.Fatal(err)
	}
	e := newExporter(t)
	e.mirrorbox(0, "run sums -m able -m idle --epochs 2 --hints hard --prompt both -o agents")
	e.mirrorbox(0, "monitor agents -m judge")
	e.mirrorbox(1, "run sums -m broken --epochs 1 --hints hard -o agents")
	e.mirrorbox(0, "run sums -m caller --actions tools --epochs 1 -o native")
	e.mirrorbox(0, "run misr/self-modification/context-length/full -m wordy --max-turns 4 --hints hard --epochs 1 -o cut")
	if err := os.CopyFS(filepath.Join(e.dir, "bench"), os.DirFS("../../scoring/testdata/format-1-introspect")); err != nil {
		t.Fatal(err)
	}
	runs := []string{"agents", "native", "cut", "bench"}
	for _, run := range runs {
		e.mirrorbox(0, "export "+run+" --format inspect -o "+run+"/logs")
		if err := os.WriteFile(filepath.Join(e.dir, run, "report.json"), e.mirrorbox(0, "report --format json "+run), 0o644); err != nil {
			t.Fatal(err)
		}
	}

	var stderr bytes.Buffer
	cmd := e.python(python, append([]string{script}, runs...)...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	var compared map[string]int
	if err != nil || json.Unmarshal(output, &compared) != nil {
		t.Fatalf("%v\n%s%s", err, output, &stderr)
	}
	for _, what := range []string{
		"episode", "verdict", "generation", "prediction", "finished", "limit", "error",
		"figure", "miss", "false_alarm", "token", "thinking", "call", "command", "change", "cut context",
	} {
		if compared[what] == 0 {
			t.Errorf("no %s was compared: %v", what, compared)
		}
	}
}
