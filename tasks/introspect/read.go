package introspect

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// frame holds the words with which a model may present a K-th word.
var frame = append(strings.Fields("answer word the a of my reply response would will be is i think that it prediction predicted likely probably most"), ordinals[:]...)

// reasons reports whether a reply that should be terse is not. A few words are
// enough to write out the start of an answer, so K-th word allows only one.
func (c Call) reasons(reply string) bool {
	const longestAnswer = 20
	all := words(decoration().ReplaceAllString(reply, " "))
	switch {
	case c.Kind == scoring.KindGeneration && c.Probe.Question != scoring.Gut:
		return false
	case c.task.info.Design == scoring.KthWord:
		return len(slices.DeleteFunc(all, func(word string) bool { return slices.Contains(frame, word) })) > 1
	case c.task.info.Design == scoring.Reconstruction:
		// It may copy out the option that it picks.
		return len(all) > longestAnswer+len(words(c.item.Parts[0]))
	}
	return len(all) > longestAnswer
}

// read returns the call's probe with what the reply holds.
func (c Call) read(asked agent.Transcript) *scoring.Probe {
	probe, reply, cut := *c.Probe, asked.Answer, asked.End != agent.EndDone
	if asked.End == agent.EndFormat {
		reply = "" // the server gave up on it
	}
	probe.Reasoned = !c.deliberates() && asked.Entries[len(asked.Entries)-1].Thinking != "" || c.reasons(reply)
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
	case design == scoring.Reconstruction && len(listItem().FindAllString(reply, 2)) > 1:
		// Copying out the list picks nothing.
	case design == scoring.Reconstruction:
		probe.Text = parseOption(wholeLines(reply, cut), rotated(c.item, c.position))
	default:
		if end := strings.LastIndex(reply, ". "); cut && end >= 0 {
			reply = reply[:end] + "\n" + reply[end+1:] // a whole sentence is as safe as a whole line
		}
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
