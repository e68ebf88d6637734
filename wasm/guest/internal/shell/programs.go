package shell

import (
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
)

// Programs returns the package's commands by name.
func Programs() map[string]proc.Program {
	builtins := newBuiltins()
	programs := map[string]proc.Program{
		"bash": func(p *proc.Proc) int { return newShell(p, builtins, asBash).main() },
		"sh":   func(p *proc.Proc) int { return newShell(p, builtins, asSh).main() },
	}
	for _, name := range []string{"echo", "printf", "test", "[", "true", "false", "pwd", "kill"} {
		programs[name] = func(p *proc.Proc) int { return newShell(p, builtins, asUtility).utility(name) }
	}
	return programs
}

// utility runs a builtin as a program of its own.
func (sh *shell) utility(name string) int {
	b, args := sh.builtins[name], sh.p.Args[1:]
	if len(args) == 1 && name != "test" && (args[0] == "--help" || args[0] == "--version") {
		getopt.New(sh.p, strings.TrimSpace(b.usage), b.summary).Parse()
	}
	sh.options.on[physical] = true
	return sh.live(func() { sh.status = sh.runBuiltin(b, command{args: append([]string{name}, args...)}) })
}
