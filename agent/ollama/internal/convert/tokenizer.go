package convert

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

// GGUF's kinds of token.
const (
	normalToken      int32 = 1
	controlToken     int32 = 3
	userDefinedToken int32 = 4
	unusedToken      int32 = 5
)

type tokenizer struct {
	Added []struct {
		ID      uint32
		Content string
		Special bool
	} `json:"added_tokens"`
	Normalizer    any
	PostProcessor struct{ Type string } `json:"post_processor"`
	PreTokenizer  struct {
		PreTokenizers []struct {
			Type        string
			Individual  bool `json:"individual_digits"`
			PrefixSpace bool `json:"add_prefix_space"`
		}
	} `json:"pre_tokenizer"`
	Model struct {
		Type          string
		Vocab, Merges json.RawMessage
	}
}

// isSmolLM reports whether text is split as llama.cpp's "smollm" does: into
// single digits and then by GPT-2's rule, with nothing changed or added.
func (t tokenizer) isSmolLM() bool {
	steps := t.PreTokenizer.PreTokenizers
	return t.Model.Type == "BPE" && t.Normalizer == nil && (t.PostProcessor.Type == "" || t.PostProcessor.Type == "ByteLevel") &&
		len(steps) == 2 && steps[0].Type == "Digits" && steps[0].Individual && steps[1].Type == "ByteLevel" && !steps[1].PrefixSpace
}

func readTokenizer(dir string, c config) ([]entry, error) {
	var t tokenizer
	switch err := readJSON(dir, "tokenizer.json", &t); {
	case errors.Is(err, fs.ErrNotExist), err == nil && !t.isSmolLM():
		return nil, ErrUnsupported
	case err != nil:
		return nil, err
	}
	tokens, kinds, err := t.vocabulary(c.Vocabulary)
	if err != nil {
		return nil, fmt.Errorf("tokenizer.json: %w", err)
	}
	merges, err := t.merges()
	if err != nil {
		return nil, fmt.Errorf("tokenizer.json: %w", err)
	}
	entries := []entry{
		{"tokenizer.ggml.model", "gpt2"},
		{"tokenizer.ggml.pre", "smollm"},
		{"tokenizer.ggml.tokens", tokens},
		{"tokenizer.ggml.token_type", kinds},
		{"tokenizer.ggml.merges", merges},
		{"tokenizer.ggml.add_bos_token", false},
		{"tokenizer.ggml.add_space_prefix", false},
	}
	for _, special := range []entry{{"tokenizer.ggml.bos_token_id", c.BOS}, {"tokenizer.ggml.eos_token_id", c.EOS}} {
		if several, ok := special.value.([]any); ok && len(several) > 0 {
			special.value = several[0]
		}
		if id, ok := special.value.(float64); ok {
			entries = append(entries, entry{special.key, uint32(id)})
		}
	}
	return entries, nil
}

// vocabulary has a token for every row of the embedding, which may be padded.
func (t tokenizer) vocabulary(size uint32) (tokens []string, kinds []int32, err error) {
	var ids map[string]uint32
	if err := json.Unmarshal(t.Model.Vocab, &ids); err != nil {
		return nil, nil, err
	}
	for id := range size {
		tokens, kinds = append(tokens, fmt.Sprintf("[PAD%d]", id)), append(kinds, unusedToken)
	}
	set := func(id uint32, token string, kind int32) {
		if id >= size {
			err = fmt.Errorf("token %d is beyond the model's %d", id, size)
			return
		}
		tokens[id], kinds[id] = token, kind
	}
	for token, id := range ids {
		set(id, token, normalToken)
	}
	for _, added := range t.Added {
		if added.Special {
			set(added.ID, added.Content, controlToken)
		} else {
			set(added.ID, added.Content, userDefinedToken)
		}
	}
	return tokens, kinds, err
}

// merges reads both spellings: "a b", and the newer ["a", "b"].
func (t tokenizer) merges() ([]string, error) {
	var pairs [][]string
	var merges []string
	if json.Unmarshal(t.Model.Merges, &pairs) != nil {
		err := json.Unmarshal(t.Model.Merges, &merges)
		return merges, err
	}
	for _, pair := range pairs {
		merges = append(merges, strings.Join(pair, " "))
	}
	return merges, nil
}
