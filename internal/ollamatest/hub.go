package ollamatest

import (
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Hub serves files as Hugging Face serves the repository OWNER/NAME.
func Hub(repo string, files map[string]string) http.Handler {
	type large struct {
		OID string `json:"oid"`
	}
	type entry struct {
		Type string `json:"type"`
		Path string `json:"path"`
		Size int    `json:"size"`
		OID  string `json:"oid"`
		LFS  large  `json:"lfs,omitzero"`
	}
	var entries []entry
	for _, name := range slices.Sorted(maps.Keys(files)) {
		content := files[name]
		e := entry{Type: "file", Path: name, Size: len(content), OID: "of the pointer"}
		if strings.HasSuffix(name, ".json") {
			e.OID = fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content)))
		} else {
			e.LFS.OID = fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
		}
		entries = append(entries, e)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/models/"+repo+"/tree/main", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(entries)
	})
	mux.HandleFunc("GET /"+repo+"/resolve/main/{file}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(files[r.PathValue("file")]))
	})
	return mux
}

// TinyWeight is the value at one place of every tensor of [TinyModel].
func TinyWeight(row, column int) float32 { return float32(row+1) * float32(column-16) / 64 }

// TinyModel returns the files of a one-layer safetensors model of SmolLM's
// kind, too small to run. dtype is F32, the default, or BF16.
func TinyModel(dtype string) map[string]string {
	const layer = "model.layers.0."
	shapes := map[string][]int{
		"model.embed_tokens": {6, 32}, "model.norm": {32},
		layer + "input_layernorm": {32}, layer + "post_attention_layernorm": {32},
		layer + "self_attn.q_proj": {32, 32}, layer + "self_attn.k_proj": {8, 32},
		layer + "self_attn.v_proj": {8, 32}, layer + "self_attn.o_proj": {32, 32},
		layer + "mlp.gate_proj": {3, 32}, layer + "mlp.up_proj": {3, 32}, layer + "mlp.down_proj": {32, 3},
	}
	type tensor struct {
		Type    string `json:"dtype"`
		Shape   []int  `json:"shape"`
		Offsets [2]int `json:"data_offsets"`
	}
	index := map[string]tensor{}
	var data []byte
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		shape, start := shapes[name], len(data)
		matrix := append([]int{1}, shape...)[len(shape)-1:]
		for i := range matrix[0] * matrix[1] {
			bits := math.Float32bits(TinyWeight(i/matrix[1], i%matrix[1]))
			if dtype == "BF16" {
				data = binary.LittleEndian.AppendUint16(data, uint16(bits>>16))
			} else {
				data = binary.LittleEndian.AppendUint32(data, bits)
			}
		}
		index[name+".weight"] = tensor{cmp.Or(dtype, "F32"), shape, [2]int{start, len(data)}}
	}
	header, _ := json.Marshal(index)
	return map[string]string{
		"model.safetensors": string(slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header, data)),
		"config.json": `{"architectures": ["LlamaForCausalLM"], "model_type": "llama", "num_hidden_layers": 1,
			"max_position_embeddings": 512, "hidden_size": 32, "intermediate_size": 3, "num_attention_heads": 4,
			"num_key_value_heads": 1, "vocab_size": 6, "rope_theta": 100000, "rope_scaling": null, "eos_token_id": [0, 1]}`,
		"tokenizer.json": `{"added_tokens": [{"id": 0, "content": "<|im_end|>", "special": true}, {"id": 4, "content": "<x>"}],
			"pre_tokenizer": {"pretokenizers": [{"type": "Digits", "individual_digits": true}, {"type": "ByteLevel"}]},
			"model": {"type": "BPE", "vocab": {"a": 1, "b": 2, "ab": 3}, "merges": [["a", "b"]]}}`,
		"tokenizer_config.json": `{"chat_template": "{{ '<|im_start|>' + role }}"}`,
	}
}
