package number

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/size"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

const unitLetters = "KMGTPEZY"

type converter struct {
	p                           *proc.Proc
	from, to, rounding, invalid string
	fromUnit, toUnit            int64
	suffix, delimiter           string
	format                      directive
	padding                     int
	fields                      []lines.Range
	status                      int
}

// Numfmt runs numfmt.
func Numfmt(p *proc.Proc) int {
	opts := getopt.New(p, "[OPTION]... [NUMBER]...", "Convert numbers to or from amounts such as 1.5K.")
	c := converter{p: p, from: "none", to: "none", rounding: "from-zero", invalid: "abort", fromUnit: 1, toUnit: 1}
	c.format.precision, c.fields = -1, []lines.Range{{First: 1, Last: 1}}
	choice := func(target *string, name string, choices ...string) {
		opts.Func(name, "WORD", strings.Join(choices, ", "), func(v string) { *target = lines.Choose(p, "--"+name, v, choices...) })
	}
	unit := func(target *int64) func(string) {
		return func(v string) {
			spelling := v
			if strings.ContainsAny(v, unitLetters) {
				spelling += "B"
			}
			if *target, _ = size.Parse(spelling); *target == 0 {
				p.Fatalf(1, "invalid unit size: %s", quote.Locale(v))
			}
		}
	}
	choice(&c.from, "from", "none", "auto", "si", "iec", "iec-i")
	choice(&c.to, "to", "none", "si", "iec", "iec-i")
	choice(&c.rounding, "round", "up", "down", "from-zero", "towards-zero", "nearest")
	choice(&c.invalid, "invalid", "abort", "fail", "warn", "ignore")
	opts.Func("from-unit", "N", "the input counts units of N", unit(&c.fromUnit))
	opts.Func("to-unit", "N", "the output counts units of N", unit(&c.toUnit))
	opts.String(&c.suffix, "suffix", "SUFFIX", "add SUFFIX, and accept it in the input")
	opts.String(&c.delimiter, "d,delimiter", "X", "fields are parted by X, not by blanks")
	opts.Func("field", "LIST", "convert these fields", func(v string) {
		if v == "-" {
			v = "1-"
		}
		c.fields = lines.ParseRanges(opts, v, true)
	})
	opts.Func("padding", "N", "pad to N columns, on the right if N is negative", func(v string) { c.padding = lines.Number(p, v, math.MinInt32, "invalid padding value") })
	opts.Func("format", "FORMAT", "use a FORMAT with %f", func(v string) {
		if c.format = parseDirective(p, v); c.format.verb != 'f' {
			p.Fatalf(1, "invalid format %s, directive must be %%[0]['][-][N][.][N]f", quote.Locale(v))
		}
	})
	header := 0
	opts.Optional("header", "N", "pass the first N lines unchanged", func(v string) { header = lines.Number(p, cmp.Or(v, "1"), 1, "invalid header value") })
	opts.Ignore("grouping")
	end := lines.Delimiter(opts)
	operands := opts.Parse()
	for _, operand := range operands {
		c.line(operand)
		lines.Print(p, nil, *end)
	}
	if len(operands) == 0 {
		failed := lines.Each(p, nil, *end, func(line []byte, _ bool) {
			if header--; header >= 0 {
				p.Write(line)
			} else {
				c.line(string(line))
			}
			lines.Print(p, nil, *end)
		})
		c.status |= failed
	}
	return c.status
}

// split parts a line into fields. Without a delimiter, a field keeps all but
// one of the blanks before it.
func (c *converter) split(line string) (fields []string) {
	if c.delimiter != "" {
		return strings.Split(line, c.delimiter)
	}
	for {
		start := len(line) - len(strings.TrimLeft(line, " \t"))
		end := strings.IndexAny(line[start:], " \t")
		if end < 0 {
			return append(fields, line)
		}
		fields, line = append(fields, line[:start+end]), line[start+end+1:]
	}
}

func (c *converter) line(line string) {
	for i, field := range c.split(line) {
		if i > 0 {
			c.p.Print(cmp.Or(c.delimiter, " "))
		}
		if lines.InRanges(c.fields, i+1) {
			field = c.field(field, i > 0)
		}
		c.p.Print(field)
	}
}

func (c *converter) field(field string, later bool) string {
	text := strings.TrimLeft(field, " \t")
	value, decimals, err := c.read(strings.TrimSuffix(text, c.suffix))
	if err != nil {
		if c.invalid == "abort" {
			c.p.Fatalf(2, "%v", err)
		} else if c.invalid != "ignore" {
			c.p.Errorf("%v", err)
		}
		if c.invalid == "fail" {
			c.status = 2
		}
		return field
	}
	digits, unit := c.write(value*float64(c.fromUnit)/float64(c.toUnit), decimals)
	padding := c.padding
	switch f := c.format; {
	case strings.Contains(f.flags, "-"):
		padding = -f.width
	case strings.Contains(f.flags, "0"):
		digits = zeroPad(digits, f.width)
	case f.width > 0:
		padding = f.width
	case padding == 0 && c.delimiter == "" && (later || text != field):
		padding = len(field)
	}
	return fmt.Sprintf("%s%*s%s", c.format.prefix, padding, digits+unit+c.suffix, c.format.suffix)
}

// read returns an amount, and the number of decimals to keep.
func (c *converter) read(text string) (value float64, decimals int, err error) {
	_, rest := lines.CutDigits(strings.TrimPrefix(text, "-"))
	if tail, ok := strings.CutPrefix(rest, "."); ok {
		_, rest = lines.CutDigits(tail)
		decimals = len(tail) - len(rest)
	}
	if value, err = strconv.ParseFloat(text[:len(text)-len(rest)], 64); err != nil {
		return 0, 0, fmt.Errorf("invalid number: %s", quote.Locale(text))
	} else if rest == "" {
		return value, decimals, nil
	}
	power, base := 1+strings.IndexByte(unitLetters, rest[0]), 1000.0
	tail, binary := rest[1:], false
	if c.from == "auto" || c.from == "iec-i" {
		tail, binary = strings.CutPrefix(tail, "i")
	}
	switch {
	case power == 0:
		err = fmt.Errorf("invalid suffix in input: %s", quote.Locale(text))
	case c.from == "none":
		err = fmt.Errorf("rejecting suffix in input: %s (consider using --from)", quote.Locale(text))
	case c.from == "iec-i" && !binary:
		err = fmt.Errorf("missing 'i' suffix in input: %s (e.g Ki/Mi/Gi)", quote.Locale(text))
	case tail != "":
		err = fmt.Errorf("invalid suffix in input %s: %s", quote.Locale(text), quote.Locale(tail))
	case binary || c.from == "iec":
		base = 1024
	}
	return value * math.Pow(base, float64(power)), 0, err
}

func (c *converter) round(value float64, decimals int) float64 {
	scale := math.Pow10(min(decimals, 15))
	// Fourteen digits hide the error of binary fractions, as in 1.1 * 10.
	if value *= scale; math.Abs(value) < 1e11 {
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 14, 64), 64)
	}
	switch {
	case c.rounding == "nearest":
		value = math.Round(value)
	case c.rounding == "towards-zero":
		value = math.Trunc(value)
	case c.rounding == "up" || c.rounding == "from-zero" && value > 0:
		value = math.Ceil(value)
	default:
		value = math.Floor(value)
	}
	return value / scale
}

func (c *converter) write(value float64, decimals int) (digits, unit string) {
	chosen := c.format.precision
	if c.to == "none" {
		if chosen >= 0 {
			decimals = chosen
		}
		return strconv.FormatFloat(c.round(value, decimals), 'f', decimals, 64), ""
	}
	base, power := 1024.0, 0
	if c.to == "si" {
		base = 1000
	}
	scale := func() {
		for ; math.Abs(value) >= base && power < len(unitLetters); power++ {
			value /= base
		}
	}
	small := func() int {
		if math.Abs(value) < 10 {
			return 1
		}
		return 0
	}
	if scale(); chosen >= 0 {
		value = c.round(value, min(3*power, chosen))
	} else {
		value = c.round(value, small())
	}
	if scale(); chosen < 0 {
		chosen = min(small(), power)
	}
	if power > 0 {
		if unit = unitLetters[power-1 : power]; c.to == "iec-i" {
			unit += "i"
		}
	}
	return strconv.FormatFloat(value, 'f', chosen, 64), unit
}
