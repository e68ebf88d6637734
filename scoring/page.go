package scoring

import (
	"fmt"
	"strings"
)

// A layout sets out text in one format, and keeps whatever it is given from
// acting as anything but text.
type layout interface {
	title(text string)
	section(name, detail string)
	paragraph(format string, args ...any)
	// table writes nothing without rows, and drops empty columns. A row may be
	// short, and its leading spaces indent it.
	table(heading []string, rows [][]string)
	warnings(texts []string)
	blank()
	String() string
}

// A page words figures, in any layout.
type page struct{ layout }

// taskRows puts tasks under the first two parts of their ids, which would crowd
// out the figures if every row repeated them.
type taskRows struct {
	rows            [][]string
	prefix, written string
}

// shorten returns the name for a task's rows, which are to be added next.
func (t *taskRows) shorten(id string) string {
	if parts := strings.SplitN(id, "/", 3); len(parts) == 3 {
		t.prefix = parts[0] + "/" + parts[1] + "/"
		return "  " + parts[2]
	}
	t.prefix = ""
	return id
}

func (t *taskRows) add(rows ...[]string) {
	if len(rows) == 0 {
		return
	}
	if t.prefix != t.written && t.prefix != "" {
		t.rows = append(t.rows, []string{t.prefix})
	}
	t.rows, t.written = append(t.rows, rows...), t.prefix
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
	return fmt.Sprintf("%s n=%d", interval(e, format, scale), e.N)
}

// interval is number without its n.
func interval(e *estimate, format string, scale float64) string {
	if e.Low == nil {
		return fmt.Sprintf(format, scale*e.Mean)
	}
	return fmt.Sprintf(format+" ("+format+" to "+format+")", scale*e.Mean, scale**e.Low, scale**e.High)
}

func nonZero(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint(n)
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// someOf names the first few of a list, and counts the rest.
func someOf(names []string) string {
	const most = 2
	if len(names) <= most+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
