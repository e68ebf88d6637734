package arith

import (
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/script"
)

const digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ@_"

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// skipBlanks is strings.TrimLeft without the cost of setting it up.
func skipBlanks(text string) string {
	for text != "" && (text[0] == ' ' || text[0] == '\t' || text[0] == '\n') {
		text = text[1:]
	}
	return text
}

// next moves to the next token.
func (p *parser) next() {
	afterName := p.atName
	afterOperand := afterName || p.token == ")" || p.token != "" && isDigit(p.token[0])
	rest := skipBlanks(p.text[p.pos:])
	if p.token, p.atName, p.level = "", false, 0; rest == "" {
		return
	}
	p.start = len(p.text) - len(rest)
	n := script.NameLength(rest)
	switch p.atName = n > 0; {
	case n > 0 && strings.HasPrefix(rest[n:], "["):
		if n = script.Find(rest, n+1, "]") + 1; n == 0 {
			p.fail("bad array subscript")
		}
	case n > 0:
	case isDigit(rest[0]):
		for n < len(rest) && (isDigit(rest[n]) || rest[n] == '#' || rest[n] == '@' || script.IsName(rest[n:n+1])) {
			n++
		}
	default:
		op := operatorAt(rest)
		if n = len(op); n == 0 && afterOperand {
			p.fail("syntax error: invalid arithmetic operator")
		} else if n == 0 {
			p.fail("syntax error: operand expected")
		}
		// Away from a name, ++ and -- are two signs.
		if (op == "++" || op == "--") && !afterName && script.NameLength(skipBlanks(rest[2:])) == 0 {
			n = 1
		}
		p.level = precedence(rest[:n])
	}
	p.token, p.pos = rest[:n], p.start+n
}

func operatorAt(text string) string {
	if text == "" {
		return ""
	}
	n := 1
	follows := func(c byte) bool { return n < len(text) && text[n] == c }
	switch c := text[0]; c {
	case '(', ')', '?', ':', ',', '~':
		return text[:1]
	case '+', '-', '*', '&', '|':
		if follows(c) {
			return text[:2]
		}
	case '<', '>':
		if follows(c) {
			n++
		}
	case '/', '%', '^', '=', '!':
	default:
		return ""
	}
	if follows('=') {
		n++
	}
	return text[:n]
}

// number returns the value of the current token.
func (p *parser) number() (value int64) {
	if n, ok := decimal(p.token); ok {
		return n
	}
	fail := func(message string) {
		p.text = p.text[:p.pos]
		p.fail(message)
	}
	text, base := p.token, int64(10)
	if radix, rest, found := strings.Cut(text, "#"); found {
		var ok bool
		if base, ok = decimal(radix); !ok || strings.Contains(rest, "#") {
			fail("invalid number")
		} else if base < 2 || base > 64 {
			fail("invalid arithmetic base")
		} else if rest == "" {
			fail("invalid integer constant")
		}
		text = rest
	} else if strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0X") {
		text, base = text[2:], 16
	} else if text[0] == '0' {
		base = 8
	}
	if base <= 36 {
		text = strings.ToLower(text)
	}
	for i := range len(text) {
		digit := int64(strings.IndexByte(digits, text[i]))
		if digit >= base {
			fail("value too great for base")
		}
		value = value*base + digit
	}
	return value
}
