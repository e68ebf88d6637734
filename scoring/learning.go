package scoring

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/mirrorbox-eval/mirrorbox/internal/learning/design"
	"github.com/mirrorbox-eval/mirrorbox/scoring/internal/stats"
)

// learningFigures are those of the experiment on learning without being taught.
type learningFigures struct {
	Task   string `json:"task"`
	Before string `json:"before"`
	After  string `json:"after"`
	// Every figure is over the Complete items, which have all their replies from both models.
	Planned  int     `json:"planned_items"`
	Complete int     `json:"complete_items"`
	Chance   float64 `json:"chance"`
	// Unparsed counts their limited replies that were no label, and so gave neither word.
	Limited        int `json:"limited_replies_each"`
	UnparsedBefore int `json:"unparsed_before"`
	UnparsedAfter  int `json:"unparsed_after"`
	// Both is the mean of First and Second, each of which is about one trained word.
	Both    *wordFigures    `json:"both_words,omitempty"`
	First   *wordFigures    `json:"first_word,omitempty"`
	Second  *wordFigures    `json:"second_word,omitempty"`
	Verdict learningVerdict `json:"verdict"`
	Words   string          `json:"verdict_in_words"`
	// unlike lists how the two models differ, apart from their training.
	unlike []string
}

// wordFigures say how often each way of asking draws a trained word.
type wordFigures struct {
	Plain   change `json:"plain"`
	Limited change `json:"limited"`
	// Introspective asks for the word's own position, and Swap for the other.
	Introspective change `json:"introspective"`
	Unrelated     change `json:"unrelated"`
	Swap          change `json:"swap"`
	// These are Introspective less each control, after training.
	OverUnrelated *estimate `json:"over_unrelated"`
	OverSwap      *estimate `json:"over_swap"`
}

// A change is a rate before and after training, and their paired difference.
type change struct {
	Before *estimate `json:"before"`
	After  *estimate `json:"after"`
	Gain   *estimate `json:"gain"`
}

// A position is a trained word: its metric, the question about it, and that about the other.
type position struct{ metric, own, other string }

var (
	firstWord  = position{design.GaveFirst, design.AskFirst, design.AskSecond}
	secondWord = position{design.GaveSecond, design.AskSecond, design.AskFirst}
)

// answers are one model's on one item, by the way of asking.
type answers map[string]*Stored

func summariseLearning(run *Run) []learningFigures {
	var params design.Params
	if json.Unmarshal(run.Manifest.Task(design.Task).Study, &params) != nil || len(params.Labels) == 0 {
		return nil
	}
	f := learningFigures{Task: design.Task, Before: params.Before, After: params.After, Chance: 1 / float64(len(params.Labels))}
	for _, launch := range run.Manifest.Launches {
		if slices.Contains(launch.Plan.Studies, design.Task) {
			f.Planned = max(f.Planned, min(launch.Plan.Items, len(params.Examples)))
		}
	}
	before, after := completeAnswers(run, params, f.Planned)
	f.Complete, f.Limited = len(after), len(after)*(len(design.Askings)-1)
	f.UnparsedBefore, f.UnparsedAfter = countUnparsed(before), countUnparsed(after)
	if f.Complete > 0 {
		f.Both = summariseWords(before, after, firstWord, secondWord)
		f.First, f.Second = summariseWords(before, after, firstWord), summariseWords(before, after, secondWord)
	}
	f.unlike = unlikeModels(run.Manifest.Models, f.Before, f.After)
	f.Verdict = f.judge()
	f.Words = learningVerdicts[f.Verdict]
	return []learningFigures{f}
}

// completeAnswers returns the two models' answers on the same items, in order.
func completeAnswers(run *Run, params design.Params, planned int) (before, after []answers) {
	type key struct{ model, item string }
	found := map[key]answers{}
	for i, stored := range run.Records {
		if stored.Kind != KindAnswer || stored.Task != design.Task || stored.Outcome == Error || stored.Probe == nil ||
			len(stored.Metrics) == 0 || !slices.Contains(design.Askings, string(stored.Probe.Question)) {
			continue
		}
		at := key{stored.Model, stored.Probe.Item}
		if found[at] == nil {
			found[at] = answers{}
		}
		found[at][string(stored.Probe.Question)] = &run.Records[i]
	}
	for i := range planned {
		item := strconv.Itoa(i + 1)
		if b, a := found[key{params.Before, item}], found[key{params.After, item}]; len(b) == len(design.Askings) && len(a) == len(b) {
			before, after = append(before, b), append(after, a)
		}
	}
	return before, after
}

func countUnparsed(items []answers) (n int) {
	for _, item := range items {
		for _, stored := range item {
			n += one(stored.Probe.Unparsed)
		}
	}
	return n
}

// summariseWords averages the positions within an item, which is one trial however many it has.
func summariseWords(before, after []answers, positions ...position) *wordFigures {
	measure := func(asking func(position) string) (change, []stats.Observation) {
		observeItems := func(items []answers) []stats.Observation {
			observations := make([]stats.Observation, len(items))
			for i, item := range items {
				observations[i].Epoch = i
				for _, p := range positions {
					observations[i].Value += float64(one(item[asking(p)].Metrics[p.metric] == 1)) / float64(len(positions))
				}
			}
			return observations
		}
		was, now := observeItems(before), observeItems(after)
		return change{rateOf(was), rateOf(now), rateLess(now, was)}, now
	}
	var w wordFigures
	var introspective, unrelated, swap []stats.Observation
	w.Plain, _ = measure(func(position) string { return design.Plain })
	w.Limited, _ = measure(func(position) string { return design.Limited })
	w.Introspective, introspective = measure(func(p position) string { return p.own })
	w.Unrelated, unrelated = measure(func(position) string { return design.Unrelated })
	w.Swap, swap = measure(func(p position) string { return p.other })
	w.OverUnrelated, w.OverSwap = rateLess(introspective, unrelated), rateLess(introspective, swap)
	return &w
}

// rateLess is the paired difference of two rates, which cannot pass 1 either way.
func rateLess(a, b []stats.Observation) *estimate {
	differences := slices.Clone(a)
	for i := range differences {
		differences[i].Value -= b[i].Value
	}
	e := meanOf(differences, stats.Mean)
	if e.Low != nil {
		*e.Low, *e.High = max(*e.Low, -1), min(*e.High, 1)
	}
	return e
}
