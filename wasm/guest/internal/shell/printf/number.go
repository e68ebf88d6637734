package printf

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	decimalDigits = "0123456789"
	hexDigits     = "0123456789abcdefABCDEF"
)

// character returns the code of the character after a quote mark, as in 'A.
func character(arg string) (code int64, ok bool) {
	if arg == "" || arg[0] != '\'' && arg[0] != '"' {
		return 0, false
	}
	switch r, size := utf8.DecodeRuneInString(arg[1:]); size {
	case 0:
		return 0, true
	case 1:
		return int64(arg[1]), true
	default:
		return int64(r), true
	}
}

func cutSign(arg string) (negative bool, rest string) {
	rest = strings.TrimLeft(arg, " \t\n")
	if rest, negative = strings.CutPrefix(rest, "-"); !negative {
		rest = strings.TrimPrefix(rest, "+")
	}
	return negative, rest
}

func span(text, chars string) int { return len(text) - len(strings.TrimLeft(text, chars)) }

func (p *Printer) invalid(arg string) {
	switch {
	case strings.HasPrefix(arg, "0x"):
		p.fail("%s: invalid hex number", arg)
	case arg[0] == '0' && span(arg, decimalDigits) > 1:
		p.fail("%s: invalid octal number", arg)
	default:
		p.fail("%s: invalid number", arg)
	}
}

// integer takes the next argument as strtoimax or strtoumax does.
func (p *Printer) integer(signed bool) int64 {
	arg := p.next()
	if code, ok := character(arg); ok || arg == "" {
		return code
	}
	negative, text := cutSign(arg)
	base, chars := 10, decimalDigits
	if strings.HasPrefix(strings.ToLower(text), "0x") && span(text[2:], hexDigits) > 0 {
		base, chars, text = 16, hexDigits, text[2:]
	} else if strings.HasPrefix(text, "0") {
		base, chars = 8, decimalDigits[:8]
	}
	n := span(text, chars)
	value, err := strconv.ParseUint(text[:n], base, 64)
	limit := uint64(math.MaxInt64)
	if negative {
		limit++
	}
	if n == 0 || n < len(text) {
		p.invalid(arg)
	} else if err != nil || signed && value > limit {
		p.Errorf("warning: %s: Numerical result out of range", arg)
	}
	if signed {
		value = min(value, limit)
	}
	if negative && (signed || err == nil) {
		value = -value
	}
	return int64(value)
}

// A longDouble has the 64 bits of precision that bash computes with on x86.
type longDouble struct {
	negative  bool
	magnitude *big.Float
	// name is "inf", "nan" or "".
	name string
}

// float takes the next argument as strtold does.
func (p *Printer) float() longDouble {
	const largestExponent = 4932
	arg := p.next()
	f := longDouble{magnitude: new(big.Float).SetPrec(64)}
	if code, ok := character(arg); ok || arg == "" {
		f.magnitude.SetInt64(code)
		return f
	}
	negative, text := cutSign(arg)
	text = strings.ToLower(text)
	if text == "inf" || text == "infinity" || text == "nan" {
		return longDouble{negative: negative, name: text[:3]}
	}
	n, exponent := floatLength(text)
	if n == 0 || n < len(text) {
		p.invalid(arg)
	}
	f.negative = negative && n > 0
	switch {
	case exponent > largestExponent:
		p.Errorf("warning: %s: Numerical result out of range", arg)
		f.name = "inf"
	case n > 0 && exponent > -largestExponent:
		// The text has been checked.
		_, _, _ = f.magnitude.Parse(text[:n], 0)
	}
	return f
}

// floatLength returns how much of text is a number, and its written exponent.
func floatLength(text string) (n, exponent int) {
	chars, marker := decimalDigits, "e"
	if strings.HasPrefix(text, "0x") && span(text[2:], hexDigits) > 0 {
		chars, marker, n = hexDigits, "p", 2
	}
	if n += span(text[n:], chars); strings.HasPrefix(text[n:], ".") {
		n += 1 + span(text[n+1:], chars)
	}
	if text[:n] == "." || n == 0 {
		return 0, 0
	}
	if after, ok := strings.CutPrefix(text[n:], marker); ok {
		sign := min(1, span(after, "+-"))
		if size := span(after[sign:], decimalDigits); size > 0 {
			exponent, _ = strconv.Atoi(after[:sign+size])
			n += 1 + sign + size
		}
	}
	return n, exponent
}

func (s spec) float(verb byte, f longDouble) string {
	digits, prefix, precision := f.name, "", s.precision
	if precision < 0 {
		precision = 6
	}
	switch lower := verb | 0x20; {
	case f.name != "":
	case lower == 'a':
		digits, prefix = hexFloat(f.magnitude, s.precision), "0x"
	case lower == 'g':
		digits = general(f.magnitude, max(precision, 1), s.has("#"))
	default:
		digits = f.magnitude.Text(lower, precision)
	}
	if s.has("#") && f.name == "" && prefix == "" && !strings.Contains(digits, ".") {
		n := span(digits, decimalDigits)
		digits = digits[:n] + "." + digits[n:]
	}
	if verb < 'a' {
		digits, prefix = strings.ToUpper(digits), strings.ToUpper(prefix)
	}
	return s.number(f.negative, prefix, digits, f.name == "")
}

func general(f *big.Float, precision int, keepZeros bool) string {
	digits, suffix, _ := strings.Cut(f.Text('e', precision-1), "e")
	exponent, _ := strconv.Atoi(suffix)
	if suffix = "e" + suffix; exponent >= -4 && exponent < precision {
		digits, suffix = f.Text('f', precision-1-exponent), ""
	}
	if !keepZeros && strings.Contains(digits, ".") {
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	return digits + suffix
}

// hexFloat writes a long double as the GNU C library does, with four bits
// before the point.
func hexFloat(f *big.Float, precision int) string {
	if precision >= 0 {
		f = new(big.Float).SetPrec(uint(4 + 4*precision)).Set(f)
	}
	mantissa, exponent := new(big.Float), 0
	if f.Sign() != 0 {
		exponent = f.MantExp(mantissa) - 4
	}
	bits, _ := mantissa.SetMantExp(mantissa, 64).Uint64()
	digits := strconv.FormatUint(bits, 16)
	fraction := strings.TrimRight(digits[1:], "0")
	if fraction += strings.Repeat("0", max(0, precision-len(fraction))); fraction != "" {
		fraction = "." + fraction
	}
	sign := "+"
	if exponent < 0 {
		sign = ""
	}
	return digits[:1] + fraction + "p" + sign + strconv.Itoa(exponent)
}
