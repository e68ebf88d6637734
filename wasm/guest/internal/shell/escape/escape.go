// Package escape reads backslash escapes and writes shell quoting, as bash does.
package escape

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
)

// A Style is one of the sets of escapes, which differ in small ways.
type Style int

// The styles.
const (
	Dollar   Style = iota // $'...'
	Format                // printf's format
	Argument              // printf's %b
	Echo                  // echo -e
)

const (
	letters  = "abEefnrtv"
	controls = "\a\b\x1b\x1b\f\n\r\t\v"
)

// Decode replaces the escapes in text. It reports whether \c cut it short.
func Decode(text string, style Style) (decoded string, stopped bool) {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		out.WriteString(before)
		if !found {
			return out.String(), false
		}
		if style >= Argument && strings.HasPrefix(after, "c") {
			return out.String(), true
		}
		var value string
		value, text = Next(after, style)
		out.WriteString(value)
	}
}

// Next decodes the escape whose backslash came just before text.
func Next(text string, style Style) (value, rest string) {
	if text == "" {
		return `\`, ""
	}
	c := text[0]
	if i := strings.IndexByte(letters, c); i >= 0 {
		return controls[i : i+1], text[1:]
	}
	switch {
	case c == '\\', style < Argument && (c == '\'' || c == '"' || c == '?'):
		return text[:1], text[1:]
	case c == '0' && style >= Argument:
		n, rest := digits(text, 8, 4)
		return string([]byte{byte(n)}), rest
	case '0' <= c && c <= '7' && style != Echo:
		n, rest := digits(text, 8, 3)
		return string([]byte{byte(n)}), rest
	case c == 'c' && style == Dollar && len(text) > 1:
		if text[1] == '?' {
			return "\x7f", text[2:]
		}
		return string([]byte{text[1] & 0x1f}), text[2:]
	}
	if i := strings.IndexByte("xuU", c); i >= 0 {
		switch n, rest := digits(text[1:], 16, 2<<i); {
		case len(rest) == len(text)-1:
		case c == 'x':
			return string([]byte{byte(n)}), rest
		default:
			return string(rune(n)), rest
		}
	}
	return `\`, text
}

func digits(text string, base, most int) (n uint64, rest string) {
	for ; most > 0 && text != ""; most, text = most-1, text[1:] {
		digit, err := strconv.ParseUint(text[:1], base, 8)
		if err != nil {
			break
		}
		n = n*uint64(base) + digit
	}
	return n, text
}

// Single quotes text as ${x@Q} does.
func Single(text string) string {
	switch {
	case unprintable(text):
		return dollar(text)
	case text == "'":
		return `\'`
	}
	return Plain(text)
}

// Plain puts text in single quotes, whatever it holds, as alias and trap do.
func Plain(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// Double quotes text as declare -p does.
func Double(text string) string {
	if unprintable(text) {
		return dollar(text)
	}
	return `"` + quote.Protect(text, "\"\\$`") + `"`
}

// Backslash quotes text as printf %q does.
func Backslash(text string) string {
	switch {
	case text == "":
		return "''"
	case unprintable(text):
		return dollar(text)
	}
	text = quote.Protect(text, special+",")
	text = strings.ReplaceAll(strings.ReplaceAll(text, "=~", `=\~`), ":~", `:\~`)
	if text[0] == '#' || text[0] == '~' {
		return `\` + text
	}
	return text
}

const special = " \t\n'\"\\|&;()<>!{}*[?]^$`"

// Needed reports whether a shell would misread text that is not quoted.
func Needed(text string) bool {
	return strings.ContainsAny(text, special) || strings.HasPrefix(text, "#") || strings.HasPrefix(text, "~") ||
		strings.Contains(text, "=~") || strings.Contains(text, ":~") || unprintable(text)
}

// Trace quotes text as set -x does.
func Trace(text string) string {
	switch {
	case strings.ContainsAny(text, special) && text != "'":
		return Plain(text)
	case text == "" || Needed(text):
		return Single(text)
	}
	return text
}

func unprintable(text string) bool {
	return !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl)
}

func dollar(text string) string {
	out := []byte("$'")
	for text != "" {
		_, size := utf8.DecodeRuneInString(text)
		char := text[:size]
		text = text[size:]
		switch i := strings.Index(controls, char); {
		case i >= 0:
			out = append(out, '\\', letters[i])
		case unprintable(char):
			for _, b := range []byte(char) {
				out = fmt.Appendf(out, `\%03o`, b)
			}
		default:
			out = append(out, quote.Protect(char, `\'`)...)
		}
	}
	return string(out) + "'"
}
