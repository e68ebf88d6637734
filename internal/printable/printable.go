// Package printable makes text from models and tasks safe for a terminal, a
// shell, a Markdown page and a spreadsheet.
package printable

import (
	"fmt"
	"strings"
	"unicode"
)

// Text spells out control characters other than newline and tab, and the marks
// that reorder text, so that they show and do not act.
func Text(text string) string {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		switch {
		case r == '\n' || r == '\t':
			b.WriteRune(r)
		case unicode.IsControl(r):
			fmt.Fprintf(&b, `\x%02x`, r)
		case unicode.Is(unicode.Bidi_Control, r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Line is [Text] on one line.
func Line(text string) string { return strings.Join(strings.Fields(Text(text)), " ") }

// Digest returns the first 12 digits of a digest, as Ollama lists them.
func Digest(digest string) string { return fmt.Sprintf("%.12s", strings.TrimPrefix(digest, "sha256:")) }
