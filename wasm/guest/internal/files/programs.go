// Package files holds the commands that work on files and folders.
package files

import "github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"

// Programs returns the package's commands by name.
func Programs() map[string]proc.Program {
	return map[string]proc.Program{}
}
