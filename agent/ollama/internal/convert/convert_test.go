package convert_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ollama/ollama/fs/gguf"
	"github.com/x448/float16"

	"github.com/mirrorbox-eval/mirrorbox/agent/ollama/internal/convert"
	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
)

func run(t *testing.T, files map[string]string) (string, error) {
	var out bytes.Buffer
	err := convert.GGUF(t.Context(), &out, testkit.Tree(t, files), []string{"model.safetensors"}, func(_, _ int64) {})
	return out.String(), err
}

// converted reads the result back with Ollama's reader.
func converted(t *testing.T, files map[string]string) *gguf.File {
	t.Helper()
	out, err := run(t, files)
	if err != nil {
		t.Fatal(err)
	}
	f, err := gguf.Open(filepath.Join(testkit.Tree(t, map[string]string{"m.gguf": out}), "m.gguf"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func TestMetadata(t *testing.T) {
	for _, merges := range []string{`[["a", "b"]]`, `["a b"]`} {
		files := ollamatest.TinyModel("")
		files["tokenizer.json"] = strings.Replace(files["tokenizer.json"], `[["a", "b"]]`, merges, 1)
		f := converted(t, files)
		token := func(key string) gguf.KeyValue { return f.KeyValue("tokenizer.ggml." + key) }
		for name, ok := range map[string]bool{
			"pre-tokeniser": token("pre").String() == "smollm",
			"tokens":        slices.Equal(token("tokens").Strings(), []string{"<|im_end|>", "a", "b", "ab", "<x>", "[PAD5]"}),
			"token types":   slices.Equal(token("token_type").Ints(), []int64{3, 1, 1, 1, 4, 5}),
			"merges":        slices.Equal(token("merges").Strings(), []string{"a b"}),
			"end of text":   token("eos_token_id").Valid() && token("eos_token_id").Uint() == 0,
			"context":       f.KeyValue("context_length").Uint() == 512,
			"rope":          f.KeyValue("rope.freq_base").Float() == 100000 && f.KeyValue("rope.dimension_count").Uint() == 8,
			"tensors":       f.NumTensors() == 11,
		} {
			if !ok {
				t.Errorf("merges %s: wrong %s", merges, name)
			}
		}
	}
}

func TestWeights(t *testing.T) {
	for _, dtype := range []string{"F32", "BF16"} {
		f := converted(t, ollamatest.TinyModel(dtype))
		read := func(name string) []byte {
			_, r, err := f.TensorReader(name)
			if err != nil {
				t.Fatal(err)
			}
			data, _ := io.ReadAll(r)
			return data
		}
		for name, rows := range map[string][]int{
			"blk.0.attn_v.weight": {0, 1, 2, 3, 4, 5, 6, 7},
			"blk.0.attn_k.weight": {0, 4, 1, 5, 2, 6, 3, 7},
			"blk.0.attn_q.weight": {0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13},
		} {
			blocks := slices.Collect(slices.Chunk(read(name), 34))
			for i, row := range rows {
				scale := float16.Frombits(binary.LittleEndian.Uint16(blocks[i])).Float32()
				for column, q := range blocks[i][2:] {
					if got, want := scale*float32(int8(q)), ollamatest.TinyWeight(row, column); max(got-want, want-got) > 0.6*scale {
						t.Fatalf("%s %s[%d][%d] = %v, want %v", dtype, name, i, column, got, want)
					}
				}
			}
		}
		// Its rows are no whole number of blocks, so it stays in 32 bits.
		ragged := read("blk.0.ffn_down.weight")
		if got := math.Float32frombits(binary.LittleEndian.Uint32(ragged[4*(2*3+1):])); got != ollamatest.TinyWeight(2, 1) {
			t.Errorf("%s ffn_down[2][1] = %v", dtype, got)
		}
	}
}

func TestOtherAndDamagedModels(t *testing.T) {
	for _, c := range []struct{ file, old, new, want string }{
		{"config.json", `"llama"`, `"gemma2"`, ""},
		{"config.json", `"rope_scaling": null`, `"rope_scaling": {}`, ""},
		{"tokenizer.json", `"Digits"`, `"Split"`, ""},
		{"model.safetensors", `"F32"`, `"I32"`, ""},
		{"config.json", `{`, `[`, "config.json"},
		{"config.json", `"num_attention_heads": 4`, `"num_attention_heads": 0`, "sizes"},
		{"config.json", `"num_hidden_layers": 1`, `"num_hidden_layers": 2`, "lack model.layers.1."},
		{"config.json", `"intermediate_size": 3`, `"intermediate_size": 4`, "shape"},
		{"tokenizer.json", `"ab": 3`, `"ab": 6`, "beyond"},
	} {
		files := ollamatest.TinyModel("")
		files[c.file] = strings.Replace(files[c.file], c.old, c.new, 1)
		out, err := run(t, files)
		if err == nil || out != "" || errors.Is(err, convert.ErrUnsupported) != (c.want == "") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %s: %v", c.file, c.new, err)
		}
	}
}
