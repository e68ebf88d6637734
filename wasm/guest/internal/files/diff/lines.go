package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/attr"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/regex"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

type file struct {
	vfs.Info
	name, content string
	absent        bool
	// lines keep their newlines.
	lines []string
}

func (d *differ) load(f *file) bool {
	if f.absent {
		return true
	}
	data, err := d.ReadInput(f.name)
	f.content = string(data)
	if d.stripCR {
		f.content = strings.ReplaceAll(f.content, "\r\n", "\n")
	}
	f.lines = slices.Collect(strings.Lines(f.content))
	return d.check(err, f.name)
}

func (f *file) binary() bool {
	return strings.Contains(f.content[:min(len(f.content), attr.BlockSize)], "\x00")
}

func (d *differ) compareFiles(a, b *file, inFolder bool) {
	labels := [2]string{a.name, b.name}
	copy(labels[:], d.labels)
	binary := !d.text && (a.binary() || b.binary())
	var changes []change
	if !binary {
		changes = d.changes(a, b)
	}
	same := !slices.ContainsFunc(changes, func(c change) bool { return !c.trivial }) && (!binary || a.content == b.content)
	switch {
	case d.brief && !same:
		d.differf("Files %s and %s differ\n", labels[0], labels[1])
	case binary && !same:
		d.differf("Binary files %s and %s differ\n", labels[0], labels[1])
	case !d.brief && !binary && (!same || d.style == 'y' && !d.hideCommon || d.style == 'D'):
		if inFolder {
			d.Printf("diff%s %s %s\n", d.switches, headerName(labels[0]), headerName(labels[1]))
		}
		d.write(a, b, changes)
	}
	if !same {
		d.Status = max(d.Status, 1)
	} else if d.reportSame {
		d.Printf("Files %s and %s are identical\n", labels[0], labels[1])
	}
}

func (d *differ) changes(a, b *file) []change {
	// Only the lines of context are kept of what the files share at each end.
	shortest, head, tail := min(len(a.lines), len(b.lines)), 0, 0
	for head < shortest && a.lines[head] == b.lines[head] {
		head++
	}
	head = max(head-d.context, 0)
	for head+tail < shortest && a.lines[len(a.lines)-1-tail] == b.lines[len(b.lines)-1-tail] {
		tail++
	}
	tail = max(tail-d.context, 0)
	numbers := map[string]int{}
	number := func(f *file) (numbered []int) {
		for _, line := range f.lines[head : len(f.lines)-tail] {
			key := d.key(line)
			numbers[key] = cmp.Or(numbers[key], len(numbers)+1)
			numbered = append(numbered, numbers[key])
		}
		return numbered
	}
	changes := align(number(a), number(b), d.minimal, d.Yield)
	for i, c := range changes {
		c.old, c.new = span{c.old.from + head, c.old.to + head}, span{c.new.from + head, c.new.to + head}
		c.trivial = !slices.ContainsFunc(a.part(c.old), d.matters) && !slices.ContainsFunc(b.part(c.new), d.matters)
		changes[i] = c
	}
	return changes
}

func (f *file) part(s span) []string { return f.lines[s.from:s.to] }

func isSpace(r rune) bool { return r == ' ' || r >= '\t' && r <= '\r' }

// key returns what counts of a line when it is compared.
func (d *differ) key(line string) string {
	if d.foldCase {
		line = strings.ToLower(line)
	}
	switch {
	case d.allSpace:
		return strings.Join(strings.FieldsFunc(line, isSpace), "")
	case d.spaceAmount:
		// The dot keeps the presence of leading space significant.
		return strings.Join(strings.FieldsFunc("."+line, isSpace), " ")
	case d.trailingSpace:
		return strings.TrimRightFunc(line, isSpace)
	}
	return line
}

func matchesAny(patterns []*regex.Regexp, line string) bool {
	return slices.ContainsFunc(patterns, func(re *regex.Regexp) bool { return re.Match([]byte(strings.TrimSuffix(line, "\n"))) })
}

func (d *differ) matters(line string) bool {
	blank := d.blankLines && d.key(line) == d.key("\n")
	return !blank && !matchesAny(d.ignored, line)
}
