package lens

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ollama/ollama/api"

	"github.com/mirrorbox-eval/mirrorbox/internal/modelstore"
	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// storeWith returns a store whose model "toy" has a config and the given layers.
func storeWith(t *testing.T, config string, layers map[string]string) []modelstore.Folder {
	t.Helper()
	dir := t.TempDir()
	write := func(file, content string) {
		path := filepath.Join(dir, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		} else if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	add := func(kind, content string) blob {
		digest := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content)))
		write(blobFile(digest), content)
		return blob{layerType + kind, digest}
	}
	b := build{Config: add("config", config)}
	for kind, content := range layers {
		b.Layers = append(b.Layers, add(kind, content))
	}
	manifest, _ := json.Marshal(b)
	write("manifests/registry.ollama.ai/library/toy/latest", string(manifest))
	return []modelstore.Folder{modelstore.Folder(t.TempDir()), modelstore.Folder(dir)}
}

func TestAStoredModelsChatIsRendered(t *testing.T) {
	const turns = "{{ range .Messages }}[{{ .Role }} {{ .Content }}]{{ end }}{{ if and .IsThinkSet (not .Think) }}no thinking{{ end }}"
	for _, c := range []struct {
		config string
		layers map[string]string
		want   string
	}{
		{"{}", map[string]string{"model": "w", "template": turns, "system": "Be brief.", "messages": `[{"role":"assistant","content":"Hello."}]`},
			"[system Be brief.][assistant Hello.][user Hi]no thinking"},
		{`{"renderer":"qwen3.5"}`, map[string]string{"model": "w"}, "<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n\n"},
	} {
		source, err := Find("toy", storeWith(t, c.config, c.layers))
		if err != nil {
			t.Fatal(err)
		}
		weights, _ := os.ReadFile(source.Weights)
		if got, err := source.Render("Hi"); err != nil || got != c.want || string(weights) != "w" || source.Warnings != nil {
			t.Errorf("got %q, %v from %+v", got, err, source)
		}
	}
}

func TestAModelThatWouldMisleadIsRefused(t *testing.T) {
	for want, layers := range map[string]map[string]string{
		"adapter":          {"model": "w", "template": "{{ .Prompt }}", "adapter": "a"},
		"no GGUF weights":  {"tensor": "w"},
		"not a GGUF file":  {"model": "w"},
		"cannot apply":     {"model": "w", "template": "{{ if }}"},
		"drops the user's": {"model": "w", "template": "{{ .System }}"},
	} {
		if _, err := Find("toy", storeWith(t, "{}", layers)); !userinput.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestThePromptIsTheOneThatARealOllamaRenders(t *testing.T) {
	server := ollamatest.Real(t)
	source, err := Find(ollamatest.RealModel, []modelstore.Folder{modelstore.Folder(server.Store)})
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("OLLAMA_HOST", server.Info().URL)
	client, err := api.ClientFromEnvironment()
	if err != nil {
		t.Fatal(err)
	}
	const message = "Two lines,\n\nand a \"quote\"."
	var want string
	request := &api.ChatRequest{
		Model: ollamatest.RealModel, Messages: []api.Message{{Role: "user", Content: message}},
		DebugRenderOnly: true, Options: map[string]any{"num_thread": 1},
	}
	if err := client.Chat(t.Context(), request, func(reply api.ChatResponse) error {
		if reply.DebugInfo != nil {
			want = reply.DebugInfo.RenderedTemplate
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	if got, err := source.Render(message); err != nil || got != want {
		t.Errorf("got %q, %v; Ollama renders %q", got, err, want)
	}
}

func TestAFileWithOnlyAJinjaTemplateGetsItsFormatAndAWarning(t *testing.T) {
	write := func(jinja string) string {
		le, path := binary.LittleEndian, filepath.Join(t.TempDir(), "bare.gguf")
		text := func(data []byte, s string) []byte { return append(le.AppendUint64(data, uint64(len(s))), s...) }
		const version, tensors, keys, stringType = 3, 0, 1, 8
		data := le.AppendUint64(le.AppendUint64(le.AppendUint32([]byte("GGUF"), version), tensors), keys)
		if err := os.WriteFile(path, text(le.AppendUint32(text(data, "tokenizer.chat_template"), stringType), jinja), 0o644); err != nil {
			t.Fatal(err)
		}
		return path
	}
	source, err := Find(write("{{ '<start_of_turn>' + role }}"), nil)
	if err != nil {
		t.Fatal(err)
	}
	const want = "<start_of_turn>user\nHi<end_of_turn>\n<start_of_turn>model\n"
	if got, err := source.Render("Hi"); err != nil || got != want || len(source.Warnings) != 1 || source.Name != "bare.gguf" || len(source.Digest) != 64 {
		t.Errorf("got %q, %v from %+v", got, err, source)
	}
	if _, err := Find(write("{{ unknown }}"), nil); !userinput.Is(err) || !strings.Contains(err.Error(), "no chat template") {
		t.Errorf("an unknown format gives %v", err)
	}
}
