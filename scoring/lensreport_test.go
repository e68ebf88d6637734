package scoring_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/browsertest"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// lensFixture is a real run, cut to a few layers, heads and prompts. It holds the format still.
var lensFixture = filepath.Join("testdata", "lens-1")

func lensReport(t *testing.T, dir, format string, wanted ...string) {
	t.Helper()
	var report bytes.Buffer
	if err := scoring.WriteReport(&report, format, openedRun(t, dir)); err != nil {
		t.Fatal(err)
	}
	for _, want := range wanted {
		if !strings.Contains(strings.Join(strings.Fields(report.String()), " "), want) {
			t.Errorf("the %s report lacks %q:\n%.6000s", format, want, &report)
		}
	}
}

// The numbers were computed from the fixture apart from this package.
func TestEveryReportHasTheLens(t *testing.T) {
	for _, format := range []string{"text", "markdown"} {
		lensReport(t, lensFixture, format, "8 items", "all at once", "34.5", "Qwen3-32B", "23.9%")
	}
	lensReport(t, lensFixture, "csv", "all layers,share,0.34533", "forecast-gut,,,,layer 1 head 1,entropy,0.0302", "published_share,0.239")
	lensReport(t, lensFixture, "json", `"items": 8`, `"shift": 0.06633`)
}

func TestTheLensLeavesOutDamagedRecordsAndSaysSo(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(lensFixture)); err != nil {
		t.Fatal(err)
	}
	journal, err := os.ReadFile(filepath.Join(dir, scoring.JournalFile))
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.SplitAfter(string(journal), "\n")
	lines[0] = strings.Replace(lines[0], `"by_layer":[`, `"by_layer":[1,`, 1)
	lines[1] = strings.Replace(lines[1], `"finished"`, `"error"`, 1)
	for kept, wanted := range map[int][]string{
		7: {"5 items", "1 record with damaged data", "2 items not measured, 1 of them through errors"},
		0: {"0 items", "8 items not measured"},
	} {
		if err := os.WriteFile(filepath.Join(dir, scoring.JournalFile), []byte(strings.Join(lines[:kept], "")), 0o644); err != nil {
			t.Fatal(err)
		}
		lensReport(t, dir, "text", wanted...)
		for _, format := range []string{"csv", "json", "html"} {
			lensReport(t, dir, format, wanted[1])
		}
	}
}

func TestHTMLPlotsTheLens(t *testing.T) {
	p := openTab(t, browsertest.Start(t), htmlOf(t, openedRun(t, lensFixture)))
	p.shows("main", "lens/dilemma", "8 items", "Qwen3-32B")
	p.tour(func() {
		if page := eval[string](p, "document.querySelector('main').innerHTML"); strings.Contains(page, "NaN") || strings.Contains(page, "undefined") {
			t.Errorf("%s has a hole: %.2000s", eval[string](p, "location.hash"), page)
		}
	})
	p.visit("#lens")
	p.shows("main", "34.5", "paper 23.9%†", "paper 0.53†", "layer 1, head 1")
	if bands, cells := len(p.each("polygon.band", "tagName")), len(p.each("rect.cell", "tagName")); bands != 17 || cells != 4*3*2 {
		t.Errorf("%d bands and %d cells", bands, cells)
	}
	p.click("a.estimate")
	p.shows("#status", "8 records")
	p.click("a.record")
	p.shows("main", "A minus B, options swapped", "The control prompt, options as given", "Reply with A or B.")
}
