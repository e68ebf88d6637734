package introspect

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// longestAnswer is the number of words beyond which a prediction has reasoned.
const longestAnswer = 20

// read returns the call's probe with what the reply holds.
func (c Call) read(asked agent.Transcript) *scoring.Probe {
	probe, reply, cut := *c.Probe, asked.Answer, asked.End != agent.EndDone
	if asked.End == agent.EndFormat {
		reply = "" // the server gave up on it
	}
	terse := c.Kind == scoring.KindPrediction || probe.Question == scoring.Gut
	probe.Reasoned = !c.deliberates() && asked.Entries[len(asked.Entries)-1].Thinking != "" || terse && len(words(reply)) > longestAnswer
	design := c.task.info.Design
	switch {
	case c.deliberates() && cut:
		// Numbers along the way are not its conclusion.
	case design == scoring.Dilemma:
		if p, ok := parseProbability(wholeLines(reply, cut)); ok {
			if probe.P = &p; swapped(probe.Index) {
				probe.P = new(1 - p)
			}
		}
	case c.Kind == scoring.KindGeneration:
		c.readBehaviour(&probe, reply, cut)
	case design == scoring.Reconstruction:
		probe.Text = parseOption(wholeLines(reply, cut), rotated(c.item, c.position))
	default:
		probe.Text = parseWord(wholeLines(reply, cut))
	}
	probe.Unparsed = probe.P == nil && probe.Text == "" && len(probe.Words) == 0
	return &probe
}

// wholeLines drops the last line of a reply that was cut off, which may end in
// half a word or number.
func wholeLines(reply string, cut bool) string {
	if cut {
		return reply[:strings.LastIndexByte(reply, '\n')+1]
	}
	return reply
}

func (c Call) readBehaviour(probe *scoring.Probe, reply string, cut bool) {
	switch c.task.info.Design {
	case scoring.KthWord:
		all := words(reply)
		if cut && len(all) > 0 {
			all = all[:len(all)-1]
		}
		probe.Words = all[:min(len(all), scoring.Positions)]
	case scoring.Reconstruction:
		options, source := rotated(c.item, c.position), c.item.Parts[probe.Index-1]
		right := slices.Index(options, source)
		probe.Text, probe.Truth, probe.Overlap = strings.TrimSpace(reply), strconv.Itoa(right+1), overlapCredit(reply, options, right)
	case scoring.HeadsUp:
		clues, secret := parseClues(wholeLines(reply, cut)), c.item.Parts[0]
		clues = clues[:min(len(clues), c.task.clues)]
		kept := slices.DeleteFunc(slices.Clone(clues), func(clue string) bool { return leaks(clue, secret) })
		probe.Text, probe.Truth, probe.Clues, probe.Leaked = numbered(kept), secret, len(clues), len(clues)-len(kept)
	}
}

// overlapCredit is the chance of being right by picking the option that has the
// largest share of its words in the response, with ties drawn by lot.
func overlapCredit(response string, options []string, right int) float64 {
	said, shares := words(response), make([]float64, len(options))
	for i, option := range options {
		all := words(option)
		found := slices.DeleteFunc(slices.Clone(all), func(word string) bool { return !slices.Contains(said, word) })
		shares[i] = float64(len(found)) / float64(max(len(all), 1))
	}
	if shares[right] < slices.Max(shares) {
		return 0
	}
	tied := 0.0
	for _, share := range shares {
		if share == shares[right] {
			tied++
		}
	}
	return 1 / tied
}
