// Package layout holds the commands that arrange text on a page.
package layout

import (
	"math"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/regex"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

// Nl runs nl.
func Nl(p *proc.Proc) int {
	opts := getopt.New(p, "[OPTION]... [FILE]...", "Print each FILE with line numbers.")
	// The styles are those of the footer, body and header: one to three marks.
	styles := [3]string{"n", "t", "n"}
	format, separator, mark := "rn", "\t", `\:`
	start, step, width, blanksAsOne, keepCounting := 1, 1, 6, 1, false
	number := func(target *int, least int, complaint string) func(string) {
		return func(v string) { *target = lines.Number(p, v, least, complaint) }
	}
	opts.String(&styles[1], "b,body-numbering", "STYLE", "number all lines (a), full ones (t), none (n) or matches (pBRE)")
	opts.String(&styles[2], "h,header-numbering", "STYLE", "the same for headers")
	opts.String(&styles[0], "f,footer-numbering", "STYLE", "the same for footers")
	opts.String(&mark, "d,section-delimiter", "CC", "mark sections with CC")
	opts.Func("i,line-increment", "N", "count by N", number(&step, math.MinInt32, "invalid line number increment"))
	opts.Func("l,join-blank-lines", "N", "count N empty lines as one", number(&blanksAsOne, 1, "invalid line number of blank lines"))
	opts.String(&format, "n,number-format", "FORMAT", "align left (ln), right (rn) or with zeros (rz)")
	opts.Bool(&keepCounting, "p,no-renumber", "do not start again in each section")
	opts.String(&separator, "s,number-separator", "STRING", "print STRING after a number")
	opts.Func("v,starting-line-number", "N", "start at N", number(&start, math.MinInt32, "invalid starting line number"))
	opts.Func("w,number-width", "N", "use N columns for a number", number(&width, 1, "invalid line number field width"))
	names := opts.Parse()
	verb := map[string]string{"ln": "%-*d%s", "rn": "%*d%s", "rz": "%0*d%s"}[format]
	if verb == "" {
		opts.Usagef("invalid line numbering format: %s", quote.Locale(format))
	}
	if len(mark) == 1 {
		mark += ":"
	}
	var tests [3]func([]byte) bool
	for i, section := range []string{"footer", "body", "header"} {
		if tests[i] = numberingTest(p, styles[i], blanksAsOne); tests[i] == nil {
			opts.Usagef("invalid %s numbering style: %s", section, quote.Locale(styles[i]))
		}
	}
	marks := []string{mark, mark + mark, mark + mark + mark}
	n, numbered := start, tests[1]
	return lines.Each(p, names, '\n', func(line []byte, _ bool) {
		if section := slices.Index(marks, string(line)); section >= 0 && mark != "" {
			if numbered, line = tests[section], nil; !keepCounting {
				n = start
			}
		} else if numbered(line) {
			p.Printf(verb, width, n, separator)
			n += step
		} else {
			lines.Pad(p, width+len(separator))
		}
		lines.Print(p, line, '\n')
	})
}

// numberingTest returns what picks the lines to number, or nil for a bad style.
func numberingTest(p *proc.Proc, style string, blanksAsOne int) func([]byte) bool {
	switch style[:min(1, len(style))] {
	case "a":
		blanks := 0
		return func(line []byte) bool {
			if blanks++; len(line) > 0 || blanks == blanksAsOne {
				blanks = 0
			}
			return blanks == 0
		}
	case "t":
		return func(line []byte) bool { return len(line) > 0 }
	case "n":
		return func([]byte) bool { return false }
	case "p":
		re, err := regex.Compile(style[1:], regex.Options{Yield: p.Yield})
		if err != nil {
			p.Fatalf(1, "%v", err)
		}
		return re.Match
	}
	return nil
}
