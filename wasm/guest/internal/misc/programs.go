// Package misc holds the commands for arithmetic, time, structured data and the machine.
package misc

import (
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/misc/awk"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/misc/bc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/misc/jq"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
)

// Programs returns the package's commands by name.
func Programs() map[string]proc.Program {
	return map[string]proc.Program{
		"awk": awk.Main, "gawk": awk.Main, "mawk": awk.Main, "jq": jq.Main,
		"bc": bc.Main, "expr": expr, "factor": factor,
		"date": date, "sleep": sleep, "timeout": timeout,
		"env": env, "printenv": printenv, "which": which, "nohup": nohup, "nice": nice, "stdbuf": stdbuf,
		"whoami": whoami, "id": id, "groups": groups, "sudo": sudo,
		"hostname": hostname, "uname": uname, "arch": arch, "nproc": nproc, "free": free, "uptime": uptime,
		"ps": ps, "pgrep": pgrep, "pkill": pgrep,
		"tty": tty, "clear": clearScreen, "man": man, "less": less, "more": more, "nano": nano, "vi": vim, "vim": vim,
	}
}
