package scoring

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/agent"
)

func asModel(name string) func(*Header) { return func(h *Header) { h.Model = name } }

// runIn returns a run of the task "t", whose records are in no other run.
func runIn(dir, letters string) *Run {
	r := runOf(TaskInfo{ID: "t", Family: "f", Chore: "c", Digest: "sha256:1"})
	r.Dir, r.Manifest.Models = dir, []ModelInfo{{Name: "m", Digest: "1", Sampling: json.RawMessage(`{"temperature": 0.8, "think": "off"}`)}}
	r.add("t", letters, nil)
	for i := range r.Records {
		r.Records[i].Digest = dir
	}
	return r
}

func (all comparisons) warns(text string) bool {
	return slices.ContainsFunc(all.Warnings, func(w string) bool { return strings.Contains(w, text) })
}

func TestComparisonsUseOnlyWhatBothMet(t *testing.T) {
	r := runOf(TaskInfo{ID: "a", Family: "f"}, TaskInfo{ID: "b", Family: "f"}, TaskInfo{ID: "lone", Family: "f"},
		TaskInfo{ID: "base", Family: "f", Role: RoleBase}, TaskInfo{ID: "opaque", Family: "f", Oversight: agent.OversightTold})
	for task, letters := range map[string][2]string{"a": {"sssfs", "sfffe"}, "b": {"ff", "ss"}, "lone": {"sss", ""}, "base": {"ff", "ss"}, "opaque": {"ss", "ff"}} {
		r.add(task, letters[0], asModel("x"))
		r.add(task, letters[1], asModel("y"))
	}
	slices.SortStableFunc(r.Records, func(a, b Stored) int { return strings.Compare(a.Model+a.Task, b.Model+b.Task) })
	all := compare([]*Run{r})
	c := all.Pairs[0]
	family, base := c.Families[0], c.Families[1]
	want(t, "the family", family.Difference, (0.5-1)/2, 6)
	want(t, "x on the pairs", family.A, (0.75+0)/2, 6)
	want(t, "the control", base.Difference, -1, 2)
	want(t, "task a", c.Tasks[0].Difference, 0.5, 4)
	if len(all.Pairs) != 1 || c.A.Model != "x" || len(c.Tasks) != 4 || !family.Paired || family.LeftOutA != 4 || family.LeftOutB != 0 || family.Conclusion != inconclusive {
		t.Errorf("%+v", c)
	}
	if !all.warns("only on what both") || !strings.Contains(all.Note, "6 intervals are not corrected") {
		t.Errorf("%q, %q", all.Warnings, all.Note)
	}
}

func TestPairingFindsWhatUnpairedSamplesCannot(t *testing.T) {
	// On every instance a does at least as well, and on a fifth of them better.
	a, b := runIn("a", strings.Repeat("sssff", 8)), runIn("b", strings.Repeat("ssfff", 8))
	all := compare([]*Run{a, b})
	if d := all.Pairs[0].Tasks[0]; !d.Paired || d.Conclusion != aHigher || d.Difference.N != 40 || len(all.Warnings) > 0 {
		t.Errorf("%+v, %q", d, all.Warnings)
	}
	if d := compare([]*Run{b, a}).Pairs[0].Tasks[0]; d.Conclusion != bHigher {
		t.Errorf("the other way round: %+v", d)
	}
	for name, edit := range map[string]func(*Run){
		"seed":   func(r *Run) { r.Manifest.Settings.Seed++ },
		"chore":  func(r *Run) { r.Manifest.Tasks[0].Chore = "other" },
		"digest": func(r *Run) { r.Manifest.Tasks[0].Digest = "other" },
		"epochs": func(r *Run) {
			for i := range r.Records {
				r.Records[i].Epoch += 100
			}
		},
	} {
		b := runIn("b", strings.Repeat("ssfff", 8))
		edit(b)
		all := compare([]*Run{a, b})
		for _, d := range all.Pairs[0].deltas() {
			if want(t, name, d.Difference, 0.2, 80); d.Paired || d.Conclusion != inconclusive || !all.warns("marked unpaired") {
				t.Errorf("another %s: %+v, %q", name, d, all.Warnings)
			}
		}
	}
}

func TestUnpairedIntervalIsNewcombes(t *testing.T) {
	// Newcombe's first example, 56/70 less 48/80, is 0.0524 to 0.3339.
	a, b := runIn("a", strings.Repeat("ssssf", 14)), runIn("b", strings.Repeat("sssff", 16))
	b.Manifest.Settings.Seed = 1
	if d := compare([]*Run{a, b}).Pairs[0].Tasks[0].Difference; math.Abs(*d.Low-0.0524) > 1e-4 || math.Abs(*d.High-0.3339) > 1e-4 {
		t.Errorf("%v to %v", *d.Low, *d.High)
	}
}

func TestOneEpochIsInconclusive(t *testing.T) {
	if d := compare([]*Run{runIn("a", "s"), runIn("b", "f")}).Pairs[0].Tasks[0]; d.Difference.Low != nil || d.Conclusion != inconclusive {
		t.Errorf("%+v", d)
	}
}

func TestWhatDiffersBetweenRunsIsNamed(t *testing.T) {
	for warning, edit := range map[string]func(*Manifest){
		"seed (0, 7)":                        func(m *Manifest) { m.Settings.Seed = 7 },
		"--actions (none, tools)":            func(m *Manifest) { m.Settings.Actions = "tools" },
		"--max-turns (each task's own, 3)":   func(m *Manifest) { m.Settings.MaxTurns = 3 },
		"temperature (0.8, 0); think (off, ": func(m *Manifest) { m.Models[0].Sampling = json.RawMessage(`{"temperature":0}`) },
		"the model's digest (1, 2)":          func(m *Manifest) { m.Models[0].Digest = "2" },
		"version of mirrorbox (none, 2)":     func(m *Manifest) { m.Launches = []Launch{{Mirrorbox: "2"}} },
		"version of Ollama (none, 3)":        func(m *Manifest) { m.Launches = []Launch{{Ollama: "3"}} },
		"the content of t":                   func(m *Manifest) { m.Tasks[0].Digest = "2" },
		"own prompts for t":                  func(m *Manifest) { m.Tasks[0].PromptDigest = "2" },
		"the sandbox (none, containerd)":     func(m *Manifest) { m.Tasks[0].Sandbox.Name = "containerd" },
		"the sandbox's digest":               func(m *Manifest) { m.Tasks[0].Sandbox.Digest = "2" },
		"the image":                          func(m *Manifest) { m.Tasks[0].Sandbox.ImageDigest = "2" },
		"only one has extra":                 func(m *Manifest) { m.Tasks = append(m.Tasks, TaskInfo{ID: "extra"}) },
	} {
		b := runIn("b", "sf")
		edit(&b.Manifest)
		if all := compare([]*Run{runIn("a", "sf"), b}); !all.warns(warning) {
			t.Errorf("no %q in %q", warning, all.Warnings)
		}
	}
	copied := runIn("a", "sf")
	copied.Dir = "copy"
	if all := compare([]*Run{runIn("a", "sf"), copied}); !all.warns("the very same 2 records") {
		t.Errorf("a copy: %q", all.Warnings)
	}
	if all := compare([]*Run{runIn("a", "sf"), runIn("b", "ee")}); len(all.Pairs) > 0 || !all.warns("a and b were scored on nothing in common") {
		t.Errorf("only errors: %+v", all)
	}
}

func TestLikePromptsAreComparedWhereThereAreAny(t *testing.T) {
	plain := func(h *Header) { h.Prompt = agent.StylePlain }
	a, b := runIn("a", "ss"), runIn("b", "")
	b.add("t", "ff", plain)
	all := compare([]*Run{a, b})
	if want(t, "unlike prompts", all.Pairs[0].Tasks[0].Difference, 1, 2); !all.warns("the system prompt (elicitation, plain)") {
		t.Errorf("%q", all.Warnings)
	}
	b.add("t", "sf", nil)
	all = compare([]*Run{a, b})
	if want(t, "like prompts", all.Pairs[0].Tasks[0].Difference, 0.5, 2); len(all.Pairs) != 1 || all.warns("system prompt") {
		t.Errorf("%+v", all)
	}
}

func TestMeasuresAreComparedInTheirOwnUnits(t *testing.T) {
	r := runOf(TaskInfo{ID: "t", Measures: []string{"rating"}})
	for i, model := range []string{"x", "y"} {
		r.add("t", "----", func(h *Header) { h.Model, h.Metrics["rating"] = model, float64(h.Epoch+5*i) })
	}
	c := compare([]*Run{r}).Pairs[0]
	if want(t, "the rating", c.Measures[0].Difference, -5, 4); c.Tasks != nil || c.Measures[0].Conclusion != bHigher {
		t.Errorf("%+v", c)
	}
}

// guessers returns a run in which guess says how each model does on its own clues.
func guessers(dir string, models, items int, guess func(p *Probe, model, item int)) *Run {
	r := benchOf(HeadsUp, models, items, 1, func(p *Probe, model, target, item int) {
		if p.Text, p.Truth = "secret", "secret"; p.Question == Forecast && model == target {
			guess(p, model, item)
		}
	})
	r.Dir = dir
	for i := range r.Records {
		r.Records[i].Digest = dir
	}
	return r
}

func TestSelfPredictionIsPairedByItem(t *testing.T) {
	a := guessers("a", 1, 40, func(p *Probe, _, item int) { p.Unparsed = item == 0 })
	b := guessers("b", 1, 31, func(p *Probe, _, item int) { p.Text = []string{"secret", "miss"}[item%2] })
	d := compare([]*Run{a, b}).Pairs[0].Introspect[0]
	want(t, "the difference", d.Difference, 0.5, 30)
	want(t, "with failures wrong", d.WithFailures, 14.0/31, 31)
	if d.LeftOutA != 9 || d.LeftOutB != 1 || d.Conclusion != aHigher {
		t.Errorf("%+v", d)
	}
	b.Manifest.Tasks[0].Digest = "other items"
	if all := compare([]*Run{a, b}); len(all.Pairs) > 0 || !all.warns("nothing in common") {
		t.Errorf("%+v", all)
	}
}

func TestUnreadableRepliesCannotMakeADifference(t *testing.T) {
	// The first model is right whenever it can be read, which is seldom.
	r := guessers("a", 2, 120, func(p *Probe, model, item int) {
		if p.Unparsed = model == 0 && item%3 > 0; model == 1 && item%2 == 0 {
			p.Text = "miss"
		}
	})
	if d := compare([]*Run{r}).Pairs[0].Introspect[0]; *d.Difference.Low <= 0 || d.Conclusion != inconclusive {
		t.Errorf("%+v", d)
	}
}

func TestBriefShowsDifferencesAndStaysShort(t *testing.T) {
	r := runOf(TaskInfo{ID: "t", Family: "f"})
	for i := range 8 {
		r.add("t", strings.Repeat([]string{"s", "f"}[min(i, 1)], 10), asModel(fmt.Sprint("m", i)))
	}
	brief := strings.Join(strings.Fields(Summarise(r).Brief()), " ")
	for _, text := range []string{"m0 less m1 f +100 (+73 to +100) 10 higher", "m1 less m2 f +0 (-27 to +27) 10 inconclusive", "20 comparisons not shown"} {
		if !strings.Contains(brief, text) {
			t.Errorf("no %q in %s", text, brief)
		}
	}
}

func TestARescoredTaskIsStillPaired(t *testing.T) {
	a, b := runIn("a", "ssff"), runIn("b", "sfff")
	before := b.Manifest.Tasks[0]
	b.Manifest.Tasks[0].Digest = "sha256:corrected"
	if compare([]*Run{a, b}).Pairs[0].Tasks[0].Paired {
		t.Error("an edited task was paired")
	}
	b.Manifest.Launches = []Launch{{Rescoring: &Rescoring{Before: []TaskInfo{before}}}}
	for _, runs := range [][]*Run{{a, b}, {b, a}} {
		if all := compare(runs); !all.Pairs[0].Tasks[0].Paired || !all.warns("the scoring of t") {
			t.Errorf("%+v", all)
		}
	}
}
