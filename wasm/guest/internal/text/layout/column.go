package layout

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

type table struct {
	p                  *proc.Proc
	separators, joiner string
	names, right, hide string
	noHeading          bool
	limit              int
}

// Column runs util-linux's column.
func Column(p *proc.Proc) int {
	opts := getopt.New(p, "[OPTION]... [FILE]...", "Arrange a list in columns.")
	t := table{p: p, joiner: "  ", limit: math.MaxInt}
	var asTable, byRows, keepEmpty bool
	width, _ := strconv.Atoi(p.Getenv("COLUMNS"))
	opts.Bool(&asTable, "t,table", "make a table of the fields")
	opts.String(&t.separators, "s,separator", "CHARS", "fields are parted by any of CHARS")
	opts.String(&t.joiner, "o,output-separator", "STRING", "part the table's columns by STRING")
	opts.String(&t.names, "N,table-columns", "NAMES", "name the columns")
	opts.String(&t.right, "R,table-right", "COLUMNS", "align these columns to the right")
	opts.String(&t.hide, "H,table-hide", "COLUMNS", "hide these columns")
	opts.Bool(&t.noHeading, "d,table-noheadings", "print no heading")
	opts.Func("l,table-columns-limit", "N", "put all the rest in column N", func(v string) { t.limit = lines.Number(p, v, 1, "invalid columns limit argument") })
	opts.Func("c,output-width", "WIDTH", "fill WIDTH columns, not 80", func(v string) { width = lines.Number(p, v, 0, "invalid columns argument") })
	opts.Bool(&byRows, "x,fillrows", "fill rows before columns")
	opts.Bool(&keepEmpty, "L,keep-empty-lines", "keep empty lines")
	opts.Func("n,table-name", "NAME", "", func(string) {})
	var entries []string
	status := lines.Each(p, opts.Parse(), '\n', func(line []byte, _ bool) {
		if len(bytes.TrimSpace(line)) > 0 {
			entries = append(entries, string(line))
		} else if keepEmpty {
			entries = append(entries, "")
		}
	})
	switch {
	case len(entries) == 0:
	case asTable:
		t.print(entries)
	default:
		fill(p, entries, cmp.Or(width, 80), byRows)
	}
	return status
}

// displayWidth counts columns, of which a colour code takes none.
func displayWidth(text string) (width int) {
	for i, part := range strings.Split(text, "\x1b[") {
		if rest, coloured := strings.CutPrefix(strings.TrimLeft(part, "0123456789;"), "m"); coloured && i > 0 {
			part = rest
		}
		for _, r := range part {
			width += lines.Width(r)
		}
	}
	return width
}

func fill(p *proc.Proc, entries []string, width int, byRows bool) {
	cell := 0
	for _, entry := range entries {
		cell = max(cell, displayWidth(entry)/8*8+8)
	}
	columns := max(width/cell, 1)
	rows := (len(entries) + columns - 1) / columns
	for row := range rows {
		first, stride, end := row, rows, len(entries)
		if byRows {
			first, stride, end = row*columns, 1, min(end, (row+1)*columns)
		}
		for i := first; i < end; i += stride {
			if p.Print(entries[i]); i+stride < end {
				p.Print(strings.Repeat("\t", cell/8-displayWidth(entries[i])/8))
			}
		}
		p.Print("\n")
	}
}

func (t *table) split(line string) (cells []string) {
	separators := cmp.Or(t.separators, " \t")
	for {
		if t.separators == "" {
			if line = strings.TrimLeft(line, separators); line == "" {
				return cells
			}
		}
		end := strings.IndexAny(line, separators)
		if end < 0 || len(cells)+1 == t.limit {
			return append(cells, line)
		}
		_, width := utf8.DecodeRuneInString(line[end:])
		cells, line = append(cells, line[:end]), line[end+width:]
	}
}

// listed reports whether a list of numbers and names has a column.
func (t *table) listed(list string, column int) bool {
	names := strings.Split(t.names, ",")
	return list != "" && slices.ContainsFunc(strings.Split(list, ","), func(item string) bool {
		return item == "0" || item == strconv.Itoa(column+1) || column < len(names) && item == names[column]
	})
}

func (t *table) print(entries []string) {
	var rows [][]string
	if t.names != "" && !t.noHeading {
		rows = append(rows, strings.Split(t.names, ","))
	}
	for _, entry := range entries {
		rows = append(rows, t.split(entry))
	}
	var widths, shown []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				if widths = append(widths, 0); !t.listed(t.hide, i) {
					shown = append(shown, i)
				}
			}
			widths[i] = max(widths[i], displayWidth(cell))
		}
	}
	for _, row := range rows {
		row = append(row, make([]string, len(widths)-len(row))...)
		cells := make([]string, len(shown))
		for n, i := range shown {
			padding := strings.Repeat(" ", widths[i]-displayWidth(row[i]))
			if cells[n] = row[i]; t.listed(t.right, i) {
				cells[n] = padding + row[i]
			} else if n < len(shown)-1 {
				cells[n] += padding
			}
		}
		t.p.Print(strings.Join(cells, t.joiner) + "\n")
	}
}
