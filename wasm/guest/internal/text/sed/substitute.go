package sed

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/regex"
)

// A substitution is an s command. The file of its w flag is the command's text.
type substitution struct {
	re                     *regex.Regexp
	pieces                 []piece
	occurrence             int
	global, print, execute bool
}

// A piece of a replacement is text, a group, or a change of case.
type piece struct {
	text string
	// group is -1 for the others.
	group int
	// change is one of L, U, E, l and u, or 0.
	change byte
}

func (p *parser) substitution(c *command) {
	pattern, replacement := p.operands('s')
	s, how := &substitution{pieces: splitReplacement(unescape(replacement, inReplacement))}, p.how
	once := func(flag *bool, name string) {
		if *flag {
			p.failf("multiple `%s' options to `s' command", name)
		}
		*flag = true
	}
	for p.peek() != eof && !p.among("}#") && c.text == "" && !p.take(';') && !p.take('\n') {
		switch flag := p.next(); {
		case flag == 'i' || flag == 'I':
			how.IgnoreCase = true
		case flag == 'm' || flag == 'M':
			how.Multiline = true
		case flag == 'g':
			once(&s.global, "g")
		case flag == 'p':
			once(&s.print, "p")
		case flag == 'e':
			p.checkSandbox()
			s.execute = true
		case flag == 'w':
			c.text = p.fileName()
		case flag >= '0' && flag <= '9':
			if s.occurrence != 0 {
				p.failf("multiple number options to `s' command")
			}
			p.at--
			if s.occurrence = p.integer(); s.occurrence == 0 {
				p.failf("number option to `s' command may not be zero")
			}
		case flag != ' ' && flag != '\t' && (flag != '\r' || p.peek() != '\n'):
			p.failf("unknown option to `s'")
		}
	}
	c.subst, s.re = s, p.compile(pattern, how)
	highest := 0
	for _, piece := range s.pieces {
		highest = max(highest, piece.group)
	}
	if s.re != nil && highest > s.re.Groups() {
		p.failf("invalid reference \\%d on `s' command's RHS", highest)
	}
}

func splitReplacement(text string) (pieces []piece) {
	for text != "" {
		next, used := piece{group: -1}, 2
		switch special := strings.IndexAny(text, `&\`); {
		case special < 0 || text == `\`:
			next.text, used = text, len(text)
		case special > 0:
			next.text, used = text[:special], special
		case text[0] == '&':
			next.group, used = 0, 1
		case text[1] >= '0' && text[1] <= '9':
			next.group = int(text[1] - '0')
		case strings.IndexByte("LUElu", text[1]) >= 0:
			next.change = text[1]
		default:
			next.text = text[1:2]
		}
		pieces, text = append(pieces, next), text[used:]
	}
	return pieces
}

func (e *editor) substitute(c *command) {
	s, text := c.subst, e.pattern.text
	re, out := e.resolve(s.re), e.scratch[:0]
	copied, count, previousEnd := 0, 0, -1
	for from := 0; from <= len(text); {
		match := re.Find(text, from)
		if match == nil {
			break
		}
		// An empty match does not count just after another match.
		if match[1] != previousEnd {
			if count++; count >= s.occurrence {
				out = s.expand(append(out, text[copied:match[0]]...), text, match)
				if copied = match[1]; !s.global {
					break
				}
			}
		}
		if from, previousEnd = match[1], match[1]; match[0] == from {
			// GNU's steps one byte, even into the middle of a character.
			from++
		}
	}
	if count < max(s.occurrence, 1) {
		return
	}
	e.pattern.text, e.scratch, e.replaced = append(out, text[copied:]...), text, true
	if s.execute {
		e.executePattern()
	}
	if s.print {
		e.out.line(e.pattern)
	}
	if c.text != "" {
		e.outputs[c.text].line(e.pattern)
	}
}

// expand appends the replacement for a match.
func (s *substitution) expand(out, text []byte, match []int) []byte {
	var lasting, first byte
	for _, piece := range s.pieces {
		start := len(out)
		switch i := 2 * piece.group; {
		case piece.change == 'l' || piece.change == 'u':
			first = piece.change
		case piece.change != 0:
			lasting = piece.change
		case i < 0:
			out = append(out, piece.text...)
		case i < len(match) && match[i] >= 0:
			out = append(out, text[match[i]:match[i+1]]...)
		}
		if len(out) > start && (first != 0 || lasting == 'L' || lasting == 'U') {
			out, first = appendCased(out[:start], string(out[start:]), first, lasting), 0
		}
	}
	return out
}

func appendCased(out []byte, text string, first, lasting byte) []byte {
	for change := cmp.Or(first, lasting); text != ""; change = lasting {
		r, width := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError || change == 0 || change == 'E':
			out = append(out, text[:width]...)
		case change == 'U' || change == 'u':
			out = utf8.AppendRune(out, unicode.ToUpper(r))
		default:
			out = utf8.AppendRune(out, unicode.ToLower(r))
		}
		text = text[width:]
	}
	return out
}
