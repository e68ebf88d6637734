package attr

import (
	"strconv"
	"strings"
)

// A Directive is the part of a format that follows a percent sign, up to its letter.
type Directive struct {
	Flags string
	Width int
	// Precision is -1 if there is none, and 9 for a bare point.
	Precision int
}

// Expand fills in a format of stat or find -printf. For each directive, field
// gets the format from its letter on, and returns the text and the bytes used.
// With escapes, backslashes count as in C, and \c ends the output.
func Expand(format string, escapes bool, field func(d Directive, rest string) (text string, used int)) string {
	var out strings.Builder
	for format != "" {
		c := format[0]
		format = format[1:]
		switch {
		case format == "":
			out.WriteByte(c)
		case c == '%' && format[0] == '%':
			out.WriteByte(c)
			format = format[1:]
		case c == '%':
			d, rest := scanDirective(format)
			if rest == "" {
				return out.String() + "%" + format
			}
			text, used := field(d, rest)
			out.WriteString(text)
			format = rest[used:]
		case c == '\\' && escapes && format[0] == 'c':
			return out.String()
		case c == '\\' && escapes:
			c, format = unescape(format)
			out.WriteByte(c)
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

func scanDirective(text string) (d Directive, rest string) {
	const widest = 1 << 16
	number := func(text string) (int, string) {
		rest := strings.TrimLeft(text, "0123456789")
		n, _ := strconv.Atoi(text[:len(text)-len(rest)])
		return min(n, widest), rest
	}
	rest = strings.TrimLeft(text, "-+ #0'")
	d.Flags, d.Precision = text[:len(text)-len(rest)], -1
	d.Width, rest = number(rest)
	if digits, ok := strings.CutPrefix(rest, "."); ok {
		if d.Precision, rest = number(digits); rest == digits {
			d.Precision = 9
		}
	}
	return d, rest
}

// unescape reads what follows a backslash.
func unescape(text string) (c byte, rest string) {
	if i := strings.IndexByte(`abefnrtv\`, text[0]); i >= 0 {
		return "\a\b\x1b\f\n\r\t\v\\"[i], text[1:]
	}
	n := 0
	for ; n < min(3, len(text)) && text[n] >= '0' && text[n] <= '7'; n++ {
		c = c<<3 | (text[n] - '0')
	}
	if n == 0 {
		return '\\', text
	}
	return c, text[n:]
}

// Text fits a string to the directive.
func (d Directive) Text(text string) string {
	if d.Precision >= 0 && d.Precision < len(text) {
		text = text[:d.Precision]
	}
	padding := strings.Repeat(" ", max(d.Width-len(text), 0))
	if strings.Contains(d.Flags, "-") {
		return text + padding
	}
	return padding + text
}

// Number fits a number in a base to the directive.
func (d Directive) Number(n int64, base int) string {
	digits, least := strconv.FormatInt(n, base), d.Precision
	if base == 8 && n != 0 && strings.Contains(d.Flags, "#") {
		digits = "0" + digits
	}
	if least < 0 && strings.Contains(d.Flags, "0") && !strings.Contains(d.Flags, "-") {
		least = d.Width
	}
	d.Precision = -1
	return d.Text(strings.Repeat("0", max(least-len(digits), 0)) + digits)
}
