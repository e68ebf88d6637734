package quote

import "strings"

// Protect puts a backslash before each of the given ASCII characters.
func Protect(text, chars string) string {
	if !strings.ContainsAny(text, chars) {
		return text
	}
	var out strings.Builder
	for i := range len(text) {
		if strings.IndexByte(chars, text[i]) >= 0 {
			out.WriteByte('\\')
		}
		out.WriteByte(text[i])
	}
	return out.String()
}
