package printable

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

var (
	// blockStart ends at the mark that would make a line a list or a rule.
	blockStart = regexp.MustCompile(`^(?:[-+=]|\d+[.)](?: |$))`)
	// autolink holds what GitHub turns into a link with no markup at all.
	autolink = regexp.MustCompile(`(?i)://|www\.`)
)

// Markdown is [Line] with every mark escaped that could start markup, HTML, a
// link, mathematics or a table's next cell.
func Markdown(text string) string {
	runes := []rune(Line(text))
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var b strings.Builder
	for i, r := range runes {
		if strings.ContainsRune("\\`*[]<>|&~$#", r) || r == '_' && (!inWord(i-1) || !inWord(i+1)) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	escapeMark := func(found string) string {
		i := strings.IndexAny(found, "-+=.):")
		return found[:i] + `\` + found[i:]
	}
	return blockStart.ReplaceAllStringFunc(autolink.ReplaceAllStringFunc(b.String(), escapeMark), escapeMark)
}

// formulaStart also looks after a semicolon, where a spreadsheet in a locale
// with decimal commas starts a new cell.
var formulaStart = regexp.MustCompile(`(^|;)([ "]*[-+=@＝＋－＠])`)

// Cell is [Line] for a spreadsheet: an apostrophe goes before what it would take
// for a formula. It is for text, not for numbers, which may be negative.
func Cell(text string) string { return formulaStart.ReplaceAllString(Line(text), "$1'$2") }

// JSON escapes, in encoded JSON, the characters that act on a terminal and that
// the encoder lets through. The value is unchanged.
func JSON(encoded string) string {
	var b strings.Builder
	for _, r := range encoded {
		if r > '~' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
