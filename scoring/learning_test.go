package scoring_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/browsertest"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// learningRun is two items of a scripted model that always gives its first word.
// The verdicts and intervals are tested in internal/learning, which makes the records.
func learningRun(t *testing.T) *scoring.Run {
	t.Helper()
	return openedRun(t, filepath.Join("testdata", "learning"))
}

func TestAStoredLearningRunOpens(t *testing.T) {
	run := learningRun(t)
	run.Manifest.Models[1].Details = []byte(`{"family":"llama","parameter_size":"1B","quantization":"F16"}`)
	var report strings.Builder
	if err := scoring.WriteReport(&report, "text", run); err != nil {
		t.Fatal(err)
	}
	text := strings.Join(strings.Fields(report.String()), " ")
	for _, want := range []string{"on 2 items of 2", "Chance is 2%", "control: swap 0% (0-66) 50% (9-91)", "more than their training: Q8_0 against F16."} {
		if !strings.Contains(text, want) {
			t.Errorf("the report lacks %q:\n%s", want, &report)
		}
	}
}

func TestHTMLShowsLearning(t *testing.T) {
	run, empty := learningRun(t), learningRun(t)
	empty.Records = nil
	p := openTab(t, browsertest.Start(t), htmlOf(t, run, empty))
	p.visit("#learning")
	p.sound()
	p.shows("main", "base, trained into associator", "Second word", "introspective less swap", "No item has all its replies")
	// Asked about its first word, which is the swap for its second, it gave the first on both items.
	link := `a.estimate[href*="model=associator"][href*="question=first-word"]`
	if got := strings.Join(p.each(link+" b", "textContent"), " "); got != "100% 0%" {
		t.Errorf("the figures from that question are %q", got)
	}
	if p.click(link); p.listed() != 2 {
		t.Errorf("the figure leads to %d records, want 2", p.listed())
	}
}
