package awk

import (
	"strings"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/regex"
)

// mostPatterns bounds the cache of compiled patterns.
const mostPatterns = 500

// A pattern is a regular expression, compiled on demand for each IGNORECASE.
type pattern struct {
	source   string
	compiled [2]*regex.Regexp
}

// regex returns what an expression means where a regular expression is expected.
func (m *machine) regex(e expr) *regex.Regexp {
	if literal, ok := e.(*regexLiteral); ok {
		return literal.pattern.under(m)
	}
	return m.compile(m.text(e), false).under(m)
}

// compile checks a pattern. A bad literal is a syntax error.
func (m *machine) compile(source string, literal bool) *pattern {
	if pt := m.patterns[source]; pt != nil {
		return pt
	}
	re, err := m.build(source, false)
	if err != nil && literal {
		m.p.Fatalf(1, "%serror: %v: /%s/", m.where(), err, source)
	} else if err != nil {
		m.fatalf("invalid regexp: %v: /%s/", err, source)
	}
	if len(m.patterns) >= mostPatterns {
		clear(m.patterns)
	}
	m.patterns[source] = &pattern{source, [2]*regex.Regexp{re}}
	return m.patterns[source]
}

func (pt *pattern) under(m *machine) *regex.Regexp {
	if !m.globals[varIGNORECASE].truth() {
		return pt.compiled[0]
	}
	if pt.compiled[1] == nil {
		pt.compiled[1], _ = m.build(pt.source, true)
	}
	return pt.compiled[1]
}

func (m *machine) build(source string, ignoreCase bool) (*regex.Regexp, error) {
	options := regex.Options{Syntax: regex.Extended, IgnoreCase: ignoreCase, Tolerant: true, Yield: m.p.Yield}
	return regex.Compile(m.posix(source), options)
}

// posix rewrites awk's escapes, which count inside brackets too.
func (m *machine) posix(s string) string {
	var out strings.Builder
	for s != "" {
		piece, length := s[:1], 1
		switch {
		case s[0] == '[' && bracketLength(s) > 0:
			length = bracketLength(s)
			piece = m.posixBracket(s[1 : length-1])
		case s[0] == '\\' && len(s) > 1:
			piece, length = m.regexEscape(s)
			if piece == "y" && s[1] == 'y' {
				piece = `\b`
			} else if strings.Contains(`\^$.[]|()*+?{}`, piece) || length == 2 && strings.Contains("<>`'BwWsS", piece) {
				piece = `\` + piece
			}
		case (s[0] == '*' || s[0] == '+' || s[0] == '?') && (out.Len() == 0 || out.String() == "^"):
			piece = `\` + piece
		}
		out.WriteString(piece)
		s = s[length:]
	}
	return out.String()
}

// regexEscape returns the character that the escape at the start of s stands for.
func (m *machine) regexEscape(s string) (char string, length int) {
	if c, n := escape(s[1:]); n > 0 {
		return string([]byte{c}), 1 + n
	}
	if !strings.Contains("<>`'BywWsS{}[]().*+?|^$\\/-", s[1:2]) {
		m.warnOnce("regexp escape sequence `%s' is not a known regexp operator", s[:2])
	}
	return s[1:2], 2
}

// posixBracket moves escaped members to where POSIX takes them literally.
func (m *machine) posixBracket(members string) string {
	members, negated := strings.CutPrefix(members, "^")
	var first, middle, last string
	for members != "" {
		char, length := members[:1], 1
		escaped := char == `\` && len(members) > 1
		if escaped {
			char, length = m.regexEscape(members)
		}
		switch members = members[length:]; {
		case char == "]" && (escaped || middle == ""):
			first = char
		case char == "-" && (escaped || members == "" || middle == ""):
			last = char
		default:
			middle += char
		}
	}
	switch all := first + middle + last; {
	case negated:
		return "[^" + all + "]"
	case all == "^":
		return `\^`
	case strings.HasPrefix(all, "^"):
		return "[" + last + middle[1:] + "^]"
	default:
		return "[" + all + "]"
	}
}

func matches(re *regex.Regexp, s string) bool { return re.Match([]byte(s)) }

// findAll returns up to limit successive matches, or all if that is negative.
func findAll(re *regex.Regexp, s string, limit int) (all [][]int) {
	subject, previousEnd := []byte(s), -1
	for from := 0; from <= len(s) && len(all) != limit; {
		at := re.Find(subject, from)
		if at == nil {
			break
		}
		if at[1] > previousEnd {
			all = append(all, append([]int(nil), at...))
		}
		if from, previousEnd = at[1], at[1]; at[0] == at[1] {
			_, width := utf8.DecodeRuneInString(s[from:])
			from += max(width, 1)
		}
	}
	return all
}
