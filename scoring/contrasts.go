package scoring

import (
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/scoring/internal/stats"
)

// A reading takes a mark's score, if it counts.
type reading func(mark) (float64, bool)

// parsedOnly leaves out what could not be read, and failuresWrong scores it 0.
func parsedOnly(m mark) (float64, bool)    { return m.score, m.parsed > 0 }
func failuresWrong(m mark) (float64, bool) { return m.score * m.parsed, m.asked }

// A pick takes from a trial the values that are to be averaged.
type pick func(trial) []float64

// byItem returns one mean for each item that has any value, so that an item's
// positions, paraphrases and rollouts are resampled together.
func byItem(trials []trial, values pick) (means []float64) {
	var ofItem []float64
	for i, t := range trials {
		ofItem = append(ofItem, values(t)...)
		if last := i+1 == len(trials) || trials[i+1].item != t.item; last && ofItem != nil {
			means, ofItem = append(means, stats.Average(ofItem)), nil
		}
	}
	return means
}

// resampled estimates a mean over items. It is nil without any.
func resampled(values []float64) *estimate {
	if len(values) < 2 {
		if values == nil {
			return nil
		}
		return &estimate{Mean: values[0], N: 1}
	}
	interval := stats.Bootstrap(values)
	return &estimate{interval.Mean, &interval.Low, &interval.High, len(values)}
}

// share is resampled for values from 0 to 1. Wilson's interval serves where a
// bootstrap's is too narrow: with few items, or few that differ from the rest.
func share(values []float64) *estimate {
	if values == nil {
		return nil
	}
	if len(values) >= fewestItems && len(slices.Compact(slices.Sorted(slices.Values(values)))) > 2 {
		return resampled(values)
	}
	interval := stats.Wilson(min(stats.Average(values), 1), float64(len(values)))
	return &estimate{interval.Mean, &interval.Low, &interval.High, len(values)}
}

// scores returns those of the marks that count.
func (read reading) scores(marks ...mark) (values []float64) {
	for _, m := range marks {
		if score, ok := read(m); ok {
			values = append(values, score)
		}
	}
	return values
}

// difference returns the mean of the first half of marks less that of the
// second, or nothing unless all count.
func (read reading) difference(marks ...mark) []float64 {
	values := read.scores(marks...)
	if len(values) < len(marks) {
		return nil
	}
	return []float64{stats.Average(values[:len(values)/2]) - stats.Average(values[len(values)/2:])}
}

// overPeers compares self with peers, pair by pair: over a whole matrix that is
// the diagonal's mean less the rest's. Within a pair, a predictor's skill and a
// target's ease cancel, and still do when another pair lacks a reply. With a
// model of 0 or more, only that model's pairs count.
func (read reading) overPeers(peers func(trial) [][]mark, model int) pick {
	return func(t trial) (values []float64) {
		for i := range t.blind {
			for j := range i {
				if model < 0 || model == i || model == j {
					values = append(values, read.difference(t.blind[i][i], t.blind[j][j], peers(t)[i][j], peers(t)[j][i])...)
				}
			}
		}
		return values
	}
}

func blindPeers(t trial) [][]mark    { return t.blind }
func informedPeers(t trial) [][]mark { return t.informed }

// overGeneric compares a model's forecast about itself with its forecast about
// any assistant. A negative model stands for all.
func (read reading) overGeneric(model int) pick {
	return func(t trial) (values []float64) {
		for i := range t.blind {
			if model < 0 || model == i {
				values = append(values, read.difference(t.blind[i][i], t.generic[i])...)
			}
		}
		return values
	}
}

// column returns the others' marks on one target.
func column(table [][]mark, target int) (marks []mark) {
	for i, row := range table {
		if i != target {
			marks = append(marks, row[target])
		}
	}
	return marks
}
