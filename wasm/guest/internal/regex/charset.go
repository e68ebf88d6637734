package regex

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A charSet is a bracket expression, "." or a class such as \w.
type charSet struct {
	ranges         [][2]rune
	classes        []func(rune) bool
	negated        bool
	fold, bytewise bool
	// single says which one-byte characters are members.
	single [256]bool
}

func (s *charSet) finish(opts Options) {
	s.fold, s.bytewise = opts.IgnoreCase, opts.Bytes
	for r := range rune(utf8.RuneSelf) {
		s.single[r] = s.has(r)
	}
	if s.bytewise {
		high := charSet{ranges: s.ranges, negated: s.negated}
		for r := rune(utf8.RuneSelf); r < 256; r++ {
			s.single[r] = high.has(r)
		}
	}
	if opts.Multiline && s.negated && len(s.classes) == 0 {
		s.single['\n'], s.single[opts.lineBreak()] = false, false
	}
}

func (s *charSet) has(r rune) bool {
	found := s.lists(r)
	if s.fold && !found {
		found = s.lists(unicode.ToLower(r)) || s.lists(unicode.ToUpper(r))
	}
	return found != s.negated
}

func (s *charSet) lists(r rune) bool {
	for _, span := range s.ranges {
		if span[0] <= r && r <= span[1] {
			return true
		}
	}
	for _, class := range s.classes {
		if class(r) {
			return true
		}
	}
	return false
}

// step returns the size of the member at a position, or 0 if there is none.
func (s *charSet) step(text []byte, at int) int {
	switch {
	case at >= len(text):
		return 0
	case s.single[text[at]]:
		return 1
	case text[at] < utf8.RuneSelf || s.bytewise:
		return 0
	}
	if r, size := utf8.DecodeRune(text[at:]); size > 1 && s.has(r) {
		return size
	}
	return 0
}

// Class returns the test for a POSIX class such as "alpha", or nil.
func Class(name string) func(rune) bool {
	switch name {
	case "alpha":
		return func(r rune) bool { return isAlnum(r) && !isDigit(r) }
	case "digit":
		return isDigit
	case "alnum":
		return isAlnum
	case "upper":
		return unicode.IsUpper
	case "lower":
		return unicode.IsLower
	case "space":
		return isSpace
	case "blank":
		return func(r rune) bool { return r == '\t' || isSpace(r) && unicode.Is(unicode.Zs, r) }
	case "punct":
		return func(r rune) bool { return isGraph(r) && !isAlnum(r) }
	case "print":
		return isPrint
	case "graph":
		return isGraph
	case "cntrl":
		return unicode.IsControl
	case "xdigit":
		return func(r rune) bool { return isDigit(r) || r|0x20 >= 'a' && r|0x20 <= 'f' }
	}
	return nil
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }
func isAlnum(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
func isWord(r rune) bool  { return r == '_' || isAlnum(r) }
func isGraph(r rune) bool { return isPrint(r) && !isSpace(r) }
func isPrint(r rune) bool { return unicode.IsGraphic(r) || unicode.In(r, unicode.Cf, unicode.Co) }

// isSpace leaves out the spaces that do not break, as the C library does.
func isSpace(r rune) bool {
	return unicode.IsSpace(r) && r != 0x85 && r != 0xa0 && r != 0x2007 && r != 0x202f
}

const (
	errOpenBracket syntaxError = "Unmatched [, [^, [:, [., or [="
	errBadRange    syntaxError = "Invalid range end"
	errCollation   syntaxError = "Invalid collation character"
)

// bracket reads what follows "[".
func (p *parser) bracket() *node {
	set := &charSet{negated: p.take("^")}
	if p.rest == "" {
		p.fail(syntaxError("Invalid regular expression"))
	}
	body := p.rest
	for first := true; p.err == nil && (first || !p.take("]")); first = false {
		low, class := p.member()
		high := low
		if p.atRange() {
			p.take("-")
			var endClass func(rune) bool
			if high, endClass = p.member(); max(low, high) >= utf8.RuneSelf && p.Picky && !p.Bytes {
				// C.UTF-8 has no collation table to give such a range a meaning.
				p.fail(errCollation)
			} else if class != nil || endClass != nil || high < low || p.atRange() {
				p.fail(errBadRange)
			}
		}
		if class != nil {
			set.classes = append(set.classes, class)
		} else {
			set.ranges = append(set.ranges, [2]rune{low, high})
		}
	}
	body = body[:len(body)-len(p.rest)]
	if name := strings.Trim(body, ":]"); p.Picky && body == ":"+name+":]" && name != "" && !strings.ContainsAny(name, "-[") {
		p.fail(ErrBareClass)
	}
	return p.character(set)
}

func (p *parser) atRange() bool { return len(p.rest) > 1 && p.rest[0] == '-' && p.rest[1] != ']' }

// member reads a character or a class within brackets.
func (p *parser) member() (rune, func(rune) bool) {
	if p.rest == "" {
		p.fail(errOpenBracket)
		return 0, nil
	}
	if len(p.rest) < 2 || p.rest[0] != '[' || !strings.Contains(":.=", p.rest[1:2]) {
		r, _ := p.next()
		return r, nil
	}
	mark := p.rest[1:2]
	name, rest, closed := strings.Cut(p.rest[2:], mark+"]")
	p.rest = rest
	switch {
	case !closed:
		p.fail(errOpenBracket)
	case mark == ":" && Class(name) == nil:
		p.fail(syntaxError("Invalid character class name"))
	case mark == ":":
		return 0, Class(name)
	case len(name) != 1:
		p.fail(errCollation)
	default:
		return rune(name[0]), nil
	}
	return 0, nil
}
