package jq

import (
	"fmt"
	"strings"
)

// Operators and keywords are their own kind of token. The rest have the names
// that jq's messages give them.
const (
	tokenEnd    = "$end"
	tokenName   = "IDENT"
	tokenField  = "FIELD"
	tokenNumber = "LITERAL"
	tokenFormat = "FORMAT"
	tokenQuote  = "QQSTRING_START"

	keywords      = " as def import include module if then else elif end and or reduce foreach try catch label break __loc__ "
	longOperators = " ?// //= != == // |= += -= *= /= %= <= >= .. "
)

type token struct {
	kind, text string
	start      int
}

type lexer struct {
	source string
	token  token
	next   int
}

// A syntaxError is the panic that abandons a parse.
type syntaxError []string

// locate adds to a message the line that holds an offset.
func (l *lexer) locate(offset int, message string) string {
	start := strings.LastIndexByte(l.source[:offset], '\n') + 1
	line, _, _ := strings.Cut(l.source[start:], "\n")
	return fmt.Sprintf("%s at <top-level>, line %d:\n%s%*s", message, l.lineOf(offset), line, offset-start, "")
}

func (l *lexer) lineOf(offset int) int { return 1 + strings.Count(l.source[:offset], "\n") }

func (l *lexer) fail(message string) { panic(syntaxError{l.locate(l.token.start, message)}) }

// unexpected reports the token, and what was expected if that is not "".
func (l *lexer) unexpected(expected string) { panic(syntaxError{l.unexpectedMessage(expected)}) }

// unexpectedIn reports the token, and a hint about what began at an offset.
func (l *lexer) unexpectedIn(start int, hint string) {
	panic(syntaxError{l.unexpectedMessage(""), l.locate(start, hint)})
}

func (l *lexer) unexpectedMessage(expected string) string {
	if expected != "" {
		expected = ", expecting " + tokenTitle(expected)
	}
	return l.locate(l.token.start, "syntax error, unexpected "+tokenTitle(l.token.kind)+expected+" (Unix shell quoting issues?)")
}

func tokenTitle(kind string) string {
	if len(kind) == 1 {
		return "'" + kind + "'"
	}
	return kind
}

// advance moves to the next token, and returns the one that it leaves.
func (l *lexer) advance() token {
	old := l.token
	rest := strings.TrimLeft(l.source[l.next:], " \t\r\n")
	for strings.HasPrefix(rest, "#") {
		_, rest, _ = strings.Cut(rest, "\n")
		rest = strings.TrimLeft(rest, " \t\r\n")
	}
	if rest == "" {
		l.token.kind = tokenEnd
		return old
	}
	kind, length := scan(rest)
	l.token = token{kind, rest[:length], len(l.source) - len(rest)}
	l.next = l.token.start + length
	return old
}

func scan(s string) (kind string, length int) {
	const digits = "0123456789"
	switch name := s[:nameLength(s)]; {
	case name != "" && strings.Contains(keywords, " "+name+" "):
		return name, len(name)
	case name != "":
		return tokenName, len(name)
	case s[0] == '"':
		return tokenQuote, 1
	case s[0] == '.' && nameLength(s[1:]) > 0:
		return tokenField, 1 + nameLength(s[1:])
	case s[0] == '@' && nameLength(s[1:]) > 0:
		return tokenFormat, 1 + nameLength(s[1:])
	case isDigit(s[0]) || s[0] == '.' && len(s) > 1 && isDigit(s[1]):
		rest := strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(s, digits), "."), digits)
		if rest != "" && rest[0]|0x20 == 'e' {
			if exponent := strings.TrimLeft(rest[1:], "+-"); exponent != "" && isDigit(exponent[0]) {
				rest = strings.TrimLeft(exponent, digits)
			}
		}
		return tokenNumber, len(s) - len(rest)
	}
	for length := min(3, len(s)); length > 1; length-- {
		if op := s[:length]; !strings.Contains(op, " ") && strings.Contains(longOperators, " "+op+" ") {
			return op, length
		}
	}
	if strings.IndexByte(".?=;,:|+-*/%$<>[]{}()", s[0]) < 0 {
		return "INVALID_CHARACTER", 1
	}
	return s[:1], 1
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func nameLength(s string) int {
	for i := range len(s) {
		if c := s[i]; c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || !isDigit(c)) {
			return i
		}
	}
	return len(s)
}

// stringPart reads a string up to its end or its next interpolation.
func (l *lexer) stringPart() (text string, ended bool) {
	s := l.source[l.next:]
	for i := 0; i < len(s); i++ {
		if ended = s[i] == '"'; ended || strings.HasPrefix(s[i:], `\(`) {
			text, err := unescape(s[:i])
			if err != nil {
				l.fail(fmt.Sprintf("%v (while parsing '\"%s\"')", err, s[:i]))
			}
			l.token.start = l.next + i
			if l.next += i + 1; !ended {
				l.next++
			}
			l.advance()
			return text, ended
		} else if s[i] == '\\' {
			i++
		}
	}
	l.token.kind, l.token.start = tokenEnd, min(l.next, len(l.source)-1)
	l.unexpected("QQSTRING_TEXT or QQSTRING_INTERP_START or QQSTRING_END")
	return "", true
}
