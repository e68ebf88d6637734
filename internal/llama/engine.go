//go:build !nolens && (linux || darwin) && (amd64 || arm64)

package llama

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/ebitengine/purego"
)

const (
	// A prompt is computed in blocks of this many tokens, and only whole blocks
	// are reused. llama.cpp picks kernels by a batch's size, so any other split
	// would make a result depend on the prompt before.
	blockSize = 32
	// lensBatch is few enough for the kernels that a single token gets. BLAS, which
	// rounds differently, takes over at 32, and CUDA's matrix kernels at 9.
	lensBatch = 8
	// probeLength is that of the prompt with which a model is checked.
	probeLength = 3
)

// An engine is a model in the worker.
type engine struct {
	lib   *library
	vocab uintptr
	info  Info
	width int
	batch batch
	// main holds the prompt, and scratch the filler tokens of the lens.
	main, scratch uintptr
	// tap is set while tensors are read or replaced.
	tap *tap
	// prompt and chosen are those last read.
	prompt, chosen []int32
}

func openEngine(lib *library, path string, opts Options) (*engine, error) {
	params := lib.defaultModel()
	params.GPULayers = int32(min(opts.GPULayers, math.MaxInt32))
	devices := []string{"CPU"}
	if opts.GPULayers == 0 {
		params.Devices = &noDevices
	} else {
		devices = append(devices, lib.gpus()...)
	}
	model := lib.loadModel(path, params)
	if model == 0 {
		return nil, loggedError("it does not load")
	}
	name := make([]byte, 128)
	lib.metadata(model, "general.architecture", name, uintptr(len(name)))
	e := &engine{lib: lib, vocab: lib.vocab(model), width: int(lib.width(model)), batch: lib.newBatch(blockSize, 0, 1)}
	e.info = Info{
		Architecture: string(cString(name)),
		Layers:       int(lib.layers(model)),
		Vocabulary:   int(lib.vocabSize(e.vocab)),
		Context:      opts.Context,
		Library:      Library{Devices: devices},
	}
	if lib.hasEncoder(model) || lib.isRecurrent(model) || lib.isHybrid(model) || lib.isDiffusion(model) || e.info.Layers == 0 {
		return nil, fmt.Errorf("its architecture, %s, is not a decoder with attention in every layer", e.info.Architecture)
	}
	e.info.Heads = int(lib.heads(model))
	if trained := int(lib.trainedContext(model)); trained > 0 {
		e.info.Context = min(e.info.Context, trained)
	}

	c := lib.defaultContext()
	c.Threads, c.BatchThreads = int32(opts.Threads), int32(opts.Threads)
	// Flash attention never forms the weights.
	c.Flash = flashAttentionOff
	// With one sequence and a cache that never wraps, sliding-window layers
	// included, a cell's index is its token's position.
	c.FullSlidingCache = true
	c.Eval = purego.NewCallback(e.eval)
	c.Context, c.Batch, c.MicroBatch = uint32(e.info.Context+blockSize), blockSize, blockSize
	e.main = lib.newContext(model, c)
	c.Context = blockSize
	e.scratch = lib.newContext(model, c)
	if e.main == 0 || e.scratch == 0 {
		return nil, loggedError(fmt.Sprintf("it cannot make a context of %d tokens", e.info.Context))
	}
	if e.lib.memory(e.main) == 0 {
		return nil, fmt.Errorf("its architecture, %s, does not generate text", e.info.Architecture)
	}
	if err := e.probe(); err != nil {
		return nil, fmt.Errorf("in its architecture, %s, %w", e.info.Architecture, err)
	}
	return e, nil
}

// noDevices is an empty list, which leaves the CPU alone.
var noDevices uintptr

// probe proves that this model, on this device, shows the tensors and heeds what
// is written to them. Otherwise its figures would be plausible and wrong.
func (e *engine) probe() error {
	prompt := make([]int32, probeLength)
	for i := range prompt {
		prompt[i] = int32(e.info.Vocabulary * (i + 1) / (4 * probeLength))
	}
	if err := e.prefill(prompt); err != nil {
		return err
	}
	seen := e.newTap()
	seen.record()
	logits, err := e.runLast(seen)
	if err != nil {
		return err
	}
	logits = slices.Clone(logits)
	var lensError float64
	if err := e.finish(seen.residuals[e.info.Layers-1:], func(lens []float32) { lensError = distance(lens, logits) }); err != nil {
		return err
	}
	if lensError > 1e-3*float64(slices.Max(logits)-slices.Min(logits)) {
		return errors.New("the last layer's output does not alone decide the logits")
	}

	swap := e.newTap()
	swap.patch = map[int]Attention{0: slices.Repeat(Attention{{0, 1, 0}}, e.info.Heads)}
	patched, err := e.runLast(swap)
	if err != nil {
		return err
	}
	if distance(patched, logits) == 0 {
		return errors.New("replacing attention has no effect")
	}
	return nil
}

func distance(a, b []float32) (largest float64) {
	for i := range a {
		largest = max(largest, math.Abs(float64(a[i]-b[i])))
	}
	return largest
}

// decode runs tokens from a position on, in place of whatever was there.
func (e *engine) decode(context uintptr, ids []int32, position int, t *tap) error {
	if !e.lib.forget(e.lib.memory(context), 0, int32(position), -1) {
		return errors.New("the cache cannot be wound back")
	}
	b, n := e.batch, len(ids)
	b.Count = int32(n)
	// Only a tapped run needs logits.
	var output int8
	if t != nil {
		output = 1
	}
	for i, id := range ids {
		unsafe.Slice(b.Tokens, n)[i] = id
		unsafe.Slice(b.Positions, n)[i] = int32(position + i)
		unsafe.Slice(b.SequenceCounts, n)[i] = 1
		*unsafe.Slice(b.Sequences, n)[i] = 0
		unsafe.Slice(b.Outputs, n)[i] = output
	}
	e.tap = t
	status := e.lib.decode(context, b)
	e.lib.synchronize(context)
	e.tap = nil
	if status != 0 {
		return loggedError(fmt.Sprintf("decoding ended with status %d", status))
	}
	if t != nil {
		return t.done()
	}
	return nil
}

// logits returns the library's own array, which the next decode overwrites.
func (e *engine) logits(context uintptr, index int) ([]float32, error) {
	first := e.lib.logits(context, int32(index))
	if first == nil {
		return nil, errors.New("there are no logits")
	}
	logits := unsafe.Slice(first, e.info.Vocabulary)
	for _, logit := range logits {
		if math.IsNaN(float64(logit)) || math.IsInf(float64(logit), 0) {
			return nil, errors.New("the logits are not finite")
		}
	}
	return logits, nil
}

func cString(buf []byte) []byte {
	if end := slices.Index(buf, 0); end >= 0 {
		return buf[:end]
	}
	return buf
}
