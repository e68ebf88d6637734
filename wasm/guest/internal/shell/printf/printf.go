// Package printf formats as bash's printf does.
package printf

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/datetime"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/escape"
)

// widest bounds a width and a precision.
const widest = 16 << 20

// A Printer runs one printf command.
type Printer struct {
	// Write takes the output, in pieces.
	Write func(string)
	// Errorf takes each complaint.
	Errorf func(format string, args ...any)
	// Now gives the time and the zone for %(...)T.
	Now func() time.Time

	args            []string
	failed, stopped bool
}

// Print repeats the format until the arguments are used up, and reports
// whether all went well.
func (p *Printer) Print(format string, args []string) bool {
	for p.args = args; ; {
		before := len(p.args)
		p.once(format)
		if p.stopped || len(p.args) == 0 || len(p.args) == before {
			return !p.failed
		}
	}
}

func (p *Printer) once(format string) {
	for format != "" && !p.stopped {
		var text string
		switch n := strings.IndexAny(format, `\%`); {
		case n < 0:
			text, format = format, ""
		case n > 0:
			text, format = format[:n], format[n:]
		case format[0] == '\\':
			if strings.HasPrefix(format, `\x`) && span(format[2:], hexDigits) == 0 {
				p.Errorf(`missing hex digit for \x`)
			}
			text, format = escape.Next(format[1:], escape.Format)
		case strings.HasPrefix(format, "%%"):
			text, format = "%", format[2:]
		default:
			text, format = p.directive(format)
		}
		p.Write(text)
	}
}

func (p *Printer) fail(format string, args ...any) {
	p.Errorf(format, args...)
	p.failed = true
}

func (p *Printer) next() (arg string) {
	if len(p.args) > 0 {
		arg, p.args = p.args[0], p.args[1:]
	}
	return arg
}

// A spec is a directive's flags, width and precision, which is -1 if absent.
type spec struct {
	flags            string
	width, precision int
}

func (s spec) has(flag string) bool { return strings.Contains(s.flags, flag) }

func (s spec) cut(text string) string {
	if s.precision >= 0 && s.precision < len(text) {
		return text[:s.precision]
	}
	return text
}

func (s spec) pad(text string) string {
	padding := strings.Repeat(" ", max(0, s.width-len(text)))
	if s.has("-") {
		return text + padding
	}
	return padding + text
}

// size reads a width or a precision.
func (p *Printer) size(format string) (n int, rest string) {
	if rest, ok := strings.CutPrefix(format, "*"); ok {
		return int(max(-widest-1, min(p.integer(true), widest+1))), rest
	}
	rest = strings.TrimLeft(format, "0123456789")
	n, _ = strconv.Atoi(format[:len(format)-len(rest)])
	return n, rest
}

func (p *Printer) directive(format string) (text, rest string) {
	rest = strings.TrimLeft(format[1:], "#'-+ 0")
	s := spec{flags: format[1 : len(format)-len(rest)], precision: -1}
	if s.width, rest = p.size(rest); s.width < 0 {
		s.flags, s.width = s.flags+"-", -s.width
	}
	if strings.HasPrefix(rest, ".") {
		s.precision, rest = p.size(rest[1:])
	}
	rest = strings.TrimLeft(rest, "hjlLtz")
	layout, after, timed := strings.Cut(rest, ")T")
	switch {
	case s.width > widest || s.precision > widest:
		p.fail("`%s': field is too wide", format[:len(format)-len(rest)])
	case rest == "":
		p.fail("`%s': missing format character", format)
	case rest[0] == '(' && timed:
		return s.pad(s.cut(p.time(layout[1:]))), after
	case strings.IndexByte("diouxX", rest[0]) >= 0:
		return s.integer(rest[0], p.integer(rest[0] == 'd' || rest[0] == 'i')), rest[1:]
	case strings.IndexByte("aAeEfFgG", rest[0]) >= 0:
		return s.float(rest[0], p.float()), rest[1:]
	case strings.IndexByte("sbqQc", rest[0]) >= 0:
		return s.pad(p.text(rest[0], s)), rest[1:]
	default:
		p.fail("`%s': invalid format character", rest[:1])
	}
	p.stopped = true
	return "", ""
}

func (p *Printer) text(verb byte, s spec) string {
	arg := p.next()
	switch verb {
	case 'b':
		arg, p.stopped = escape.Decode(arg, escape.Argument)
	case 'q':
		arg = escape.Backslash(arg)
	case 'Q':
		return escape.Backslash(s.cut(arg))
	case 'c':
		return (arg + "\x00")[:1]
	}
	return s.cut(arg)
}

func (p *Printer) time(layout string) string {
	when := p.Now()
	if len(p.args) > 0 {
		if seconds := p.integer(true); seconds != -1 && seconds != -2 {
			when = time.Unix(seconds, 0).In(when.Location())
		}
	}
	if layout == "" {
		layout = "%X"
	}
	return datetime.Format(layout, when)
}

// number puts a sign and a prefix before digits, and fills the width.
func (s spec) number(negative bool, prefix, digits string, zeros bool) string {
	switch {
	case negative:
		prefix = "-" + prefix
	case s.has("+"):
		prefix = "+" + prefix
	case s.has(" "):
		prefix = " " + prefix
	}
	if zeros && s.has("0") && !s.has("-") {
		digits = zeroFill(digits, s.width-len(prefix))
	}
	return s.pad(prefix + digits)
}

func zeroFill(digits string, width int) string {
	return strings.Repeat("0", max(0, width-len(digits))) + digits
}

func (s spec) integer(verb byte, n int64) string {
	magnitude, negative := uint64(n), false
	if verb != 'd' && verb != 'i' {
		s.flags = strings.NewReplacer("+", "", " ", "").Replace(s.flags)
	} else if negative = n < 0; negative {
		magnitude = -magnitude
	}
	digits, prefix := strconv.FormatUint(magnitude, 10), ""
	if verb == 'o' || verb|0x20 == 'x' {
		digits = fmt.Sprintf("%"+string(verb), magnitude)
	}
	if n == 0 && s.precision == 0 {
		digits = ""
	}
	digits = zeroFill(digits, s.precision)
	if s.has("#") && verb == 'o' && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	} else if s.has("#") && verb|0x20 == 'x' && n != 0 {
		prefix = "0" + string(verb)
	}
	return s.number(negative, prefix, digits, s.precision < 0)
}
