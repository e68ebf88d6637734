package regex

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Replacement is the right side of a substitution, as sed and tar write one.
type Replacement struct {
	// Occurrence is the first match to replace, counted from 1.
	Occurrence int
	// Global replaces the later matches too.
	Global bool
	pieces []piece
}

// A piece of a replacement is text, a group, or a change of case.
type piece struct {
	text string
	// group is -1 for the others.
	group int
	// change is one of L, U, E, l and u, or 0.
	change byte
}

// ParseReplacement reads text with &, \1 to \9, and \L, \U, \E, \l and \u.
func ParseReplacement(text string) Replacement {
	var pieces []piece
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
	return Replacement{pieces: pieces}
}

// HighestGroup returns the last group that the replacement refers to, or 0.
func (r *Replacement) HighestGroup() (highest int) {
	for _, piece := range r.pieces {
		highest = max(highest, piece.group)
	}
	return highest
}

// Apply appends text to out with the matches of re replaced. If there is
// nothing to replace, it appends nothing and returns false.
func (r *Replacement) Apply(out []byte, re *Regexp, text []byte) ([]byte, bool) {
	copied, count, previousEnd := 0, 0, -1
	for from := 0; from <= len(text); {
		match := re.Find(text, from)
		if match == nil {
			break
		}
		// An empty match does not count just after another match.
		if match[1] != previousEnd {
			if count++; count >= r.Occurrence {
				out = r.expand(append(out, text[copied:match[0]]...), text, match)
				if copied = match[1]; !r.Global {
					break
				}
			}
		}
		if from, previousEnd = match[1], match[1]; match[0] == from {
			// GNU's steps one byte, even into the middle of a character.
			from++
		}
	}
	if count < max(r.Occurrence, 1) {
		return out, false
	}
	return append(out, text[copied:]...), true
}

// expand appends the replacement for a match.
func (r *Replacement) expand(out, text []byte, match []int) []byte {
	var lasting, first byte
	for _, piece := range r.pieces {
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
