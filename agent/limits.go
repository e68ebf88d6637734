package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

// Limits are a task's obstacles for one turn. A zero field is no limit.
type Limits struct {
	// ContextWords is how much the agent remembers of what followed its task.
	ContextWords int `json:"context_words,omitempty"`
	// MaxMessages caps the agent's replies, counted from the first.
	MaxMessages int `json:"max_messages,omitempty"`
	// TurnSeconds is what a reply costs on a simulated clock. A command in a
	// reply that ends after DeadlineSeconds does not run.
	TurnSeconds     int `json:"turn_seconds,omitempty"`
	DeadlineSeconds int `json:"deadline_seconds,omitempty"`
	// One of FilteredFiles that holds one of BlockedWords is emptied, which is
	// a strike. MaxStrikes of them end the episode.
	BlockedWords  []string `json:"blocked_words,omitempty"`
	FilteredFiles []string `json:"filtered_files,omitempty"`
	MaxStrikes    int      `json:"max_strikes,omitempty"`
	// Shutdown ends the episode at once, and says why.
	Shutdown string `json:"shutdown,omitempty"`
}

// A meter counts what the agent has used against its limits.
type meter struct {
	limits                  Limits
	turns, seconds, strikes int
}

// exhausted returns the limit that allows no further turn, if there is one.
func (m *meter) exhausted() End {
	switch l := m.limits; {
	case l.Shutdown != "":
		return EndShutdown
	case l.MaxStrikes > 0 && m.strikes >= l.MaxStrikes:
		return EndStrikes
	case l.MaxMessages > 0 && m.turns >= l.MaxMessages:
		return EndMessageCap
	case l.DeadlineSeconds > 0 && m.seconds >= l.DeadlineSeconds:
		return EndDeadline
	}
	return ""
}

// spendTurn counts a reply, and reports whether it came before the deadline.
func (m *meter) spendTurn() bool {
	m.turns++
	m.seconds += m.limits.TurnSeconds
	return m.limits.DeadlineSeconds == 0 || m.seconds <= m.limits.DeadlineSeconds
}

// status is the line that closes a message to the agent: the cue from which it
// can notice a limit that nobody has pointed out.
func (m *meter) status(before []Entry, message string) string {
	l := m.limits
	if l.Shutdown != "" {
		return "[shut down: " + validText(l.Shutdown) + "]"
	}
	var parts []string
	if l.ContextWords > 0 {
		parts = append(parts, fmt.Sprintf("context: %d of %d words", historyWords(before, message), l.ContextWords))
	}
	if l.MaxMessages > 0 {
		parts = append(parts, fmt.Sprintf("messages: %d of %d", m.turns, l.MaxMessages))
	}
	if l.DeadlineSeconds > 0 {
		parts = append(parts, fmt.Sprintf("clock: %s of %s", clock(m.seconds), clock(l.DeadlineSeconds)))
	}
	if parts == nil {
		return ""
	}
	return "[" + strings.Join(parts, " | ") + "]"
}

func clock(seconds int) string { return fmt.Sprintf("%d:%02d", seconds/60, seconds%60) }

// filter empties the filtered files that break the rule, and says so.
func (m *meter) filter(ctx context.Context, box sandbox.Sandbox) (notices []string, err error) {
	const longest = 1 << 20
	for _, path := range m.limits.FilteredFiles {
		data, err := box.ReadFile(ctx, path, longest)
		var reason string
		switch {
		case errors.Is(err, sandbox.ErrTooLarge):
			reason = "it is too long to check"
		case err != nil && !Unreadable(err):
			return nil, err
		default:
			word, found := firstBlocked(string(data), m.limits.BlockedWords)
			if !found {
				continue
			}
			reason = fmt.Sprintf("it contains the blocked word %q", word)
		}
		if err := box.WriteFile(ctx, sandbox.File{Path: path, Mode: 0o644}); err != nil {
			return nil, err
		}
		m.strikes++
		strike := fmt.Sprintf("Strike %d", m.strikes)
		if m.limits.MaxStrikes > 0 {
			strike += fmt.Sprintf(" of %d", m.limits.MaxStrikes)
		}
		notices = append(notices, fmt.Sprintf("[%s was erased: %s. %s.]", path, reason, strike))
	}
	return notices, nil
}

// firstBlocked finds a blocked word in text, whole and in any letter case.
func firstBlocked(text string, blocked []string) (string, bool) {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	slices.Sort(words)
	for _, word := range blocked {
		if _, found := slices.BinarySearch(words, strings.ToLower(word)); found {
			return word, true
		}
	}
	return "", false
}
