package bc

import (
	"bufio"
	"strings"
)

// Operators and keywords are their own kind of token.
const (
	tokenEnd    = "<end>"
	tokenNumber = "<number>"
	tokenString = "<string>"
	tokenName   = "<name>"

	keywords = " define break quit length return for if while sqrt auto else read halt print continue void limits warranty "
	pairs    = " == <= >= != ++ -- += -= *= /= %= ^= && || "
)

// A lexer reads no further than it is asked to, so that each line can run
// before the next has been typed.
type lexer struct {
	reader *bufio.Reader
	// rest is what is left of the line.
	rest string
	line int
	// braces counts those that are open.
	braces int
	// kind is "" until the next token has been read.
	kind, text string
}

// A syntaxError is the panic that abandons a line.
type syntaxError string

// more makes sure that rest holds something, if the input does.
func (l *lexer) more() bool {
	if l.rest == "" {
		if l.rest, _ = l.reader.ReadString('\n'); l.rest != "" {
			l.line++
		}
	}
	return l.rest != ""
}

func (l *lexer) peek() string {
	for l.kind == "" {
		l.kind, l.text = l.scan()
	}
	return l.kind
}

func (l *lexer) take() string {
	switch l.peek() {
	case "{":
		l.braces++
	case "}":
		l.braces--
	}
	l.kind = ""
	return l.text
}

func (l *lexer) cut(length int) (text string) {
	text, l.rest = l.rest[:length], l.rest[length:]
	return text
}

func (l *lexer) span(set string) string {
	return l.cut(len(l.rest) - len(strings.TrimLeft(l.rest, set)))
}

// abandon skips the rest of a faulty line, and of any block that it is in.
func (l *lexer) abandon() {
	if l.kind != tokenEnd && l.kind != "" {
		l.take()
	}
	for {
		l.braces += strings.Count(l.rest, "{") - strings.Count(l.rest, "}")
		if l.rest = ""; l.braces <= 0 || !l.more() {
			l.braces = 0
			return
		}
	}
}

// through reads up to a closing mark, on any line.
func (l *lexer) through(mark string) (text string) {
	for l.more() {
		before, after, found := strings.Cut(l.rest, mark)
		if text, l.rest = text+before, after; found {
			return text
		}
	}
	panic(syntaxError("syntax error"))
}

// scan gives the kind "" for what is not a token.
func (l *lexer) scan() (kind, text string) {
	if !l.more() {
		return tokenEnd, ""
	}
	switch c := l.rest[0]; {
	case l.span(" \t") != "":
	case l.rest == "\\\n":
		l.rest = ""
	case c == '#':
		l.cut(len(strings.TrimSuffix(l.rest, "\n")))
	case strings.HasPrefix(l.rest, "/*"):
		l.cut(2)
		l.through("*/")
	case c == '"':
		l.cut(1)
		return tokenString, l.through(`"`)
	case c == '.' || strings.IndexByte(digitNames, c) >= 0:
		return l.number()
	case c >= 'a' && c <= 'z':
		if text = l.span("abcdefghijklmnopqrstuvwxyz0123456789_"); strings.Contains(keywords, " "+text+" ") {
			return text, text
		}
		return tokenName, text
	case len(l.rest) > 1 && l.rest[1] != ' ' && strings.Contains(pairs, " "+l.rest[:2]+" "):
		text = l.cut(2)
	case strings.IndexByte("+-*/%^=<>!()[]{},;\n", c) >= 0:
		text = l.cut(1)
	case c < ' ':
		l.cut(1)
		panic(syntaxError("illegal character: ^" + string(rune(c+'@'))))
	default:
		panic(syntaxError("illegal character: " + l.cut(1)))
	}
	return text, text
}

func (l *lexer) number() (kind, text string) {
	digits := func() string {
		all := l.span(digitNames)
		for l.rest == "\\\n" {
			l.rest = ""
			l.more()
			all += l.span(digitNames)
		}
		return all
	}
	if text = digits(); strings.HasPrefix(l.rest, ".") {
		text += l.cut(1) + digits()
	}
	if text == "." {
		return tokenName, "last"
	}
	return tokenNumber, text
}
