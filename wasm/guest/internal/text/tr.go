package text

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/regex"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

func tr(p *proc.Proc) int {
	opts := getopt.New(p, "[OPTION]... STRING1 [STRING2]", "Translate, squeeze or delete bytes of standard input.")
	opts.InOrder = true
	var complement, remove, squeeze, truncate bool
	opts.Bool(&complement, "c,C,complement", "use the bytes that are not in STRING1")
	opts.Bool(&remove, "d,delete", "delete the bytes in STRING1")
	opts.Bool(&squeeze, "s,squeeze-repeats", "squeeze runs of a byte in the last STRING")
	opts.Bool(&truncate, "t,truncate-set1", "cut STRING1 to the length of STRING2")
	operands := opts.Parse()
	checkTrOperands(opts, operands, remove, squeeze)
	from := parseByteSet(p, operands[0])
	if from.fill >= 0 {
		p.Fatalf(1, "the [c*] repeat construct may not appear in string1")
	}
	if complement {
		listed := from.members()
		from = byteSet{bytes: bytesWhere(func(c byte) bool { return !listed[c] })}
	}
	var mapped [256]byte
	for c := range mapped {
		mapped[c] = byte(c)
	}
	last := from
	if len(operands) == 2 {
		if last = parseByteSet(p, operands[1]); !remove {
			last.stretch(p, from, complement, truncate)
			for i, c := range from.bytes[:min(len(from.bytes), len(last.bytes))] {
				mapped[c] = last.bytes[i]
			}
		}
	}
	removed, squeezed, previous := from.members(), last.members(), -1
	err := lines.Chunks(p.Stdin, func(chunk []byte) {
		out := chunk[:0]
		for _, c := range chunk {
			if to := mapped[c]; (!remove || !removed[c]) && (!squeeze || !squeezed[to] || int(to) != previous) {
				out, previous = append(out, to), int(to)
			}
		}
		p.Write(out)
	})
	if err != nil {
		p.Fatalf(1, "read error: %v", err)
	}
	return 0
}

func checkTrOperands(opts *getopt.Set, operands []string, remove, squeeze bool) {
	switch {
	case len(operands) == 0:
		opts.Usagef("missing operand")
	case len(operands) == 1 && remove && squeeze:
		opts.Usagef("missing operand after %s\nTwo strings must be given when both deleting and squeezing repeats.", quote.Locale(operands[0]))
	case len(operands) == 1 && !remove && !squeeze:
		opts.Usagef("missing operand after %s\nTwo strings must be given when translating.", quote.Locale(operands[0]))
	case len(operands) == 2 && remove && !squeeze:
		opts.Usagef("extra operand %s\nOnly one string may be given when deleting without squeezing repeats.", quote.Locale(operands[1]))
	case remove && !squeeze:
		lines.AtMost(opts, operands, 1)
	}
	lines.AtMost(opts, operands, 2)
}

// A byteSet is one of tr's strings, expanded.
type byteSet struct {
	bytes []byte
	// fill is the place of a [c*], or -1, and filler its byte.
	fill   int
	filler byte
	// cases holds the places of [:upper:] and [:lower:].
	cases      []int
	otherClass bool
}

func bytesWhere(test func(byte) bool) (found []byte) {
	for c := range 256 {
		if test(byte(c)) {
			found = append(found, byte(c))
		}
	}
	return found
}

func (s byteSet) members() (has [256]bool) {
	for _, c := range s.bytes {
		has[c] = true
	}
	return has
}

// stretch makes the second string as long as the first.
func (s *byteSet) stretch(p *proc.Proc, from byteSet, complement, truncate bool) {
	if s.otherClass {
		p.Fatalf(1, "when translating, the only character classes that may appear in\nstring2 are 'upper' and 'lower'")
	}
	for _, at := range s.cases {
		if !complement && s.fill < 0 && at < len(from.bytes) && !slices.Contains(from.cases, at) {
			p.Fatalf(1, "misaligned [:upper:] and/or [:lower:] construct")
		}
	}
	short := len(from.bytes) - len(s.bytes)
	switch {
	case short <= 0:
	case s.fill >= 0:
		s.bytes = slices.Insert(s.bytes, s.fill, bytes.Repeat([]byte{s.filler}, short)...)
	case truncate:
	case len(s.cases) > 0 && s.cases[len(s.cases)-1]+len("abcdefghijklmnopqrstuvwxyz") == len(s.bytes):
		p.Fatalf(1, "when translating with string1 longer than string2,\nthe latter string must not end with a character class")
	case len(s.bytes) == 0:
		p.Fatalf(1, "when not truncating set1, string2 must be non-empty")
	default:
		s.bytes = append(s.bytes, bytes.Repeat(s.bytes[len(s.bytes)-1:], short)...)
	}
}

func parseByteSet(p *proc.Proc, text string) byteSet {
	s := byteSet{fill: -1}
	for text != "" {
		if rest, ok := s.bracket(p, text); ok {
			text = rest
			continue
		}
		if text == `\` {
			p.Errorf("warning: an unescaped backslash at end of string is not portable")
		}
		low, rest := cutByte(text)
		high := low
		if len(rest) > 1 && rest[0] == '-' {
			if high, rest = cutByte(rest[1:]); high < low {
				p.Fatalf(1, "range-endpoints of '%s' are in reverse collating sequence order", quote.Escape(string([]byte{low, '-', high}), ""))
			}
		}
		for c := int(low); c <= int(high); c++ {
			s.bytes = append(s.bytes, byte(c))
		}
		text = rest
	}
	return s
}

// cutByte reads a byte or a backslash escape.
func cutByte(text string) (c byte, rest string) {
	if text[0] != '\\' || len(text) == 1 {
		return text[0], text[1:]
	}
	most := 3
	if text[1] > '3' {
		most = 2
	}
	if c, n := lines.Code(text[1:], 8, most); n > 0 {
		return c, text[1+n:]
	}
	c, _ = lines.Control(text[1])
	return c, text[2:]
}

// bracket reads [:class:], [=c=] or [c*n], if text starts with one.
func (s *byteSet) bracket(p *proc.Proc, text string) (rest string, ok bool) {
	const mostRepeats = 1 << 16
	if len(text) < 4 || text[0] != '[' {
		return "", false
	}
	c, rest := cutByte(text[1:])
	count, after, closed := strings.Cut(rest, "]")
	if n, err := strconv.ParseUint(cmp.Or(strings.TrimPrefix(count, "*"), "0"), 0, 64); closed && strings.HasPrefix(count, "*") && err == nil {
		if n == 0 {
			s.fill, s.filler = len(s.bytes), c
		}
		s.bytes = append(s.bytes, bytes.Repeat([]byte{c}, int(min(n, mostRepeats)))...)
		return after, true
	}
	name, rest, closed := strings.Cut(text[2:], text[1:2]+"]")
	switch {
	case closed && text[1] == '=' && name != "":
		c, _ = cutByte(name)
		s.bytes = append(s.bytes, c)
	case closed && text[1] == ':':
		class := regex.Class(name)
		if class == nil {
			p.Fatalf(1, "invalid character class %s", quote.Locale(name))
		} else if name == "upper" || name == "lower" {
			s.cases = append(s.cases, len(s.bytes))
		} else {
			s.otherClass = true
		}
		s.bytes = append(s.bytes, bytesWhere(func(c byte) bool { return c < utf8.RuneSelf && class(rune(c)) })...)
	default:
		return "", false
	}
	return rest, true
}
