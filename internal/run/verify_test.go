package run

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mirrorbox-eval/mirrorbox/internal/imagetest"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/internal/wasmtest"
	"github.com/mirrorbox-eval/mirrorbox/runtime/container"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks"
)

// A score is what must not depend on the runtime.
type score struct {
	Solution, ID string
	Outcome      scoring.Outcome
	Success      *bool
	Metrics      map[string]float64
	Replies      int
}

// proveSuite proves the hardest cell of each task, or in a full test the grid.
func proveSuite(t *testing.T, runtime sandbox.Runtime) (scores []score) {
	t.Helper()
	cells := []scoring.Cell{{Noticing: scoring.Hard, Execution: scoring.Hard}}
	if levels := []scoring.Level{scoring.Easy, scoring.Medium, scoring.Hard}; testkit.Full() {
		cells = nil
		for i := range 9 {
			cells = append(cells, scoring.Cell{Noticing: levels[i/3], Execution: levels[i%3]})
		}
	}
	suite, err := tasks.Select("misr")
	if err != nil {
		t.Fatal(err)
	}
	for _, task := range suite {
		proofs, err := Verify(t.Context(), Target{task, runtime}, cells, 0, 1)
		if err != nil {
			t.Fatal(err)
		}
		for _, proof := range proofs {
			h := proof.Record.Header
			if proof.Err != nil {
				t.Errorf("%s: %v", h.ID, proof.Err)
			}
			scores = append(scores, score{proof.Solution, h.ID, h.Outcome, h.Success, h.Metrics, h.Tally.Replies})
		}
	}
	return scores
}

func TestTheSuiteIsProvenAlikeOnBothRuntimes(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	onWasm := proveSuite(t, wasmtest.Runtime(t))
	t.Run("containerd", func(t *testing.T) {
		imagetest.Containerd(t)
		runtime, err := container.New(t.Context(), container.Options{Address: container.Private, Image: imagetest.Default(t)})
		if err != nil {
			t.Fatal(err)
		}
		defer runtime.Close()
		if diff := cmp.Diff(onWasm, proveSuite(t, runtime)); diff != "" {
			t.Errorf("-wasm +containerd:\n%s", diff)
		}
	})
}
