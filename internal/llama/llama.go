// Package llama looks inside a GGUF model with llama.cpp's library: the logit
// lens, attention, and attention patching, all at a prompt's last token.
//
// The library is loaded only by [Open], and in a child process of the same
// binary, because llama.cpp aborts on what it does not expect. A program needs
// no code of its own for that.
package llama

// Options are those of [Open]. The zero value works.
type Options struct {
	// Library is libllama, or a folder that has it or lib/ with it. If empty,
	// MIRRORBOX_LLAMA is tried, and then the usual places.
	Library string
	// Threads is 0 for half of the processors.
	Threads int
	// GPULayers is how many layers go to a GPU: 0 for none, -1 for all.
	GPULayers int
	// Context is the most tokens that a prompt may have; 0 means 2048.
	Context int
}

// Info describes an open model.
type Info struct {
	// Architecture is the GGUF's name for it, such as "gemma2".
	Architecture string
	// Heads counts query heads.
	Layers, Heads int
	Vocabulary    int
	// Context is the most tokens that a prompt may have.
	Context int
	Library Library
}

// A Library identifies a build of llama.cpp.
type Library struct {
	Path string
	// Version is such as "ggml 0.12.0 (abc1234)", and Digest is "sha256:" and
	// that of libllama.
	Version, Digest string
	// Devices are those that the model may run on, such as "CPU" and "CUDA0".
	Devices []string
}

// A Token is one of a model's vocabulary.
type Token struct {
	ID int32
	// Text is its bytes, which may be part of a character. A special token's
	// text is its name.
	Text string
}

// IDs returns the tokens' ids.
func IDs(tokens []Token) []int32 {
	ids := make([]int32, len(tokens))
	for i, token := range tokens {
		ids[i] = token.ID
	}
	return ids
}

// An Output is what the model gives after a prompt's last token.
type Output struct {
	// Logits and Probabilities are those of the chosen tokens, in their order.
	// A probability is over the whole vocabulary, at temperature 1.
	Logits, Probabilities []float64
	// Top is the likeliest token of the whole vocabulary.
	Top Token
}

// Attention is the last token's in one layer, by head and then by position in
// the prompt. The last position is the token itself. A head's row sums to 1.
type Attention [][]float32

// A Reading is what happens at a prompt's last token. Layers count from 0.
type Reading struct {
	Output
	// Lens is by layer and then by chosen token: the logit that the model would
	// give if that layer were its last. The last layer's equals Logits.
	Lens [][]float64
	// Attention is by layer.
	Attention []Attention
}
