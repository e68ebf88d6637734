// Package engine compiles modules to machine code, keeps that code on disk,
// and gives instances their memory.
package engine

import (
	"context"
	"errors"
	"runtime"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
)

// An Engine is one compiled module, in a wazero runtime of its own.
type Engine struct {
	wazero.Runtime
	Module wazero.CompiledModule
	cache  wazero.CompilationCache
}

// compile uses the cache in dir, or none if that is empty.
func compile(ctx context.Context, module []byte, dir string) (_ *Engine, err error) {
	e, config := new(Engine), wazero.NewRuntimeConfig().WithDebugInfoEnabled(false)
	if dir != "" {
		if e.cache, err = wazero.NewCompilationCacheWithDir(dir); err != nil {
			return nil, err
		}
		config = config.WithCompilationCache(e.cache)
	}
	e.Runtime = wazero.NewRuntimeWithConfig(ctx, config)
	// wazero heeds the context only if it has several workers.
	workers := min(max(runtime.GOMAXPROCS(0), 2), 8)
	if e.Module, err = e.CompileModule(experimental.WithCompilationWorkers(ctx, workers), module); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

// Close frees the code. No instance may be running.
func (e *Engine) Close() error {
	ctx := context.Background()
	err := e.Runtime.Close(ctx)
	if e.cache != nil {
		err = errors.Join(err, e.cache.Close(ctx))
	}
	return err
}
