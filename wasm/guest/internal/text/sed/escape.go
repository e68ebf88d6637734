package sed

import (
	"strings"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

// operands reads the two delimited parts of s or y.
func (p *parser) operands(name byte) (first, second string) {
	delimiter := p.next()
	if delimiter >= utf8.RuneSelf && !p.how.Bytes {
		p.failf("delimiter character is not a single-byte character")
	}
	first, ok := p.delimited(delimiter, name == 's')
	if ok {
		second, ok = p.delimited(delimiter, false)
	}
	if !ok {
		p.failf("unterminated `%c' command", name)
	}
	return first, second
}

// delimited reads up to a delimiter, which a backslash or, in a pattern,
// brackets make ordinary.
func (p *parser) delimited(delimiter int, pattern bool) (string, bool) {
	var text []byte
	for p.peek() != eof && p.peek() != '\n' {
		start := p.at
		switch c := p.next(); {
		case c == delimiter:
			return string(text), true
		case c == '\\':
			if c = p.next(); c == '\n' || c == delimiter && (pattern || c != '&') {
				start++
			}
		case c == '[' && pattern:
			p.skipBracket()
		}
		text = append(text, p.text[start:p.at]...)
	}
	return "", false
}

func (p *parser) skipBracket() {
	p.take('^')
	p.take(']')
	for p.peek() != eof && p.peek() != '\n' && !p.take(']') {
		if p.next() == '[' && p.among(":.=") {
			mark := p.next()
			for p.peek() != eof && p.peek() != '\n' && (p.next() != mark || !p.take(']')) {
			}
		}
	}
}

// A place says what becomes of the backslashes that are not character escapes.
type place int

const (
	inText        place = iota // they are dropped
	inPattern                  // they stay
	inReplacement              // they stay, and an escape never makes "&" or "\" special
)

// unescape replaces \n, \t, \xHH and their kin by the characters they name.
func unescape(text string, where place) string {
	var out []byte
	for {
		before, rest, found := strings.Cut(text, `\`)
		out = append(out, before...)
		if rest == "" {
			if found {
				out = append(out, '\\')
			}
			return string(out)
		}
		c, used := characterEscape(rest)
		switch {
		case used == 0:
			c, used = rest[0], 1
			if where != inText {
				out = append(out, '\\')
			}
		case where == inReplacement && (c == '&' || c == '\\'):
			out = append(out, '\\')
		}
		out, text = append(out, c), rest[used:]
	}
}

// characterEscape reads what follows a backslash, and returns 0 for its length
// if that names no character.
func characterEscape(text string) (c byte, length int) {
	base, most := 0, 3
	switch text[0] {
	case 'b':
		return 0, 0
	case 'd':
		base = 10
	case 'o':
		base = 8
	case 'x':
		base, most = 16, 2
	case 'c':
		if len(text) > 1 {
			return lines.Upper(text[1:2])[0] ^ 0x40, 2
		}
	}
	if base != 0 {
		if c, n := lines.Code(text[1:], base, most); n > 0 {
			return c, n + 1
		}
		return text[0], 1
	}
	if c, ok := lines.Control(text[0]); ok {
		return c, 1
	}
	return 0, 0
}
