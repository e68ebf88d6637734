// Package size reads and writes amounts of bytes as GNU's tools do.
package size

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

const prefixes = "KMGTPEZY"

// The errors of [Parse]. ErrTooLarge is worded as GNU's messages end.
var (
	ErrInvalid  = errors.New("not a size")
	ErrTooLarge = errors.New("Value too large for defined data type") //nolint:staticcheck // The C library's wording.
)

// Parse reads an unsigned number with an optional suffix: b (512), K, M, G...
// or KiB, MiB... (powers of 1024), or KB, MB... (powers of 1000). A suffix
// alone stands for one of its kind. With ErrTooLarge comes the largest int64.
func Parse(text string) (int64, error) {
	suffix := strings.TrimLeft(text, "0123456789")
	digits := text[:len(text)-len(suffix)]
	base, power, ok := multiplier(suffix)
	if !ok || text == "" {
		return 0, ErrInvalid
	}
	if digits == "" {
		digits = "1"
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return math.MaxInt64, ErrTooLarge
	}
	for range power {
		if n > math.MaxInt64/base {
			return math.MaxInt64, ErrTooLarge
		}
		n *= base
	}
	return n, nil
}

func multiplier(suffix string) (base int64, power int, ok bool) {
	switch suffix {
	case "":
		return 1, 0, true
	case "b":
		return 512, 1, true
	}
	letter := suffix[:1]
	if letter == "k" || letter == "m" {
		letter = strings.ToUpper(letter)
	}
	power = strings.Index(prefixes, letter) + 1
	switch suffix[1:] {
	case "", "iB":
		return 1024, power, power > 0
	case "B":
		return 1000, power, power > 0
	}
	return 0, 0, false
}

// Human writes an amount as ls -h does: 512, 1.5K, 23M, rounding up. The base
// is 1024, or 1000 for --si.
func Human(n, base int64) string {
	if n < base {
		return strconv.FormatInt(n, 10)
	}
	unit, power := base, 0
	for Blocks(n, unit) >= base {
		unit, power = unit*base, power+1
	}
	prefix := prefixes[power : power+1]
	if base == 1000 && power == 0 {
		prefix = "k"
	}
	if tenths := n/unit*10 + int64((uint64(n%unit)*10+uint64(unit)-1)/uint64(unit)); tenths < 100 {
		return strconv.FormatInt(tenths/10, 10) + "." + strconv.FormatInt(tenths%10, 10) + prefix
	}
	return strconv.FormatInt(Blocks(n, unit), 10) + prefix
}

// Blocks returns the number of blocks that n bytes need.
func Blocks(n, block int64) int64 {
	if n%block > 0 {
		return n/block + 1
	}
	return n / block
}

// A Unit is a way to show amounts, as --block-size chooses one.
type Unit struct {
	// Bytes is the size of a block, or the base if Human is set.
	Bytes  int64
	Human  bool
	Suffix string
}

// ParseUnit reads the value of --block-size. A unit without a number, such as
// M, is also shown after each amount.
func ParseUnit(text string) (Unit, error) {
	switch text = strings.TrimPrefix(text, "'"); text {
	case "human-readable":
		return Unit{Bytes: 1024, Human: true}, nil
	case "si":
		return Unit{Bytes: 1000, Human: true}, nil
	}
	if len(text) > 0 && text[0] > '9' {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	n, err := Parse(text)
	if err != nil {
		return Unit{}, err
	}
	if n == 0 {
		return Unit{}, ErrInvalid
	}
	unit := Unit{Bytes: n}
	if text[0] > '9' {
		unit.Suffix = strings.Replace(text, "KB", "kB", 1)
	}
	return unit, nil
}

// Format writes n bytes in the unit, rounding up.
func (u Unit) Format(n int64) string {
	if u.Human {
		return Human(n, u.Bytes)
	}
	return strconv.FormatInt(Blocks(n, u.Bytes), 10) + u.Suffix
}
