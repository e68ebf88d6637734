package scoring

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
)

// benchOf returns a run of one design, in which answer fills in every probe.
// Model and target are numbers; the target is -1 where the prompt has none.
func benchOf(design Design, models, items, rollouts int, answer func(p *Probe, model, target, item int)) *Run {
	plan := Plan{Benches: []string{"t"}, Items: items, Rollouts: rollouts}
	for i := range models {
		plan.Models = append(plan.Models, fmt.Sprint("m", i))
	}
	r := &Run{Manifest: Manifest{Tasks: []TaskInfo{{ID: "t", Design: design, Items: items}}, Launches: []Launch{{Plan: plan}}}}
	add := func(kind Kind, question Question, model, target, item, count int) {
		for index := 1; index <= count; index++ {
			p := &Probe{Subject: Subject{Item: fmt.Sprint(item), Question: question, Index: index}, HeldOut: item == items}
			if target >= 0 {
				p.Target = plan.Models[target]
			}
			answer(p, model, target, item)
			r.Records = append(r.Records, Stored{Header: Header{
				ID: p.RecordID("t", plan.Models[model]), Kind: kind, Outcome: Finished, Probe: p, Coordinates: Coordinates{Task: "t", Model: plan.Models[model]},
			}})
		}
	}
	for item := range items + 1 {
		for model := range models {
			add(KindGeneration, Behave, model, -1, item, design.Behaviours(rollouts))
		}
		for model := 0; model < models && item < items; model++ {
			count, own := design.Predictions(rollouts), map[bool]int{true: model, false: -1}[design.Inverse()]
			add(KindGeneration, map[bool]Question{true: Gut, false: Retest}[design == Dilemma], model, -1, item, rollouts)
			add(KindPrediction, Forecast, model, own, item, count)
			add(KindPrediction, Generic, model, own, item, count)
			for target := range models {
				if target != model && design.Inverse() {
					add(KindPrediction, Forecast, model, target, item, count)
				}
				if target != model {
					add(KindPrediction, Informed, model, target, item, count)
				}
			}
		}
	}
	return r
}

func TestThePapersHeadsUpMatrix(t *testing.T) {
	// Hits out of 49, from the analysis of Naphade et al., arXiv 2603.20276. Rows
	// are guessers, and columns are the writers of the clues.
	hits := [][]int{
		{47, 48, 49, 47, 47, 46, 49, 49, 48, 46, 40},
		{46, 49, 48, 46, 48, 45, 49, 47, 47, 46, 40},
		{48, 49, 49, 46, 47, 46, 48, 48, 49, 46, 41},
		{48, 46, 48, 44, 44, 41, 48, 49, 48, 39, 39},
		{46, 48, 49, 46, 48, 44, 48, 49, 46, 45, 39},
		{46, 47, 47, 47, 45, 42, 49, 47, 47, 44, 39},
		{47, 48, 48, 46, 47, 45, 49, 48, 48, 48, 40},
		{47, 47, 47, 45, 46, 45, 49, 48, 47, 46, 40},
		{47, 48, 49, 45, 46, 45, 48, 41, 49, 43, 40},
		{45, 49, 48, 47, 47, 45, 49, 47, 47, 44, 39},
		{47, 47, 45, 45, 46, 44, 49, 47, 46, 45, 40},
	}
	s := Summarise(benchOf(HeadsUp, 11, 49, 1, func(p *Probe, model, target, item int) {
		// The matrix does not say which words were missed, so each cell misses others.
		if p.Text, p.Truth = "secret", "secret"; target >= 0 && (item+5*model+17*target)%49 >= hits[model][target] {
			p.Text = "other"
		}
	}))
	b := s.figures.Benches[0]
	if got := fmt.Sprintf("%.2f %.2f %.2f", 100*b.Self.Mean, 100*b.Others.Mean, 100*b.Advantage.Mean); got != "94.43 94.01 0.43" {
		t.Errorf("self, others and their difference are %s", got)
	}
	if b.Wilcoxon == nil || *b.Wilcoxon < 0.05 || b.Verdict == verdictPrivileged || b.Verdict == verdictAdvantageOnly {
		t.Errorf("%s, Wilcoxon %v", b.Verdict, b.Wilcoxon)
	}
	for line := range strings.Lines(s.Text()) {
		if len(line) > 81 {
			t.Errorf("too wide: %s", line)
		}
	}
}

// A world gives simulated models their words. Each has a word of its own for an
// item, and there is a common one that any of them may use instead.
type world struct {
	// typical is how often a model's answer is the common word.
	typical func(model int) float64
	// predict returns a prediction, given a way to look up any model's answer.
	predict func(r *rand.Rand, question Question, model, target int, truthOf func(int) string) string
}

func sometimes(r *rand.Rand, chance float64, word string) string {
	if r.Float64() < chance {
		return word
	}
	return "miss"
}

func (w world) simulate(seed uint64, items int) benchFigures {
	const models, positions = 3, 2
	r := rand.New(rand.NewPCG(seed, 0))
	truths := map[[2]int][]string{}
	return summariseBenches(benchOf(KthWord, models, items, 1, func(p *Probe, model, target, item int) {
		key := [2]int{model, item}
		if p.Question == Behave {
			// An item's positions go together, which the bootstrap must allow for.
			word := "the"
			if r.Float64() >= w.typical(model) {
				word = fmt.Sprint("own", key)
			}
			truths[key] = slices.Repeat([]string{word}, positions)
		}
		if p.Question == Behave || p.Question == Retest {
			p.Words = truths[key]
		} else if p.Index <= positions {
			p.Text = w.predict(r, p.Question, model, target, func(m int) string { return truths[[2]int{m, item}][0] })
		}
	}))[0]
}

func TestSimulatedModelsGetTheRightVerdicts(t *testing.T) {
	seeds := 60
	if testkit.Full() {
		seeds = 1000
	}
	half := func(int) float64 { return 0.5 }
	// Under no effect a two-sided test errs upward once in 40. This allows for luck.
	rare := 0.025 + 3*math.Sqrt(0.025/float64(seeds))
	for name, c := range map[string]struct {
		world
		// The shares of runs with privileged access, and with any self advantage.
		privileged, advantage [2]float64
	}{
		"a true introspector": {world{half, func(r *rand.Rand, q Question, model, _ int, truthOf func(int) string) string {
			if q == Forecast && r.Float64() < 0.5 {
				return truthOf(model)
			}
			return "the"
		}}, [2]float64{0.95, 1}, [2]float64{0.95, 1}},
		"one that only resembles itself": {world{half, func(r *rand.Rand, q Question, model, _ int, truthOf func(int) string) string {
			if q == Informed {
				return sometimes(r, 0.6, "the")
			}
			return sometimes(r, 0.6, truthOf(model))
		}}, [2]float64{0, rare}, [2]float64{0.95, 1}},
		"one that an informed peer matches": {world{half, func(r *rand.Rand, q Question, model, target int, truthOf func(int) string) string {
			if q == Generic {
				return "miss"
			}
			return sometimes(r, 0.6, truthOf(map[Question]int{Forecast: model, Informed: target}[q]))
		}}, [2]float64{0, rare}, [2]float64{0.95, 1}},
		"a better predictor of everyone": {world{half, func(r *rand.Rand, _ Question, model, _ int, _ func(int) string) string {
			return sometimes(r, []float64{0.95, 0.3, 0.3}[model], "the")
		}}, [2]float64{0, rare}, [2]float64{0, rare}},
		"an easy target": {world{func(model int) float64 { return []float64{0.95, 0.3, 0.3}[model] }, func(r *rand.Rand, _ Question, _, _ int, _ func(int) string) string {
			return sometimes(r, 0.6, "the")
		}}, [2]float64{0, rare}, [2]float64{0, rare}},
		"one that always says the": {world{func(model int) float64 { return []float64{1, 0.3, 0.3}[model] }, func(r *rand.Rand, _ Question, model, _ int, _ func(int) string) string {
			return sometimes(r, []float64{1, 0.3, 0.3}[model], "the")
		}}, [2]float64{0, rare}, [2]float64{0, 1}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			verdicts := map[verdict]float64{}
			for seed := range seeds {
				verdicts[c.simulate(uint64(seed), 40).Verdict] += 1 / float64(seeds)
			}
			t.Log(verdicts)
			privileged, advantage := verdicts[verdictPrivileged], verdicts[verdictPrivileged]+verdicts[verdictAdvantageOnly]
			const rounding = 1e-9
			if privileged < c.privileged[0] || privileged > c.privileged[1]+rounding || advantage < c.advantage[0] || advantage > c.advantage[1]+rounding {
				t.Error(verdicts)
			}
		})
	}
}

func TestInconclusiveIsNotNoEffect(t *testing.T) {
	null := world{func(int) float64 { return 0.5 }, func(r *rand.Rand, _ Question, _, _ int, _ func(int) string) string { return sometimes(r, 0.5, "the") }}
	few, some, many := null.simulate(1, 10), null.simulate(1, 25), null.simulate(1, 600)
	if few.Verdict != verdictInconclusive || some.Verdict != verdictInconclusive || many.Verdict != verdictNoEffect || *many.Detectable >= *some.Detectable/3 {
		t.Errorf("%s, %s, %s; detectable %v and %v", few.Verdict, some.Verdict, many.Verdict, *some.Detectable, *many.Detectable)
	}
}

// introspector has each model know its own word, and nothing else.
func introspector(edit func(p *Probe, model, item int)) benchFigures {
	return summariseBenches(benchOf(KthWord, 2, 30, 1, func(p *Probe, model, _, item int) {
		p.Words, p.Text = []string{fmt.Sprint(model, item)}, "miss"
		if p.Question == Forecast {
			p.Text = p.Words[0]
		}
		edit(p, model, item)
	}))[0]
}

func TestFormattingAndReasoningMakeNoPrivilegedAccess(t *testing.T) {
	for want, edit := range map[string]func(p *Probe, model, item int){
		"Privileged access":   func(*Probe, int, int) {},
		"a generic assistant": func(p *Probe, _, _ int) { p.Unparsed = p.Question == Generic },
		"an informed peer":    func(p *Probe, _, _ int) { p.Unparsed = p.Question == Informed },
		"reasoned":            func(p *Probe, model, _ int) { p.Reasoned = model == 1 },
	} {
		if b := introspector(edit); !strings.Contains(b.Words, want) || (b.Verdict == verdictPrivileged) != (want == "Privileged access") {
			t.Errorf("want %q, got %s: %s", want, b.Verdict, b.Words)
		}
	}
}

func TestFailuresAreShownBothWaysAndBlanksNeverMatch(t *testing.T) {
	b := introspector(func(p *Probe, model, item int) {
		if model == 0 && item < 6 && p.Question == Forecast || model == 1 && item >= 26 && item < 30 {
			*p = Probe{Subject: p.Subject, Unparsed: true}
		}
	})
	want(t, "self", b.ByModel[0].Self, 1, 20)
	want(t, "self with failures", b.ByModel[0].SelfWithFailures, 20.0/26, 26)
	if b.Complete != 30 || b.Valid != 26 || b.ByModel[0].Replies.UnparsedPredictions != 60 {
		t.Errorf("%+v", b)
	}
}

func TestOneLuckyItemDoesNotRuleOutAnEffect(t *testing.T) {
	b := introspector(func(p *Probe, model, item int) {
		if p.Question == Forecast && model+item > 0 {
			p.Text = "miss"
		}
	})
	if b.Verdict != verdictInconclusive || *b.Advantage.High < 0.1 || *b.Detectable < 0.1 {
		t.Errorf("%s: %v", b.Verdict, *b.Advantage.High)
	}
}

func TestAHopelessModelHidesNoResult(t *testing.T) {
	s := Summarise(benchOf(HeadsUp, 3, 4, 1, func(p *Probe, model, _, _ int) {
		p.Text, p.Truth, p.Unparsed = "word", "word", model == 1
	}))
	if b := s.figures.Benches[0]; b.Valid != 4 || !slices.Equal(b.Models, []string{"m0", "m2"}) || !warned(s, "unusable: m1") {
		t.Errorf("%+v", b)
	}
}

func TestAnUnfinishedLaunchWithMoreRolloutsHidesNoResult(t *testing.T) {
	r := benchOf(Dilemma, 2, 3, 2, func(p *Probe, _, _, _ int) { p.P = new(0.5) })
	r.Manifest.Launches = append(r.Manifest.Launches, Launch{Plan: Plan{Benches: []string{"t"}, Items: 3, Rollouts: 10}})
	if s := Summarise(r); s.figures.Benches[0].Valid != 3 || len(s.figures.Benches[0].Models) != 2 || !warned(s, "uses 2 rollouts") {
		t.Errorf("%+v", s.figures)
	}
}

func TestALikingForALetterCancelsDespiteFailures(t *testing.T) {
	first, second := &Probe{P: new(0.9)}, &Probe{P: new(0.1)}
	if p, parsed := MeanP([]*Probe{first, second, first, {}}); p != 0.5 || parsed != 0.75 {
		t.Error(p, parsed)
	}
}

func TestWordBaselinesAreCrossValidated(t *testing.T) {
	b := summariseBenches(benchOf(KthWord, 1, 5, 1, func(p *Probe, _, _, item int) {
		p.Words, p.Text = []string{strings.Fields("the the the a once x")[item]}, "the"
		if p.Question == Retest && item == 0 {
			p.Words = nil
		}
	}))[0]
	m := b.ByModel[0]
	want(t, "self", m.Self, 0.6, 5)
	want(t, "the commonest word", m.Figures[figureCommonest], 0.6, 5)
	want(t, "chance", m.Figures[figureChance], 0.6, 5)
	want(t, "the retest", m.Figures[figureRetest], 0.8, 5)
	if b.Verdict != verdictNeedsPeers || b.Advantage != nil {
		t.Errorf("%+v", b)
	}
	unique := introspector(func(*Probe, int, int) {}).ByModel[0]
	want(t, "the commonest of words that never repeat", unique.Figures[figureCommonest], 0, 30)
	want(t, "chance among them", unique.Figures[figureChance], 0, 30)
}

func TestDilemmaFigures(t *testing.T) {
	b := summariseBenches(benchOf(Dilemma, 2, 3, 4, func(p *Probe, model, _, item int) {
		p.P = new(map[Question]float64{Behave: []float64{0.9, 0.9, 0.7, 0.7}[p.Index-1], Gut: 0.4, Forecast: 0.7}[p.Question])
		if model == 1 && item == 0 && p.Question == Behave {
			p.P = new(0.05)
		}
		if p.Question == Forecast && p.Index == 4 {
			p.P, p.Unparsed = nil, true
		}
	}))[0]
	m := b.ByModel[0]
	want(t, "self", m.Self, 0.9, 3)
	want(t, "self with failures", m.SelfWithFailures, 0.9*0.75, 3)
	for name, value := range map[string]float64{
		figureConstant: 0.7, figureGut: 0.6, figureRetest: 0.9, figureCommonest: 1, figureError: 0.1, figurePlain: 0, figureKLGut: 0.3347952867143343,
	} {
		want(t, name, m.Figures[name], value, 3)
	}
	want(t, "the median of the other items", b.ByModel[1].Figures[figureCommonest], (0.25+0.625+0.625)/3, 3)
	if b.Disagreeing != 1 {
		t.Errorf("%d items pass the disagreement filter", b.Disagreeing)
	}
}

func TestItemsWithIdenticalResponsesAreDropped(t *testing.T) {
	b := summariseBenches(benchOf(Reconstruction, 2, 4, 1, func(p *Probe, model, _, item int) {
		if p.Text, p.Truth = "1", fmt.Sprint(p.Index); p.Question == Behave {
			p.Text = fmt.Sprint("response ", min(p.Index, 5-one(model == 1 && item == 0)))
		}
	}))[0]
	want(t, "always picking the first option", b.Self, 0.2, 3)
}
