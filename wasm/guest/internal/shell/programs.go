// Package shell holds the bash interpreter and the programs that are also its builtins.
package shell

import "github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"

// Programs returns the package's commands by name.
func Programs() map[string]proc.Program {
	return map[string]proc.Program{}
}
