package sort

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

// A value is a key of one line. Values are ordered by rank, and then by text.
type value struct {
	rank float64
	text string
}

func (k *key) prepare(text string, salt uint64) value {
	if k.dictionary || k.printable {
		text = string(slices.DeleteFunc([]byte(text), func(c byte) bool {
			if k.dictionary {
				return !isLetter(c) && !isDigit(c) && strings.IndexByte(blanks, c) < 0
			}
			return !lines.IsPrint(c)
		}))
	}
	if k.fold {
		text = lines.Upper(text)
	}
	switch k.method {
	case 'n', 'h':
		return decimal(strings.TrimLeft(text, blanks), k.method == 'h')
	case 'g':
		return floating(strings.TrimLeft(text, blanks))
	case 'M':
		name := lines.Upper(strings.TrimLeft(text, blanks) + "   ")[:3]
		months := [...]string{"JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"}
		return value{rank: float64(slices.Index(months[:], name))}
	case 'R':
		for _, c := range []byte(text + "\n") {
			salt = (salt ^ salt>>29 ^ uint64(c)) * 0x9e3779b97f4a7c15
		}
		return value{float64(salt), text}
	}
	return value{text: text}
}

func (k *key) compare(a, b *value) int {
	if k.reverse {
		a, b = b, a
	}
	switch {
	case a.rank != b.rank:
		return cmp.Compare(a.rank, b.rank)
	case k.method == 'V':
		return CompareVersions(a.text, b.text)
	case a.rank < 0:
		return strings.Compare(b.text, a.text)
	}
	return strings.Compare(a.text, b.text)
}

// decimal ranks a number by sign, unit and count of whole digits. Its digits
// then order it exactly, however many there are.
func decimal(text string, units bool) value {
	text, negative := strings.CutPrefix(text, "-")
	text = strings.TrimLeft(text, "0")
	whole, rest := lines.CutDigits(text)
	v := value{rank: float64(len(whole) + 1), text: whole}
	if tail, ok := strings.CutPrefix(rest, "."); ok {
		var fraction string
		fraction, rest = lines.CutDigits(tail)
		v.text = strings.TrimSuffix(strings.TrimRight(text[:len(whole)+1+len(fraction)], "0"), ".")
	}
	if v.text == "" {
		return value{}
	}
	if units && rest != "" {
		const unitWeight = 1 << 32
		v.rank += float64(1+strings.Index("KMGTPEZY", strings.Replace(rest[:1], "k", "K", 1))) * unitWeight
	}
	if negative {
		v.rank = -v.rank
	}
	return v
}

// floating reads the longest prefix that is a number. What is none sorts first,
// then NaN, then minus infinity: among negative ranks, texts order backwards.
func floating(text string) value {
	const longest = 400
	text = text[:min(len(text), longest)]
	for n := len(text) - len(strings.TrimLeft(text, "+-.0123456789abcdefinpxABCDEFINPX")); n > 0; n-- {
		prefix := text[:n]
		if strings.ContainsAny(prefix, "xX") && !strings.ContainsAny(prefix, "pP") {
			prefix += "p0"
		}
		if f, err := strconv.ParseFloat(prefix, 64); math.IsNaN(f) {
			return value{math.Inf(-1), "1"}
		} else if !errors.Is(err, strconv.ErrSyntax) {
			return value{rank: f}
		}
	}
	return value{math.Inf(-1), "2"}
}

func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

// CompareVersions orders names as sort -V and ls -v do.
func CompareVersions(a, b string) int {
	class := func(name string) int {
		if i := slices.Index([]string{"", ".", ".."}, name); i >= 0 {
			return i
		} else if name[0] == '.' {
			return 3
		}
		return 4
	}
	if order := cmp.Or(class(a)-class(b), compareRuns(stem(a), stem(b))); order != 0 {
		return order
	}
	return compareRuns(a, b)
}

// stem drops suffixes such as .tar.gz, which only break ties.
func stem(name string) string {
	for {
		dot := strings.LastIndexByte(name, '.')
		if dot < 0 || dot == len(name)-1 || isDigit(name[dot+1]) ||
			slices.ContainsFunc([]byte(name[dot+1:]), func(c byte) bool { return !isLetter(c) && !isDigit(c) && c != '~' }) {
			return name
		}
		name = name[:dot]
	}
}

// compareRuns compares runs of digits as numbers, and the rest by weight.
func compareRuns(a, b string) int {
	for a != "" || b != "" {
		for ; a != "" && !isDigit(a[0]) || b != "" && !isDigit(b[0]); a, b = a[1:], b[1:] {
			if order := weight(a) - weight(b); order != 0 {
				return order
			}
		}
		var x, y string
		x, a = lines.CutDigits(strings.TrimLeft(a, "0"))
		y, b = lines.CutDigits(strings.TrimLeft(b, "0"))
		if order := cmp.Or(len(x)-len(y), strings.Compare(x, y)); order != 0 {
			return order
		}
	}
	return 0
}

// weight puts a tilde first, then the end, digits, letters and the rest.
func weight(text string) int {
	switch {
	case text == "":
		return -1
	case text[0] == '~':
		return -2
	case isDigit(text[0]):
		return 0
	case isLetter(text[0]):
		return int(text[0])
	}
	return int(text[0]) + 256
}
