package shell_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/programs"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/rootfs"
)

// BenchmarkScripts is for profiling the interpreter natively.
func BenchmarkScripts(b *testing.B) {
	all := programs.All()
	tree, err := rootfs.New(slices.Collect(maps.Keys(all)), nil)
	if err != nil {
		b.Fatal(err)
	}
	for _, c := range []struct{ name, script, want string }{
		{"start", "true", ""},
		{"pipeline", "grep agent /etc/passwd | cut -d: -f1 | sort -u", "agent\n"},
		{"arithmetic", "for ((i=0;i<1000;i++)); do s=$((s+i)); done; echo $s", "499500\n"},
		{"commands", `f() { local n=$1; i=$((n+1)); }; i=0; while [ "$i" -lt 1000 ]; do f $i; done; echo $i`, "1000\n"},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				var out strings.Builder
				system := &proc.System{FS: tree, Programs: all, MaxProcesses: 8}
				programs.RunScript(system.Init(sandbox.Home, sandbox.Environment(), nil, proc.NewStream(nil, &out), nil), c.script)
				if out.String() != c.want {
					b.Fatalf("printed %q", out.String())
				}
			}
		})
	}
}
