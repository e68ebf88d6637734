//go:build !nolens && (linux || darwin) && (amd64 || arm64)

package llama_test

import (
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/llama"
	"github.com/mirrorbox-eval/mirrorbox/internal/llama/llamatest"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// header returns a GGUF file with an architecture, its counts, and no tensors.
func header(architecture string, counts map[string]uint32) string {
	const uint32Type, stringType = 4, 8
	le := binary.LittleEndian
	text := func(b []byte, s string) []byte { return append(le.AppendUint64(b, uint64(len(s))), s...) }
	b := le.AppendUint64(le.AppendUint64(le.AppendUint32([]byte("GGUF"), 3), 0), uint64(1+len(counts)))
	b = text(le.AppendUint32(text(b, "general.architecture"), stringType), architecture)
	for key, count := range counts {
		b = le.AppendUint32(le.AppendUint32(text(b, architecture+"."+key), uint32Type), count)
	}
	return string(b) + strings.Repeat("\x00", 32)
}

func TestOpenRefuses(t *testing.T) {
	library, weights := llamatest.Library(t), llamatest.GGUF(t)
	file, err := os.Open(weights)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	start := make([]byte, 4<<20)
	if _, err := io.ReadFull(file, start); err != nil {
		t.Fatal(err)
	}
	dir := testkit.Tree(t, map[string]string{
		"text":        "neither a library nor a model",
		"cut-header":  string(start[:1000]),
		"cut-tensors": string(start),
		"unknown":     header("abacus\x1b[2J", nil),
		// llama.cpp asserts that no more experts are used than there are.
		"aborts": header("llama", map[string]uint32{"context_length": 8, "embedding_length": 8, "block_count": 1, "expert_used_count": 1}),
	})
	in := func(name string) string { return filepath.Join(dir, name) }
	good := llama.Options{Library: library, Threads: 1}
	info := open(t, weights).Info()
	ggml := strings.Replace(filepath.Base(info.Library.Path), "libllama", "libggml-base", 1)

	for _, c := range []struct {
		name, path string
		opts       llama.Options
		want       string
	}{
		{"no library", weights, llama.Options{Library: dir}, "is not at " + dir},
		{"not a library", weights, llama.Options{Library: in("text")}, "cannot use " + in("text")},
		{"another library", weights, llama.Options{Library: filepath.Join(filepath.Dir(info.Library.Path), ggml)}, "no function llama_"},
		{"no file", in("none"), good, "cannot read the model's weights"},
		{"a folder", dir, good, "not a GGUF file"},
		{"not GGUF", in("text"), good, "not a GGUF file"},
		{"cut in its header", in("cut-header"), good, "does not load: "},
		{"cut in its tensors", in("cut-tensors"), good, "not within the file bounds"},
		{"unknown architecture", in("unknown"), good, "architecture: 'abacus"},
		{"an abort", in("aborts"), good, "GGML_ASSERT"},
		{"threads", weights, llama.Options{Threads: -1}, "-1 threads"},
		{"context", weights, llama.Options{Context: -1}, "-1 tokens"},
		{"GPU layers", weights, llama.Options{GPULayers: -2}, "-2 layers"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m, err := llama.Open(t.Context(), c.path, c.opts)
			if err == nil {
				_ = m.Close()
				t.Fatal("it opened")
			}
			t.Log(err)
			if !userinput.Is(err) || !strings.Contains(err.Error(), c.want) || strings.ContainsAny(err.Error(), "\n\x1b") {
				t.Errorf("want one line of bad input with %q", c.want)
			}
		})
	}
}
