package glob

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type kind uint8

const (
	literal kind = iota
	anyOne
	star
	set
	group
)

type node struct {
	kind    kind
	negated bool
	// text is a literal's one character, or a group's operator.
	text    string
	ranges  [][2]rune
	classes []string
	choices [][]node
}

// deepest bounds the nesting of groups; beyond it they are literal.
const deepest = 32

// Compile prepares a pattern for repeated use.
func Compile(pattern string, flags Flags) *Pattern {
	return &Pattern{compile(pattern, flags, 0), flags}
}

func compile(pattern string, flags Flags, depth int) []node {
	nodes := make([]node, 0, min(len(pattern), 16))
	for pattern != "" {
		var n node
		n, pattern = nextNode(pattern, flags, depth)
		nodes = append(nodes, n)
	}
	return nodes
}

func nextNode(pattern string, flags Flags, depth int) (n node, rest string) {
	if flags&Extended != 0 && depth < deepest && strings.HasPrefix(pattern[1:], "(") && strings.Contains("?*+@!", pattern[:1]) {
		if choices, rest, ok := splitGroup(pattern[2:]); ok {
			n = node{kind: group, text: pattern[:1]}
			for _, choice := range choices {
				n.choices = append(n.choices, compile(choice, flags, depth+1))
			}
			return n, rest
		}
	}
	switch pattern[0] {
	case '*':
		return node{kind: star}, pattern[1:]
	case '?':
		return node{kind: anyOne}, pattern[1:]
	case '[':
		if n, rest, ok := parseSet(pattern[1:]); ok {
			return n, rest
		}
	case '\\':
		if len(pattern) > 1 {
			pattern = pattern[1:]
		}
	}
	_, size := utf8.DecodeRuneInString(pattern)
	return node{text: pattern[:size]}, pattern[size:]
}

// splitGroup returns the choices before a group's closing parenthesis.
func splitGroup(text string) (choices []string, rest string, ok bool) {
	depth, start := 0, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '[':
			if _, rest, ok := parseSet(text[i+1:]); ok {
				i = len(text) - len(rest) - 1
			}
		case c == '(':
			depth++
		case c == ')' && depth > 0:
			depth--
		case c == ')':
			return append(choices, text[start:i]), text[i+1:], true
		case c == '|' && depth == 0:
			choices, start = append(choices, text[start:i]), i+1
		}
	}
	return nil, "", false
}

// parseSet parses what follows an opening bracket.
func parseSet(text string) (n node, rest string, ok bool) {
	n.kind = set
	if text != "" && (text[0] == '!' || text[0] == '^') {
		n.negated, text = true, text[1:]
	}
	for first := true; text != ""; first = false {
		if text[0] == ']' && !first {
			return n, text[1:], true
		}
		if strings.HasPrefix(text, "[:") {
			if name, rest, found := strings.Cut(text[2:], ":]"); found {
				n.classes, text = append(n.classes, name), rest
				continue
			}
		}
		var low, high rune
		low, text = setMember(text)
		high = low
		if len(text) > 1 && text[0] == '-' && text[1] != ']' {
			high, text = setMember(text[1:])
		}
		n.ranges = append(n.ranges, [2]rune{low, high})
	}
	return n, "", false
}

func setMember(text string) (r rune, rest string) {
	if len(text) >= 5 && text[0] == '[' && (text[1] == '.' || text[1] == '=') && text[3] == text[1] && text[4] == ']' {
		return rune(text[2]), text[5:]
	}
	if text[0] == '\\' && len(text) > 1 {
		text = text[1:]
	}
	r, size := utf8.DecodeRuneInString(text)
	return r, text[size:]
}

func (n *node) has(r rune) bool {
	for _, span := range n.ranges {
		if span[0] <= r && r <= span[1] {
			return true
		}
	}
	for _, class := range n.classes {
		if inClass(class, r) {
			return true
		}
	}
	return false
}

func inClass(class string, r rune) bool {
	digit := '0' <= r && r <= '9'
	switch class {
	case "alpha":
		return unicode.IsLetter(r)
	case "digit":
		return digit
	case "alnum":
		return digit || unicode.IsLetter(r)
	case "word":
		return digit || unicode.IsLetter(r) || r == '_'
	case "upper":
		return unicode.IsUpper(r)
	case "lower":
		return unicode.IsLower(r)
	case "space":
		return unicode.IsSpace(r)
	case "blank":
		return r == ' ' || r == '\t'
	case "punct":
		return unicode.IsPunct(r) || unicode.IsSymbol(r)
	case "print":
		return unicode.IsPrint(r)
	case "graph":
		return unicode.IsPrint(r) && r != ' '
	case "cntrl":
		return unicode.IsControl(r)
	case "xdigit":
		return digit || 'a' <= r|0x20 && r|0x20 <= 'f'
	case "ascii":
		return r < utf8.RuneSelf
	}
	return false
}
