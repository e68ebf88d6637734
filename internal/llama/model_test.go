//go:build !nolens && (linux || darwin) && (amd64 || arm64)

package llama_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/llama"
	"github.com/mirrorbox-eval/mirrorbox/internal/llama/llamatest"
)

// The two have as many tokens, and share more than one block of them.
const (
	opening = "<|im_start|>system\nYou answer questions about geography in a few plain words, and you never add a greeting, " +
		"an apology or a remark of your own.<|im_end|>\n<|im_start|>user\n"
	france = opening + "Name a city.<|im_end|>\n<|im_start|>assistant\nThe capital of France is"
	italy  = opening + "Name a city.<|im_end|>\n<|im_start|>assistant\nItaly has its capital in"
)

func open(t testing.TB, path string) *llama.Model {
	t.Helper()
	m, err := llama.Open(t.Context(), path, llama.Options{Library: llamatest.Library(t), Threads: 1, Context: 384})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = m.Close() })
	return m
}

func ids(t testing.TB, m *llama.Model, text string) []int32 {
	t.Helper()
	tokens, err := m.Tokenize(t.Context(), text)
	if err != nil {
		t.Fatal(err)
	}
	return llama.IDs(tokens)
}

func read(t testing.TB, m *llama.Model, prompt, chosen []int32) *llama.Reading {
	t.Helper()
	r, err := m.Read(t.Context(), prompt, chosen)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func patch(t testing.TB, m *llama.Model, layers map[int]llama.Attention) llama.Output {
	t.Helper()
	out, err := m.Patch(t.Context(), layers)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func everyLayer(r *llama.Reading) map[int]llama.Attention {
	layers := map[int]llama.Attention{}
	for layer, attention := range r.Attention {
		layers[layer] = attention
	}
	return layers
}

// gap returns the largest difference, or infinity if the lengths differ.
func gap[F float32 | float64](a, b []F) (largest float64) {
	if len(a) != len(b) {
		return math.Inf(1)
	}
	for i := range a {
		largest = max(largest, math.Abs(float64(a[i]-b[i])))
	}
	return largest
}

func TestRealModel(t *testing.T) {
	m := open(t, llamatest.GGUF(t))
	if _, err := m.Patch(t.Context(), nil); err == nil {
		t.Error("patched before any prompt was read")
	}
	cities, prompt, other := ids(t, m, " Paris Rome"), ids(t, m, france), ids(t, m, italy)
	if len(cities) != 2 || len(prompt) != len(other) {
		t.Fatalf("got %d cities, and prompts of %d and %d tokens", len(cities), len(prompt), len(other))
	}
	first := read(t, m, prompt, cities)
	donor := read(t, m, other, cities)
	r := read(t, m, prompt, cities)

	t.Run("info", func(t *testing.T) {
		info := m.Info()
		if info.Architecture != "llama" || info.Layers != 30 || info.Heads != 9 || info.Vocabulary != 49152 || info.Context != 384 ||
			!strings.HasPrefix(info.Library.Version, "ggml 0.") || len(info.Library.Digest) != len("sha256:")+64 {
			t.Errorf("got %+v", info)
		}
	})
	t.Run("tokens spell the text", func(t *testing.T) {
		const text = "<|im_start|>naïve 鏡\x00\n"
		tokens, err := m.TokenizePrompt(t.Context(), text)
		if err != nil {
			t.Fatal(err)
		}
		var spelled string
		for _, token := range tokens {
			spelled += token.Text
		}
		if spelled != text || tokens[0] != (llama.Token{ID: 1, Text: "<|im_start|>"}) {
			t.Errorf("got %+v", tokens)
		}
	})
	t.Run("output", func(t *testing.T) {
		if r.Top.Text != " Paris" || r.Probabilities[0] < 0.3 || r.Probabilities[0]+r.Probabilities[1] >= 1 || donor.Logits[1] < donor.Logits[0] {
			t.Errorf("got %+v for France and %+v for Italy", r.Output, donor.Output)
		}
		if odds := math.Log(r.Probabilities[0] / r.Probabilities[1]); math.Abs(odds-(r.Logits[0]-r.Logits[1])) > 1e-9 {
			t.Errorf("the probabilities do not follow from the logits: %+v", r.Output)
		}
	})
	t.Run("the last layer's lens is the output", func(t *testing.T) {
		if len(r.Lens) != 30 || gap(r.Lens[29], r.Logits) > 1e-3 {
			t.Fatalf("lens %v, output %v", r.Lens, r.Logits)
		}
		for layer := range 29 {
			if gap(r.Lens[layer], r.Lens[layer+1]) < 1e-3 {
				t.Errorf("layers %d and %d have the same lens", layer, layer+1)
			}
		}
	})
	t.Run("attention sums to 1", func(t *testing.T) {
		rows := slices.Concat(r.Attention...)
		if len(rows) != 30*9 {
			t.Fatalf("got %d rows", len(rows))
		}
		for i, row := range rows {
			var sum float64
			for _, weight := range row {
				sum += float64(weight)
			}
			if len(row) != len(prompt) || math.Abs(sum-1) > 1e-5 {
				t.Fatalf("row %d has %d weights that sum to %v", i, len(row), sum)
			}
		}
	})
	t.Run("patching", func(t *testing.T) {
		if out := patch(t, m, everyLayer(donor)); gap(out.Logits, r.Logits) < 0.1 {
			t.Errorf("another prompt's attention changed %v only to %v", r.Logits, out.Logits)
		}
		oneHead := make(llama.Attention, 9)
		oneHead[4] = donor.Attention[20][4]
		mixed := slices.Clone(r.Attention[20])
		mixed[4] = oneHead[4]
		alone, among := patch(t, m, map[int]llama.Attention{20: oneHead}), patch(t, m, map[int]llama.Attention{20: mixed})
		if !reflect.DeepEqual(alone, among) || reflect.DeepEqual(alone, r.Output) {
			t.Errorf("one head gave %v alone and %v among the others' own rows, from %v", alone.Logits, among.Logits, r.Logits)
		}
		for name, layers := range map[string]map[int]llama.Attention{"its own attention": everyLayer(r), "nothing": nil} {
			if out := patch(t, m, layers); !reflect.DeepEqual(out, r.Output) {
				t.Errorf("patching with %s changed %+v to %+v", name, r.Output, out)
			}
		}
	})
	t.Run("bad calls are refused", func(t *testing.T) {
		with := func(row []float32) map[int]llama.Attention {
			return map[int]llama.Attention{0: slices.Repeat(llama.Attention{row}, 9)}
		}
		rest := make([]float32, len(prompt)-2)
		for want, layers := range map[string]map[int]llama.Attention{
			"layers 0 to 29": {30: r.Attention[0]},
			"with 3 heads":   {0: r.Attention[0][:3]},
			"1 weights for":  with([]float32{1}),
			"sum to 0.5":     with(append([]float32{0.25, 0.25}, rest...)),
			"sum to NaN":     with(append([]float32{1, float32(math.NaN())}, rest...)),
			"the weight -1":  with(append([]float32{2, -1}, rest...)),
		} {
			if _, err := m.Patch(t.Context(), layers); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		for want, prompt := range map[string][]int32{"empty": nil, "token 49152": {49152}, "token -1": {-1}, "holds 384": make([]int32, 385)} {
			if _, err := m.Read(t.Context(), prompt, cities); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		if _, err := m.Tokenize(t.Context(), "\xff"); err == nil {
			t.Error("tokenized what is not UTF-8")
		}
		if out := patch(t, m, nil); !reflect.DeepEqual(out, r.Output) {
			t.Errorf("afterwards the output is %+v, not %+v", out, r.Output)
		}
	})
	t.Run("a reading does not depend on the one before", func(t *testing.T) {
		if !reflect.DeepEqual(r, first) {
			t.Errorf("got %v after another prompt, and %v at first", r.Logits, first.Logits)
		}
		// One block and a last token. A prompt of one token then leaves nothing to reuse.
		afterLonger := read(t, m, prompt[:33], cities)
		read(t, m, cities[:1], cities)
		if afresh := read(t, m, prompt[:33], cities); !reflect.DeepEqual(afterLonger, afresh) {
			t.Errorf("got %v after a longer prompt, and %v afresh", afterLonger.Logits, afresh.Logits)
		}
	})
	t.Run("cancelling ends the model", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := m.Read(ctx, prompt, cities); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		if _, err := m.Tokenize(t.Context(), "a"); err == nil {
			t.Error("it still answers")
		}
	})
}

func BenchmarkRealModel(b *testing.B) {
	m := open(b, llamatest.GGUF(b))
	prompt, chosen := ids(b, m, strings.Repeat(france, 4))[:200], []int32{49, 50}
	b.Run("read 200 new tokens", func(b *testing.B) {
		for b.Loop() {
			prompt[0]++
			read(b, m, prompt, chosen)
		}
	})
	b.Run("patch", func(b *testing.B) {
		layers := everyLayer(read(b, m, prompt, chosen))
		for b.Loop() {
			patch(b, m, layers)
		}
	})
}
