package printable

import (
	"slices"
	"strings"
)

// Shell quotes words so that they can be pasted into a shell.
func Shell(words []string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n'\"\\$`!*?[]{}()<>|&;#~") {
			quoted[i] = Quote(word)
		}
	}
	return strings.Join(quoted, " ")
}

// Quote makes any text one word for a shell.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
