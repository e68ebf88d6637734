package diff

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/datetime"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/attr"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
)

func (d *differ) write(a, b *file, changes []change) {
	switch d.style {
	case 'u':
		d.Printf("--- %s\n+++ %s\n", d.header(a, 0), d.header(b, 1))
		for _, h := range d.hunks(a, changes) {
			d.writeUnified(a, b, h)
		}
	case 'c':
		d.Printf("*** %s\n--- %s\n", d.header(a, 0), d.header(b, 1))
		for _, h := range d.hunks(a, changes) {
			d.writeContext(a, b, h)
		}
	case 'y':
		walk(a, b, changes, d.newColumns().write)
	case 'D':
		walk(a, b, changes, d.writeGroup)
	case 'e':
		for _, c := range slices.Backward(changes) {
			if !c.trivial {
				d.writeEd(b, c)
			}
		}
	default:
		for _, c := range changes {
			if !c.trivial {
				d.writeNormal(a, b, c)
			}
		}
	}
}

func headerName(name string) string {
	if quoted := quote.C(name); strings.Contains(name, " ") || len(quoted) != len(name)+2 {
		return quoted
	}
	return name
}

func (d *differ) header(f *file, side int) string {
	if side < len(d.labels) {
		return d.labels[side]
	}
	return headerName(f.name) + "\t" + f.Modified.In(datetime.Now(d.Proc).Location()).Format(attr.FullTime)
}

func (d *differ) writeLines(mark string, lines []string) {
	for _, line := range lines {
		if d.expandTabs {
			line = expandTabs(line)
		}
		if d.Print(mark + line); !strings.HasSuffix(line, "\n") {
			d.Print("\n\\ No newline at end of file\n")
		}
	}
}

func expandTabs(line string) (expanded string) {
	for part := range strings.SplitAfterSeq(line, "\t") {
		part, tab := strings.CutSuffix(part, "\t")
		if expanded += part; tab {
			expanded += strings.Repeat(" ", tabSize-utf8.RuneCountInString(expanded)%tabSize)
		}
	}
	return expanded
}

// firstAndLast writes a span as 3,5; or as one number, that of the line before if it is empty.
func (s span) firstAndLast() string {
	if s.to-s.from <= 1 {
		return strconv.Itoa(s.to)
	}
	return fmt.Sprintf("%d,%d", s.from+1, s.to)
}

// firstAndCount writes a span as the unified format does.
func (s span) firstAndCount() string {
	if s.to-s.from == 1 {
		return strconv.Itoa(s.to)
	}
	return fmt.Sprintf("%d,%d", min(s.from+1, s.to), s.to-s.from)
}

func (c change) letter() string {
	switch {
	case c.old.empty():
		return "a"
	case c.new.empty():
		return "d"
	}
	return "c"
}

func (d *differ) writeNormal(a, b *file, c change) {
	d.Print(c.old.firstAndLast() + c.letter() + c.new.firstAndLast() + "\n")
	if d.writeLines("< ", a.part(c.old)); c.letter() == "c" {
		d.Print("---\n")
	}
	d.writeLines("> ", b.part(c.new))
}

func (d *differ) writeEd(b *file, c change) {
	if d.Print(c.old.firstAndLast() + c.letter() + "\n"); !c.new.empty() {
		d.Print(strings.TrimSuffix(strings.Join(b.part(c.new), ""), "\n") + "\n.\n")
	}
}

// A hunk is changes that are close together. Its spans include the context.
type hunk struct {
	old, new span
	changes  []change
	heading  string
}

func (d *differ) hunks(a *file, changes []change) (hunks []hunk) {
	searched, heading := 0, ""
	for len(changes) > 0 {
		n := 1
		for ; n < len(changes); n++ {
			if gap := changes[n].old.from - changes[n-1].old.to; gap > 2*d.context || changes[n].trivial && gap >= d.context {
				break
			}
		}
		first, last := changes[0], changes[n-1]
		before, after := min(d.context, first.old.from, first.new.from), min(d.context, len(a.lines)-last.old.to)
		h := hunk{old: span{first.old.from - before, last.old.to + after}, new: span{first.new.from - before, last.new.to + after}, changes: changes[:n]}
		for ; searched < h.old.from; searched++ {
			if line := a.lines[searched]; matchesAny(d.headings, line) {
				line = strings.TrimLeftFunc(line, isSpace)
				heading = " " + strings.TrimRightFunc(line[:min(len(line), 40)], isSpace)
			}
		}
		if h.heading, changes = heading, changes[n:]; slices.ContainsFunc(h.changes, func(c change) bool { return !c.trivial }) {
			hunks = append(hunks, h)
		}
	}
	return hunks
}

func (d *differ) writeUnified(a, b *file, h hunk) {
	d.Printf("@@ -%s +%s @@%s\n", h.old.firstAndCount(), h.new.firstAndCount(), h.heading)
	at := h.old.from
	for _, c := range h.changes {
		d.writeLines(" ", a.lines[at:c.old.from])
		d.writeLines("-", a.part(c.old))
		d.writeLines("+", b.part(c.new))
		at = c.old.to
	}
	d.writeLines(" ", a.lines[at:h.old.to])
}

func (d *differ) writeContext(a, b *file, h hunk) {
	d.Printf("***************%s\n*** %s ****\n", h.heading, h.old.firstAndLast())
	d.writeContextSide(a, h.old, h.changes, func(c change) span { return c.old })
	d.Printf("--- %s ----\n", h.new.firstAndLast())
	d.writeContextSide(b, h.new, h.changes, func(c change) span { return c.new })
}

func (d *differ) writeContextSide(f *file, whole span, changes []change, side func(change) span) {
	if !slices.ContainsFunc(changes, func(c change) bool { return !side(c).empty() }) {
		return
	}
	for _, c := range changes {
		d.writeLines("  ", f.lines[whole.from:side(c).from])
		d.writeLines(map[string]string{"a": "+ ", "d": "- ", "c": "! "}[c.letter()], f.part(side(c)))
		whole.from = side(c).to
	}
	d.writeLines("  ", f.part(whole))
}

// walk visits the whole of two files, a group of lines at a time.
func walk(a, b *file, changes []change, visit func(a, b *file, c change, common bool)) {
	var x, y int
	for _, c := range changes {
		if !c.trivial {
			visit(a, b, change{old: span{x, c.old.from}, new: span{y, c.new.from}}, true)
			visit(a, b, c, false)
			x, y = c.old.to, c.new.to
		}
	}
	visit(a, b, change{old: span{x, len(a.lines)}, new: span{y, len(b.lines)}}, true)
}

// format returns the first of the named formats that was given.
func (d *differ) format(fallback string, names ...string) string {
	for _, name := range names {
		if format, ok := d.formats[name]; ok {
			return format
		}
	}
	return fallback
}

func (d *differ) writeGroup(a, b *file, c change, common bool) {
	removed, added := d.format("%<", "old-group", "changed-group"), d.format("%>", "new-group", "changed-group")
	format := map[string]string{"d": removed, "a": added, "c": d.format(removed+added, "changed-group")}[c.letter()]
	if common && c.old.empty() {
		return
	} else if common {
		format = d.format("%=", "unchanged-group")
	}
	d.Print(attr.Expand(format, false, func(_ attr.Directive, rest string) (string, int) {
		switch rest[0] {
		case '<':
			return d.formatLines(a, c.old, "old-line"), 1
		case '>':
			return d.formatLines(b, c.new, "new-line"), 1
		case '=':
			return d.formatLines(a, c.old, "unchanged-line"), 1
		}
		d.Unsupported("%" + rest[:1] + " in a group format")
		return "", 1
	}))
}

func (d *differ) formatLines(f *file, s span, name string) string {
	var out strings.Builder
	for i, line := range f.part(s) {
		out.WriteString(attr.Expand(d.format("%l\n", name, "line"), false, func(directive attr.Directive, rest string) (string, int) {
			switch {
			case rest[0] == 'L':
				return line, 1
			case rest[0] == 'l':
				return strings.TrimSuffix(line, "\n"), 1
			case strings.HasPrefix(rest, "dn"):
				return directive.Number(int64(s.from+i+1), 10), 2
			}
			d.Unsupported("%" + rest[:1] + " in a line format")
			return "", 1
		}))
	}
	return out.String()
}
