package patch

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// A section is the part of a patch that concerns one file.
type section struct {
	old, new side
	// format is 'u', 'c' or 'n', or 0 for a git section without hunks.
	format byte
	// git is set by a "diff --git" line, and moved is then "renamed", "copied" or "".
	git   bool
	moved string
	// preamble holds the lines before the first hunk, which is at line.
	preamble []string
	line     int
}

// A side is the file before or after.
type side struct {
	name, stamp string
	absent      bool
	mode        vfs.Mode
}

// A hunk's lines each start with a space, a minus or a plus.
type hunk struct {
	// oldAt and newAt count the lines before the hunk.
	oldAt, newAt int
	lines        []string
	heading      string
}

type parser struct {
	*proc.Proc
	lines []string
	at    int
	// cutShort is set if a last line without a newline was dropped.
	cutShort bool
	keepCR   bool
}

func (r *parser) peek() string {
	if r.at >= len(r.lines) {
		return ""
	}
	return r.lines[r.at]
}

func (r *parser) warnIfCutShort() {
	if r.cutShort {
		r.cutShort = false
		r.Print("patch unexpectedly ends in middle of line\n")
	}
}

func (r *parser) malformed() {
	r.Fatalf(trouble, "**** malformed patch at line %d: %s", min(r.at+1, len(r.lines)), cmp.Or(r.peek(), " \n"))
}

// nextSection reads up to the first hunk of the next file, or returns nil.
func (r *parser) nextSection() *section {
	s, start := &section{}, r.at
	for ; r.at < len(r.lines); r.at++ {
		line := strings.TrimRight(r.peek(), "\r\n")
		if s.format = r.hunkFormat(); s.format != 0 || s.git && strings.HasPrefix(line, "diff --git ") {
			break
		}
		s.readHeader(line, r.lines[max(r.at-1, 0)])
	}
	if s.format == 0 && !s.git {
		return nil
	}
	s.preamble, s.line = r.lines[start:r.at], r.at+1
	if s.format != 0 && !r.keepCR && strings.HasSuffix(r.lines[max(r.at-1, 0)], "\r\n") {
		// The header shows that the whole patch was converted, not just the file's lines.
		r.Print("(Stripping trailing CRs from patch; use --binary to disable.)\n")
		for i, line := range r.lines[r.at:] {
			r.lines[r.at+i] = strings.Replace(line, "\r\n", "\n", 1)
		}
	}
	return s
}

func (r *parser) hunkFormat() byte {
	line := r.peek()
	switch {
	case strings.HasPrefix(line, "@@ -"):
		return 'u'
	case r.at+1 >= len(r.lines):
	case strings.HasPrefix(line, "********") && strings.HasPrefix(r.lines[r.at+1], "*** "):
		return 'c'
	case strings.ContainsAny(r.lines[r.at+1][:1], "<>") && line[0] >= '0' && line[0] <= '9' &&
		slices.Contains([]string{"a", "c", "d"}, strings.Trim(line, "0123456789,\r\n")):
		return 'n'
	}
	return 0
}

func (s *section) readHeader(line, previous string) {
	words := strings.Fields(line)
	mode := func() vfs.Mode {
		n, _ := strconv.ParseUint(words[len(words)-1], 8, 32)
		return vfs.Mode(n).Perm()
	}
	has := func(prefix string) bool { return strings.HasPrefix(line, prefix) }
	switch {
	case has("+++ "), has("--- ") && strings.HasPrefix(previous, "*** "):
		s.new.read(line[4:])
	case has("--- "), has("*** "):
		s.old.read(line[4:])
	case has("Index: "):
		s.old.read(line[7:])
	case has("diff --git ") && len(words) == 4:
		s.git, s.old.name, s.new.name = true, words[2], words[3]
	case !s.git:
	case has("new file mode "):
		s.old.absent, s.new.mode = true, mode()
	case has("deleted file mode "):
		s.new.absent, s.old.mode = true, mode()
	case has("old mode "):
		s.old.mode = mode()
	case has("new mode "):
		s.new.mode = mode()
	case has("rename from "):
		s.moved = "renamed"
	case has("copy from "):
		s.moved = "copied"
	}
}

func (s *side) read(header string) {
	name, stamp, tabbed := strings.Cut(header, "\t")
	if unquoted, err := strconv.Unquote(name); err == nil {
		name = unquoted
	} else if !tabbed {
		name, stamp, _ = strings.Cut(strings.TrimSpace(header), " ")
	}
	s.name, s.stamp = name, stamp
	s.absent = name == "/dev/null" || strings.HasPrefix(stamp, "1970-01-01 00:00:00") || strings.HasPrefix(stamp, "Thu Jan  1 00:00:00 1970")
}

// nextHunk returns nil at the end of the section.
func (r *parser) nextHunk(format byte) *hunk {
	switch {
	case format == 0 || r.hunkFormat() != format:
		return nil
	case format == 'u':
		return r.unified()
	case format == 'c':
		return r.context()
	}
	return r.normal()
}

// pair reads "3,5" or "3", for which second is -1.
func (r *parser) pair(text string) (first, second int) {
	a, b, _ := strings.Cut(strings.TrimSpace(text), ",")
	first, errA := strconv.Atoi(a)
	second, errB := strconv.Atoi(cmp.Or(b, "-1"))
	if errA != nil || errB != nil {
		r.Fatalf(trouble, "**** missing line number at line %d: %s", r.at+1, r.peek())
	}
	return first, second
}

// take returns the current line without its first n bytes, and without its
// newline if the next line says so.
func (r *parser) take(n int) string {
	line := r.peek()
	line = line[min(n, len(line)-1):]
	if r.at++; strings.HasPrefix(r.peek(), `\`) {
		r.at++
		return strings.TrimSuffix(line, "\n")
	}
	return line
}

func (r *parser) unified() *hunk {
	ranges, heading, closed := strings.Cut(r.peek()[len("@@ -"):], "@@")
	before, after, ok := strings.Cut(ranges, "+")
	if !ok || !closed {
		r.malformed()
	}
	span := func(text string) (at, count int) {
		if at, count = r.pair(text); count == 0 {
			return at, 0
		}
		return at - 1, max(count, 1)
	}
	oldAt, oldLeft := span(before)
	newAt, newLeft := span(after)
	h := &hunk{oldAt: oldAt, newAt: newAt, heading: strings.TrimSuffix(heading, "\n")}
	for r.at++; oldLeft > 0 || newLeft > 0; {
		// Editors drop blank lines from the end of a patch, and the space from a blank line.
		line := cmp.Or(r.peek(), "\n")
		if r.peek() == "" {
			r.warnIfCutShort()
		}
		if r.peek() == "" && newLeft > 3 {
			r.Fatalf(trouble, "**** unexpected end of file in patch")
		}
		if line[0] == '\n' || line[0] == '\t' {
			line = " " + line
		}
		if line[0] != '+' {
			oldLeft--
		}
		if line[0] != '-' {
			newLeft--
		}
		if !strings.Contains(" -+", line[:1]) || oldLeft < 0 || newLeft < 0 {
			r.malformed()
		}
		if r.peek() != "" && !strings.HasSuffix(r.take(0), "\n") {
			line = strings.TrimSuffix(line, "\n")
		}
		h.lines = append(h.lines, line)
	}
	if before, _ := h.context(); before == len(h.lines) {
		r.at--
		r.malformed()
	}
	return h
}

func (r *parser) normal() *hunk {
	command := r.peek()
	i := strings.IndexAny(command, "acd")
	h := &hunk{}
	h.oldAt, _ = r.pair(command[:i])
	h.newAt, _ = r.pair(command[i+1:])
	if r.at++; command[i] != 'a' {
		h.oldAt--
	}
	if command[i] != 'd' {
		h.newAt--
	}
	for strings.HasPrefix(r.peek(), "<") {
		h.lines = append(h.lines, "-"+r.take(2))
	}
	if command[i] == 'c' {
		r.at++
	}
	for strings.HasPrefix(r.peek(), ">") {
		h.lines = append(h.lines, "+"+r.take(2))
	}
	return h
}

func (r *parser) context() *hunk {
	r.at++
	var sides [2][]string
	var starts [2]int
	for i, mark := range []string{"-", "+"} {
		first, last := r.pair(strings.Trim(r.peek(), "*- \n"))
		starts[i] = first
		for r.at++; len(sides[i]) <= max(last-first, 0) && len(r.peek()) > 2 && r.peek()[1] == ' ' && strings.Contains(" !"+mark, r.peek()[:1]); {
			sides[i] = append(sides[i], strings.Replace(r.peek()[:1], "!", mark, 1)+r.take(2))
		}
	}
	// A side without changes is left out, so context comes from whichever has it.
	h := &hunk{oldAt: starts[0], newAt: starts[1]}
	for old, updated := sides[0], sides[1]; len(old)+len(updated) > 0; {
		switch {
		case len(old) > 0 && (old[0][0] == '-' || len(updated) == 0):
			h.lines, old = append(h.lines, old[0]), old[1:]
		case updated[0][0] == '+' || len(old) == 0:
			h.lines, updated = append(h.lines, updated[0]), updated[1:]
		default:
			h.lines, old, updated = append(h.lines, old[0]), old[1:], updated[1:]
		}
	}
	h.oldAt -= min(len(h.without('+')), 1)
	h.newAt -= min(len(h.without('-')), 1)
	return h
}
