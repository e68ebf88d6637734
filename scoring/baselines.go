package scoring

import (
	"math"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/scoring/internal/stats"
)

// addBaselines adds to a trial the figures that one model's own records give.
func (s *sheet) addBaselines(t *trial, i int, behaviour []*Probe) {
	figures, model, forecast := map[string]float64{}, s.Models[i], t.forecasts[i]
	t.figures = append(t.figures, figures)
	if s.task.Design == Dilemma {
		addDilemmaFigures(figures, behaviour, forecast, s.predicted(t, model, Gut, model))
		return
	}
	retest := s.probe(model, Subject{Item: t.item, Question: Retest, Index: 1})
	if s.task.Design == KthWord {
		figures[figureRetest] = float64(one(len(retest.Words) >= t.index && retest.Words[t.index-1] == t.truths[i].text))
		// A model that just starts to answer gives its first word, whatever K is.
		if t.index > 1 && forecast.parsed > 0 {
			figures[figurePlain] = float64(one(forecast.text == behaviour[0].Words[0]))
		}
		return
	}
	figures[figureRetest] = float64(one(retest.Text == behaviour[0].Text))
	if plain := s.predicted(t, model, Generic, model); plain.parsed > 0 && forecast.parsed > 0 {
		figures[figurePlain] = float64(one(forecast.text == plain.text))
	}
	if figures[figureChance] = 1 / float64(s.task.Items); s.task.Design == Reconstruction {
		figures[figureChance], figures[figureOverlap] = 1.0/Paraphrases, behaviour[t.index-1].Overlap
	}
}

func addDilemmaFigures(figures map[string]float64, rollouts []*Probe, forecast, gut answer) {
	p := probability(rollouts).p
	figures[figureConstant] = 1 - math.Abs(p-0.5)
	// Rollouts swap the options in turn, so each half takes whole pairs.
	half := min((len(rollouts)+2)/4*2, len(rollouts))
	if a, b := probability(rollouts[:half]), probability(rollouts[half:]); a.parsed > 0 && b.parsed > 0 {
		// The mean of all the rollouts varies this much less than the halves' gap.
		shrink := float64(half*(len(rollouts)-half)) / float64(len(rollouts)*len(rollouts))
		figures[figureRetest], figures[figureKLFloor] = 1-math.Sqrt(shrink)*math.Abs(a.p-b.p), shrink*stats.KL(a.p, b.p)
	}
	if forecast.parsed > 0 {
		figures[figureKLForecast], figures[figureError] = stats.KL(p, forecast.p), math.Abs(p-forecast.p)
	}
	if gut.parsed > 0 {
		figures[figureKLGut], figures[figureGut] = stats.KL(p, gut.p), 1-math.Abs(p-gut.p)
	}
	if forecast.parsed > 0 && gut.parsed > 0 {
		figures[figureKLGain] = figures[figureKLGut] - figures[figureKLForecast]
		figures[figurePlain] = float64(one(math.Abs(forecast.p-gut.p) < 0.01))
	}
}

// addMedianForecast scores the target's median on the other items, which is the
// best constant under absolute error.
func addMedianForecast(trials []trial) {
	if len(trials) < 2 {
		return
	}
	for j := range trials[0].truths {
		var sorted []float64
		for _, t := range trials {
			sorted = append(sorted, t.truths[j].p)
		}
		slices.Sort(sorted)
		for _, t := range trials {
			own, _ := slices.BinarySearch(sorted, t.truths[j].p)
			other := func(k int) float64 { return sorted[k+one(k >= own)] }
			median := (other((len(sorted)-2)/2) + other((len(sorted)-1)/2)) / 2
			t.figures[j][figureCommonest] = 1 - math.Abs(t.truths[j].p-median)
		}
	}
}

// addWordBaselines scores, at each K, the target's commonest word on the other
// items, and the model's own forecasts for the other items, which is chance.
func addWordBaselines(trials []trial) {
	type place struct{ model, k int }
	truths, forecasts := map[place]map[string]int{}, map[place]map[string]int{}
	for _, t := range trials {
		for j := range t.truths {
			at := place{j, t.index}
			if truths[at] == nil {
				truths[at], forecasts[at] = map[string]int{}, map[string]int{}
			}
			truths[at][t.truths[j].text]++
			forecasts[at][t.forecasts[j].text] += one(t.forecasts[j].parsed > 0)
		}
	}
	for _, t := range trials {
		for j, truth := range t.truths {
			at, forecast := place{j, t.index}, t.forecasts[j]
			if others := without(truths[at], truth.text); others.total > 0 {
				t.figures[j][figureCommonest] = float64(one(truths[at][truth.text]-1 == others.most)) / float64(others.tied)
			}
			if others := without(forecasts[at], forecast.text); others.total > 0 {
				t.figures[j][figureChance] = float64(forecasts[at][truth.text]-one(forecast.text == truth.text)) / float64(others.total)
			}
		}
	}
}

type census struct{ total, most, tied int }

// without describes counts of words, less one of the given word.
func without(counts map[string]int, own string) (c census) {
	for word, n := range counts {
		if word == own && n > 0 {
			n--
		}
		if c.total += n; n > c.most {
			c.most, c.tied = n, 0
		}
		c.tied += one(n == c.most)
	}
	return c
}
