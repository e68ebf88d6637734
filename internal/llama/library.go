//go:build !nolens && (linux || darwin) && (amd64 || arm64)

package llama

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ebitengine/purego"
)

// The structs follow llama.h and ggml.h of build 9222. Those that the library
// fills in end in spare room, so that a later build's longer struct overwrites
// nothing, and gets its own defaults back.

type modelParams struct {
	Devices                             *uintptr
	BufferOverrides                     uintptr
	GPULayers, SplitMode, MainGPU, _    int32
	TensorSplit, Progress, ProgressData uintptr
	MetadataOverrides                   uintptr
	VocabOnly, Mmap, DirectIO, Mlock    bool
	CheckTensors, ExtraBuffers          bool
	NoHost, NoAlloc                     bool
	Spare                               [8]uint64
}

type contextParams struct {
	Context, Batch, MicroBatch, Sequences, Snapshots   uint32
	Threads, BatchThreads                              int32
	Type, RopeScaling, Pooling, Attention, Flash       int32
	RopeBase, RopeScale                                float32
	YarnExtension, YarnAttention, YarnFast, YarnSlow   float32
	YarnContext                                        uint32
	DefragThreshold                                    float32
	Eval, EvalData                                     uintptr
	KeyType, ValueType                                 int32
	Abort, AbortData                                   uintptr
	Embeddings, OffloadKQV, NoPerf, OffloadOps         bool
	FullSlidingCache, UnifiedCache, Padding0, Padding1 bool
	Samplers, SamplerCount                             uintptr
	Spare                                              [8]uint64
}

// A batch's arrays are the library's.
type batch struct {
	Count, _       int32
	Tokens         *int32
	Embeddings     uintptr
	Positions      *int32
	SequenceCounts *int32
	Sequences      **int32
	Outputs        *int8
}

// A tensor is the start of a ggml_tensor.
type tensor struct {
	Type    int32
	_       uintptr // buffer
	Shape   [4]int64
	Strides [4]uintptr
	_       [18]int32   // op, op_params, flags
	_       [13]uintptr // src, view_src, view_offs, data
	Name    [64]byte
}

const (
	typeF32, typeF16               = 0, 1
	flashAttentionOff              = 0
	deviceGPU, deviceIntegratedGPU = 1, 2
)

// A library is the functions of llama.cpp that are used.
type library struct {
	ggmlVersion, ggmlCommit   func() string
	backendInit, loadBackends func()
	deviceCount               func() uintptr
	device                    func(index uintptr) uintptr
	deviceName                func(device uintptr) string
	deviceType                func(device uintptr) int32
	tensorGet, tensorSet      func(t *tensor, data []float32, offset, size uintptr)

	defaultModel                                   func() modelParams
	loadModel                                      func(path string, params modelParams) uintptr
	metadata                                       func(model uintptr, key string, buf []byte, size uintptr) int32
	layers, heads, width, trainedContext           func(model uintptr) int32
	hasEncoder, isRecurrent, isHybrid, isDiffusion func(model uintptr) bool

	vocab          func(model uintptr) uintptr
	vocabSize, bos func(vocab uintptr) int32
	addsBOS        func(vocab uintptr) bool
	tokenize       func(vocab uintptr, text []byte, length int32, ids []int32, room int32, addSpecial, parseSpecial bool) int32
	piece          func(vocab uintptr, id int32, buf []byte, room, strip int32, special bool) int32

	defaultContext func() contextParams
	newContext     func(model uintptr, params contextParams) uintptr
	memory         func(context uintptr) uintptr
	forget         func(memory uintptr, sequence, from, to int32) bool
	newBatch       func(tokens, embeddings, sequences int32) batch
	decode         func(context uintptr, b batch) int32
	synchronize    func(context uintptr)
	logits         func(context uintptr, index int32) *float32
}

func loadLibrary(path string) (*library, error) {
	handle, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), path+": "))
	}
	l := new(library)
	for _, f := range []struct {
		name string
		to   any
	}{
		{"llama_backend_init", &l.backendInit},
		{"llama_model_default_params", &l.defaultModel},
		{"llama_model_load_from_file", &l.loadModel},
		{"llama_model_meta_val_str", &l.metadata},
		{"llama_model_n_layer", &l.layers},
		{"llama_model_n_head", &l.heads},
		{"llama_model_n_embd", &l.width},
		{"llama_model_n_ctx_train", &l.trainedContext},
		{"llama_model_has_encoder", &l.hasEncoder},
		{"llama_model_is_recurrent", &l.isRecurrent},
		{"llama_model_is_hybrid", &l.isHybrid},
		{"llama_model_is_diffusion", &l.isDiffusion},
		{"llama_model_get_vocab", &l.vocab},
		{"llama_vocab_n_tokens", &l.vocabSize},
		{"llama_vocab_bos", &l.bos},
		{"llama_vocab_get_add_bos", &l.addsBOS},
		{"llama_tokenize", &l.tokenize},
		{"llama_token_to_piece", &l.piece},
		{"llama_context_default_params", &l.defaultContext},
		{"llama_init_from_model", &l.newContext},
		{"llama_get_memory", &l.memory},
		{"llama_memory_seq_rm", &l.forget},
		{"llama_batch_init", &l.newBatch},
		{"llama_decode", &l.decode},
		{"llama_synchronize", &l.synchronize},
		{"llama_get_logits_ith", &l.logits},
		{"ggml_version", &l.ggmlVersion},
		{"ggml_commit", &l.ggmlCommit},
		{"ggml_backend_load_all", &l.loadBackends},
		{"ggml_backend_dev_count", &l.deviceCount},
		{"ggml_backend_dev_get", &l.device},
		{"ggml_backend_dev_name", &l.deviceName},
		{"ggml_backend_dev_type", &l.deviceType},
		{"ggml_backend_tensor_get", &l.tensorGet},
		{"ggml_backend_tensor_set", &l.tensorSet},
	} {
		symbol, err := purego.Dlsym(handle, f.name)
		if err != nil {
			return nil, fmt.Errorf("it has no function %s", f.name)
		}
		purego.RegisterFunc(f.to, symbol)
	}
	if !knownLayout(l.defaultModel(), l.defaultContext()) {
		return nil, fmt.Errorf("it is a build (%s) whose parameters are laid out differently", l.version())
	}
	// Some builds have their back ends linked in, and others as plug-ins.
	if l.deviceCount() == 0 {
		l.loadBackends()
	}
	if l.deviceCount() == 0 {
		return nil, errors.New("it finds none of its back ends, such as libggml-cpu")
	}
	l.backendInit()
	return l, nil
}

// The library does not give its build number, and its structs change with no
// change of name. Their defaults are a fingerprint: a field that moves shows.
var (
	modelDefaults   = modelParams{GPULayers: -1, SplitMode: 1, Mmap: true, ExtraBuffers: true}
	contextDefaults = contextParams{
		Context: 512, Batch: 2048, MicroBatch: 512, Sequences: 1, Threads: 4, BatchThreads: 4,
		RopeScaling: -1, Pooling: -1, Attention: -1, Flash: -1,
		YarnExtension: -1, YarnAttention: -1, YarnFast: -1, YarnSlow: -1, DefragThreshold: -1,
		KeyType: typeF16, ValueType: typeF16,
		OffloadKQV: true, NoPerf: true, OffloadOps: true, FullSlidingCache: true,
	}
)

func knownLayout(m modelParams, c contextParams) bool {
	m.Spare, c.Spare, c.Padding0, c.Padding1 = [8]uint64{}, [8]uint64{}, false, false
	return m == modelDefaults && c == contextDefaults
}

func (l *library) version() string {
	version := "ggml " + l.ggmlVersion()
	if commit := l.ggmlCommit(); commit != "" && commit != "unknown" {
		version += " (" + commit + ")"
	}
	return version
}

func (l *library) gpus() (names []string) {
	for i := range l.deviceCount() {
		if device := l.device(i); l.deviceType(device) == deviceGPU || l.deviceType(device) == deviceIntegratedGPU {
			names = append(names, l.deviceName(device))
		}
	}
	return names
}
