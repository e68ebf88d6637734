package wasm

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/engine"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/meter"
)

const (
	wasiModule        = "wasi_snapshot_preview1"
	largestIdleMemory = 14 << 20
)

// An instance is the guest, started.
type instance struct {
	module api.Module
	entry  api.Function
	memory *engine.Memory
}

// link gives a module its imports: the meter's, and what find returns for each
// of the others. The signatures are the module's own.
func link(ctx context.Context, e *engine.Engine, refuel api.GoModuleFunc, find func(module, name string, def api.FunctionDefinition) api.GoModuleFunc) error {
	builders := map[string]wazero.HostModuleBuilder{}
	for _, def := range e.Module.ImportedFunctions() {
		module, name, _ := def.Import()
		function := refuel
		if module != meter.ImportModule {
			function = find(module, name, def)
		}
		if function == nil {
			return fmt.Errorf("it imports %s.%s", module, name)
		}
		if builders[module] == nil {
			builders[module] = e.NewHostModuleBuilder(module)
		}
		builders[module].NewFunctionBuilder().WithGoModuleFunction(function, def.ParamTypes(), def.ResultTypes()).Export(name)
	}
	for _, builder := range builders {
		if _, err := builder.Instantiate(ctx); err != nil {
			return err
		}
	}
	return nil
}

// linkGuest leaves out wazero's WASI, so the guest has no call that could reach
// the host's files, clock or network.
func linkGuest(ctx context.Context, e *engine.Engine) error {
	refuel := func(ctx context.Context, _ api.Module, stack []uint64) { current(ctx).refuel(stack, guestStepTime) }
	return link(ctx, e, refuel, func(module, name string, def api.FunctionDefinition) api.GoModuleFunc {
		answer := hostCalls[name]
		if module == wasiModule {
			answer = func(c call) int64 { return c.runtimeCall(name) }
		} else if answer == nil {
			return nil
		}
		return func(ctx context.Context, caller api.Module, stack []uint64) {
			x := current(ctx)
			x.spend(callTime)
			result := answer(call{x, caller.Memory(), stack})
			if len(stack) > 0 {
				stack[0] = uint64(result)
			}
		}
	})
}

// instantiate runs a module's start function. A halt comes back as an error.
func instantiate(ctx context.Context, e *engine.Engine, memory *engine.Memory, start string) (module api.Module, err error) {
	defer func() {
		// Memory is first asked for where wazero recovers no panic.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return e.InstantiateModule(memory.Context(ctx), e.Module, wazero.NewModuleConfig().WithName("").WithStartFunctions(start))
}

func (x *execution) startGuest() (*instance, error) {
	in := &instance{memory: &engine.Memory{Limit: x.machine.limits.Memory, Allow: x.allowMemory}}
	// The memory counts against the limit from its first page.
	x.machine.instance = in
	var err error
	if in.module, err = instantiate(x.ctx, x.machine.runtime.guest, in.memory, "_initialize"); err != nil {
		in.memory.Free()
		return nil, err
	}
	return in, nil
}

func (in *instance) run(x *execution) (int, error) {
	if in.entry == nil {
		in.entry = in.module.ExportedFunction("run")
	}
	in.memory.Allow = x.allowMemory
	defer func() { in.memory.Allow = nil }()
	limits := x.machine.limits
	stack := []uint64{uint64(limits.Memory), uint64(min(limits.Processes, math.MaxInt32))}
	err := in.entry.CallWithStack(x.ctx, stack)
	return int(int32(stack[0])), err
}

func (in *instance) close() {
	_ = in.module.Close(context.Background())
	in.memory.Free()
}

// runtimeCall answers the little of WASI that Go's runtime needs.
func (c call) runtimeCall(name string) int64 {
	const badFile = 8
	le := binary.LittleEndian
	switch name {
	case "args_sizes_get", "environ_sizes_get":
		clear(c.memoryAt(0, 4))
		clear(c.memoryAt(1, 4))
	case "args_get", "environ_get", "sched_yield":
	case "clock_time_get":
		now := c.machine.uptime.Load()
		if realtime := c.number(0) == 0; realtime {
			now = c.machine.now().UnixNano()
		}
		le.PutUint64(c.memoryAt(2, 8), uint64(now))
	case "random_get":
		_, _ = c.machine.random.Read(c.bytes(0))
	case "poll_oneoff":
		// It is only ever one timeout.
		c.spend(time.Duration(min(le.Uint64(c.memoryAt(0, 48)[24:]), math.MaxInt64)))
		clear(c.memoryAt(1, 32))
		le.PutUint32(c.memoryAt(3, 4), 1)
	case "fd_write":
		// Only the runtime writes here, as it dies: nothing of it reaches the agent.
		const kept = 512
		vector := c.memoryAt(1, 8)
		text, _ := c.memory.Read(le.Uint32(vector), le.Uint32(vector[4:]))
		if c.lastWords = append(c.lastWords, text[:min(len(text), kept)]...); len(c.lastWords) >= kept {
			panic(errHalt)
		}
		le.PutUint32(c.memoryAt(3, 4), uint32(len(text)))
	case "proc_exit":
		panic(errHalt)
	default:
		return badFile
	}
	return 0
}
