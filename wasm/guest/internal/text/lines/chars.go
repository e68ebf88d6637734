package lines

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
)

// Bytewise reports whether the process's locale makes each byte a character.
func Bytewise(p *proc.Proc) bool {
	locale := cmp.Or(p.Getenv("LC_ALL"), p.Getenv("LC_CTYPE"), p.Getenv("LANG"))
	return locale == "C" || locale == "POSIX"
}

// IsBlank reports whether a byte is a space or a tab.
func IsBlank(c byte) bool { return c == ' ' || c == '\t' }

// IsPrint reports whether a byte is printable ASCII.
func IsPrint(c byte) bool { return c >= ' ' && c <= '~' }

// Upper returns text with its ASCII letters in upper case.
func Upper(text string) string {
	folded := []byte(text)
	for i, c := range folded {
		if c >= 'a' && c <= 'z' {
			folded[i] = c - 'a' + 'A'
		}
	}
	return string(folded)
}

// The control characters that C writes as a backslash and a letter.
const controls, controlLetters = "\a\b\f\n\r\t\v", "abfnrtv"

// Control returns the character that a backslash and a letter stand for in C.
func Control(letter byte) (c byte, ok bool) {
	if i := strings.IndexByte(controlLetters, letter); i >= 0 {
		return controls[i], true
	}
	return letter, false
}

// ControlName returns C's escape for a control character, or "".
func ControlName(c byte) string {
	if i := strings.IndexByte(controls, c); i >= 0 {
		return `\` + controlLetters[i:i+1]
	}
	return ""
}

// Code reads a character's code of up to most digits in a base, and returns
// how many digits there were.
func Code(text string, base, most int) (c byte, digits int) {
	for ; digits < min(most, len(text)); digits++ {
		digit, err := strconv.ParseUint(text[digits:digits+1], base, 8)
		if err != nil {
			break
		}
		c = c*byte(base) + byte(digit)
	}
	return c, digits
}

// Width returns the columns that a character takes on a terminal.
func Width(r rune) int {
	switch {
	case r >= ' ' && r <= '~':
		return 1
	case unicode.In(r, unicode.Cc, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	case r >= 0x1100 && r <= 0x115f, r >= 0x2e80 && r <= 0xa4cf, r >= 0xac00 && r <= 0xd7a3,
		r >= 0xf900 && r <= 0xfaff, r >= 0xfe30 && r <= 0xfe6f, r >= 0xff01 && r <= 0xff60,
		r >= 0x1f300 && r <= 0x1faff, r >= 0x20000 && r <= 0x3fffd, strings.ContainsRune("⌛⏳⚡✅✨❌❓❗⭐", r):
		return 2
	}
	return 1
}
