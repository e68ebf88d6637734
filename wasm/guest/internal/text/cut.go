package text

import (
	"bytes"
	"cmp"
	"io"
	"math"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

func cut(p *proc.Proc) int {
	opts := getopt.New(p, "OPTION... [FILE]...", "Print selected parts of each line.")
	var ranges []lines.Range
	var byField, onlyDelimited, complement bool
	var separator, joiner []byte
	list := func(fields bool) func(string) {
		return func(v string) {
			if ranges != nil {
				opts.Usagef("only one list may be specified")
			}
			ranges, byField = lines.ParseRanges(opts, v, fields), fields
		}
	}
	opts.Func("b,c,bytes,characters", "LIST", "select these bytes, as in 1,3-5,8-", list(false))
	opts.Func("f,fields", "LIST", "select these fields", list(true))
	opts.Func("d,delimiter", "DELIM", "fields are parted by DELIM, not by tabs", func(v string) {
		if separator = []byte(cmp.Or(v, "\x00")); len(v) > 1 {
			opts.Usagef("the delimiter must be a single character")
		}
	})
	opts.Bool(&onlyDelimited, "s,only-delimited", "drop lines without a delimiter")
	opts.Bool(&complement, "complement", "select everything else")
	opts.Func("output-delimiter", "STRING", "join the parts with STRING", func(v string) { joiner = []byte(cmp.Or(v, "\x00")) })
	opts.Ignore("n")
	delimiter := lines.Delimiter(opts)
	names := opts.Parse()
	switch {
	case ranges == nil:
		opts.Usagef("you must specify a list of bytes, characters, or fields")
	case !byField && separator != nil:
		opts.Usagef("an input delimiter may be specified only when operating on fields")
	case !byField && onlyDelimited:
		opts.Usagef("suppressing non-delimited lines makes sense\n\tonly when operating on fields")
	case complement:
		ranges = complementOf(ranges)
	}
	if !byField {
		return lines.Each(p, names, *delimiter, func(line []byte, _ bool) {
			cutBytes(p, line, ranges, joiner)
			lines.Print(p, nil, *delimiter)
		})
	}
	if separator == nil {
		separator = []byte{'\t'}
	}
	if joiner == nil {
		joiner = separator
	}
	cutLine := func(line []byte, _ bool) {
		if bytes.Contains(line, separator) {
			cutFields(p, line, ranges, separator, joiner)
			lines.Print(p, nil, *delimiter)
		} else if !onlyDelimited {
			lines.Print(p, line, *delimiter)
		}
	}
	if separator[0] != *delimiter {
		return lines.Each(p, names, *delimiter, cutLine)
	}
	// When newlines part the fields, a whole file is one line.
	return lines.EachFile(p, names, func(_ string, f *proc.File) error {
		data, err := io.ReadAll(f)
		if len(data) > 0 {
			cutLine(bytes.TrimSuffix(data, separator), true)
		}
		return err
	})
}

func complementOf(ranges []lines.Range) (gaps []lines.Range) {
	covered := 0
	for _, r := range ranges {
		if r.First > covered+1 {
			gaps = append(gaps, lines.Range{First: covered + 1, Last: r.First - 1})
		}
		covered = r.Last
	}
	if covered < math.MaxInt {
		gaps = append(gaps, lines.Range{First: covered + 1, Last: math.MaxInt})
	}
	return gaps
}

func cutBytes(p *proc.Proc, line []byte, ranges []lines.Range, joiner []byte) {
	for i, r := range ranges {
		if r.First > len(line) {
			return
		}
		if i > 0 {
			p.Write(joiner)
		}
		p.Write(line[r.First-1 : min(r.Last, len(line))])
	}
}

func cutFields(p *proc.Proc, line []byte, ranges []lines.Range, separator, joiner []byte) {
	var before []byte
	n := 0
	for field := range bytes.SplitSeq(line, separator) {
		if n++; lines.InRanges(ranges, n) {
			p.Write(before)
			p.Write(field)
			before = joiner
		}
	}
}
