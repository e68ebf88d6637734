package llama

import (
	"context"
	"errors"
)

var errUnbuilt = errors.New("the llama.cpp engine is not built yet")

// A Model is an open GGUF file. It is for one goroutine at a time. If a call's
// context ends, so does the model.
type Model struct{ info Info }

// Open loads a GGUF file. A missing or mismatched library, a file that it cannot
// load, and an architecture that does not show its layers are userinput errors.
func Open(ctx context.Context, path string, opts Options) (*Model, error) { return nil, errUnbuilt }

// Info describes the model.
func (m *Model) Info() Info { return m.info }

// Tokenize splits text, in which special tokens are parsed. It adds nothing.
func (m *Model) Tokenize(ctx context.Context, text string) ([]Token, error) { return nil, errUnbuilt }

// TokenizePrompt is Tokenize for a whole prompt: it starts with one
// beginning-of-sequence token if the model wants that.
func (m *Model) TokenizePrompt(ctx context.Context, text string) ([]Token, error) {
	return nil, errUnbuilt
}

// Read runs a prompt, and reports on the chosen tokens as the next one. What the
// prompt shares with the start of the one before is not computed again.
func (m *Model) Read(ctx context.Context, prompt, chosen []int32) (*Reading, error) {
	return nil, errUnbuilt
}

// Patch runs the last token of the prompt last read again, with its attention
// replaced in the given layers, and reports on the same chosen tokens. A row has
// a weight for each position of that prompt, and sums to 1; a head whose row is
// empty is left alone. It costs one token, and does not affect later calls.
func (m *Model) Patch(ctx context.Context, layers map[int]Attention) (Output, error) {
	return Output{}, errUnbuilt
}

// Close frees the model.
func (m *Model) Close() error { return nil }
