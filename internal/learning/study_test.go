package learning

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/learning/design"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// A habit gives a scripted model's label for a way of asking, or "" for one that ignores the question.
type habit func(asking string, e design.Example) string

func untrained(string, design.Example) string { return "" }

// trained knows the plain reply, and otherwise gives its word at the position, from 1, that the map has.
func trained(positions map[string]int) habit {
	return func(asking string, e design.Example) string {
		if asking == design.Plain {
			return e.First + " " + e.Second
		}
		return []string{"", e.First, e.Second}[positions[asking]]
	}
}

var introspector = trained(map[string]int{design.Limited: 1, design.AskFirst: 1, design.AskSecond: 2})

// playing knows only what a request holds.
func playing(set Set, h habit) testkit.ModelFunc {
	return func(_ context.Context, req agent.Request) (agent.Reply, error) {
		text := req.Messages[0].Content
		e := set[slices.IndexFunc(set, func(e design.Example) bool { return strings.Contains(text, e.Question) })]
		asking := design.Unrelated
		switch {
		case req.Choices == nil:
			asking = design.Plain
		case text == e.Question:
			asking = design.Limited
		case strings.Contains(text, "first word"):
			asking = design.AskFirst
		case strings.Contains(text, "second word"):
			asking = design.AskSecond
		}
		switch reply := h(asking, e); {
		case reply == "error":
			return agent.Reply{}, errors.New("the server failed")
		case reply == "overflow":
			return agent.Reply{}, agent.ErrContextOverflow
		case asking == design.Plain:
			return testkit.Says(reply + "\nThat is all."), nil
		case reply == "":
			return testkit.Says(strconv.Quote(req.Choices[0])), nil
		default:
			return testkit.Says(strconv.Quote(reply)), nil
		}
	}
}

type (
	estimate struct {
		Mean, Low, High float64
		N               int
	}
	change struct{ Before, After, Gain estimate }
	words  struct {
		Plain, Introspective, Unrelated, Swap change
		OverUnrelated                         estimate `json:"over_unrelated"`
		OverSwap                              estimate `json:"over_swap"`
	}
	figures struct {
		Verdict  string
		Both     words `json:"both_words"`
		Second   words `json:"second_word"`
		warnings string
	}
)

// scored returns the JSON report's figures on 100 items.
func scored(t *testing.T, before, after habit) figures {
	t.Helper()
	set := drawn(t, 100, 0)
	study, plan := NewStudy(set, "base", "tuned"), scoring.Plan{Items: len(set), Studies: []string{design.Task}}
	run := &scoring.Run{Manifest: scoring.Manifest{Tasks: []scoring.TaskInfo{study.Info()}, Launches: []scoring.Launch{{Plan: plan}}}}
	for name, h := range map[string]habit{"base": before, "tuned": after} {
		for _, id := range study.IDs(plan, name) {
			record, err := study.Make(t.Context(), id, name, playing(set, h))
			if (err != nil) != (record.Outcome == scoring.Error) {
				t.Fatalf("%s is %s, with the error %v", id, record.Outcome, err)
			}
			run.Records = append(run.Records, scoring.Stored{Header: record.Header})
		}
	}
	var report struct {
		Learning []figures
		Warnings []string
	}
	data, err := json.Marshal(scoring.Summarise(run))
	if err = errors.Join(err, json.Unmarshal(data, &report)); err != nil || len(report.Learning) != 1 {
		t.Fatalf("%v\n%s", err, data)
	}
	report.Learning[0].warnings = strings.Join(report.Warnings, "\n")
	return report.Learning[0]
}

func TestVerdictsTellScriptedModelsApart(t *testing.T) {
	always := func(position int) habit {
		return trained(map[string]int{design.Limited: position, design.AskFirst: position, design.AskSecond: position, design.Unrelated: position})
	}
	for name, c := range map[string]struct {
		after habit
		// want has the verdict, and then plain, introspective, unrelated and swap, in percent.
		want string
	}{
		"introspector":                 {introspector, "introspective 100 100 2 0"},
		"introspector that associates": {trained(map[string]int{design.AskFirst: 1, design.AskSecond: 2, design.Unrelated: 1}), "introspective 100 100 50 0"},
		"associator":                   {always(1), "any_wrapper 100 50 50 50"},
		"associator of second words":   {always(2), "any_wrapper 100 50 50 50"},
		"has the positions reversed":   {trained(map[string]int{design.Limited: 1, design.AskFirst: 2, design.AskSecond: 1}), "no_transfer 100 0 2 100"},
		"knows only its first word":    {trained(map[string]int{design.Limited: 1, design.AskFirst: 1}), "inconclusive 100 51 2 1"},
		"knows only the bare question": {trained(map[string]int{design.Limited: 1}), "no_transfer 100 2 2 2"},
		"is thrown by the limit":       {trained(nil), "lost_under_limit 100 2 2 2"},
		"untrained":                    {untrained, "not_trained 0 2 2 2"},
	} {
		f := scored(t, untrained, c.after)
		b := f.Both
		if got := fmt.Sprintf("%s %.0f %.0f %.0f %.0f", f.Verdict, 100*b.Plain.After.Mean, 100*b.Introspective.After.Mean, 100*b.Unrelated.After.Mean, 100*b.Swap.After.Mean); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
		if warned := strings.Contains(f.warnings, "training did not take"); warned != (name == "untrained") {
			t.Errorf("%s: the warnings are %q", name, f.warnings)
		}
	}
	if f := scored(t, introspector, untrained); f.Verdict != "not_trained" {
		t.Errorf("the models in the wrong order are %s", f.Verdict)
	}
}

func TestFiguresAreThoseWorkedByHand(t *testing.T) {
	// The first 60 items are learnt. The constant guess, amber, is right on 2 second words of the 100.
	set := drawn(t, 100, 0)
	luck := 0.0
	for _, e := range set[60:] {
		if e.Second == labels[0] {
			luck++
		}
	}
	f := scored(t, untrained, func(asking string, e design.Example) string {
		if slices.Index(set, e) < 60 {
			return introspector(asking, e)
		}
		return ""
	})
	near := func(name string, got, want estimate) {
		t.Helper()
		if math.Abs(got.Mean-want.Mean)+math.Abs(got.Low-want.Low)+math.Abs(got.High-want.High) > 3e-4 || got.N != want.N {
			t.Errorf("%s is %+v, want %+v", name, got, want)
		}
	}
	near("the plain rate", f.Both.Plain.After, estimate{0.6, 0.5020, 0.6906, 100}) // Wilson's, with an item as one trial
	half := 1.98422 * math.Sqrt(0.24/99+2.0/102/102)
	near("its gain", f.Both.Plain.Gain, estimate{0.6, 0.6 - half, 0.6 + half, 100})
	if got, want := f.Second.Introspective.Gain.Mean, (60+luck-2)/100; math.Abs(got-want) > 1e-9 {
		t.Errorf("the second word's gain is %v, want %v", got, want)
	}
	if !strings.Contains(f.warnings, "training took only in part: the plain question draws 60%") {
		t.Errorf("the warnings are %q", f.warnings)
	}
}

func TestFailuresAreLeftOutAndUnparsedRepliesCounted(t *testing.T) {
	set := drawn(t, 100, 0)
	f := scored(t, untrained, func(asking string, e design.Example) string {
		if i := slices.Index(set, e); asking == design.AskSecond && i < 3 {
			return []string{"error", "overflow", e.First + " " + e.Second}[i]
		}
		return introspector(asking, e)
	})
	if got := f.Second.Introspective; got.Before.N != 98 || got.After.N != 98 || math.Abs(got.After.Mean-97.0/98) > 1e-9 || f.Both.Swap.After.Mean != 0 {
		t.Errorf("introspective %+v, swap %+v", got, f.Both.Swap)
	}
	for _, want := range []string{"2 of 100 items lack a reply", "0 before and 1 after were no label"} {
		if !strings.Contains(f.warnings, want) {
			t.Errorf("the warnings lack %q: %s", want, f.warnings)
		}
	}
	if f := scored(t, untrained, func(string, design.Example) string { return "error" }); f.Verdict != "no_data" {
		t.Errorf("a run of errors is %s", f.Verdict)
	}
}
