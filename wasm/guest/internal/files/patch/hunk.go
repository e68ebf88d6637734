package patch

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// without returns the text of one side: '+' gives the old, and '-' the new.
func (h *hunk) without(mark byte) (text []string) {
	for _, line := range h.lines {
		if line[0] != mark {
			text = append(text, line[1:])
		}
	}
	return text
}

// context counts the unchanged lines at each end.
func (h *hunk) context() (before, after int) {
	for before < len(h.lines) && h.lines[before][0] == ' ' {
		before++
	}
	for after < len(h.lines) && h.lines[len(h.lines)-1-after][0] == ' ' {
		after++
	}
	return before, after
}

func (h *hunk) reversed() *hunk {
	r := &hunk{oldAt: h.newAt, newAt: h.oldAt, heading: h.heading}
	// Additions wait, so that removals still come first.
	var added []string
	for _, line := range h.lines {
		switch line[0] {
		case '-':
			added = append(added, "+"+line[1:])
		case '+':
			r.lines = append(r.lines, "-"+line[1:])
		default:
			r.lines, added = append(append(r.lines, added...), line), nil
		}
	}
	r.lines = append(r.lines, added...)
	return r
}

// unified writes the hunk for a file of rejects.
func (h *hunk) unified(shift int) string {
	span := func(at, count int) string {
		if count == 1 {
			return strconv.Itoa(at + 1)
		}
		return fmt.Sprintf("%d,%d", at+min(count, 1), count)
	}
	return fmt.Sprintf("@@ -%s +%s @@%s\n%s", span(h.oldAt+shift, len(h.without('+'))), span(h.newAt+shift, len(h.without('-'))), h.heading, strings.Join(h.lines, ""))
}

// An editor applies a file's hunks in order.
type editor struct {
	in, out []string
	// done counts the lines of in that have been dealt with.
	done int
	// offset is how far the last hunk was from where it claimed to be.
	offset int
	equal  func(a, b string) bool
}

// locate returns the number of lines before the place where a hunk fits, if up
// to fuzz lines of context at each end are overlooked.
func (e *editor) locate(h *hunk, fuzz int) (at int, found bool) {
	want, guess := h.without('+'), min(max(h.oldAt+e.offset, 0), len(e.in))
	if len(want) == 0 {
		return max(guess, e.done), true
	}
	// Less context at one end means that the hunk was at that end of the file.
	before, after := h.context()
	skipStart, skipEnd := fuzz+before-max(before, after), fuzz+after-max(before, after)
	from, to := max(skipStart, 0), len(want)-max(skipEnd, 0)
	fits := func(at int) bool {
		return at >= 0 && at+before >= e.done && at+to <= len(e.in) && slices.EqualFunc(e.in[at+from:at+to], want[from:to], e.equal)
	}
	switch {
	case skipStart < 0 && h.oldAt <= 0:
		return 0, fits(0)
	case skipEnd < 0:
		return len(e.in) - len(want), fits(len(e.in) - len(want))
	}
	for distance := range len(e.in) + 1 {
		for _, at := range [2]int{guess + distance, guess - distance} {
			if fits(at) {
				return at, true
			}
		}
	}
	return 0, false
}

// growth is the number of lines that the hunks so far have added.
func (e *editor) growth() int { return len(e.out) - e.done }

func (e *editor) apply(h *hunk, at int) {
	e.offset = at - h.oldAt
	for _, line := range h.lines {
		if line[0] != ' ' {
			e.copyTo(at)
		}
		switch line[0] {
		case '+':
			e.out = append(e.out, line[1:])
			continue
		case '-':
			e.done++
		}
		at++
	}
}

func (e *editor) copyTo(at int) {
	if at = min(at, len(e.in)); at > e.done {
		e.out, e.done = append(e.out, e.in[e.done:at]...), at
	}
}

func (e *editor) result() string {
	e.copyTo(len(e.in))
	var text strings.Builder
	for i, line := range e.out {
		if text.WriteString(line); i < len(e.out)-1 && !strings.HasSuffix(line, "\n") {
			text.WriteByte('\n')
		}
	}
	return text.String()
}
