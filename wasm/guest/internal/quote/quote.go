// Package quote writes names into messages and listings as GNU's tools do in
// the C.UTF-8 locale, but with straight quote marks. They use three styles in messages:
//
//	cat: a.txt: No such file or directory      IfNeeded
//	rm: cannot remove 'a.txt': ...             Always
//	head: invalid number of lines: 'x'         Locale
package quote

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// IfNeeded quotes a name that comes before a colon, if it has a colon or a
// shell would misread it.
func IfNeeded(name string) string {
	if strings.Contains(name, ":") {
		return Always(name)
	}
	return Shell(name)
}

// Shell quotes a name only if a shell would misread it.
func Shell(name string) string {
	if name == "" || name == "{" || name == "}" || name[0] == '#' || name[0] == '~' ||
		strings.ContainsAny(name, " !\"$&'()*;<=>?[\\^`|") || !printable(name) {
		return Always(name)
	}
	return name
}

// Always quotes a name for a shell.
func Always(name string) string {
	if strings.Contains(name, "'") && printable(name) && !strings.ContainsAny(name, "!\"$&()*;<=>?[\\^`|{}") &&
		!strings.ContainsAny(name[1:], "#~") {
		return `"` + name + `"`
	}
	var b strings.Builder
	b.WriteByte('\'')
	inEscapes := false
	for name != "" {
		char, ok := next(name)
		name = name[len(char):]
		switch {
		case !ok && !inEscapes:
			b.WriteString(`'$'` + escapeBytes(char))
		case !ok:
			b.WriteString(escapeBytes(char))
		case char == "'":
			b.WriteString(`'\''`)
		case inEscapes:
			b.WriteString(`''` + char)
		default:
			b.WriteString(char)
		}
		inEscapes = !ok
	}
	b.WriteByte('\'')
	return b.String()
}

// Locale quotes a value that is not meant for a shell.
func Locale(text string) string { return "'" + Escape(text, "") + "'" }

// C quotes text as a string of the C language.
func C(text string) string { return `"` + Escape(text, `"`) + `"` }

// Escape writes unprintable characters as C does, and puts a backslash before
// each backslash and each of the characters in also.
func Escape(text, also string) string {
	var b strings.Builder
	for text != "" {
		char, ok := next(text)
		text = text[len(char):]
		switch {
		case !ok:
			char = escapeBytes(char)
		case char == `\` || strings.Contains(also, char):
			b.WriteByte('\\')
		}
		b.WriteString(char)
	}
	return b.String()
}

// next returns the first character of text, and whether it is printable.
func next(text string) (char string, ok bool) {
	r, n := utf8.DecodeRuneInString(text)
	invalid := r == utf8.RuneError && n == 1
	return text[:n], !invalid && !unicode.IsControl(r) && r != '\u2028' && r != '\u2029'
}

func printable(text string) bool {
	for text != "" {
		char, ok := next(text)
		if !ok {
			return false
		}
		text = text[len(char):]
	}
	return true
}

func escapeBytes(char string) (escaped string) {
	for _, c := range []byte(char) {
		if i := strings.IndexByte("\a\b\f\n\r\t\v", c); i >= 0 {
			escaped += `\` + "abfnrtv"[i:i+1]
		} else {
			escaped += fmt.Sprintf(`\%03o`, c)
		}
	}
	return escaped
}

// Caret writes a byte in the notation of cat -v: a, ^I, M-a.
func Caret(c byte) string {
	switch {
	case c >= 0x80:
		return "M-" + Caret(c-0x80)
	case c < ' ' || c == 0x7f:
		return "^" + string(rune(c^0x40))
	}
	return string(rune(c))
}
