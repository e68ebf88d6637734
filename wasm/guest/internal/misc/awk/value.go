package awk

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

type kind uint8

const (
	unset kind = iota
	number
	text
	// input is text from outside, which compares as a number if it looks like one.
	input
)

// A value is a scalar, or in a variable or element possibly an array.
type value struct {
	kind kind
	n    float64
	s    string
	// array is also set, and not yet used, in an untyped variable that was
	// passed to a function, which may make it an array.
	array *array
}

func num(n float64) value  { return value{kind: number, n: n} }
func integer(n int) value  { return num(float64(n)) }
func str(s string) value   { return value{kind: text, s: s} }
func field(s string) value { return value{kind: input, s: s} }

func boolean(b bool) value {
	if b {
		return num(1)
	}
	return num(0)
}

func (v value) isArray() bool { return v.array != nil && v.array.used }

func (v value) number() float64 {
	if v.kind <= number {
		return v.n
	}
	n, _ := leadingNumber(v.s)
	return n
}

// int truncates to a range that every use of an index or count can bear.
func (v value) int() int {
	n := v.number()
	if math.IsNaN(n) {
		return 0
	}
	return int(max(min(n, math.MaxInt32), -math.MaxInt32))
}

// numeric returns the value as a number, if it compares as one.
func (v value) numeric() (float64, bool) {
	if v.kind == input {
		return leadingNumber(v.s)
	}
	return v.n, v.kind != text
}

func (v value) truth() bool {
	if n, ok := v.numeric(); ok {
		return n != 0
	}
	return v.s != ""
}

// leadingNumber reads the number that s begins with, and reports whether s
// holds nothing else.
func leadingNumber(s string) (n float64, whole bool) {
	s = strings.Trim(s, " \t\n\r\f\v")
	start := 0
	if s != "" && (s[0] == '+' || s[0] == '-') {
		start = 1
		if strings.EqualFold(s[1:], "inf") {
			return math.Inf(',' - int(s[0])), true
		}
		if strings.EqualFold(s[1:], "nan") {
			return math.Copysign(math.NaN(), float64(','-int(s[0]))), true
		}
	}
	length := numberLength(s[start:])
	if length == 0 {
		return 0, false
	}
	n, _ = strconv.ParseFloat(s[:start+length], 64)
	return n, start+length == len(s)
}

// numberLength measures the unsigned decimal number at the start of s.
func numberLength(s string) int {
	end := skipDigits(s, 0)
	if end < len(s) && s[end] == '.' {
		if end = skipDigits(s, end+1); end == 1 {
			return 0
		}
	}
	if end > 0 && end+1 < len(s) && s[end]|0x20 == 'e' {
		digits := end + 1
		if s[digits] == '+' || s[digits] == '-' {
			digits++
		}
		if after := skipDigits(s, digits); after > digits {
			return after
		}
	}
	return end
}

func skipDigits(s string, i int) int {
	for i < len(s) && isDigit(s[i]) {
		i++
	}
	return i
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// string converts a value to text, by CONVFMT.
func (m *machine) string(v value) string { return m.stringBy(v, varCONVFMT) }

func (m *machine) stringBy(v value, format int) string {
	switch {
	case v.kind != number:
		return v.s
	case !isFinite(v.n):
		return nonFinite(v.n)
	case v.n == math.Trunc(v.n):
		return integerText(v.n)
	}
	if layout := m.globals[format].s; layout != "%.6g" && !strings.Contains(layout, "%s") {
		return m.sprintf(layout, []value{v})
	}
	return strconv.FormatFloat(v.n, 'g', 6, 64)
}

func integerText(n float64) string {
	if math.Abs(n) < 1<<62 {
		return strconv.FormatInt(int64(n), 10)
	}
	return strconv.FormatFloat(n, 'f', 0, 64)
}

func isFinite(n float64) bool { return !math.IsInf(n, 0) && !math.IsNaN(n) }

func nonFinite(n float64) string {
	sign := "+"
	if math.Signbit(n) {
		sign = "-"
	}
	if math.IsNaN(n) {
		return sign + "nan"
	}
	return sign + "inf"
}

// compare orders two scalars. The order is void if either is not a number.
func (m *machine) compare(a, b value) (order int, void bool) {
	if x, ok := a.numeric(); ok {
		if y, ok := b.numeric(); ok {
			return cmp.Compare(x, y), math.IsNaN(x) || math.IsNaN(y)
		}
	}
	return strings.Compare(m.folded(m.string(a)), m.folded(m.string(b))), false
}

func (m *machine) folded(s string) string {
	if m.globals[varIGNORECASE].truth() {
		return strings.ToLower(s)
	}
	return s
}
