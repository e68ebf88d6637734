// Package number holds the commands that write numbers: seq and numfmt.
package number

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

// A term is one of seq's operands.
type term struct {
	// value is nil for infinity.
	value    *big.Rat
	negative bool
	decimals int
}

// Seq runs seq.
func Seq(p *proc.Proc) int {
	opts := getopt.New(p, "[OPTION]... [FIRST [INCREMENT]] LAST", "Print the numbers from FIRST to LAST.")
	opts.InOrder = true
	separator, format, padded := "\n", "", false
	opts.String(&format, "f,format", "FORMAT", "use a floating-point FORMAT of printf")
	opts.String(&separator, "s,separator", "STRING", "part the numbers by STRING, not newline")
	opts.Bool(&padded, "w,equal-width", "pad with leading zeros")
	operands := opts.ParseArgs(shieldNegative(p.Args[1:]))
	if len(operands) == 0 {
		opts.Usagef("missing operand")
	}
	lines.AtMost(opts, operands, 3)
	if format != "" && padded {
		opts.Usagef("format string may not be specified when printing equal width strings")
	}
	if len(operands) == 1 {
		operands = []string{"1", operands[0]}
	}
	if len(operands) == 2 {
		operands = []string{operands[0], "1", operands[1]}
	}
	first, step, last := parseTerm(opts, operands[0]), parseTerm(opts, operands[1]), parseTerm(opts, operands[2])
	if first.value == nil || step.value == nil {
		p.Unsupported("an infinite start or step")
	} else if step.value.Sign() == 0 {
		opts.Usagef("invalid Zero increment value: %s", quote.Locale(operands[1]))
	}
	decimals := max(first.decimals, step.decimals)
	if format == "" && !padded && decimals == 0 && countUp(p, first, step, last, separator) {
		return 0
	}
	show := func(x *big.Rat) string { return x.FloatString(decimals) }
	if format != "" {
		show = floatFormat(p, format)
	} else if padded {
		width := max(first.width(operands[0], decimals), last.width(operands[2], decimals))
		show = func(x *big.Rat) string { return zeroPad(x.FloatString(decimals), width) }
	}
	before, end := "", ""
	for x := first.value; !last.passedBy(x, step.negative); x.Add(x, step.value) {
		p.Print(before + show(x))
		before, end = separator, "\n"
		p.Yield()
	}
	p.Print(end)
	return 0
}

// shieldNegative ends the options before an operand that is a negative number.
func shieldNegative(args []string) []string {
	for i := 0; i < len(args) && len(args[i]) > 1 && args[i][0] == '-' && args[i] != "--"; i++ {
		if strings.Contains(".0123456789", args[i][1:2]) {
			return slices.Concat(args[:i], []string{"--"}, args[i:])
		}
		if slices.Contains([]string{"-f", "-s", "-ws", "--format", "--separator"}, args[i]) {
			i++
		}
	}
	return args
}

func parseTerm(opts *getopt.Set, operand string) term {
	const mostDigits = 4000
	text := strings.ToLower(strings.TrimLeft(operand, " \t"))
	f, err := strconv.ParseFloat(text, 64)
	if err == nil && math.IsInf(f, 0) {
		return term{negative: f < 0}
	} else if math.IsNaN(f) {
		opts.Usagef("invalid %s argument: %s", quote.Locale("not-a-number"), quote.Locale(operand))
	}
	mantissa, exponent, _ := strings.Cut(text, "e")
	_, fraction, _ := strings.Cut(mantissa, ".")
	shift, _ := strconv.Atoi(exponent)
	var value *big.Rat
	if (err == nil || strings.HasPrefix(text, "0x")) && shift > -mostDigits && !strings.Contains(text, "p") {
		value, _ = new(big.Rat).SetString(text)
	}
	if value == nil {
		opts.Usagef("invalid floating point argument: %s", quote.Locale(operand))
	}
	return term{value, value.Sign() < 0, max(len(fraction)-shift, 0)}
}

func (t term) passedBy(x *big.Rat, falling bool) bool {
	switch {
	case t.value == nil:
		return t.negative != falling
	case falling:
		return x.Cmp(t.value) < 0
	}
	return x.Cmp(t.value) > 0
}

// width is that of the term as printed, with the zeros that were typed before it.
func (t term) width(typed string, decimals int) int {
	if t.value == nil {
		return 0
	}
	whole, _ := lines.CutDigits(strings.TrimLeft(typed, "+-"))
	return len(t.value.FloatString(decimals)) + max(len(whole)-max(len(strings.TrimLeft(whole, "0")), 1), 0)
}

func zeroPad(number string, width int) string {
	digits := strings.TrimPrefix(number, "-")
	return number[:len(number)-len(digits)] + strings.Repeat("0", max(width-len(number), 0)) + digits
}

// countUp is the fast way for small whole numbers. It reports whether they were.
func countUp(p *proc.Proc, first, step, last term, separator string) bool {
	for _, t := range []term{first, step, last} {
		if t.value == nil || !t.value.IsInt() || t.value.Num().BitLen() > 61 {
			return false
		}
	}
	from, by, to := first.value.Num().Int64(), step.value.Num().Int64(), last.value.Num().Int64()
	before, end := "", ""
	var buffer []byte
	for n := from; by > 0 && n <= to || by < 0 && n >= to; n += by {
		buffer = strconv.AppendInt(append(buffer[:0], before...), n, 10)
		p.Write(buffer)
		before, end = separator, "\n"
	}
	p.Print(end)
	return true
}

// A directive is a format of printf that has a single conversion.
type directive struct {
	prefix, flags, suffix string
	// precision is -1 if none is given.
	width, precision int
	verb             byte
}

func parseDirective(p *proc.Proc, format string) directive {
	const percent = "\x00"
	before, rest, found := strings.Cut(strings.ReplaceAll(format, "%%", percent), "%")
	if !found {
		p.Fatalf(1, "format %s has no %% directive", quote.Locale(format))
	}
	d := directive{prefix: strings.ReplaceAll(before, percent, "%"), precision: -1}
	tail := strings.TrimLeft(rest, "-+ #0'")
	d.flags = strings.ReplaceAll(rest[:len(rest)-len(tail)], "'", "")
	amount := func() int {
		var digits string
		digits, tail = lines.CutDigits(tail)
		n, _ := strconv.Atoi(digits)
		return min(n, 1<<16)
	}
	if d.width = amount(); strings.HasPrefix(tail, ".") {
		tail = tail[1:]
		d.precision = amount()
	}
	if tail = strings.TrimPrefix(tail, "L"); tail == "" {
		p.Fatalf(1, "format %s ends in %%", quote.Locale(format))
	} else if strings.Contains(tail[1:], "%") {
		p.Fatalf(1, "format %s has too many %% directives", quote.Locale(format))
	}
	d.verb, d.suffix = tail[0], strings.ReplaceAll(tail[1:], percent, "%")
	return d
}

func floatFormat(p *proc.Proc, format string) func(*big.Rat) string {
	d := parseDirective(p, format)
	if d.verb == 'a' || d.verb == 'A' {
		p.Unsupported("-f %a")
	} else if strings.IndexByte("efgEFG", d.verb) < 0 {
		p.Fatalf(1, "format %s has unknown %%%c directive", quote.Locale(format), d.verb)
	}
	if d.precision < 0 {
		d.precision = 6
	}
	conversion := "%" + d.flags + "*.*" + string(rune(d.verb))
	return func(x *big.Rat) string {
		f, _ := x.Float64()
		return d.prefix + fmt.Sprintf(conversion, d.width, d.precision, f) + d.suffix
	}
}
