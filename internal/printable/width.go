package printable

import (
	"strings"

	"github.com/rivo/uniseg"
)

// Width returns the number of a terminal's columns that a printable line takes.
func Width(line string) int { return uniseg.StringWidth(line) }

// Break cuts a printable line into pieces no wider than width, between characters.
func Break(line string, width int) (pieces []string) {
	var piece strings.Builder
	used := 0
	for characters := uniseg.NewGraphemes(line); characters.Next(); {
		if used > 0 && used+characters.Width() > width {
			pieces, used = append(pieces, piece.String()), 0
			piece.Reset()
		}
		piece.WriteString(characters.Str())
		used += characters.Width()
	}
	return append(pieces, piece.String())
}
