// Package programs gathers everything on the guest's PATH.
package programs

import (
	"maps"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/misc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text"
)

// All returns every program by name.
func All() map[string]proc.Program {
	all := shell.Programs()
	maps.Copy(all, files.Programs())
	maps.Copy(all, text.Programs())
	maps.Copy(all, misc.Programs())
	return all
}
