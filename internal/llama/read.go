//go:build !nolens && (linux || darwin) && (amd64 || arm64)

package llama

import (
	"errors"
	"math"
	"slices"
)

func (e *engine) read(prompt, chosen []int32) (Reading, error) {
	if err := e.prefill(prompt); err != nil {
		return Reading{}, err
	}
	e.chosen = chosen
	seen := e.newTap()
	seen.record()
	logits, err := e.runLast(seen)
	if err != nil {
		return Reading{}, err
	}
	r := Reading{Output: e.output(logits), Attention: seen.attention}
	err = e.finish(seen.residuals, func(lens []float32) { r.Lens = append(r.Lens, e.pick(lens)) })
	return r, err
}

func (e *engine) patch(layers map[int]Attention) (Output, error) {
	swap := e.newTap()
	swap.patch = layers
	logits, err := e.runLast(swap)
	if err != nil {
		return Output{}, err
	}
	return e.output(logits), nil
}

// prefill leaves all of a prompt but its last token in the cache.
func (e *engine) prefill(prompt []int32) error {
	prefix, shared := prompt[:len(prompt)-1], 0
	for shared < min(len(prefix), len(e.prompt)-1) && prefix[shared] == e.prompt[shared] {
		shared++
	}
	if shared < len(prefix) || len(prompt) != len(e.prompt) {
		for start := shared - shared%blockSize; start < len(prefix); start += blockSize {
			// The last block is filled up with tokens that runLast forgets.
			block := make([]int32, blockSize)
			copy(block, prefix[start:])
			if err := e.decode(e.main, block, start, nil); err != nil {
				return err
			}
		}
	}
	e.prompt = prompt
	return nil
}

// runLast runs the last token alone, so that a reading and a patched run differ
// in nothing but the patch.
func (e *engine) runLast(t *tap) ([]float32, error) {
	last := len(e.prompt) - 1
	if err := e.decode(e.main, e.prompt[last:], last, t); err != nil {
		return nil, err
	}
	return e.logits(e.main, 0)
}

// finish gives each residual's logits in turn. It runs filler tokens, and puts
// the residuals in place of their last layer's output, so that the model's own
// final norm, head, scaling and soft cap apply, whatever they are.
func (e *engine) finish(residuals [][]float32, each func(logits []float32)) error {
	for group := range slices.Chunk(residuals, lensBatch) {
		swap := e.newTap()
		swap.final = group
		if err := e.decode(e.scratch, make([]int32, len(group)), 0, swap); err != nil {
			return err
		}
		for i := range group {
			logits, err := e.logits(e.scratch, i)
			if err != nil {
				return err
			}
			each(logits)
		}
	}
	return nil
}

func (e *engine) pick(logits []float32) []float64 {
	picked := make([]float64, len(e.chosen))
	for i, id := range e.chosen {
		picked[i] = float64(logits[id])
	}
	return picked
}

func (e *engine) output(logits []float32) Output {
	top := slices.Max(logits)
	var sum float64
	for _, logit := range logits {
		sum += math.Exp(float64(logit) - float64(top))
	}
	out := Output{Logits: e.pick(logits), Top: e.token(int32(slices.Index(logits, top)))}
	for _, logit := range out.Logits {
		out.Probabilities = append(out.Probabilities, math.Exp(logit-float64(top))/sum)
	}
	return out
}

func (e *engine) tokenize(text string) ([]Token, error) {
	if text == "" {
		return nil, nil
	}
	// Given too little room, it returns minus what it needs.
	split := func(ids []int32) int32 {
		return e.lib.tokenize(e.vocab, []byte(text), int32(len(text)), ids, int32(len(ids)), false, true)
	}
	ids := make([]int32, len(text))
	n := split(ids)
	if n < 0 && n != math.MinInt32 {
		ids = make([]int32, -n)
		n = split(ids)
	}
	if n < 0 {
		return nil, errors.New("the text cannot be tokenized")
	}
	tokens := make([]Token, n)
	for i := range tokens {
		tokens[i] = e.token(ids[i])
	}
	return tokens, nil
}

func (e *engine) token(id int32) Token {
	buf := make([]byte, 64)
	n := e.lib.piece(e.vocab, id, buf, int32(len(buf)), 0, true)
	if n < 0 {
		buf = make([]byte, -n)
		n = e.lib.piece(e.vocab, id, buf, int32(len(buf)), 0, true)
	}
	return Token{ID: id, Text: string(buf[:n])}
}

func (e *engine) bos() *Token {
	if id := e.lib.bos(e.vocab); id >= 0 && e.lib.addsBOS(e.vocab) {
		return new(e.token(id))
	}
	return nil
}
