package scoring

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/internal/printable"
)

const terminalWidth = 80

// A terminal is a layout of plain text, in which no line is too wide.
type terminal struct{ strings.Builder }

func (t *terminal) blank() {
	if text := t.String(); text != "" && !strings.HasSuffix(text, "\n\n") {
		t.WriteByte('\n')
	}
}

func (t *terminal) title(text string) {
	t.blank()
	t.paragraph("== %s ==", text)
}

func (t *terminal) section(name, detail string) {
	t.blank()
	t.paragraph("%s: %s", name, detail)
}

func (t *terminal) warnings(texts []string) {
	if len(texts) > 0 {
		t.blank()
	}
	for _, text := range texts {
		t.paragraph("warning: %s", text)
	}
}

// paragraph wraps text, indenting the lines after the first.
func (t *terminal) paragraph(format string, args ...any) {
	const indent = "  "
	column := 0
	for whole := range strings.FieldsSeq(printable.Text(fmt.Sprintf(format, args...))) {
		for _, word := range printable.Break(whole, terminalWidth-len(indent)) {
			width := printable.Width(word)
			if column > 0 && column+1+width > terminalWidth {
				t.WriteString("\n" + indent)
				column = len(indent)
			} else if column > 0 {
				t.WriteByte(' ')
				column++
			}
			t.WriteString(word)
			column += width
		}
	}
	t.WriteByte('\n')
}

// table puts a name that does not fit on a line of its own, and the columns
// that do not fit in a further table.
func (t *terminal) table(heading []string, rows [][]string) {
	const gap, leastForNames = 2, 4
	rows = tidy(heading, rows)
	if rows == nil {
		return
	}
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, text := range row {
			row[i] = strings.Repeat(" ", indentOf(text)) + printable.Line(text)
			widths[i] = max(widths[i], printable.Width(row[i]))
		}
	}
	for first := 1; ; {
		room, last := terminalWidth, first
		for ; last < len(widths) && (last == first || room-gap-widths[last] >= leastForNames); last++ {
			room -= gap + widths[last]
		}
		names := max(min(widths[0], room), 0)
		t.blank()
		for _, row := range rows {
			line := row[0]
			if printable.Width(line) > names {
				t.line(line)
				line = ""
			}
			line += strings.Repeat(" ", names-printable.Width(line))
			for i, text := range row[first:last] {
				line += strings.Repeat(" ", gap+widths[first+i]-printable.Width(text)) + text
			}
			t.line(line)
		}
		if first = last; first == len(widths) {
			return
		}
	}
}

func (t *terminal) line(text string) {
	if text = strings.TrimRight(text, " "); text != "" {
		t.WriteString(strings.Join(printable.Break(text, terminalWidth), "\n") + "\n")
	}
}

// tidy returns the heading and the rows, all of one length and without the
// columns that are empty. It is nil without rows.
func tidy(heading []string, rows [][]string) [][]string {
	if len(rows) == 0 {
		return nil
	}
	all := make([][]string, 1+len(rows))
	for i, name := range heading {
		if i > 0 && !slices.ContainsFunc(rows, func(row []string) bool { return i < len(row) && row[i] != "" }) {
			continue
		}
		all[0] = append(all[0], name)
		for j, row := range rows {
			text := ""
			if i < len(row) {
				text = row[i]
			}
			all[1+j] = append(all[1+j], text)
		}
	}
	return all
}

func indentOf(text string) int { return len(text) - len(strings.TrimLeft(text, " ")) }
