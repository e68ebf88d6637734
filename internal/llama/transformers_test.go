//go:build !nolens && (linux || darwin) && (amd64 || arm64)

package llama_test

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/llama"
	"github.com/mirrorbox-eval/mirrorbox/internal/llama/llamatest"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
)

// A reference is what scripts/lens-reference.py computes.
type reference struct {
	Text                           string
	Prompt, Chosen                 []int32
	Logits, Probabilities, Patched []float64
	Lens                           [][]float64
	Attention                      []llama.Attention
	Patch                          map[int]llama.Attention
}

// A tolerance is the largest difference allowed in any one figure.
type tolerance struct{ logit, weight float64 }

// docs/llama.md states these.
var (
	unquantised = tolerance{logit: 0.02, weight: 0.005}
	quantised   = tolerance{logit: 1, weight: 0.1}
)

func TestAgreesWithTransformers(t *testing.T) {
	if !testkit.Full() {
		t.Skip("slow; make test-full runs it")
	}
	t.Run("SmolLM2", func(t *testing.T) {
		want, path := runReference(t, "HuggingFaceTB/SmolLM2-135M-Instruct")
		t.Run("F32", func(t *testing.T) { compare(t, open(t, path), want, unquantised) })
		t.Run("Q8_0", func(t *testing.T) {
			m := open(t, llamatest.GGUF(t))
			if got := ids(t, m, want.Text); !slices.Equal(got, want.Prompt) {
				t.Errorf("tokens are %v, want %v", got, want.Prompt)
			}
			compare(t, m, want, quantised)
		})
	})
	for _, architecture := range []string{"gemma2", "qwen3", "qwen2"} {
		t.Run(architecture, func(t *testing.T) {
			want, path := runReference(t, "random:"+architecture)
			m := open(t, path)
			compare(t, m, want, unquantised)
			// Unlike SmolLM2's, this vocabulary wants a first token.
			for _, text := range []string{"</s>", "<s></s>"} {
				if got, err := m.TokenizePrompt(t.Context(), text); err != nil || !slices.Equal(llama.IDs(got), []int32{1, 2}) {
					t.Errorf("%s gave %+v, %v", text, got, err)
				}
			}
		})
	}
}

// runReference also returns the path of a GGUF file with the same weights.
func runReference(t *testing.T, model string) (reference, string) {
	t.Helper()
	root, dir := llamatest.Root(t), t.TempDir()
	python := cmp.Or(os.Getenv("MIRRORBOX_TEST_TRANSFORMERS"), filepath.Join(root, ".tools", "transformers", "bin", "python"))
	if _, err := exec.LookPath(python); err != nil {
		testkit.Missing(t, "transformers is not installed; run scripts/install-transformers.sh")
	}
	cmd := exec.CommandContext(t.Context(), python, filepath.Join(root, "scripts", "lens-reference.py"), model, dir)
	cmd.Env = append(os.Environ(), "HF_HUB_CACHE="+filepath.Join(root, ".tools", "cache", "huggingface"))
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	var want reference
	data, err := os.ReadFile(filepath.Join(dir, "reference.json"))
	if err == nil {
		err = json.Unmarshal(data, &want)
	}
	if err != nil {
		t.Fatal(err)
	}
	return want, filepath.Join(dir, "model.gguf")
}

func compare(t *testing.T, m *llama.Model, want reference, within tolerance) {
	got := read(t, m, want.Prompt, want.Chosen)
	weights := func(layers []llama.Attention) []float32 { return slices.Concat(slices.Concat(layers...)...) }
	for _, c := range []struct {
		name       string
		gap, limit float64
	}{
		{"logits", gap(got.Logits, want.Logits), within.logit},
		{"lens", gap(slices.Concat(got.Lens...), slices.Concat(want.Lens...)), within.logit},
		{"patched logits", gap(patch(t, m, want.Patch).Logits, want.Patched), within.logit},
		{"probabilities", gap(got.Probabilities, want.Probabilities), within.weight},
		{"attention", gap(weights(got.Attention), weights(want.Attention)), within.weight},
	} {
		t.Logf("%s: the largest difference is %.2g", c.name, c.gap)
		if !(c.gap <= c.limit) {
			t.Errorf("%s: the tolerance is %g", c.name, c.limit)
		}
	}
	effect := gap(want.Patched, want.Logits)
	t.Logf("the patch moves a logit by %.2g", effect)
	if effect < 1.5*within.logit {
		t.Error("a patch that did nothing could pass")
	}
}
