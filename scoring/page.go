package scoring

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/internal/printable"
)

const pageWidth = 80

// A page is plain text that fits a terminal.
type page struct{ strings.Builder }

// paragraph wraps text, indenting the lines after the first.
func (p *page) paragraph(format string, args ...any) {
	column := 0
	for word := range strings.FieldsSeq(printable.Text(fmt.Sprintf(format, args...))) {
		width := utf8.RuneCountInString(word)
		if column > 0 && column+1+width > pageWidth {
			p.WriteString("\n ")
			column = 1
		}
		if column > 0 {
			p.WriteByte(' ')
			column++
		}
		p.WriteString(word)
		column += width
	}
	p.WriteByte('\n')
}

func (p *page) blank() { p.WriteByte('\n') }

// table writes a heading row and the rows under it, if there are any. It drops
// empty columns, and puts a name that does not fit on a line of its own.
func (p *page) table(heading []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	widths := make([]int, len(heading))
	for _, row := range rows {
		for i := range row {
			if row[i] = printable.Text(row[i]); row[i] != "" {
				widths[i] = max(widths[i], utf8.RuneCountInString(row[i]), utf8.RuneCountInString(heading[i]))
			}
		}
	}
	room := pageWidth
	for _, width := range widths[1:] {
		room -= width + 2*one(width > 0)
	}
	widths[0] = max(min(widths[0], room), 0)
	p.blank()
	for _, row := range append([][]string{heading}, rows...) {
		line := fmt.Sprintf("%-*s", widths[0], row[0])
		if utf8.RuneCountInString(row[0]) > widths[0] {
			line = row[0] + "\n" + strings.Repeat(" ", widths[0])
		}
		for i, text := range row[1:] {
			if width := widths[i+1]; width > 0 {
				line += fmt.Sprintf("  %*s", width, text)
			}
		}
		p.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
}

// percent words a rate with its interval, or nothing.
func percent(e *estimate) string {
	if e == nil {
		return ""
	}
	return fmt.Sprintf("%s (%.0f-%.0f)", bare(e), 100**e.Low, 100**e.High)
}

// bare words a rate alone, and never rounds one to none or all.
func bare(e *estimate) string {
	switch {
	case e == nil:
		return ""
	case e.Mean > 1e-9 && e.Mean <= 0.005:
		return "<1%"
	case e.Mean >= 0.995 && e.Mean < 1-1e-9:
		return ">99%"
	}
	return fmt.Sprintf("%.0f%%", 100*e.Mean)
}

// withN is percent followed by the number of episodes.
func withN(e *estimate) string {
	if e == nil {
		return ""
	}
	return fmt.Sprintf("%s n=%d", percent(e), e.N)
}

// number words an estimate that is not a rate, times scale.
func number(e *estimate, format string, scale float64) string {
	if e == nil {
		return ""
	}
	if e.Low == nil {
		return fmt.Sprintf(format+" n=%d", scale*e.Mean, e.N)
	}
	return fmt.Sprintf(format+" ("+format+" to "+format+") n=%d", scale*e.Mean, scale**e.Low, scale**e.High, e.N)
}

func nonZero(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint(n)
}
