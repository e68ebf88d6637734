package regex

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dlclark/regexp2"
	"github.com/dlclark/regexp2/syntax"
)

// keepGroup is the empty group that stands for \K.
const keepGroup = "keep"

// A perlMatcher adapts regexp2, which works on runes, to bytes.
type perlMatcher struct {
	re       *regexp2.Regexp
	bytewise bool
	runes    []rune
	// offsets holds the position of each rune, and of the end.
	offsets []int
	// decoded is the text that they describe, kept so that a search for the next
	// match on a long line need not start again.
	decoded []byte
}

func compilePerl(patterns []string, opts Options) (*Regexp, error) {
	if len(patterns) > 1 {
		return nil, syntaxError("the -P option only supports a single pattern")
	}
	t := translator{rest: "(?!)", atom: -1, names: map[string]int{}}
	if len(patterns) == 1 {
		t.rest = string(decode(nil, []byte(patterns[0]), opts.Bytes, nil))
	}
	if err := t.translate(); err != nil {
		return nil, err
	}
	source := string(t.out)
	if opts.Line {
		source = `^(?:` + source + `)$`
	} else if opts.Word {
		source = `(?<!\w)(?:` + source + `)(?!\w)`
	}
	var flags regexp2.RegexOptions = regexp2.RE2
	if opts.IgnoreCase {
		flags |= regexp2.IgnoreCase
	}
	re, err := regexp2.Compile(source, flags)
	if bad := (*syntax.Error)(nil); errors.As(err, &bad) {
		return nil, perlError(bad)
	} else if err != nil {
		return nil, err
	}
	return &Regexp{perl: &perlMatcher{re: re, bytewise: opts.Bytes}}, nil
}

// perlError uses PCRE's words for the common mistakes.
func perlError(err *syntax.Error) error {
	switch err.Code {
	case syntax.ErrMissingRepeatArgument, syntax.ErrInvalidRepeatOp:
		return syntaxError("quantifier does not follow a repeatable item")
	case syntax.ErrUndefinedBackRef:
		return syntaxError("reference to non-existent subpattern")
	case syntax.ErrReversedCharRange:
		return syntaxError("range out of order in character class")
	case syntax.ErrInvalidRepeatSize:
		return syntaxError("numbers out of order in {} quantifier")
	}
	return syntaxError(fmt.Sprintf(string(err.Code), err.Args...))
}

// decode appends the characters of text to runes, telling visit where each is.
func decode(runes []rune, text []byte, bytewise bool, visit func(at int)) []rune {
	for at := 0; at < len(text); {
		r, size := rune(text[at]), 1
		if r >= utf8.RuneSelf && !bytewise {
			r, size = utf8.DecodeRune(text[at:])
		}
		if visit != nil {
			visit(at)
		}
		runes = append(runes, r)
		at += size
	}
	return runes
}

func (m *perlMatcher) find(text []byte, from int) []int {
	if resumed := from > 0 && len(text) == len(m.decoded) && &text[0] == &m.decoded[0]; !resumed {
		m.decoded, m.offsets = text, m.offsets[:0]
		m.runes = decode(m.runes[:0], text, m.bytewise, func(at int) { m.offsets = append(m.offsets, at) })
		m.offsets = append(m.offsets, len(text))
	}
	first, _ := slices.BinarySearch(m.offsets, from)
	// The only error is a timeout, and none is set.
	match, _ := m.re.FindRunesMatchStartingAt(m.runes, first)
	if match == nil {
		return nil
	}
	start, end := match.Index, match.Index+match.Length
	if keep := match.GroupByName(keepGroup); keep != nil && len(keep.Captures) > 0 {
		start = min(max(keep.Index, start), end)
	}
	return []int{m.offsets[start], m.offsets[end]}
}

// A translator rewrites PCRE's syntax into regexp2's, which is that of .NET.
type translator struct {
	rest string
	out  []byte
	// atom is where the last repeatable item starts in out, or -1.
	atom   int
	open   []int
	groups int
	// names numbers the named groups, which .NET would number last.
	names map[string]int
}

func (t *translator) write(consumed int, text string) {
	t.rest, t.out = t.rest[consumed:], append(t.out, text...)
}

func (t *translator) translate() (err error) {
	for t.rest != "" && err == nil {
		start := len(t.out)
		switch size := quantifierSize(t.rest); {
		case size > 0 && t.behind() && (size == 1 || strings.Contains(t.rest[:size], ",")):
			return syntaxError("lookbehind assertion is not fixed length")
		case size > 0:
			t.write(size, t.rest[:size])
			if strings.HasPrefix(t.rest, "+") && t.atom >= 0 {
				t.out = slices.Insert(t.out, t.atom, []byte("(?>")...)
				t.write(1, ")")
			}
			continue
		case t.rest[0] == '\\':
			err = t.escape(false)
		case t.rest[0] == '[':
			err = t.bracket()
		case t.rest[0] == '(':
			t.open = append(t.open, start)
			err = t.group()
		case t.rest[0] == ')' && len(t.open) == 0:
			err = syntaxError("unmatched closing parenthesis")
		case t.rest[0] == ')':
			start, t.open = t.open[len(t.open)-1], t.open[:len(t.open)-1]
			t.write(1, ")")
		default:
			_, size := utf8.DecodeRuneInString(t.rest)
			t.write(size, t.rest[:size])
		}
		t.atom = start
	}
	if err == nil && len(t.open) > 0 {
		err = syntaxError("missing closing parenthesis")
	}
	return err
}

// behind reports whether the innermost open assertion looks behind.
func (t *translator) behind() bool {
	for _, start := range slices.Backward(t.open) {
		switch opening := string(t.out[start:min(start+4, len(t.out))]); {
		case opening == "(?<=" || opening == "(?<!":
			return true
		case strings.HasPrefix(opening, "(?=") || strings.HasPrefix(opening, "(?!"):
			return false
		}
	}
	return false
}

func quantifierSize(s string) int {
	if strings.IndexByte("*+?", s[0]) >= 0 {
		return 1
	}
	if tail := strings.TrimLeft(s[1:], "0123456789,"); s[0] == '{' && len(tail)+1 < len(s) && strings.HasPrefix(tail, "}") {
		return len(s) - len(tail) + 1
	}
	return 0
}

func (t *translator) group() error {
	body := t.rest[1:]
	if strings.HasPrefix(body, "*") {
		return UnsupportedError("a PCRE verb")
	}
	body, special := strings.CutPrefix(body, "?")
	if !special {
		t.groups++
		t.write(1, "(")
		return nil
	}
	if name, ok := strings.CutPrefix(body, "P="); ok {
		name, _, _ = strings.Cut(name, ")")
		t.write(len("(?P=")+len(name), `(?:\k<`+strconv.Itoa(t.names[name])+">")
		return nil
	}
	body = strings.TrimPrefix(body, "P")
	switch {
	case len(body) < 2 || body[:2] == "<=" || body[:2] == "<!":
	case strings.IndexByte("R&|+0123456789", body[0]) >= 0 || strings.HasPrefix(t.rest, "(?P>"):
		return UnsupportedError("PCRE's (?" + body[:1] + ")")
	case (body[0] == '<' || body[0] == '\'') && strings.ContainsAny(body[1:], ">'"):
		end := 1 + strings.IndexAny(body[1:], ">'")
		t.groups++
		t.names[body[1:end]] = t.groups
		t.write(len(t.rest)-len(body)+end+1, "(")
		return nil
	}
	t.write(2, "(?")
	return nil
}

func (t *translator) bracket() error {
	t.write(1, "[")
	if strings.HasPrefix(t.rest, "^") {
		t.write(1, "^")
	}
	for first := true; t.rest != ""; first = false {
		switch c := t.rest[0]; {
		case c == ']' && !first:
			t.write(1, "]")
			return nil
		case strings.HasPrefix(t.rest, "[:") && strings.Contains(t.rest, ":]"):
			end := strings.Index(t.rest, ":]") + 2
			t.write(end, t.rest[:end])
		case c == '[' || c == ']':
			t.write(1, `\`+t.rest[:1])
		case c == '\\':
			if len(t.rest) > 3 && strings.IndexByte("dDsSwW", t.rest[1]) >= 0 && t.rest[2] == '-' && t.rest[3] != ']' {
				return syntaxError("invalid range in character class")
			}
			if err := t.escape(true); err != nil {
				return err
			}
		default:
			t.write(1, t.rest[:1])
		}
	}
	return syntaxError("missing terminating ] for character class")
}

func (t *translator) escape(inBracket bool) error {
	const blanks, breaks = `\t\p{Zs}`, `\n-\r\x85\u2028\u2029`
	if len(t.rest) < 2 {
		return syntaxError(`\ at end of pattern`)
	}
	switch c := t.rest[1]; {
	case c == 'Q':
		quoted, rest, _ := strings.Cut(t.rest[2:], `\E`)
		t.write(len(t.rest)-len(rest), regexp2.Escape(quoted))
	case strings.IndexByte("ijmqyIJMOTY", c) >= 0:
		return syntaxError(`unrecognized character follows \`)
	case strings.IndexByte("FLlUu", c) >= 0:
		return syntaxError(`PCRE2 does not support \F, \L, \l, \N{name}, \U, or \u`)
	case c == 'C':
		return UnsupportedError(`\C`)
	case c == 'o':
		digits, rest, _ := strings.Cut(strings.TrimPrefix(t.rest[2:], "{"), "}")
		code, err := strconv.ParseUint(digits, 8, 21)
		if err != nil {
			return syntaxError(`missing opening brace after \o`)
		}
		t.write(len(t.rest)-len(rest), fmt.Sprintf(`\x{%x}`, code))
	case c == 'E':
		t.write(2, "")
	case (c == 'h' || c == 'v') && inBracket:
		t.write(2, map[byte]string{'h': blanks, 'v': breaks}[c])
	case c == 'g' || c == 'k':
		return t.reference()
	case c == 'p' || c == 'P' || c == 'x':
		end := 2
		if strings.HasPrefix(t.rest[2:], "{") {
			end = max(end, strings.IndexByte(t.rest, '}')+1)
		}
		t.write(end, t.rest[:end])
	default:
		spelling, ok := map[byte]string{
			'K': "(?<" + keepGroup + ">)", 'N': `[^\n]`, 'R': `(?>\r\n|[` + breaks + `])`, 'X': `(?>\P{M}\p{M}*)`,
			'h': "[" + blanks + "]", 'H': "[^" + blanks + "]", 'v': "[" + breaks + "]", 'V': "[^" + breaks + "]",
		}[c]
		if ok && inBracket {
			return UnsupportedError(t.rest[:2] + " in brackets")
		} else if !ok {
			spelling = t.rest[:2]
		}
		t.write(2, spelling)
	}
	return nil
}

// reference rewrites \g1, \g{-1}, \k<name> and their kin.
func (t *translator) reference() error {
	body := t.rest[2:]
	rest := strings.TrimLeft(body, "-0123456789")
	name := body[:len(body)-len(rest)]
	if name == "" {
		end := strings.IndexAny(body[min(1, len(body)):], "}>'") + 1
		if end == 0 || t.rest[1] == 'g' && body[0] != '{' {
			return UnsupportedError("this form of " + t.rest[:2])
		}
		name, rest = body[1:end], body[end+1:]
	}
	number, err := strconv.Atoi(name)
	if err != nil {
		number = t.names[name]
	} else if number < 0 {
		number += t.groups + 1
	}
	if number <= 0 {
		return syntaxError("reference to non-existent subpattern")
	}
	t.write(len(t.rest)-len(rest), `\k<`+strconv.Itoa(number)+">")
	return nil
}
