package text

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

type joiner struct {
	*pairing
	key                       [2]int
	orphans                   [2]bool
	onlyOrphans, fold, header bool
	// separator is "" for runs of blanks.
	separator, filler string
	// format lists the output fields. With auto, the first lines set widths.
	format []joinField
	auto   bool
	widths [2]int

	// current holds each file's next row, which is nil at its end.
	current [2][]string
	numbers [2]int
}

// A joinField is a field of one side, or the key if side is negative.
type joinField struct{ side, field int }

func join(p *proc.Proc) int {
	opts := getopt.New(p, "[OPTION]... FILE1 FILE2", "Join the lines of two sorted files on a common field.")
	j := joiner{pairing: newPairing(p, opts)}
	side := func(v string) int {
		if v != "1" && v != "2" {
			p.Fatalf(1, "invalid field number: %s", quote.Locale(v))
		}
		return int(v[0] - '1')
	}
	opts.Func("1", "FIELD", "join on this field of FILE1", func(v string) { j.key[0] = j.fieldNumber(v) })
	opts.Func("2", "FIELD", "join on this field of FILE2", func(v string) { j.key[1] = j.fieldNumber(v) })
	opts.Func("j", "FIELD", "join on this field of both", func(v string) { j.key = [2]int{j.fieldNumber(v), j.fieldNumber(v)} })
	opts.Func("a", "FILENUM", "also print that file's unpaired lines", func(v string) { j.orphans[side(v)] = true })
	opts.Func("v", "FILENUM", "print only that file's unpaired lines", func(v string) { j.orphans[side(v)], j.onlyOrphans = true, true })
	opts.String(&j.filler, "e", "STRING", "print STRING for a missing field")
	opts.Bool(&j.fold, "i,ignore-case", "ignore case")
	opts.Bool(&j.header, "header", "pair the first lines without comparing them")
	opts.Func("o", "FORMAT", "print these fields, as in 0,1.2,2.3, or auto", j.addFormat)
	opts.Func("t", "CHAR", "fields are parted by CHAR", func(v string) {
		if j.separator = cmp.Or(strings.Replace(v, `\0`, "\x00", 1), "\n"); len(j.separator) > 1 {
			p.Fatalf(1, "multi-character tab %s", quote.Locale(v))
		}
	})
	return j.run(opts, j.merge)
}

func (j *joiner) fieldNumber(text string) int {
	n, _ := strconv.Atoi(text)
	if n < 1 {
		j.p.Fatalf(1, "invalid field number: %s", quote.Locale(text))
	}
	return n - 1
}

func (j *joiner) addFormat(list string) {
	for spec := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		switch file, field, dotted := strings.Cut(spec, "."); {
		case spec == "auto":
			j.auto = true
		case spec == "0":
			j.format = append(j.format, joinField{side: -1})
		case spec[0] < '0' || spec[0] > '2':
			j.p.Fatalf(1, "invalid file number in field spec: %s", quote.Locale(spec))
		case !dotted || file != "1" && file != "2":
			j.p.Fatalf(1, "invalid field specifier: %s", quote.Locale(spec))
		default:
			j.format = append(j.format, joinField{int(file[0] - '1'), j.fieldNumber(field)})
		}
	}
}

func fieldOf(row []string, field int) string {
	if field < len(row) {
		return row[field]
	}
	return ""
}

func (j *joiner) keyOf(side int, row []string) string {
	if j.fold {
		return lines.Upper(fieldOf(row, j.key[side]))
	}
	return fieldOf(row, j.key[side])
}

// take returns a file's current row, and reads the next.
func (j *joiner) take(side int) []string {
	taken := j.current[side]
	j.current[side] = nil
	line, ok := j.next(side)
	if !ok {
		return taken
	}
	row := []string{}
	if j.separator != "" && line != "" {
		row = strings.Split(line, j.separator)
	} else if row = append(row, strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' })...); len(row) > 0 && lines.IsBlank(line[len(line)-1]) {
		row = append(row, "")
	}
	j.current[side] = row
	if j.numbers[side]++; j.keyOf(side, row) < j.keyOf(side, taken) && (!j.header || j.numbers[side] > 2) {
		j.disorder(side, "%s:%d: is not sorted: %s", j.names[side], j.numbers[side], line)
	}
	return taken
}

func (j *joiner) merge() {
	for side := range 2 {
		j.take(side)
		j.widths[side] = len(j.current[side])
	}
	if j.header && (j.current[0] != nil || j.current[1] != nil) {
		j.print([2][]string{j.take(0), j.take(1)})
	}
	for j.current[0] != nil && j.current[1] != nil {
		switch a, b := j.keyOf(0, j.current[0]), j.keyOf(1, j.current[1]); {
		case a < b:
			j.skip(0)
			j.unpaired = true
		case a > b:
			j.skip(1)
			j.unpaired = true
		default:
			j.pairAll(a)
		}
	}
	for side := range 2 {
		for j.current[side] != nil {
			j.skip(side)
		}
	}
}

func (j *joiner) skip(side int) {
	var rows [2][]string
	if rows[side] = j.current[side]; j.orphans[side] {
		j.print(rows)
	}
	j.take(side)
}

func (j *joiner) pairAll(key string) {
	var groups [2][][]string
	for side := range 2 {
		for j.current[side] != nil && j.keyOf(side, j.current[side]) == key {
			groups[side] = append(groups[side], j.take(side))
		}
	}
	if j.onlyOrphans {
		return
	}
	for _, a := range groups[0] {
		for _, b := range groups[1] {
			j.print([2][]string{a, b})
		}
	}
}

func (j *joiner) print(rows [2][]string) {
	format := j.format
	if format == nil {
		format = []joinField{{side: -1}}
		for side, width := range j.widths {
			if !j.auto {
				width = len(rows[side])
			}
			for field := range width {
				if field != j.key[side] {
					format = append(format, joinField{side, field})
				}
			}
		}
	}
	cells := make([]string, len(format))
	for i, f := range format {
		if f.side < 0 && rows[0] != nil {
			f = joinField{0, j.key[0]}
		} else if f.side < 0 {
			f = joinField{1, j.key[1]}
		}
		cells[i] = cmp.Or(fieldOf(rows[f.side], f.field), j.filler)
	}
	lines.Print(j.p, []byte(strings.Join(cells, cmp.Or(j.separator, " "))), *j.delimiter)
}
