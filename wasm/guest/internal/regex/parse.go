package regex

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type kind uint8

const (
	literal kind = iota
	character
	sequence
	alternation
	repetition
	group
	backreference
	assertion
)

// A node is part of a parsed pattern.
type node struct {
	kind     kind
	text     string
	set      *charSet
	subs     []*node
	min, max int // max is -1 for no limit
	index    int
	anchor   anchor
}

const (
	maxCount = 32767
	maxDepth = 1000

	errTooBig      syntaxError = "Regular expression too big"
	errNoOperand   syntaxError = "Invalid preceding regular expression"
	errBadInterval syntaxError = `Invalid content of \{\}`
)

type parser struct {
	Options
	rest  string
	depth int
	// groups counts those of every pattern so far, base those before this one.
	groups, base int
	closed       [10]bool
	refers       bool
	err          error
}

// fail keeps the first error, and ends the parse by dropping what is left.
func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
	p.rest = ""
}

func (p *parser) parse(pattern string) (*node, error) {
	p.rest, p.base, p.closed = pattern, p.groups, [10]bool{}
	if p.Syntax != Fixed {
		return p.alternatives(), p.err
	}
	var items []*node
	for p.rest != "" {
		items = append(items, p.plain())
	}
	return concatenate(items), nil
}

// at reports whether an operator is next. A basic expression escapes them.
func (p *parser) at(operator string) bool {
	if p.Syntax == Basic {
		return len(p.rest) > 1 && p.rest[0] == '\\' && p.rest[1:2] == operator
	}
	return strings.HasPrefix(p.rest, operator)
}

func (p *parser) operator(operator string) bool {
	if !p.at(operator) {
		return false
	}
	_, p.rest, _ = strings.Cut(p.rest, operator)
	return true
}

func (p *parser) take(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

func (p *parser) alternatives() *node {
	branches := []*node{p.branch()}
	for p.operator("|") {
		branches = append(branches, p.branch())
	}
	if len(branches) == 1 {
		return branches[0]
	}
	return &node{kind: alternation, subs: branches}
}

func (p *parser) branch() *node {
	var items []*node
	stacked := 0
	for p.rest != "" && !p.at("|") && (p.depth == 0 || !p.at(")")) {
		last := len(items) - 1
		bare := last < 0 || items[last].kind == assertion
		before := p.rest
		low, high, ok := p.repeat(bare)
		switch {
		case p.err != nil:
		case !ok:
			items, stacked = append(items, p.atom(last < 0)), 0
		case !p.Tolerant && (bare || p.Syntax == Basic && stacked > 0 && (before[0] == '*' || before[1] == '{')):
			p.fail(errNoOperand)
		case stacked > maxDepth/100:
			p.fail(errTooBig)
		default:
			if bare && last <= 0 && p.Warn != nil {
				p.Warn(strings.Replace(before[:1], "{", "{...}", 1) + " at start of expression")
			}
			if last >= 0 {
				items[last] = &node{kind: repetition, subs: []*node{items[last]}, min: low, max: high}
				stacked++
			}
		}
	}
	return concatenate(items)
}

// concatenate makes a sequence, with neighbouring literals joined.
func concatenate(items []*node) *node {
	var subs []*node
	var run strings.Builder
	for i, item := range items {
		if item.kind != literal {
			subs = append(subs, item)
			continue
		}
		run.WriteString(item.text)
		if i+1 == len(items) || items[i+1].kind != literal {
			subs = append(subs, &node{text: run.String()})
			run.Reset()
		}
	}
	if len(subs) == 1 {
		return subs[0]
	}
	return &node{kind: sequence, subs: subs}
}

// repeat reads a repetition operator. With nothing to repeat, a basic
// expression takes it as a literal.
func (p *parser) repeat(bare bool) (low, high int, ok bool) {
	switch {
	case bare && p.Syntax == Basic && (p.Tolerant || !p.at("{")):
		return 0, 0, false
	case p.take("*"):
		return 0, -1, true
	case p.operator("+"):
		return 1, -1, true
	case p.operator("?"):
		return 0, 1, true
	case p.at("{") && bare && !p.Tolerant:
		p.fail(errNoOperand)
	case p.at("{"):
		return p.interval(bare)
	}
	return 0, 0, false
}

func (p *parser) interval(bare bool) (low, high int, ok bool) {
	start := p.rest
	p.operator("{")
	low = p.count()
	high = low
	if p.take(",") {
		low, high = max(low, 0), p.count()
	}
	closed := p.operator("}")
	switch {
	case p.Tolerant && p.Syntax == Extended && (!closed || bare && low < 0):
		p.rest = start
	case !closed && !strings.Contains(p.rest, map[Syntax]string{Basic: `\}`, Extended: "}"}[p.Syntax]):
		p.fail(syntaxError(`Unmatched \{`))
	case !closed || low < 0 || high >= 0 && high < low:
		p.fail(errBadInterval)
	case max(low, high) > maxCount:
		p.fail(errTooBig)
	default:
		return low, high, true
	}
	return 0, 0, false
}

// count reads a number, or returns -1.
func (p *parser) count() int {
	tail := strings.TrimLeft(p.rest, "0123456789")
	if tail == p.rest {
		return -1
	}
	n, _ := strconv.Atoi(p.rest[:len(p.rest)-len(tail)])
	p.rest = tail
	return min(n, maxCount+1)
}

func (p *parser) atom(first bool) *node {
	switch {
	case p.operator("("):
		return p.group()
	case p.at(")") && (p.Syntax == Basic || !p.Tolerant):
		p.fail(syntaxError(`Unmatched ) or \)`))
		return &node{}
	case p.take("["):
		return p.bracket()
	case p.take("."):
		return p.character(&charSet{negated: true})
	case (first || p.Syntax == Extended) && p.take("^"):
		return p.edge(textStart, lineStart)
	case p.take("$"):
		if p.Syntax == Extended || p.rest == "" || p.at("|") || p.at(")") {
			return p.edge(textEnd, lineEnd)
		}
		return &node{text: "$"}
	case p.take(`\`):
		return p.escape()
	}
	return p.plain()
}

func (p *parser) edge(ofText, ofLine anchor) *node {
	if p.Multiline {
		return &node{kind: assertion, anchor: ofLine}
	}
	return &node{kind: assertion, anchor: ofText}
}

func (p *parser) group() *node {
	p.groups++
	n := &node{kind: group, index: p.groups}
	if p.depth++; p.depth > maxDepth {
		p.fail(errTooBig)
	}
	n.subs = []*node{p.alternatives()}
	p.depth--
	if !p.operator(")") {
		p.fail(syntaxError(`Unmatched ( or \(`))
	}
	if i := n.index - p.base; i < len(p.closed) {
		p.closed[i] = true
	}
	return n
}

func (p *parser) escape() *node {
	if p.rest == "" {
		p.fail(syntaxError("Trailing backslash"))
		return &node{}
	}
	c := p.rest[0]
	var n *node
	switch i := strings.IndexByte(anchorEscapes, c); {
	case i >= 0:
		n = &node{kind: assertion, anchor: anchor(i)}
	case c >= '1' && c <= '9':
		if !p.closed[c-'0'] {
			p.fail(syntaxError("Invalid back reference"))
			return &node{}
		}
		p.refers = true
		n = &node{kind: backreference, index: p.base + int(c-'0')}
	case c == 'w' || c == 'W':
		n = p.character(&charSet{classes: []func(rune) bool{isWord}, negated: c == 'W'})
	case c == 's' || c == 'S':
		n = p.character(&charSet{classes: []func(rune) bool{Class("space")}, negated: c == 'S'})
	default:
		return p.plain()
	}
	p.rest = p.rest[1:]
	return n
}

// next reads one character. A byte that is not UTF-8 comes as utf8.RuneError.
func (p *parser) next() (r rune, text string) {
	r, size := rune(p.rest[0]), 1
	if !p.Bytes {
		r, size = utf8.DecodeRuneInString(p.rest)
	}
	text, p.rest = p.rest[:size], p.rest[size:]
	return r, text
}

func (p *parser) plain() *node {
	r, text := p.next()
	if p.IgnoreCase && unicode.SimpleFold(r) != r && (r < utf8.RuneSelf || !p.Bytes) {
		return p.character(&charSet{ranges: [][2]rune{{r, r}}})
	}
	return &node{text: text}
}

func (p *parser) character(set *charSet) *node {
	set.finish(p.Options)
	return &node{kind: character, set: set}
}
