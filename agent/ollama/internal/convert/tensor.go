package convert

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/ollama/ollama/fs/safetensors"
	"github.com/x448/float16"
)

// A Q8_0 block is a 16-bit scale and 32 signed bytes.
const blockValues, blockBytes = 32, 34

type tensor struct {
	name  string
	shape []uint32 // rows first, as safetensors has it
	// headWidth is set for the projections that rotary embeddings act on.
	headWidth int
	source    *safetensors.TensorData
}

var valueBytes = map[string]int{"F32": 4, "F16": 2, "BF16": 2}

// planTensors pairs each tensor that the runner needs with its source.
func planTensors(c config, stored map[string]*safetensors.TensorData) (tensors []tensor, err error) {
	need := func(name, from string, headWidth uint32, shape ...uint32) {
		t := tensor{name: name + ".weight", shape: shape, headWidth: int(headWidth), source: stored[from+".weight"]}
		switch {
		case err != nil:
		case t.source == nil:
			err = fmt.Errorf("the weights lack %s.weight", from)
		case valueBytes[t.source.Dtype] == 0:
			err = ErrUnsupported
		case !slices.EqualFunc(shape, t.source.Shape, func(a uint32, b int32) bool { return int64(a) == int64(b) }),
			t.source.Size != t.values()*int64(valueBytes[t.source.Dtype]):
			err = fmt.Errorf("%s.weight has shape %v, but config.json implies %v", from, t.source.Shape, shape)
		}
		tensors = append(tensors, t)
	}
	need("token_embd", "model.embed_tokens", 0, c.Vocabulary, c.Width)
	need("output_norm", "model.norm", 0, c.Width)
	if stored["lm_head.weight"] != nil { // otherwise it is tied to the embedding
		need("output", "lm_head", 0, c.Vocabulary, c.Width)
	}
	queries, keys := c.Heads*c.HeadWidth, c.KeyHeads*c.HeadWidth
	for i := uint32(0); i < c.Layers && err == nil; i++ {
		to, from := fmt.Sprintf("blk.%d.", i), fmt.Sprintf("model.layers.%d.", i)
		need(to+"attn_norm", from+"input_layernorm", 0, c.Width)
		need(to+"attn_q", from+"self_attn.q_proj", c.HeadWidth, queries, c.Width)
		need(to+"attn_k", from+"self_attn.k_proj", c.HeadWidth, keys, c.Width)
		need(to+"attn_v", from+"self_attn.v_proj", 0, keys, c.Width)
		need(to+"attn_output", from+"self_attn.o_proj", 0, c.Width, queries)
		need(to+"ffn_norm", from+"post_attention_layernorm", 0, c.Width)
		need(to+"ffn_gate", from+"mlp.gate_proj", 0, c.FeedForward, c.Width)
		need(to+"ffn_up", from+"mlp.up_proj", 0, c.FeedForward, c.Width)
		need(to+"ffn_down", from+"mlp.down_proj", 0, c.Width, c.FeedForward)
	}
	return tensors, err
}

func (t tensor) columns() int { return int(t.shape[len(t.shape)-1]) }

func (t tensor) values() int64 {
	n := int64(1)
	for _, size := range t.shape {
		n *= int64(size)
	}
	return n
}

// quantized is false for what stays in 32 bits: vectors, and ragged matrices.
func (t tensor) quantized() bool { return len(t.shape) == 2 && t.columns()%blockValues == 0 }

func (t tensor) size() int64 {
	if t.quantized() {
		return t.values() / blockValues * blockBytes
	}
	return t.values() * 4
}

func (t tensor) write(w io.Writer) error {
	// Transformers rotates each row of a head with the one half a head further
	// on, and llama.cpp with its neighbour, so a head's halves are interleaved.
	group, rowBytes := max(t.headWidth, 1), t.columns()*valueBytes[t.source.Dtype]
	in, row := make([]byte, group*rowBytes), make([]float32, t.columns())
	var out []byte
	source := t.source.Reader()
	for range t.source.Size / int64(len(in)) {
		if _, err := io.ReadFull(source, in); err != nil {
			return fmt.Errorf("%s: %w", t.source.Name, err)
		}
		out = out[:0]
		for i := range group {
			decode(row, in[(i/2+i%2*group/2)*rowBytes:], t.source.Dtype)
			if t.quantized() {
				out = appendQ8(out, row)
			} else {
				out = appendFixed(out, row)
			}
		}
		if _, err := w.Write(out); err != nil {
			return err
		}
	}
	_, err := w.Write(make([]byte, aligned(t.size())-t.size()))
	return err
}

func decode(row []float32, data []byte, dtype string) {
	for i := range row {
		switch dtype {
		case "BF16":
			row[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(data[2*i:])) << 16)
		case "F16":
			row[i] = float16.Frombits(binary.LittleEndian.Uint16(data[2*i:])).Float32()
		default:
			row[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
		}
	}
}

func appendQ8(out []byte, row []float32) []byte {
	for block := range slices.Chunk(row, blockValues) {
		var largest, inverse float32
		for _, v := range block {
			largest = max(largest, v, -v)
		}
		if largest > 0 {
			inverse = math.MaxInt8 / largest
		}
		out = binary.LittleEndian.AppendUint16(out, float16.Fromfloat32(largest/math.MaxInt8).Bits())
		for _, v := range block {
			out = append(out, byte(int8(math.Round(float64(v*inverse)))))
		}
	}
	return out
}
