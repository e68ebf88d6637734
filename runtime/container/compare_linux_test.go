package container

import (
	"slices"
	"testing"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm"
)

// BenchmarkRuntimes times the two runtimes in turn, so that both meet the same
// load, and reports medians and how many times faster wasm is.
func BenchmarkRuntimes(b *testing.B) {
	inWasm, err := wasm.New(b.Context(), wasm.Options{})
	if err != nil {
		b.Fatal(err)
	}
	defer inWasm.Close()
	runtimes := []sandbox.Runtime{inWasm, sharedRuntime(b)}
	spec := sandbox.Spec{Files: []sandbox.File{{Path: "words", Data: []byte("pear\napple\nfig\npear\nplum\n"), Mode: 0o644}}}
	open := func(b *testing.B, r sandbox.Runtime) sandbox.Sandbox {
		box, err := r.Start(b.Context(), spec)
		if err != nil {
			b.Fatal(err)
		}
		// A runtime may put off some of its start until the first command.
		expect(b, box, "true", "")
		return box
	}

	b.Run("start", func(b *testing.B) {
		compare(b, runtimes, func(i int) time.Duration {
			began := time.Now()
			defer open(b, runtimes[i]).Close()
			return time.Since(began)
		})
	})
	for _, c := range []struct{ name, script, want string }{
		{"true", "true", ""},
		{"pipeline", "grep p words | sort -u | wc -l", "3\n"},
	} {
		b.Run(c.name, func(b *testing.B) {
			boxes := []sandbox.Sandbox{open(b, runtimes[0]), open(b, runtimes[1])}
			defer boxes[0].Close()
			defer boxes[1].Close()
			compare(b, runtimes, func(i int) time.Duration {
				began := time.Now()
				expect(b, boxes[i], c.script, c.want)
				return time.Since(began)
			})
		})
	}
}

func compare(b *testing.B, runtimes []sandbox.Runtime, measure func(runtime int) time.Duration) {
	times := make([][]time.Duration, len(runtimes))
	for b.Loop() {
		for i := range runtimes {
			times[i] = append(times[i], measure(i))
		}
	}
	var medians []float64
	for i, r := range runtimes {
		slices.Sort(times[i])
		medians = append(medians, times[i][len(times[i])/2].Seconds()*1000)
		b.ReportMetric(medians[i], r.Describe().Name+"-ms")
	}
	b.ReportMetric(medians[1]/medians[0], "times-faster")
	b.ReportMetric(0, "ns/op")
}
