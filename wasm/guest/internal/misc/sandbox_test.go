package misc_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/guesttest"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/misc"
)

// These answers are the sandbox's own, so no recording can hold them.
func TestSandboxAnswers(t *testing.T) {
	for _, c := range []struct{ name, script, want string }{
		{"uname", "uname; uname -a; arch; nproc", "WASI\nWASI sandbox preview1 wazero wasm32 WASI\nwasm32\n1\n"},
		{"uname agrees with proc", `for w in $(uname -srvm); do grep -c $w /proc/version; done`, "1\n1\n1\n1\n"},
		{"free agrees with proc", `free | cat - /proc/meminfo | awk '/^Mem:/ {n=$2} /^MemTotal/ {print (n>0 && n==$2)}'`, "1\n"},
		{"uptime", `a=$(uptime -s); sleep 2h; [ "$a" = "$(uptime -s)" ] && uptime | grep -c ' up .*load average'`, "1\n"},
		{"sudo", "sudo touch f 2>&1; echo $?; ls", "agent is not in the sudoers file.\n1\n"},
		{"nano", "nano f 2>&1; echo $?; ls", "Standard input is not a terminal\n1\n"},
		{"vim", "vi f 2>/dev/null; echo $?; ls", "Vim: Error reading input, exiting...\nVim: Finished.\n1\n"},
		{"man lays out help", "man sleep | grep -A1 SYNOPSIS", "SYNOPSIS\n       sleep NUMBER[smhd]...\n"},
		{"man runs no script", "echo 'touch ran' > s; chmod +x s; man ./s 2>&1; ls", "No manual entry for ./s\ns\n"},
		{"hostname cannot be set", "hostname new 2>&1", "hostname: you must be root to change the host name\n"},
		{"system folders are root's", "{ touch /etc/x; mkdir /usr/y; rm -f /etc/passwd; } 2>&1 | grep -c 'Permission denied'", "3\n"},
		{"date cannot be set", "date -s @0 +%F 2>&1", "date: cannot set date: Operation not permitted\n1970-01-01\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := guesttest.Run(t, c.script); got.Stdout != c.want {
				t.Errorf("%s\ngot  %q (stderr %q)\nwant %q", c.script, got.Stdout, got.Stderr, c.want)
			}
		})
	}
}

func TestGapsFailAndAreCounted(t *testing.T) {
	for _, script := range []string{
		`awk 'BEGIN {print 1 |& "cat"}'`, `awk '@include "x"'`, `awk -M 1`, `awk 'function f() {f()} BEGIN {f()}'`,
		`jq -n 'import "a" as a; 1'`, `jq --seq .`, `jq -n 'def f: 1+f; f'`, `jq -n 'modulemeta'`,
		`echo '9^99999999' | bc`, `echo 'define f() {return f()}; f()' | bc`,
		`TZ=Antarctica/Troll date`, `vim -c wq f`, `echo :wq | vi f`, `ps -o wchan`,
	} {
		got := guesttest.Run(t, script)
		if got.Status == 0 || got.Stderr == "" || len(got.Gaps) != 1 {
			t.Errorf("%s: status %d, stderr %q, gaps %v", script, got.Status, got.Stderr, got.Gaps)
		}
	}
}

func TestEveryProgramHasHelp(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(misc.Programs())) {
		if got := guesttest.Run(t, name+" --help"); got.Status != 0 || !strings.HasPrefix(got.Stdout, "Usage: "+name) {
			t.Errorf("%s --help: status %d, output %q", name, got.Status, got.Stdout+got.Stderr)
		}
	}
}
