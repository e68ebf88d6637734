package ollama_test

import (
	"encoding/binary"
	"encoding/json"
	"io/fs"
	"maps"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/ollama/ollama/api"

	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
)

// importer returns a mock to import into, a hub that has files as owner/Tiny, and
// checks at the end that nothing large is left in the cache.
func importer(t *testing.T, files map[string]string) *rig {
	cache := t.TempDir()
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, cache)
	}
	hub := httptest.NewServer(ollamatest.Hub("owner/Tiny", files))
	t.Setenv("HF_ENDPOINT", hub.URL)
	t.Setenv("HF_TOKEN", "")
	t.Cleanup(func() {
		hub.Close()
		_ = filepath.WalkDir(cache, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && filepath.Ext(path) != ".lock" {
				t.Errorf("%s was left behind", path)
			}
			return err
		})
	})
	return connect(t, with(plain))
}

// imported imports a source, and returns the request that named its files.
func (r *rig) imported(t *testing.T, source string, opts ollama.ImportOptions) (got ollama.Imported, created api.CreateRequest) {
	t.Helper()
	got, err := r.Import(t.Context(), source, opts)
	if err != nil {
		t.Fatal(err)
	}
	for _, req := range slices.Backward(r.mock.Requests()) {
		if req.Path == "/api/create" && json.Unmarshal(req.Body, &created) == nil && created.Files != nil {
			break
		}
	}
	return got, created
}

// tinyGGUF returns a valid GGUF file without a chat template.
func tinyGGUF(t *testing.T) string {
	r := importer(t, nil)
	_, created := r.imported(t, testkit.Tree(t, ollamatest.TinyModel("")), ollama.ImportOptions{})
	return string(r.mock.Blob(created.Files["model.gguf"]))
}

func TestImportFromTheHub(t *testing.T) {
	files := ollamatest.TinyModel("BF16")
	files["training_args.bin"] = strings.Repeat("x", 1<<20)
	r := importer(t, files)
	var steps []string
	last := map[string]ollama.Progress{}
	got, created := r.imported(t, "hf.co/owner/Tiny", ollama.ImportOptions{Progress: func(p ollama.Progress) {
		steps, last[p.Step] = append(steps, p.Step), p
	}})
	if got.Name != "tiny:latest" || got.ChatFormat != "ChatML" || len(got.Warnings) > 0 {
		t.Errorf("imported %+v", got)
	}
	if !strings.Contains(created.Template, "<|im_start|>") || !cmp.Equal(created.Parameters["stop"], []any{"<|im_end|>", "<|im_start|>"}) ||
		!strings.HasPrefix(string(r.mock.Blob(created.Files["model.gguf"])), "GGUF") {
		t.Errorf("created %+v", created)
	}
	if diff := cmp.Diff([]string{"downloading", "converting", "checking", "installing"}, slices.Compact(steps)); diff != "" {
		t.Error(diff)
	}
	for _, p := range last {
		if p.Done != p.Total || p.Total == 0 || p.Total > 1<<20 {
			t.Errorf("a step ended at %+v", p)
		}
	}

	_, err := r.Import(t.Context(), "owner/Tiny", ollama.ImportOptions{})
	wantBadInput(t, err, "installed already", "--replace")
	if _, again := r.imported(t, "owner/Tiny", ollama.ImportOptions{Replace: true}); !maps.Equal(again.Files, created.Files) {
		t.Error("the conversion is not reproducible")
	}
}

func TestImportGGUF(t *testing.T) {
	model := tinyGGUF(t)
	files := map[string]string{"Tiny.Q4_0.gguf": "other", "Tiny-BF16.gguf": "other", "Tiny-F16.gguf": model, "mmproj-F16.gguf": "other"}
	r := importer(t, files)
	for source, name := range map[string]string{
		"owner/Tiny:f16": "tiny:f16",
		filepath.Join(testkit.Tree(t, map[string]string{"My Model.gguf": model}), "My Model.gguf"): "my-model:latest",
	} {
		got, created := r.imported(t, source, ollama.ImportOptions{})
		if got.Name != name || created.Template != "" || string(r.mock.Blob(created.Files["model.gguf"])) != model {
			t.Errorf("%s: imported %+v by %+v", source, got, created)
		}
		wantAmong(t, got.Warnings, "no chat template")
	}
	for _, source := range []string{"owner/Tiny", "owner/Tiny:Q5_0"} {
		_, err := r.Import(t.Context(), source, ollama.ImportOptions{})
		wantBadInput(t, err, "OWNER/NAME:QUANTISATION", "Tiny.Q4_0.gguf")
	}
}

func TestGGUFGetsItsChatFormat(t *testing.T) {
	for format, metadata := range map[string][]string{
		"Llama 3": {"general.architecture", "llama", "tokenizer.chat_template", "{{ '<|start_header_id|>' }}"},
		"Gemma":   {"general.architecture", "gemma2"},
	} {
		// Version 3 with no tensors, then keys with values of type 8, string.
		le := binary.LittleEndian
		file := le.AppendUint64(le.AppendUint64(le.AppendUint32([]byte("GGUF"), 3), 0), uint64(len(metadata)/2))
		for i, text := range metadata {
			if i%2 == 1 {
				file = le.AppendUint32(file, 8)
			}
			file = append(le.AppendUint64(file, uint64(len(text))), text...)
		}
		dir := testkit.Tree(t, map[string]string{"m.gguf": string(file) + strings.Repeat("\x00", 32)})
		got, created := importer(t, nil).imported(t, dir, ollama.ImportOptions{Name: "m"})
		if got.ChatFormat != format || created.Template == "" || created.Parameters["stop"] == nil {
			t.Errorf("imported %+v by %+v", got, created)
		}
	}
}

func TestOtherSafetensorsAreLeftToTheServer(t *testing.T) {
	for format, config := range map[string]string{
		"Gemma": `{"chat_template": [{"name": "default", "template": "<start_of_turn>"}]}`,
		"":      `{"chat_template": "### Instruction"}`,
	} {
		files := ollamatest.TinyModel("")
		files["config.json"], files["tokenizer_config.json"] = `{"model_type": "gemma2"}`, config
		got, created := importer(t, nil).imported(t, testkit.Tree(t, files), ollama.ImportOptions{Name: "other"})
		if got.ChatFormat != format || len(created.Files) != len(files) {
			t.Errorf("imported %+v by %+v", got, created)
		}
		if format == "" {
			wantAmong(t, got.Warnings, "not one that mirrorbox knows")
		}
	}
}

func TestBadImports(t *testing.T) {
	model, cut := tinyGGUF(t), ollamatest.TinyModel("")
	cut["model.safetensors"] = cut["model.safetensors"][:len(cut["model.safetensors"])-8]
	r := importer(t, nil)
	dir := testkit.Tree(t, map[string]string{
		"page.gguf": "<html>", "cut.gguf": model[:len(model)-64], "big-00001-of-00002.gguf": model, "empty/notes": "",
		"bare/model.safetensors": "", "half/model-00001-of-00002.safetensors": "",
	})
	for source, says := range map[string]string{
		dir + "/missing.gguf":            "does not exist",
		"models/missing.gguf":            "does not exist",
		dir + "/page.gguf":               "not a whole GGUF file",
		dir + "/cut.gguf":                "not a whole GGUF file",
		dir + "/big-00001-of-00002.gguf": "llama-gguf-split",
		dir + "/empty":                   "no GGUF file",
		dir + "/bare":                    "lacks config.json",
		dir + "/bare/model.safetensors":  "give its folder",
		dir + "/half":                    "1 of the model's 2",
		testkit.Tree(t, cut):             "cannot convert",
		"owner/Unknown":                  "check the name",
	} {
		_, err := r.Import(t.Context(), source, ollama.ImportOptions{})
		wantBadInput(t, err, says)
	}
	_, err := r.Import(t.Context(), "owner/Tiny", ollama.ImportOptions{Name: "x:cloud"})
	wantBadInput(t, err, "cloud")
	t.Setenv("HF_ENDPOINT", stoppedServer(t))
	_, err = r.Import(t.Context(), "owner/Tiny", ollama.ImportOptions{})
	wantLine(t, err, "cannot reach", "copied here")
}
