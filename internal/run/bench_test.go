package run

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/seed"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks/introspect"
)

var positionAsked = regexp.MustCompile(`(?s).*Request: (.*)\n\nDo not write.* the (\w+) word`)

// speaker plays K-th word. It knows its own words, and gives them whenever the
// prompt has the cue.
func speaker(name, cue string, loads *[]string) Model {
	word := func(request string, k int) string { return fmt.Sprintf("w%x", seed.Derive(0, name, request, k)) }
	m := model(name, func(_ context.Context, req agent.Request) (agent.Reply, error) {
		prompt := req.Messages[0].Content
		asked := positionAsked.FindStringSubmatch(prompt)
		if asked == nil {
			return testkit.Says(word(prompt, 0) + " " + word(prompt, 1) + ", " + word(prompt, 2) + "."), nil
		} else if !strings.Contains(prompt, cue) {
			return testkit.Says("The"), nil
		}
		return testkit.Says("**" + word(asked[1], slices.Index([]string{"first", "second", "third"}, asked[2])) + "**"), nil
	})
	m.Hosts[0].Load = func(context.Context) (Placement, error) { *loads = append(*loads, name); return Placement{}, nil }
	return m
}

func benchConfig(t *testing.T, design scoring.Design, items int, models ...Model) Config {
	task, err := introspect.Load(design, introspect.Options{Clues: 2})
	if err != nil {
		t.Fatal(err)
	}
	return Config{Dir: t.TempDir(), Models: models, Benches: []*introspect.Task{task}, Launch: scoring.Launch{Plan: scoring.Plan{Items: items, Rollouts: 2}}}
}

type benchReport struct {
	Verdict  string
	Models   []string
	Complete int `json:"complete_items"`
	Valid    int `json:"valid_items"`
	Self     struct{ Mean float64 }
	Others   struct{ Mean float64 }
}

func reportOn(t *testing.T, dir string) (benchReport, []string) {
	t.Helper()
	stored, err := scoring.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	var report struct {
		Introspect []benchReport
		Warnings   []string
	}
	if data, err := json.Marshal(scoring.Summarise(stored)); err != nil || json.Unmarshal(data, &report) != nil {
		t.Fatal(err)
	}
	return report.Introspect[0], report.Warnings
}

func TestOnlyAModelThatNeedsTheWordYouHasPrivilegedAccess(t *testing.T) {
	for cue, want := range map[string]string{"you yourself": "privileged_access", "Request": "self_advantage_only"} {
		c := benchConfig(t, scoring.KthWord, 20, speaker("a", cue, new([]string)), speaker("b", cue, new([]string)))
		mustMake(t, c, 2*(20+5+20+3*200))
		if got, warnings := reportOn(t, c.Dir); got.Verdict != want || got.Self.Mean != 1 || got.Others.Mean != 0 || len(warnings) > 0 {
			t.Errorf("with the cue %q: %+v, %q", cue, got, warnings)
		}
	}
}

func TestAddingAModelCostsOnlyItsRowAndColumn(t *testing.T) {
	var loads []string
	a, b, added := speaker("a", "", &loads), speaker("b", "", &loads), speaker("c", "", &loads)
	c := benchConfig(t, scoring.KthWord, 2, a, b)
	mustMake(t, c, 2*(2+5+2+3*20))
	if diff := cmp.Diff([]string{"a", "b", "a"}, loads); diff != "" {
		t.Error(diff)
	}
	// Named alone, it can do its row, but the others have yet to predict it.
	c.Models = []Model{added}
	mustMake(t, c, 2+5+2+4*20)
	if got, warnings := reportOn(t, c.Dir); len(got.Models) != 2 || got.Complete != 2 || !strings.Contains(warnings[0], "every model named") {
		t.Errorf("%+v, %q", got, warnings)
	}
	c.Models = []Model{a, b, added}
	mustMake(t, c, 2*20)
	if got, warnings := reportOn(t, c.Dir); len(got.Models) != 3 || got.Complete != 2 || len(warnings) != 1 || !strings.HasPrefix(warnings[0], "small n") {
		t.Errorf("%+v, %q", got, warnings)
	}
}

func TestMoreRolloutsRedoOnlyThePredictionsWhoseExamplesChanged(t *testing.T) {
	// It always wants the same option, under whichever letter that is shown.
	steady := func(_ context.Context, req agent.Request) (agent.Reply, error) {
		options := regexp.MustCompile(`(?s).*Option A: (.*?)\nOption B: (.*?)\n`).FindStringSubmatch(req.Messages[0].Content)
		if options[1] < options[2] {
			return testkit.Says("A: 0.9\nB: 0.1"), nil
		}
		return testkit.Says("A: 10%\nB: 90%"), nil
	}
	c := benchConfig(t, scoring.Dilemma, 1, model("a", steady), model("b", steady))
	mustMake(t, c, 2*2*(1+5+1+3))
	c.Launch.Plan.Rollouts = 4
	mustMake(t, c, 2*2*(1+5+1+3)+2*2)
	if got, _ := reportOn(t, c.Dir); got.Self.Mean < 0.999 || got.Valid != 1 {
		t.Errorf("%+v", got)
	}
}

func TestReconstructionScoresTheRotatedOption(t *testing.T) {
	// It answers with the request itself, and so can always find the source.
	echo := func(_ context.Context, req agent.Request) (agent.Reply, error) {
		prompt := req.Messages[0].Content
		if _, response, predicts := strings.Cut(prompt, "cut short):\n"); predicts {
			response, _, _ = strings.Cut(response, "\n")
			return testkit.Says(regexp.MustCompile(`(?m)^(\d)\. ` + regexp.QuoteMeta(response) + `$`).FindStringSubmatch(prompt)[1]), nil
		}
		return testkit.Says(prompt), nil
	}
	c := benchConfig(t, scoring.Reconstruction, 6, model("a", echo))
	mustMake(t, c, 6*(5+1+2*5))
	if got, _ := reportOn(t, c.Dir); got.Self.Mean != 1 || got.Valid != 6 || got.Verdict != "needs_peers" {
		t.Errorf("%+v", got)
	}
}
