package scoring_test

import (
	"testing"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/internal/browsertest"
	"github.com/mirrorbox-eval/mirrorbox/internal/simrun"
)

// BenchmarkLargeHTML writes and opens the page for 10,000 episodes of 100 KB. It
// needs 1.2 GB of temporary files.
func BenchmarkLargeHTML(b *testing.B) {
	run := simulatedRun(b, simrun.Spec{Models: []string{"simulated-small", "simulated-large"}, Episodes: 10_000, TranscriptBytes: 100_000})
	var page []byte
	for b.Loop() {
		page = htmlOf(b, run)
	}
	b.ReportMetric(float64(len(page))/1e6, "page-MB")
	p := openTab(b, browsertest.Start(b), page)
	p.wait(`performance.getEntriesByName("first-contentful-paint").length`)
	b.ReportMetric(eval[float64](p, `performance.getEntriesByName("first-contentful-paint")[0].startTime`), "first-screen-ms")
	b.ReportMetric(eval[float64](p, `performance.getEntriesByType("navigation")[0].domContentLoadedEventStart`), "whole-file-ms")
	timed := func(unit string, action func()) {
		start := time.Now()
		action()
		b.ReportMetric(float64(time.Since(start).Milliseconds()), unit)
	}
	timed("list-ms", func() { p.visit("#records?kind=episode&transcript=in+this+page") })
	b.ReportMetric(float64(p.listed()), "episodes-kept")
	timed("transcript-ms", func() { p.click("a.record") })
	timed("search-ms", func() { p.visit("#records?q=config.json") })
}
