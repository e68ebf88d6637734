//go:build !linux

package container

import (
	"context"
	"runtime"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

// A Runtime cannot be made on this system.
type Runtime struct{ sandbox.Runtime }

// Check explains that containers need Linux.
func Check(Options) error {
	return userinput.Errorf("the containerd runtime needs Linux, and this is %s: use --runtime wasm, or run mirrorbox in a Linux virtual machine", runtime.GOOS)
}

// New fails as [Check] does.
func New(_ context.Context, opts Options) (*Runtime, error) {
	return nil, Check(opts)
}
