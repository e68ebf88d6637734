package sort

import (
	"math"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

// methods lists the options that choose a way to compare.
const methods = "ghMnRV"

const blanks = " \t\n"

// A key is a part of a line and the way to compare it.
type key struct {
	// The fields and startChar count from 0. An endField of -1 is the end of
	// the line, and an endChar of 0 the end of the field.
	startField, startChar, endField, endChar int
	startBlanks, endBlanks                   bool
	letters                                  string

	// These are settled from letters.
	method                               byte
	reverse, fold, dictionary, printable bool
}

func (k *key) has(letter byte) bool { return strings.IndexByte(k.letters, letter) >= 0 }

func parseKey(p *proc.Proc, spec string) key {
	k, rest := key{endField: -1}, spec
	refuse := func(why string) { p.Fatalf(trouble, "%s: invalid field specification %s", why, quote.Locale(spec)) }
	count := func(where string) int {
		digits, tail := lines.CutDigits(rest)
		if digits == "" {
			p.Fatalf(trouble, "invalid number %s: invalid count at start of %s", where, quote.Locale(rest))
		}
		n, _ := strconv.Atoi(digits)
		rest = tail
		return min(n, math.MaxInt/2)
	}
	take := func(prefix string) (ok bool) {
		rest, ok = strings.CutPrefix(rest, prefix)
		return ok
	}
	position := func(where string, char int) (int, int, bool) {
		field := count(where)
		if field == 0 {
			refuse("field number is zero")
		}
		if take(".") {
			char = count("after '.'")
		}
		letters := strings.TrimSuffix(rest, strings.TrimLeft(rest, "bdfir"+methods))
		k.letters, rest = k.letters+letters, rest[len(letters):]
		return field - 1, char, strings.Contains(letters, "b")
	}
	k.startField, k.startChar, k.startBlanks = position("at field start", 1)
	if k.startChar--; k.startChar < 0 {
		refuse("character offset is zero")
	}
	if take(",") {
		k.endField, k.endChar, k.endBlanks = position("after ','", 0)
	}
	if rest != "" {
		refuse("stray character in field spec")
	}
	return k
}

func (k *key) settle(p *proc.Proc) {
	k.reverse, k.fold, k.dictionary, k.printable = k.has('r'), k.has('f'), k.has('d'), k.has('i')
	ways, given := 0, ""
	for _, letter := range []byte("dfghiMnRV") {
		if k.has(letter) {
			given += string(rune(letter))
		}
	}
	for _, letter := range []byte("VRghMn") {
		if k.has(letter) {
			k.method = letter
			if letter != 'V' && letter != 'R' {
				ways++
			}
		}
	}
	if ways > 1 || ways == 1 && strings.ContainsAny(given, "diRV") {
		p.Fatalf(trouble, "options '-%s' are incompatible", given)
	}
}

// fieldLength returns the length of the first field. Without a separator, that
// takes in the blanks before it.
func fieldLength(text, separator string) int {
	start, end := 0, 0
	if separator == "" {
		start = len(text) - len(strings.TrimLeft(text, blanks))
		end = strings.IndexAny(text[start:], blanks)
	} else {
		end = strings.IndexByte(text, separator[0])
	}
	if end < 0 {
		return len(text)
	}
	return start + end
}

// locate returns the offset of a character of a field.
func locate(line, separator string, field, char int, skipBlanks bool) int {
	rest := line
	for ; field > 0 && rest != ""; field-- {
		rest = strings.TrimPrefix(rest[fieldLength(rest, separator):], separator)
	}
	if skipBlanks {
		rest = strings.TrimLeft(rest, blanks)
	}
	return len(line) - max(len(rest)-char, 0)
}

func (k *key) extract(line, separator string) string {
	start, end := locate(line, separator, k.startField, k.startChar, k.startBlanks), len(line)
	if k.endField >= 0 {
		if end = locate(line, separator, k.endField, k.endChar, k.endBlanks && k.endChar > 0); k.endChar == 0 {
			end += fieldLength(line[end:], separator)
		}
	}
	return line[start:max(start, end)]
}
