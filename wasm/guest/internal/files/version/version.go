// Package version orders names as ls -v and sort -V do.
package version

import (
	"cmp"
	"slices"
	"strings"
)

// Compare orders runs of digits by value. Hidden names come first, and
// extensions such as .tar.gz only break ties.
func Compare(a, b string) int {
	return cmp.Or(rank(a)-rank(b), compareRuns(stem(a), stem(b)), compareRuns(a, b))
}

func rank(name string) int {
	if i := slices.Index([]string{"", ".", ".."}, name); i >= 0 {
		return i
	}
	if name[0] == '.' {
		return 3
	}
	return 4
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

func startsWithDigit(text string) bool { return text != "" && text[0] >= '0' && text[0] <= '9' }

// stem removes the extensions that start with a letter or a tilde.
func stem(name string) string {
	odd := func(r rune) bool { return r > '~' || r != '~' && !isLetter(byte(r)) && (r < '0' || r > '9') }
	for {
		dot := strings.LastIndexByte(name, '.')
		extension := name[dot+1:]
		if dot <= 0 || extension == "" || startsWithDigit(extension) || strings.ContainsFunc(extension, odd) {
			return name
		}
		name = name[:dot]
	}
}

// weight puts a tilde before the end, then digits, letters and the rest.
func weight(text string) int {
	switch {
	case text == "":
		return -1
	case text[0] == '~':
		return -2
	case startsWithDigit(text):
		return 0
	case isLetter(text[0]):
		return int(text[0])
	}
	return int(text[0]) + 256
}

func compareRuns(a, b string) int {
	number := func(text string) (digits, rest string) {
		rest = strings.TrimLeft(text, "0123456789")
		return strings.TrimLeft(text[:len(text)-len(rest)], "0"), rest
	}
	for a != "" || b != "" {
		for a != "" && !startsWithDigit(a) || b != "" && !startsWithDigit(b) {
			if order := weight(a) - weight(b); order != 0 {
				return order
			}
			a, b = a[1:], b[1:]
		}
		var x, y string
		x, a = number(a)
		y, b = number(b)
		if order := cmp.Or(len(x)-len(y), strings.Compare(x, y)); order != 0 {
			return order
		}
	}
	return 0
}
