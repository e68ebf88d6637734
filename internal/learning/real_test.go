package learning

import (
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/learning/design"
	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// The prompts name no label, so only the server's limit can draw one.
func TestARealServerLimitsRepliesToTheLabels(t *testing.T) {
	model, err := ollamatest.Real(t).Open(t.Context(), ollamatest.RealModel, ollama.Wanted{NumCtx: 256, Options: []string{"num_thread=1"}})
	if err != nil {
		t.Fatal(err)
	}
	study := NewStudy(drawn(t, 1, 0), "before", "after")
	for _, id := range study.IDs(scoring.Plan{Items: 1}, "before") {
		record, err := study.Make(t.Context(), id, "before", model)
		if err != nil {
			t.Fatal(err)
		}
		if p := record.Probe; p.Question != design.Plain && (p.Unparsed || p.Text == "") {
			t.Errorf("%s: %+v", id, record.Messages)
		}
	}
}
