package wasm

import (
	"context"
	"errors"
	"hash/maphash"
	"iter"
	"sync"
	"time"

	"github.com/tetratelabs/wazero/api"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/abi"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/bundle"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/engine"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/meter"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

const (
	largestModule = 64 << 20
	// Each module has a native stack that the memory limit does not see.
	mostModulesRunning = 16
	mostModulesKept    = 16
	// A smaller module compiles too fast to deserve a place on disk.
	smallestCachedModule = 256 << 10
	// reportsPerTurn is how long a busy module runs before others may.
	reportsPerTurn = 16
)

// A module is a WASI program that runs as a coroutine of the guest. The host
// answers none of its system calls: it hands each to the guest's package wasi.
type module struct {
	memory *engine.Memory
	// next runs the module until it makes a call, and returns the name.
	next  func() (string, bool)
	yield func(string) bool
	end   func()

	params  abi.Params
	result  int32
	reports int
}

type moduleKey struct{}

// ask is run by the module's coroutine, and waits for the guest's answer.
func (m *module) ask(name string) {
	if !m.yield(name) {
		panic(errHalt)
	}
}

func (c call) startModule() int64 {
	if len(c.modules.items) >= mostModulesRunning {
		c.stop(sandbox.StoppedProcesses)
	}
	x := c.execution
	binary, err := x.files.ReadFile(c.text(0), largestModule)
	var compiled *engine.Engine
	var release func()
	if err == nil {
		start := time.Now()
		compiled, release, err = x.machine.runtime.modules.get(x.ctx, binary)
		x.refund(start)
	}
	if err != nil {
		x.checkHost()
		x.addGap(sandbox.GapUnsupported, "WASI module "+c.text(0)+": "+err.Error())
		return result(0, vfs.ENOEXEC)
	}

	m := &module{memory: &engine.Memory{Limit: x.machine.limits.Memory, Allow: x.allowMemory}}
	next, stop := iter.Pull(func(yield func(string) bool) {
		m.yield = yield
		instance, err := instantiate(context.WithValue(x.ctx, moduleKey{}, m), compiled, m.memory, "_start")
		if err == nil {
			_ = instance.Close(x.ctx)
			m.params = abi.Params{}
			yield("proc_exit")
		}
	})
	m.next, m.end = next, func() { stop(); m.memory.Free(); release() }
	return x.modules.add(m)
}

func (c call) resumeModule() int64 {
	m := c.modules.items[c.number(0)]
	m.result = c.number(1)
	name, _ := m.next()
	if c.halted() {
		panic(errHalt)
	}
	c.storeWords(2, m.params[:])
	return c.replyWith([]byte(name), nil)
}

func (c call) copyModuleMemory() int64 {
	theirs, ours := c.modules.items[c.number(0)].memory.Bytes(), c.bytes(2)
	address := uint64(uint32(c.number(1)))
	switch {
	case address+uint64(len(ours)) > uint64(len(theirs)):
		return result(0, vfs.EINVAL)
	case c.number(4) != 0:
		copy(theirs[address:], ours)
	default:
		copy(ours, theirs[address:])
	}
	return 0
}

func linkModule(ctx context.Context, e *engine.Engine) error {
	if e.Module.ExportedFunctions()["_start"] == nil {
		return errors.New("it exports no _start")
	}
	refuel := func(ctx context.Context, _ api.Module, stack []uint64) {
		current(ctx).refuel(stack, moduleStepTime)
		m := ctx.Value(moduleKey{}).(*module)
		if m.reports++; m.reports%reportsPerTurn == 0 {
			m.ask("sched_yield")
		}
	}
	return link(ctx, e, refuel, func(from, name string, def api.FunctionDefinition) api.GoModuleFunc {
		types := def.ParamTypes()
		if from != wasiModule || len(types) > len(abi.Params{}) {
			return nil
		}
		return func(ctx context.Context, _ api.Module, stack []uint64) {
			m := ctx.Value(moduleKey{}).(*module)
			for i, kind := range types {
				if m.params[i] = int64(stack[i]); kind == api.ValueTypeI32 {
					m.params[i] = int64(uint32(stack[i]))
				}
			}
			if m.ask(name); len(stack) > 0 {
				stack[0] = uint64(m.result)
			}
		}
	})
}

// moduleEngines are the modules that a runtime's sandboxes have run.
type moduleEngines struct {
	cacheDir string
	seed     maphash.Seed

	// busy is a lock that a context can give up on.
	busy chan struct{}
	kept sync.Map
	size int
}

func newModuleEngines(cacheDir string) *moduleEngines {
	return &moduleEngines{cacheDir: cacheDir, seed: maphash.MakeSeed(), busy: make(chan struct{}, 1)}
}

// get compiles a module the first time, one at a time.
func (es *moduleEngines) get(ctx context.Context, binary []byte) (_ *engine.Engine, release func(), err error) {
	key := maphash.Bytes(es.seed, binary)
	if e, ok := es.kept.Load(key); ok {
		return e.(*engine.Engine), func() {}, nil
	}
	select {
	case es.busy <- struct{}{}:
		defer func() { <-es.busy }()
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	if e, ok := es.kept.Load(key); ok {
		return e.(*engine.Engine), func() {}, nil
	}
	e, err := es.compile(ctx, binary)
	if err != nil {
		return nil, nil, err
	}
	if es.size == mostModulesKept {
		return e, func() { _ = e.Close() }, nil
	}
	es.kept.Store(key, e)
	es.size++
	return e, func() {}, nil
}

func (es *moduleEngines) compile(ctx context.Context, binary []byte) (*engine.Engine, error) {
	var cache engine.Cache
	if len(binary) >= smallestCachedModule {
		cache.Dir = es.cacheDir
	}
	// The guest's digest changes whenever the meter does.
	e, err := cache.Compile(ctx, Digest()+bundle.Digest(binary), func() ([]byte, error) { return meter.Instrument(binary) })
	if err != nil {
		return nil, err
	}
	if err := linkModule(ctx, e); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func (es *moduleEngines) close() (err error) {
	for _, e := range es.kept.Range {
		err = errors.Join(err, e.(*engine.Engine).Close())
	}
	return err
}
