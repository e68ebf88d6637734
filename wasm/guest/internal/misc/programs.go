// Package misc holds the commands for arithmetic, time, structured data and the machine.
package misc

import "github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"

// Programs returns the package's commands by name.
func Programs() map[string]proc.Program {
	return map[string]proc.Program{}
}
