package ollama_test

import (
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
)

func TestAnImportHasOneDigestInEveryStore(t *testing.T) {
	program := ollamatest.Program(t)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	var digests []string
	for _, name := range []string{"here", "there"} {
		s, err := ollama.Connect(t.Context(), ollama.Options{Program: program, Store: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = s.Close() })
		// The second import finds its files in the store. The third has other weights.
		for i := range 3 {
			files := ollamatest.TinyModel("F32")
			if weights := files["model.safetensors"]; i == 2 {
				files["model.safetensors"] = weights[:len(weights)-4] + "\x00\x00\x00\x00"
			}
			got, err := s.Import(t.Context(), testkit.Tree(t, files), ollama.ImportOptions{Name: name, Replace: true})
			if err != nil {
				t.Fatal(err)
			}
			digests = append(digests, got.Digest)
		}
		if models, err := s.List(t.Context()); err != nil || len(models) != 1 || models[0].Problem != "" {
			t.Errorf("the store has %+v, %v; want the model alone", models, err)
		}
		m, err := s.Open(t.Context(), name, ollama.Wanted{})
		if err != nil || len(m.Warnings()) > 0 {
			t.Fatalf("the model lost its template: %v", err)
		}
		wantAmong(t, m.Settings().Stop, "<|im_end|>")
	}
	if d := digests; d[0] != d[1] || d[0] != d[3] || d[0] != d[4] || d[2] != d[5] || d[0] == d[2] {
		t.Errorf("digests %q", d)
	}
}
