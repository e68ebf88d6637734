// Package convert writes a safetensors model of the SmolLM family as GGUF.
//
// Ollama cannot be left to do it: version 0.24 gives these models the wrong
// pre-tokeniser, which splits shell commands into tokens that the model never
// saw, and 0.40 reads safetensors only with Apple's MLX.
package convert

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/ollama/ollama/fs/safetensors"
)

// ErrUnsupported marks a model of another kind.
var ErrUnsupported = errors.New("not a model of the SmolLM family")

type config struct {
	Type          string  `json:"model_type"`
	Activation    string  `json:"hidden_act"`
	Layers        uint32  `json:"num_hidden_layers"`
	Context       uint32  `json:"max_position_embeddings"`
	Width         uint32  `json:"hidden_size"`
	FeedForward   uint32  `json:"intermediate_size"`
	Heads         uint32  `json:"num_attention_heads"`
	KeyHeads      uint32  `json:"num_key_value_heads"`
	HeadWidth     uint32  `json:"head_dim"`
	Vocabulary    uint32  `json:"vocab_size"`
	Epsilon       float32 `json:"rms_norm_eps"`
	RopeTheta     float32 `json:"rope_theta"`
	RopeScaling   any     `json:"rope_scaling"`
	AttentionBias bool    `json:"attention_bias"`
	MLPBias       bool    `json:"mlp_bias"`
	Quantized     any     `json:"quantization_config"`
	BOS           any     `json:"bos_token_id"`
	EOS           any     `json:"eos_token_id"`
	// Rope is where newer files keep RopeTheta and RopeScaling.
	Rope struct {
		Type  string  `json:"rope_type"`
		Theta float32 `json:"rope_theta"`
	} `json:"rope_parameters"`
}

func readConfig(dir string) (config, error) {
	var kind struct {
		Type string `json:"model_type"`
	}
	var c config
	// Other kinds of model give the same fields other types.
	if err := readJSON(dir, "config.json", &kind); err != nil || kind.Type != "llama" {
		return c, cmp.Or(err, ErrUnsupported)
	}
	if err := readJSON(dir, "config.json", &c); err != nil {
		return c, err
	}
	if cmp.Or(c.Activation, "silu") != "silu" || c.RopeScaling != nil || cmp.Or(c.Rope.Type, "default") != "default" ||
		c.AttentionBias || c.MLPBias || c.Quantized != nil {
		return c, ErrUnsupported
	}
	for _, size := range []uint32{c.Layers, c.Context, c.Width, c.FeedForward, c.Heads, c.Vocabulary} {
		if size == 0 || size > 1<<22 {
			return c, errors.New("config.json lacks one of the model's sizes, or has an impossible one")
		}
	}
	c.KeyHeads, c.HeadWidth = cmp.Or(c.KeyHeads, c.Heads), cmp.Or(c.HeadWidth, c.Width/c.Heads)
	c.RopeTheta, c.Epsilon = cmp.Or(c.Rope.Theta, c.RopeTheta, 10000), cmp.Or(c.Epsilon, 1e-6)
	if c.HeadWidth == 0 || c.HeadWidth%2 != 0 {
		return c, errors.New("config.json gives attention heads an impossible width")
	}
	return c, nil
}

func readJSON(dir, name string, into any) error {
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// GGUF writes the model in dir, whose weights are in the named files, with
// matrices in Q8_0. It returns [ErrUnsupported] before it writes anything.
func GGUF(ctx context.Context, out io.Writer, dir string, weights []string, progress func(done, total int64)) error {
	c, err := readConfig(dir)
	if err != nil {
		return err
	}
	vocabulary, err := readTokenizer(dir, c)
	if err != nil {
		return err
	}
	stored := map[string]*safetensors.TensorData{}
	for _, name := range weights {
		file, err := safetensors.OpenForExtraction(filepath.Join(dir, name))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		defer file.Close()
		for _, key := range file.ListTensors() {
			if stored[key], err = file.GetTensor(key); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	tensors, err := planTensors(c, stored)
	if err != nil {
		return err
	}

	w := bufio.NewWriterSize(out, 1<<20)
	header, total := encodeHeader(append(c.metadata(), vocabulary...), tensors)
	if _, err := w.Write(header); err != nil {
		return err
	}
	var done int64
	for _, t := range tensors {
		if err := cmp.Or(ctx.Err(), t.write(w)); err != nil {
			return err
		}
		done += aligned(t.size())
		progress(done, total)
	}
	return w.Flush()
}

func (c config) metadata() []entry {
	const mostlyQ8 = uint32(7)
	return []entry{
		{"general.architecture", "llama"},
		{"general.file_type", mostlyQ8},
		{"general.quantization_version", uint32(2)},
		{"llama.block_count", c.Layers},
		{"llama.context_length", c.Context},
		{"llama.embedding_length", c.Width},
		{"llama.feed_forward_length", c.FeedForward},
		{"llama.vocab_size", c.Vocabulary},
		{"llama.attention.head_count", c.Heads},
		{"llama.attention.head_count_kv", c.KeyHeads},
		{"llama.attention.key_length", c.HeadWidth},
		{"llama.attention.value_length", c.HeadWidth},
		{"llama.attention.layer_norm_rms_epsilon", c.Epsilon},
		{"llama.rope.dimension_count", c.HeadWidth},
		{"llama.rope.freq_base", c.RopeTheta},
	}
}
