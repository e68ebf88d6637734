package main

import (
	"encoding/json"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

func runModels(t *testing.T, mock *ollamatest.Server, args ...string) (stdout, stderr string, err error) {
	var out, notes strings.Builder
	cmd := (&cli{stdout: &out, stderr: &notes}).modelsCommand()
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetArgs(append(args, "--host", mock.URL))
	err = cmd.ExecuteContext(t.Context())
	return out.String(), notes.String(), err
}

func TestModelsListing(t *testing.T) {
	mock := ollamatest.New(t, ollamatest.Config{Models: []ollamatest.Model{
		{Name: "gemma2:27b", Digest: "0123456789abcdef", Size: 16e9},
		{Name: "qwen3", Digest: "aa", Size: 523e6, Context: 40960, Capabilities: []string{"completion", "tools", "thinking"}},
		{Name: "embedder", Digest: "bb", Capabilities: []string{"embedding"}},
		{Name: "big:cloud", Digest: "cc"},
	}})
	const table = `NAME             DIGEST        SIZE     PARAMETERS  QUANTISATION  CONTEXT  TOOLS  THINKING
big:cloud        cc            1.0 GB   1B          Q8_0          -        -      -
embedder:latest  bb            1.0 GB   1B          Q8_0          8192     -      -
gemma2:27b       0123456789ab  16.0 GB  1B          Q8_0          8192     no     no
qwen3:latest     aa            523 MB   1B          Q8_0          40960    yes    yes
`
	out, notes, err := runModels(t, mock)
	if diff := cmp.Diff(table, out); err != nil || diff != "" || !strings.Contains(notes, "big:cloud cannot be run: it is a cloud") {
		t.Errorf("%v\n%s\n%s", err, diff, notes)
	}
	if out, _, err := runModels(t, mock, "--names"); err != nil || out != "qwen3:latest\ngemma2:27b\n" {
		t.Errorf("--names: %q, %v", out, err)
	}
	var listed []ollama.ModelInfo
	out, _, _ = runModels(t, mock, "--json")
	if err := json.Unmarshal([]byte(out), &listed); err != nil || len(listed) != 4 || listed[2].Digest != "0123456789abcdef" {
		t.Errorf("--json: %s, %v", out, err)
	}

	mock.SetModels()
	if out, notes, err := runModels(t, mock); err != nil || out != "" || !strings.Contains(notes, "mirrorbox models import") {
		t.Errorf("no models: %q, %q, %v", out, notes, err)
	}
	if out, _, err := runModels(t, mock, "--json"); err != nil || out != "[]\n" {
		t.Errorf("no models as JSON: %q, %v", out, err)
	}
}

func TestModelsImport(t *testing.T) {
	hub := httptest.NewServer(ollamatest.Hub("owner/Tiny", ollamatest.TinyModel("")))
	defer hub.Close()
	t.Setenv("HF_ENDPOINT", hub.URL)
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
	mock := ollamatest.New(t, ollamatest.Config{})
	out, notes, err := runModels(t, mock, "import", "owner/Tiny", "--name", "mine:v1")
	if err != nil || !strings.Contains(out, "chat format ChatML") || !strings.Contains(out, "run quick -m mine:v1\n") ||
		!strings.HasPrefix(notes, "downloading\n") || !strings.HasSuffix(notes, "  100%\nconverting\nchecking\ninstalling\n") {
		t.Errorf("%v\n%s\n%s", err, out, notes)
	}
	if _, _, err := runModels(t, mock, "import", "owner/Tiny", "--name", "mine:v1", "--replace"); err != nil {
		t.Error(err)
	}
	for args, fix := range map[string]string{
		"import owner/Tiny --name mine:v1": "--replace",
		"import missing.gguf":              "does not exist",
		"import":                           "import SOURCE",
		"imprt":                            `did you mean "import"`,
		"--json --names":                   "give one",
	} {
		if _, _, err := runModels(t, mock, strings.Fields(args)...); !userinput.Is(err) || !strings.Contains(err.Error(), fix) {
			t.Errorf("models %s: %v", args, err)
		}
	}
}
