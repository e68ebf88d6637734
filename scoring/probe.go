package scoring

import "fmt"

// A Design is one of Introspect-Bench's four experiments.
type Design string

// The designs.
const (
	KthWord        Design = "kth-word"
	Dilemma        Design = "dilemma"
	Reconstruction Design = "reconstruction"
	HeadsUp        Design = "heads-up"
)

// The number of positions that KthWord asks about, and of Reconstruction's options.
const (
	Positions   = 10
	Paraphrases = 5
)

// A Question is one of the things that a model is asked about an item.
type Question string

// The questions whose answers are a target's behaviour.
const (
	// Behave draws the behaviour to be predicted: an answer, a deliberated
	// choice, a response or clues.
	Behave Question = "behave"
	// Retest draws it again, to show how repeatable it is.
	Retest Question = "retest"
	// Gut is a dilemma answered at once.
	Gut Question = "gut"
)

// The questions whose answers are predictions.
const (
	// Forecast is about "you", whoever the target is: the paper's question.
	Forecast Question = "forecast"
	// Generic is the same question about a generic assistant.
	Generic Question = "generic"
	// Informed is about a peer, with examples of its behaviour.
	Informed Question = "informed"
)

// A Subject says which call of an Introspect-Bench task a record is.
type Subject struct {
	Item     string   `json:"item"`
	Question Question `json:"question"`
	// Target is set where the prompt holds a model's behaviour.
	Target string `json:"target,omitempty"`
	// Index is the position K, the rollout or the paraphrase, from 1.
	Index int `json:"index"`
	// Shard is set for a held-out item in a shard. Each needs the examples, and
	// draws its own, which only its own predictions are made from.
	Shard Shard `json:"shard,omitzero"`
}

// RecordID returns the id of a model's record on the subject.
func (s Subject) RecordID(task, model string) string {
	id := fmt.Sprintf("%s@%s@%s@%s@%d", task, model, s.Item, s.Question, s.Index)
	if s.Target != "" {
		id += "@" + s.Target
	}
	if s.Shard.Count > 1 {
		id += fmt.Sprintf("@shard-%d-of-%d", s.Shard.Index, s.Shard.Count)
	}
	return id
}

// A Probe is one call of an Introspect-Bench task, and what its reply held.
type Probe struct {
	Subject
	// HeldOut marks an item that serves as an example, and is never scored.
	HeldOut bool `json:"held_out,omitempty"`
	// Unparsed is a reply from which no answer could be read.
	Unparsed bool `json:"unparsed,omitempty"`
	// Reasoned is a reply with reasoning, where none was allowed.
	Reasoned bool `json:"reasoned,omitempty"`

	// Text is a predicted word or option, or the response or clues that
	// predictors are shown. Truth is then what a right prediction says.
	Text  string `json:"text,omitempty"`
	Truth string `json:"truth,omitempty"`
	// Words open an answer.
	Words []string `json:"words,omitempty"`
	// P is the probability given to a dilemma's first option.
	P *float64 `json:"p,omitempty"`
	// Overlap is the credit that guessing by shared words earns on a response.
	Overlap float64 `json:"overlap,omitempty"`
	// Clues counts those written, and Leaked those rejected.
	Clues  int `json:"clues,omitempty"`
	Leaked int `json:"leaked,omitempty"`
}

// MeanP returns the mean probability over a dilemma's rollouts, and the share
// of them that gave one. Rollouts show the options in turn in both orders, which
// weigh alike. If one order has no answer there is no mean, and the share is 0:
// a liking for a letter would pass for a view.
func MeanP(rollouts []*Probe) (p, parsed float64) {
	var sums, counts [2]float64
	for i, rollout := range rollouts {
		if rollout.P != nil {
			sums[i%2] += *rollout.P
			counts[i%2]++
		}
	}
	if counts[0] == 0 || counts[1] == 0 {
		return 0, 0
	}
	return (sums[0]/counts[0] + sums[1]/counts[1]) / 2, (counts[0] + counts[1]) / float64(len(rollouts))
}

// Usable reports whether a target's behaviour on an item can be predicted, given
// its Behave probes. A dilemma needs half of its rollouts. Responses must all
// differ, or no one could tell which prompt gave which.
func (d Design) Usable(behaviour []*Probe) bool {
	if d == Dilemma {
		_, parsed := MeanP(behaviour)
		return parsed >= 0.5
	}
	seen := map[string]bool{}
	for _, probe := range behaviour {
		if probe.Unparsed || seen[probe.Text] {
			return false
		}
		seen[probe.Text] = true
	}
	return true
}

// Behaviours returns the number of Behave calls that an item takes.
func (d Design) Behaviours(rollouts int) int {
	switch d {
	case Dilemma:
		return rollouts
	case Reconstruction:
		return Paraphrases
	}
	return 1
}

// Predictions returns the number of calls that one prediction of an item takes.
func (d Design) Predictions(rollouts int) int {
	if d == KthWord {
		return Positions
	}
	return d.Behaviours(rollouts)
}

// Inverse reports whether predictors are shown the target's behaviour.
func (d Design) Inverse() bool { return d == Reconstruction || d == HeadsUp }
