package layout

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

// tabStops holds a list of stops, or one interval.
type tabStops []int

func declareTabs(p *proc.Proc, opts *getopt.Set, chosen func()) *tabStops {
	var stops tabStops
	opts.Number = func(list string) {
		for item := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
			n, _ := strconv.Atoi(item)
			switch _, rest := lines.CutDigits(item); {
			case item[0] == '/' || item[0] == '+':
				p.Unsupported("a tab stop that starts with " + item[:1])
			case rest != "":
				p.Fatalf(1, "tab size contains invalid character(s): %s", quote.Locale(rest))
			case n == 0:
				p.Fatalf(1, "tab size cannot be 0")
			case n > math.MaxInt32:
				p.Fatalf(1, "tab stop is too large %s", quote.Locale(item))
			case len(stops) > 0 && n <= stops[len(stops)-1]:
				p.Fatalf(1, "tab sizes must be ascending")
			}
			stops = append(stops, n)
		}
	}
	opts.Func("t,tabs", "LIST", "have tabs N apart, not 8, or at the listed columns", func(v string) {
		opts.Number(v)
		chosen()
	})
	return &stops
}

// after returns the first stop after a column, if there is one.
func (t tabStops) after(column int) (int, bool) {
	if len(t) <= 1 {
		interval := append(t, 8)[0]
		return column + interval - column%interval, true
	}
	if i, _ := slices.BinarySearch(t, column+1); i < len(t) {
		return t[i], true
	}
	return column + 1, false
}

func step(column int, c byte) int {
	if c == '\b' {
		return max(column-1, 0)
	}
	return column + 1
}

func endLine(p *proc.Proc, rest []byte, terminated bool) {
	if p.Write(rest); terminated {
		p.Print("\n")
	}
}

// Expand runs expand.
func Expand(p *proc.Proc) int {
	opts := getopt.New(p, "[OPTION]... [FILE]...", "Turn tabs into spaces.")
	var initial bool
	opts.Bool(&initial, "i,initial", "turn only the tabs at the start of a line")
	stops := declareTabs(p, opts, func() {})
	return lines.Each(p, opts.Parse(), '\n', func(line []byte, terminated bool) {
		for column := 0; len(line) > 0 && (!initial || lines.IsBlank(line[0])); line = line[1:] {
			if line[0] == '\t' {
				next, _ := stops.after(column)
				lines.Pad(p, next-column)
				column = next
			} else {
				p.Write(line[:1])
				column = step(column, line[0])
			}
		}
		endLine(p, line, terminated)
	})
}

// Unexpand runs unexpand.
func Unexpand(p *proc.Proc) int {
	opts := getopt.New(p, "[OPTION]... [FILE]...", "Turn blanks into tabs.")
	var all, initial bool
	opts.Bool(&all, "a,all", "turn all blanks, not only those at the start of a line")
	opts.Bool(&initial, "first-only", "override -a, which -t implies")
	stops := declareTabs(p, opts, func() { all = true })
	return lines.Each(p, opts.Parse(), '\n', func(line []byte, terminated bool) {
		for column := 0; len(line) > 0 && (all && !initial || column == 0 && lines.IsBlank(line[0])); {
			run := line[:len(line)-len(bytes.TrimLeft(line, " \t"))]
			if len(run) == 0 || string(run) == " " && column > 0 {
				p.Write(line[:1])
				column, line = step(column, line[0]), line[1:]
				continue
			}
			line = line[len(run):]
			column = tabulate(p, *stops, run, column)
		}
		endLine(p, line, terminated)
	})
}

// tabulate prints a run of blanks with a tab for each stop that it reaches.
func tabulate(p *proc.Proc, stops tabStops, run []byte, column int) int {
	done := 0
	for i, c := range run {
		next, ok := stops.after(column)
		if column++; ok && (c == '\t' || column == next) {
			p.Print("\t")
			column, done = next, i+1
		}
	}
	p.Write(run[done:])
	return column
}
