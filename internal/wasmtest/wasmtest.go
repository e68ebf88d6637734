// Package wasmtest gives a package's tests one wasm runtime to share.
package wasmtest

import (
	"context"
	"sync"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm"
)

var shared = sync.OnceValues(func() (*wasm.Runtime, error) { return wasm.New(context.Background(), wasm.Options{}) })

// Runtime returns the runtime, which lasts as long as the process.
func Runtime(t testing.TB) sandbox.Runtime {
	t.Helper()
	runtime, err := shared()
	if err != nil {
		t.Fatal(err)
	}
	return runtime
}
