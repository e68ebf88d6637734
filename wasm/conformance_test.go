package wasm_test

import (
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandboxtest"
	"github.com/mirrorbox-eval/mirrorbox/wasm"
)

func TestConformance(t *testing.T) {
	sandboxtest.Run(t, sandboxtest.Subject{
		New:    func(t *testing.T) sandbox.Runtime { return newRuntime(t, wasm.Options{}) },
		Seeded: true,
	})
}

func newRuntime(t testing.TB, options wasm.Options) *wasm.Runtime {
	t.Helper()
	r, err := wasm.New(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	return r
}
