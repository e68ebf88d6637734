package awk

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
)

// Operators and keywords are their own kind of token.
const (
	tokenEnd     = ""
	tokenNumber  = "<number>"
	tokenString  = "<string>"
	tokenName    = "<name>"
	tokenCall    = "<call>"
	tokenBuiltin = "<builtin>"
)

const (
	keywords = " BEGIN END BEGINFILE ENDFILE function func if else while for do break continue next nextfile exit" +
		" return delete in getline print printf switch case default "
	longOperators = " **= ** += -= *= /= %= ^= == != <= >= && || ++ -- >> !~ |& "
)

type token struct {
	kind, text string
	start      int
}

// A source is a program's text, with its name for messages.
type source struct{ name, text string }

// A place is a line of a source.
type place struct {
	name string
	line int
}

func (pl place) String() string { return pl.name + ":" + strconv.Itoa(pl.line) + ":" }

type lexer struct {
	p *proc.Proc
	source
	token token
	// next is the offset after the token, and line the line that it is on.
	next, line int
}

func (l *lexer) place() place { return place{l.name, l.line} }

// failf shows the line with a mark under the token, and exits.
func (l *lexer) failf(format string, args ...any) {
	all := l.text
	at := min(l.token.start, len(all))
	if l.token.kind == tokenEnd && at == len(all) {
		at = len(strings.TrimSuffix(all, "\n"))
	}
	start := strings.LastIndexByte(all[:at], '\n') + 1
	line, _, _ := strings.Cut(all[start:], "\n")
	where := place{l.name, 1 + strings.Count(all[:at], "\n")}
	indent := []byte(all[start:at])
	for i, c := range indent {
		if c != '\t' {
			indent[i] = ' '
		}
	}
	l.p.Errorf("%v %s", where, line)
	l.p.Fatalf(1, "%v %s^ %s", where, indent, fmt.Sprintf(format, args...))
}

func (l *lexer) skipBlanks() {
	for l.next < len(l.text) {
		switch rest := l.text[l.next:]; {
		case rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\r':
			l.next++
		case strings.HasPrefix(rest, "\\\n"):
			l.next += 2
			l.line++
		case rest[0] == '#':
			comment, _, _ := strings.Cut(rest, "\n")
			l.next += len(comment)
		default:
			return
		}
	}
}

// advance moves to the next token, and returns the one that it leaves.
func (l *lexer) advance() token {
	old := l.token
	if old.kind == "\n" {
		l.line++
	}
	l.skipBlanks()
	l.token = token{start: l.next}
	if rest := l.text[l.next:]; rest != "" {
		kind, length := l.scan(rest)
		l.token.kind, l.token.text = kind, rest[:length]
		l.next += length
	}
	return old
}

func (l *lexer) scan(s string) (kind string, length int) {
	switch c := s[0]; {
	case len(s) > 2 && c == '0' && s[1]|0x20 == 'x' && strings.IndexByte(hexDigits, s[2]) >= 0:
		return tokenNumber, len(s) - len(strings.TrimLeft(s[2:], hexDigits))
	case numberLength(s) > 0:
		return tokenNumber, numberLength(s)
	case nameLength(s) > 0:
		name := s[:nameLength(s)]
		_, isBuiltin := builtins()[name]
		switch {
		case strings.Contains(keywords, " "+name+" "):
			return name, len(name)
		case isBuiltin:
			return tokenBuiltin, len(name)
		case strings.HasPrefix(s[len(name):], "("):
			return tokenCall, len(name)
		}
		return tokenName, len(name)
	case c == '"':
		for i := 1; i < len(s) && s[i] != '\n'; i++ {
			switch s[i] {
			case '"':
				return tokenString, i + 1
			case '\\':
				i++
			}
		}
		l.failf("unterminated string")
	case c == '\\':
		l.failf("backslash not last character on line")
	case strings.IndexByte("{}()[];,\n+-*/%^!<>|?:~$=@&.", c) < 0:
		l.failf("invalid char '%s' in expression", s[:1])
	}
	for length := min(3, len(s)); length > 1; length-- {
		if op := s[:length]; !strings.Contains(op, " ") && strings.Contains(longOperators, " "+op+" ") {
			return strings.Replace(op, "**", "^", 1), length
		}
	}
	return s[:1], 1
}

// regexLiteral reads the current token, a slash, again as the start of /regex/.
func (l *lexer) regexLiteral() string {
	l.token.start++
	s := l.text[l.token.start:]
	for i := 0; i < len(s) && s[i] != '\n'; i++ {
		switch s[i] {
		case '\\':
			i++
		case '[':
			i += max(bracketLength(s[i:])-1, 0)
		case '/':
			l.next = l.token.start + i + 1
			l.advance()
			return s[:i]
		}
	}
	l.failf("unterminated regexp")
	return ""
}

// bracketLength measures the bracket expression that s begins with, or is 0.
func bracketLength(s string) int {
	first := 1
	if strings.HasPrefix(s, "[^") {
		first = 2
	}
	for i := first; i < len(s); i++ {
		switch {
		case s[i] == '\\':
			i++
		case strings.HasPrefix(s[i:], "[:"):
			i += strings.Index(s[i:], ":]") + 1
		case s[i] == ']' && i > first:
			return i + 1
		}
	}
	return 0
}

const hexDigits = "0123456789abcdefABCDEF"

func nameLength(s string) int {
	for i := range len(s) {
		if c := s[i]; c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || !isDigit(c)) {
			return i
		}
	}
	return len(s)
}

// constantNumber reads a number as a program writes it: hexadecimal, octal or decimal.
func constantNumber(s string) float64 {
	if len(s) > 1 && s[0] == '0' && (isDigit(s[1]) || s[1]|0x20 == 'x') {
		if n, err := strconv.ParseUint(s, 0, 64); err == nil {
			return float64(n)
		}
	}
	return str(s).number()
}

// escape reads a control, octal or hexadecimal escape from just after its
// backslash. The length is 0 for any other.
func escape(s string) (c byte, length int) {
	if i := strings.IndexByte("abfnrtv", s[0]); i >= 0 {
		return "\a\b\f\n\r\t\v"[i], 1
	}
	digits, base, start := "01234567", 8, 0
	if s[0] == 'x' {
		digits, base, start = hexDigits, 16, 1
	}
	length = min(len(s)-len(strings.TrimLeft(s[start:], digits)), 3)
	n, err := strconv.ParseUint(s[start:length], base, 16)
	if err != nil {
		return 0, 0
	}
	return byte(n), length
}

// unescape gives the value of a string's source text.
func (m *machine) unescape(s string) string {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(s, `\`)
		if rest == "" {
			return out.String() + s
		}
		out.WriteString(before)
		c, length := escape(rest)
		if length == 0 {
			c, length = rest[0], 1
			if !strings.Contains("\"\\\n", rest[:1]) {
				m.warnOnce("escape sequence `\\%s' treated as plain `%[1]s'", rest[:1])
			}
		}
		if rest[0] != '\n' {
			out.WriteByte(c)
		}
		s = rest[length:]
	}
}
