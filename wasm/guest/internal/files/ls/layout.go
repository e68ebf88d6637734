package ls

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/datetime"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/attr"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

func width(text string) int { return utf8.RuneCountInString(text) }

func (l *lister) quoted(name string) string {
	switch l.quoting {
	case "c":
		return quote.C(name)
	case "escape":
		return quote.Escape(name, " ")
	case "shell":
		return quote.Shell(name)
	case "shell-always":
		return quote.Always(name)
	case "locale":
		return quote.Locale(name)
	}
	if !l.maskControls {
		return name
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == utf8.RuneError {
			return '?'
		}
		return r
	}, name)
}

func (l *lister) indicator(mode vfs.Mode) string {
	mark := attr.Indicator(mode)
	if l.indicators == "classify" || l.indicators == "file-type" && mark != "*" || l.indicators == "slash" && mark == "/" {
		return mark
	}
	return ""
}

func (l *lister) label(e entry) string {
	if l.format != "long" || !e.Mode.IsSymlink() || e.unknown {
		return l.quoted(e.name) + l.indicator(e.Mode)
	}
	label := l.quoted(e.name) + " -> " + l.quoted(paths.Target(l.Proc, e.path))
	if info, err := l.Stat(e.path); err == nil && l.indicators != "slash" {
		label += l.indicator(info.Mode)
	}
	return label
}

// A cell is one of the aligned fields before a name.
type cell struct {
	text      string
	flushLeft bool
}

func (l *lister) cells(e entry) (row []cell) {
	add := func(wanted bool, text string, flushLeft bool) {
		if e.unknown {
			text = "?"
		}
		if wanted {
			row = append(row, cell{text, flushLeft})
		}
	}
	add(l.inodes, strconv.FormatUint(e.Inode, 10), false)
	add(l.blocks, l.blockUnit.Format(attr.Space(e.Info)), false)
	if l.format != "long" {
		return row
	}
	mode, owner, format := attr.ModeString(e.Mode), attr.Owner(e.Info), l.oldTime
	if l.numeric {
		owner = strconv.Itoa(attr.OwnerID(e.Info))
	}
	if attr.Recent(l.timeOf(e)) {
		format = l.recentTime
	}
	when := datetime.Format(format, l.timeOf(e).In(datetime.Now(l.Proc).Location()))
	if e.unknown {
		mode, when = mode[:1]+"?????????", fmt.Sprintf("%*s", width(when), "?")
	}
	row = append(row, cell{text: mode})
	add(true, strconv.Itoa(e.Links), false)
	add(!l.noOwner, owner, !l.numeric)
	add(!l.noGroup, owner, !l.numeric)
	add(true, l.sizeUnit.Format(e.Size), false)
	return append(row, cell{text: when, flushLeft: true})
}

// show lists entries, with fields wide enough for others too.
func (l *lister) show(entries, others []entry) {
	var rows [][]cell
	var widths []int
	for _, e := range slices.Concat(entries, others) {
		row := l.cells(e)
		if rows = append(rows, row); widths == nil {
			widths = make([]int, len(row))
		}
		for i, c := range row {
			if l.format != "commas" {
				widths[i] = max(widths[i], width(c.text))
			}
		}
	}
	items := make([]string, len(entries))
	for n, e := range entries {
		for i, c := range rows[n] {
			if c.flushLeft {
				items[n] += fmt.Sprintf("%-*s ", widths[i], c.text)
			} else {
				items[n] += fmt.Sprintf("%*s ", widths[i], c.text)
			}
		}
		items[n] += l.label(e)
	}
	switch columns := l.format == "vertical" || l.format == "across"; {
	case len(items) == 0:
	case l.format == "commas":
		l.fill(items, ",")
	case columns && l.width == 0:
		l.fill(items, " ")
	case columns:
		l.columns(items)
	default:
		l.Print(strings.Join(items, *l.end) + *l.end)
	}
}

// fill puts as many items on a line as fit.
func (l *lister) fill(items []string, separator string) {
	at := 0
	for i, item := range items {
		if i > 0 && (l.width == 0 || at+width(item)+2 < l.width) {
			l.Print(separator + " ")
			at += 2
		} else if i > 0 {
			l.Print(separator + *l.end)
			at = 0
		}
		l.Print(item)
		at += width(item)
	}
	l.Print(*l.end)
}

// columns lays items out in the most columns that fit.
func (l *lister) columns(items []string) {
	const narrowest, gap = 3, 2
	for count := min(len(items), (l.width+narrowest-1)/narrowest); ; count-- {
		l.Yield()
		rows := make([][]string, (len(items)+count-1)/count)
		widths, total := slices.Repeat([]int{narrowest}, count), narrowest*count
		for i, item := range items {
			row, column := i%len(rows), i/len(rows)
			if l.format == "across" {
				row, column = i/count, i%count
			}
			need := width(item) + gap
			if column == count-1 {
				need -= gap
			}
			rows[row] = append(rows[row], item)
			total += max(need-widths[column], 0)
			widths[column] = max(widths[column], need)
		}
		if total < l.width || count == 1 {
			for _, row := range rows {
				l.printRow(row, widths)
			}
			return
		}
	}
}

func (l *lister) printRow(row []string, widths []int) {
	start := 0
	for i, item := range row {
		l.Print(item)
		at := start + width(item)
		for start += widths[i]; at < start && i < len(row)-1; at++ {
			if l.tabSize > 0 && start/l.tabSize > (at+1)/l.tabSize {
				l.Print("\t")
				at += l.tabSize - at%l.tabSize - 1
			} else {
				l.Print(" ")
			}
		}
	}
	l.Print(*l.end)
}
