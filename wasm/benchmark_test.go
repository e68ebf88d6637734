package wasm_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm"
)

const pipeline = "grep ERROR app.log | cut -d' ' -f4 | sort -u"

func appLog() string {
	var log strings.Builder
	for i := range 100 {
		fmt.Fprintf(&log, "2024-05-01 10:%02d:00 %s code=%d\n", i%60, []string{"INFO", "WARN", "ERROR"}[i%3], i%7)
	}
	return log.String()
}

func withLog() sandbox.Spec {
	return sandbox.Spec{Files: []sandbox.File{{Path: "app.log", Data: []byte(appLog()), Mode: 0o644}}}
}

// race runs ours and theirs by turns, so that both meet the same load, and
// reports their median times.
func race(b *testing.B, ours, theirs func() string, rival string) {
	if got, want := ours(), theirs(); got != want {
		b.Fatalf("gave %q, and %s %q", got, rival, want)
	}
	var times [2][]float64
	for b.Loop() {
		for i, do := range []func() string{ours, theirs} {
			start := time.Now()
			do()
			times[i] = append(times[i], float64(time.Since(start))/float64(time.Millisecond))
		}
	}
	median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times[0]), "ms")
	b.ReportMetric(median(times[1]), rival+"-ms")
	b.ReportMetric(median(times[0])/median(times[1]), "ratio")
}

func program(b *testing.B, dir string, args ...string) func() string {
	return func() string {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "LC_ALL=C.UTF-8")
		out, err := cmd.Output()
		if err != nil {
			b.Fatalf("%q: %v", args, err)
		}
		return string(out)
	}
}

func BenchmarkAgainstBash(b *testing.B) {
	bash, dir := testkit.Program(b, "bash"), testkit.Tree(b, map[string]string{"app.log": appLog()})
	box := start(b, newRuntime(b, wasm.Options{}), withLog())
	for _, c := range [][2]string{
		{"pipeline", pipeline},
		{"loop", "for ((i = 0; i < 10000; i++)); do ((s += i)); done; echo $s"},
		{"awk", "seq 100000 | awk '{ s += $1 } END { print s }'"},
	} {
		b.Run(c[0], func(b *testing.B) {
			race(b, func() string { out, _ := run(b, box, c[1], 0); return out }, program(b, dir, bash, "-c", c[1]), "bash")
		})
	}
}

func BenchmarkLaunch(b *testing.B) {
	rival, err := exec.LookPath("just-bash")
	if err != nil {
		b.Skip("just-bash is not on PATH: npm install just-bash")
	}
	dir := b.TempDir()
	ours := filepath.Join(b.TempDir(), "mirrorbox")
	program(b, "..", "env", "CGO_ENABLED=0", "go", "build", "-o", ours, "./cmd/mirrorbox")()
	race(b, program(b, dir, ours, "shell", "-c", "true"), program(b, dir, rival, "-c", "true"), "just-bash")
}

func BenchmarkIdleMemory(b *testing.B) {
	const count = 32
	resident := func() float64 {
		debug.FreeOSMemory()
		statm, err := os.ReadFile("/proc/self/statm")
		var size, pages int
		if _, scanErr := fmt.Sscan(string(statm), &size, &pages); err != nil || scanErr != nil {
			b.Skip("there is no /proc/self/statm")
		}
		return float64(pages*os.Getpagesize()) / 1e6
	}
	r := newRuntime(b, wasm.Options{})
	for _, commands := range []int{1, 100} {
		b.Run(fmt.Sprint("commands=", commands), func(b *testing.B) {
			for b.Loop() {
				before := resident()
				var boxes [count]sandbox.Sandbox
				for i := range boxes {
					boxes[i] = start(b, r, withLog())
					for range commands {
						run(b, boxes[i], pipeline, 0)
					}
				}
				b.ReportMetric((resident()-before)/count, "MB/sandbox")
				for _, box := range boxes {
					_ = box.Close()
				}
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

func BenchmarkNewFromCache(b *testing.B) {
	newRuntime(b, wasm.Options{})
	for b.Loop() {
		_ = newRuntime(b, wasm.Options{}).Close()
	}
}

func BenchmarkStartAndFirstCommand(b *testing.B) {
	r := newRuntime(b, wasm.Options{})
	for b.Loop() {
		box := start(b, r, sandbox.Spec{})
		run(b, box, "true", 0)
		_ = box.Close()
	}
}
