package llama

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

const (
	defaultContext = 2048
	maxContext     = 1 << 20
	// ggml asserts on more.
	maxThreads = 512
	// rowTolerance is how far from 1 a row of attention may sum.
	rowTolerance = 1e-3
)

// A Model is an open GGUF file. It is for one goroutine at a time. If a call's
// context ends, so does the model.
type Model struct {
	info   Info
	worker *worker
	// bos is the token that a prompt starts with, if the model wants one.
	bos *Token
	// length is that of the prompt last read.
	length int
}

// Open loads a GGUF file. A missing or mismatched library, a file that it cannot
// load, and an architecture that does not show its layers are userinput errors.
func Open(ctx context.Context, path string, opts Options) (*Model, error) {
	if err := supported(); err != nil {
		return nil, err
	}
	switch {
	case opts.Threads < 0 || opts.Threads > maxThreads:
		return nil, userinput.Errorf("llama.cpp cannot use %d threads; give 1 to %d", opts.Threads, maxThreads)
	case opts.Context < 0 || opts.Context > maxContext:
		return nil, userinput.Errorf("the context cannot be %d tokens; give 1 to %d", opts.Context, maxContext)
	case opts.GPULayers < -1:
		return nil, userinput.Errorf("%d layers cannot go to a GPU; give a count, or -1 for all", opts.GPULayers)
	}
	opts.Threads = cmp.Or(opts.Threads, min(max(1, runtime.GOMAXPROCS(0)/2), maxThreads))
	opts.Context = cmp.Or(opts.Context, defaultContext)
	var err error
	if opts.Library, err = findLibrary(opts.Library); err != nil {
		return nil, err
	}
	digest, err := fileDigest(opts.Library)
	if err != nil {
		return nil, userinput.Errorf("cannot read llama.cpp's library: %v; %s", err, libraryAdvice)
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	if err := checkMagic(path); err != nil {
		return nil, err
	}

	w, err := startWorker(opts)
	if err != nil {
		return nil, err
	}
	var failed *failure
	loaded, err := w.call(ctx, request{Op: opLoadLibrary, Path: opts.Library})
	if errors.As(err, &failed) {
		return nil, userinput.Errorf("cannot use %s: %s; %s", opts.Library, failed.reason, libraryAdvice)
	} else if err != nil {
		return nil, err
	}
	opened, err := w.call(ctx, request{Op: opOpen, Path: path, Options: opts})
	if errors.As(err, &failed) {
		return nil, userinput.Errorf("llama.cpp cannot look inside %s: %s; docs/llama.md lists the models that work", path, failed.reason)
	} else if err != nil {
		return nil, err
	}
	m := &Model{info: opened.Info, worker: w, bos: opened.BOS}
	m.info.Library.Path, m.info.Library.Digest, m.info.Library.Version = opts.Library, digest, loaded.Info.Library.Version
	return m, nil
}

func checkMagic(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return userinput.Errorf("cannot read the model's weights: %v; check the path and its permissions", err)
	}
	defer file.Close()
	var magic [4]byte
	if _, err := io.ReadFull(file, magic[:]); err != nil || string(magic[:]) != "GGUF" {
		return userinput.Errorf("%s is not a GGUF file; name a model in that format", path)
	}
	return nil
}

// Info describes the model.
func (m *Model) Info() Info { return m.info }

// Tokenize splits text, in which special tokens are parsed. It adds nothing.
func (m *Model) Tokenize(ctx context.Context, text string) ([]Token, error) {
	if !utf8.ValidString(text) {
		return nil, errors.New("cannot tokenize text that is not UTF-8")
	}
	reply, err := m.worker.call(ctx, request{Op: opTokenize, Text: text})
	return reply.Tokens, err
}

// TokenizePrompt is Tokenize for a whole prompt: it starts with one
// beginning-of-sequence token if the model wants that.
func (m *Model) TokenizePrompt(ctx context.Context, text string) ([]Token, error) {
	tokens, err := m.Tokenize(ctx, text)
	if err == nil && m.bos != nil && (len(tokens) == 0 || tokens[0].ID != m.bos.ID) {
		tokens = slices.Insert(tokens, 0, *m.bos)
	}
	return tokens, err
}

// Read runs a prompt, and reports on the chosen tokens as the next one. Most of
// what the prompt shares with the start of the one before is not computed again,
// and the result is the same to the bit whatever was read before.
func (m *Model) Read(ctx context.Context, prompt, chosen []int32) (*Reading, error) {
	if len(prompt) == 0 {
		return nil, errors.New("cannot read an empty prompt")
	}
	if len(prompt) > m.info.Context {
		return nil, userinput.Errorf("a prompt has %d tokens, and the context holds %d; use a larger context or a shorter prompt", len(prompt), m.info.Context)
	}
	for _, id := range slices.Concat(prompt, chosen) {
		if id < 0 || int(id) >= m.info.Vocabulary {
			return nil, fmt.Errorf("token %d is not among the model's %d", id, m.info.Vocabulary)
		}
	}
	reply, err := m.worker.call(ctx, request{Op: opRead, Prompt: prompt, Chosen: chosen})
	if err != nil {
		return nil, err
	}
	m.length = len(prompt)
	return &reply.Reading, nil
}

// Patch runs the last token of the prompt last read again, with its attention
// replaced in the given layers, and reports on the same chosen tokens. A row has
// a weight for each position of that prompt, and sums to 1; a head whose row is
// empty is left alone. It costs one token, and does not affect later calls.
func (m *Model) Patch(ctx context.Context, layers map[int]Attention) (Output, error) {
	if m.length == 0 {
		return Output{}, errors.New("cannot patch before a prompt is read")
	}
	for layer, attention := range layers {
		if layer < 0 || layer >= m.info.Layers {
			return Output{}, fmt.Errorf("cannot patch layer %d: the model has layers 0 to %d", layer, m.info.Layers-1)
		}
		if len(attention) != m.info.Heads {
			return Output{}, fmt.Errorf("cannot patch layer %d with %d heads: the model has %d", layer, len(attention), m.info.Heads)
		}
		for head, row := range attention {
			if len(row) == 0 {
				continue
			}
			if err := checkRow(row, m.length); err != nil {
				return Output{}, fmt.Errorf("cannot patch head %d of layer %d: %w", head, layer, err)
			}
		}
	}
	reply, err := m.worker.call(ctx, request{Op: opPatch, Patch: layers})
	return reply.Reading.Output, err
}

// checkRow says why a row is not a distribution over a prompt's positions.
func checkRow(row []float32, positions int) error {
	if len(row) != positions {
		return fmt.Errorf("it has %d weights for %d positions", len(row), positions)
	}
	var sum float64
	for _, weight := range row {
		if weight < 0 {
			return fmt.Errorf("it has the weight %g", weight)
		}
		sum += float64(weight)
	}
	if math.IsNaN(sum) || math.Abs(sum-1) > rowTolerance {
		return fmt.Errorf("its weights sum to %.4g, not 1", sum)
	}
	return nil
}

// Close frees the model.
func (m *Model) Close() error {
	m.worker.stop(errors.New("the model is closed"))
	return nil
}
