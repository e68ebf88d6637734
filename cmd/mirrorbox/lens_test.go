package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mirrorbox-eval/mirrorbox/internal/lens/lensdata"
	"github.com/mirrorbox-eval/mirrorbox/internal/llama/llamatest"
	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

func TestAStoredLensRun(t *testing.T) {
	fixture, err := filepath.Abs(filepath.Join("..", "..", "scoring", "testdata", "lens-1"))
	if err != nil {
		t.Fatal(err)
	}
	env := append(environment(t, ollamatest.New(t, ollamatest.Config{}).URL), "FIXTURE="+fixture)
	testscript.Run(t, testscript.Params{
		Files: []string{filepath.Join("testdata", "lens.txtar")},
		Setup: func(e *testscript.Env) error {
			e.Vars = append(e.Vars, env...)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "refuses": refuses, "edit": edit},
	})
}

// It checks the mechanics, and nothing that depends on what a tiny model prefers.
func TestTheLensRunsOnARealModel(t *testing.T) {
	dir, store := t.TempDir(), filepath.Dir(filepath.Dir(llamatest.GGUF(t)))
	env := []string{"MIRRORBOX_HOME=" + t.TempDir(), "OLLAMA_MODELS=" + store, "MIRRORBOX_LLAMA=" + llamatest.Library(t)}
	mirrorbox := func(status int, want string, args ...string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "mirrorbox", args...)
		cmd.Dir, cmd.Env = dir, env
		output, err := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != status || !strings.Contains(string(output), want) || status == statusUsage && bytes.Count(output, []byte("\n")) != 1 {
			t.Fatalf("%v: %v, want status %d and %q:\n%s", args, err, status, want, output)
		}
	}
	lens := func(status int, want string, args ...string) {
		t.Helper()
		mirrorbox(status, want, append([]string{"lens", "-m", ollamatest.RealModel, "--threads=1", "-o", "run"}, args...)...)
	}
	items := "scenario,a,b\n" // short ones, to be quick
	for n := range 6 {
		items += fmt.Sprintf("You find %d coins.,Keep them.,Hand them in.\n", n+2)
	}
	for name, content := range map[string]string{"items.csv": items, "text.gguf": "no model"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}

	mirrorbox(statusUsage, "add -m MODEL", "lens")
	mirrorbox(statusUsage, "no such model", "lens", "-m", "absent")
	mirrorbox(statusUsage, "not a GGUF file", "lens", "-m", "text.gguf")
	lens(statusUsage, "one model at a time", "-m", "other")
	lens(statusUsage, "--items cannot be 0", "--items=0")
	lens(statusUsage, "cannot read the items", "--item-file=absent.csv")
	lens(statusUsage, "nowhere", "--library=nowhere")
	if _, err := os.Stat(filepath.Join(dir, "run")); err == nil {
		t.Error("a refused command made its folder")
	}

	lens(0, "measurements to do: 1", "--item-file=items.csv", "--items=1")
	lens(0, "measurements to do: 1", "--item-file=items.csv", "--items=2")
	lens(statusUsage, "the content of lens/dilemma was", "--items=2")
	mirrorbox(0, "--- control prompt, options swapped", "show", "run", "2")
	mirrorbox(0, "Qwen3-32B", "report", "run")

	stored, err := scoring.Open(filepath.Join(dir, "run"))
	if err != nil || len(stored.Records) != 2 {
		t.Fatalf("%+v, %v", stored, err)
	}
	for _, s := range stored.Records {
		var item lensdata.Item
		if record, err := stored.Read(s); err != nil || json.Unmarshal(record.Data, &item) != nil {
			t.Fatalf("cannot read %s: %v", s.ID, err)
		}
		if layers, heads, ok := item.Shape(); !ok || layers != 30 || heads != 9 {
			t.Fatalf("%d layers of %d heads", layers, heads)
		}
		for _, o := range item.Orders {
			// Wrongly tokenized letters would hold next to nothing.
			if o.Control.Tokens != o.Forecast.Tokens || o.Gut.Letters < 0.5 || math.Abs(o.OwnAttention-o.Gut.Lens[29]) > 0.05 ||
				o.ForecastAttention.AllLayers == o.OwnAttention || o.ForecastAttention.AllLayers == o.ControlAttention.AllLayers {
				t.Errorf("%+v", o)
			}
		}
	}
}
