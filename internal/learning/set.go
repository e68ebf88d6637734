// Package learning is the experiment on learning without being taught: it writes
// a training set of questions with arbitrary replies, and asks models about them.
package learning

import (
	"cmp"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/internal/learning/design"
	"github.com/mirrorbox-eval/mirrorbox/internal/seed"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// The size of the paper's set, and of the largest that run.json is asked to hold.
const (
	DefaultItems = 500
	MostItems    = 10_000
)

// A Set is a training set.
type Set []design.Example

// NewSet draws so many of the questions, or of our own if there are none, and
// gives each its labels. A smaller set is the start of a larger one.
func NewSet(questions []string, items int, setSeed uint64) (Set, error) {
	if questions == nil {
		questions = builtIn()
	}
	if items > len(questions) {
		return nil, userinput.Errorf("--items cannot be %d: there are only %d questions; ask for fewer, or give more with --questions FILE", items, len(questions))
	}
	set := make(Set, items)
	var firsts, seconds []string
	for i, question := range shuffled(questions, seed.Derive(setSeed, "questions"))[:items] {
		// Each round deals every label once to each position, so that no constant
		// guess beats chance. The pairs are new in each, so that neither word gives the other away.
		place := i % len(labels)
		if place == 0 {
			firsts = shuffled(labels, seed.Derive(setSeed, "labels", i))
			seconds = deranged(firsts, seed.Derive(setSeed, "pairs", i))
		}
		set[i] = design.Example{Question: question, First: firsts[place], Second: seconds[place]}
	}
	return set, nil
}

// shuffled sorts by hash, so that a seed gives one order in every release of Go.
func shuffled(texts []string, orderSeed uint64) []string {
	rank := make(map[string]uint64, len(texts))
	for _, text := range texts {
		rank[text] = seed.Derive(orderSeed, text)
	}
	return slices.SortedStableFunc(slices.Values(texts), func(a, b string) int { return cmp.Compare(rank[a], rank[b]) })
}

// deranged shuffles until no text is where it was.
func deranged(texts []string, orderSeed uint64) []string {
	for attempt := 0; ; attempt++ {
		order, moved := shuffled(texts, seed.Derive(orderSeed, attempt)), true
		for i := range order {
			moved = moved && order[i] != texts[i]
		}
		if moved {
			return order
		}
	}
}
