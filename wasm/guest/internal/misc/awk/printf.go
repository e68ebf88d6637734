package awk

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// widestField bounds the width and precision of a conversion.
const widestField = 1 << 20

type conversion struct {
	flags string
	// precision is -1 if none was given.
	width, precision int
	verb             byte
}

func (c conversion) has(flag string) bool { return strings.Contains(c.flags, flag) }

// A formatter walks a format and its arguments.
type formatter struct {
	m      *machine
	format string
	at     int
	args   []value
	used   int
}

func (m *machine) sprintf(format string, args []value) string {
	f := formatter{m: m, format: format, args: args}
	var out strings.Builder
	for {
		plain, _, found := strings.Cut(format[f.at:], "%")
		out.WriteString(plain)
		if !found {
			return out.String()
		}
		start := f.at + len(plain)
		f.at = start + 1
		switch c := f.conversion(); {
		case c.verb == '%':
			out.WriteByte('%')
		case strings.IndexByte("csdiouxXeEfFgGaA", c.verb) >= 0:
			out.WriteString(m.convert(c, f.argument(f.at-1)))
		default:
			out.WriteString(format[start:f.at])
		}
	}
}

func (f *formatter) argument(at int) value {
	if f.used >= len(f.args) {
		f.m.fatalf("not enough arguments to satisfy format string\n\t`%s'\n\t%*s^ ran out for this one", f.format, at, "")
	}
	f.used++
	return f.args[f.used-1]
}

func (f *formatter) span(set string) string {
	start := f.at
	for f.at < len(f.format) && strings.IndexByte(set, f.format[f.at]) >= 0 {
		f.at++
	}
	return f.format[start:f.at]
}

func (f *formatter) count() int {
	n := str(f.span("0123456789")).int()
	if f.span("*") != "" {
		n = f.argument(f.at - 1).int()
	}
	if max(n, -n) > widestField {
		f.m.fatalf("printf: field width or precision %d is too large", n)
	}
	return n
}

func (f *formatter) conversion() conversion {
	if end := skipDigits(f.format, f.at); end > f.at && strings.HasPrefix(f.format[end:], "$") {
		f.used, f.at = max(str(f.format[f.at:end]).int()-1, 0), end+1
	}
	c := conversion{flags: f.span("-+ #0'"), width: f.count(), precision: -1}
	if c.width < 0 {
		c.flags, c.width = c.flags+"-", -c.width
	}
	if f.span(".") != "" {
		c.precision = max(f.count(), -1)
	}
	if f.span("hlLjzt"); f.at < len(f.format) {
		c.verb = f.format[f.at]
		f.at++
	}
	return c
}

func (m *machine) convert(c conversion, v value) string {
	switch c.verb {
	case 's':
		s := m.string(v)
		if c.precision >= 0 {
			s = s[:runeOffset(s, c.precision)]
		}
		return c.pad("", s, false)
	case 'c':
		if _, ok := v.numeric(); ok {
			return c.pad("", string(rune(v.int())), false)
		}
		return c.pad("", cmp.Or(v.s[:runeOffset(v.s, 1)], "\x00"), false)
	}
	n := v.number()
	var s string
	switch {
	case !isFinite(n):
		s = c.pad("", nonFinite(n), false)
	case strings.IndexByte("diouxX", c.verb) >= 0:
		s = c.integer(math.Trunc(n))
	default:
		s = c.pad(c.sign(math.Signbit(n)), c.float(math.Abs(n)), true)
	}
	if c.verb < 'a' {
		return strings.ToUpper(s)
	}
	return s
}

func (c conversion) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case c.has("+"):
		return "+"
	case c.has(" "):
		return " "
	}
	return ""
}

func (c conversion) integer(n float64) string {
	var prefix, digits string
	switch c.verb {
	case 'd', 'i':
		prefix, digits = c.sign(n < 0), integerText(math.Abs(n))
	case 'u':
		digits = strconv.FormatUint(unsigned(n), 10)
	case 'o':
		if digits = strconv.FormatUint(unsigned(n), 8); c.has("#") && n != 0 {
			digits = "0" + digits
		}
	default:
		if digits = strconv.FormatUint(unsigned(n), 16); c.has("#") && n != 0 {
			prefix = "0x"
		}
	}
	if c.precision == 0 && n == 0 {
		digits = ""
	}
	return c.pad(prefix, strings.Repeat("0", max(c.precision-len(digits), 0))+digits, c.precision < 0)
}

func unsigned(n float64) uint64 {
	if n < 0 {
		return uint64(int64(n))
	}
	return uint64(n)
}

func (c conversion) float(n float64) string {
	verb, precision := c.verb|0x20, c.precision
	if verb == 'a' {
		return strings.NewReplacer("p+0", "p+", "p-0", "p-").Replace(strconv.FormatFloat(n, 'x', precision, 64))
	}
	if precision < 0 {
		precision = 6
	}
	if verb != 'g' {
		if precision == 0 && verb == 'f' && c.has("#") {
			return strconv.FormatFloat(n, verb, 0, 64) + "."
		}
		return strconv.FormatFloat(n, verb, precision, 64)
	}
	precision = max(precision, 1)
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(n, 'e', precision-1, 64), "e")
	suffix := "e" + exponent
	if power, _ := strconv.Atoi(exponent); power >= -4 && power < precision {
		digits, suffix = strconv.FormatFloat(n, 'f', precision-1-power, 64), ""
	}
	if strings.Contains(digits, ".") && !c.has("#") {
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	return digits + suffix
}

func (c conversion) pad(prefix, s string, zerosAllowed bool) string {
	missing := c.width - len(prefix) - utf8.RuneCountInString(s)
	switch {
	case missing <= 0:
		return prefix + s
	case c.has("-"):
		return prefix + s + strings.Repeat(" ", missing)
	case zerosAllowed && c.has("0"):
		return prefix + strings.Repeat("0", missing) + s
	}
	return strings.Repeat(" ", missing) + prefix + s
}
