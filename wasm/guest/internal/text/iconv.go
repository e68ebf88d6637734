package text

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

// A charset is UTF-8, UTF-16, or the start of Unicode at a byte to a character.
type charset struct {
	highest rune
	// order is nil except for UTF-16, which may be marked with it.
	order interface {
		binary.ByteOrder
		binary.AppendByteOrder
	}
	marked bool
}

const (
	illegal, incomplete rune = -1, -2
	byteOrderMark            = 0xFEFF
)

func charsetNamed(p *proc.Proc, name string) charset {
	switch strings.NewReplacer("-", "", "_", "").Replace(strings.ToUpper(name)) {
	case "", "UTF8":
		return charset{highest: unicode.MaxRune}
	case "ASCII", "USASCII":
		return charset{highest: unicode.MaxASCII}
	case "LATIN1", "ISO88591":
		return charset{highest: unicode.MaxLatin1}
	case "UTF16":
		return charset{unicode.MaxRune, binary.LittleEndian, true}
	case "UTF16LE":
		return charset{unicode.MaxRune, binary.LittleEndian, false}
	case "UTF16BE":
		return charset{unicode.MaxRune, binary.BigEndian, false}
	}
	p.Unsupported("the encoding " + name)
	return charset{}
}

// decode returns the first character of some bytes, and its length.
func (c charset) decode(data []byte) (rune, int) {
	switch {
	case c.order != nil:
		return decodeUTF16(c.order, data)
	case rune(data[0]) > c.highest:
		return illegal, 1
	case c.highest <= unicode.MaxLatin1:
		return rune(data[0]), 1
	case !utf8.FullRune(data):
		return incomplete, len(data)
	}
	if r, n := utf8.DecodeRune(data); r != utf8.RuneError || n > 1 {
		return r, n
	}
	return illegal, 1
}

func decodeUTF16(order binary.ByteOrder, data []byte) (rune, int) {
	if len(data) < 2 {
		return incomplete, len(data)
	}
	first := rune(order.Uint16(data))
	if !utf16.IsSurrogate(first) {
		return first, 2
	} else if len(data) < 4 {
		return incomplete, len(data)
	}
	if r := utf16.DecodeRune(first, rune(order.Uint16(data[2:]))); r != utf8.RuneError {
		return r, 4
	}
	return illegal, 2
}

func (c charset) encode(out []byte, r rune) []byte {
	if c.highest <= unicode.MaxLatin1 {
		return append(out, byte(r))
	} else if c.order == nil {
		return utf8.AppendRune(out, r)
	}
	for _, unit := range utf16.AppendRune(nil, r) {
		out = c.order.AppendUint16(out, unit)
	}
	return out
}

// lookalike returns the ASCII that stands for a character, if we know it.
func lookalike(r rune) (string, bool) {
	const table = `ÀÁÂÃÄÅ=A àáâãäå=a Æ=AE æ=ae ÇĆČ=C çćč=c ÈÉÊË=E èéêë=e ÌÍÎÏ=I ìíîï=i Ñ=N ñ=n ÒÓÔÕÖØ=O òóôõöø=o Œ=OE œ=oe ` +
		`ÙÚÛÜ=U ùúûü=u ÝŸ=Y ýÿ=y ß=ss Š=S š=s Ž=Z ž=z ‘’=' “”=" ‐‑–−=- —=-- …=... «=<< »=>> ×=x •=o €=EUR £=GBP ©=(C) ®=(R) ™=(TM) ` +
		`→=-> ←=<- ≤=<= ≥=>= °✓=?`
	if r == '\u00a0' {
		return " ", true
	}
	for entry := range strings.FieldsSeq(table) {
		if characters, plain, _ := strings.Cut(entry, "="); strings.ContainsRune(characters, r) {
			return plain, true
		}
	}
	return "", false
}

type converter struct {
	p                   *proc.Proc
	from, to            charset
	omit, transliterate bool
}

func iconv(p *proc.Proc) int {
	c := converter{p: p}
	opts := getopt.New(p, "[OPTION]... [FILE]...", "Convert text between UTF-8, UTF-16, UTF-16LE, UTF-16BE, ISO-8859-1 and ASCII.")
	var from, to, output string
	opts.String(&from, "f,from-code", "NAME", "the input's encoding")
	opts.String(&to, "t,to-code", "NAME", "the output's, which may end in //TRANSLIT")
	opts.String(&output, "o,output", "FILE", "write to FILE")
	opts.Bool(&c.omit, "c", "leave out what cannot be converted")
	names := lines.OrStdin(opts.Parse())
	to, c.transliterate = strings.CutSuffix(strings.ToUpper(to), "//TRANSLIT")
	c.from, c.to = charsetNamed(p, from), charsetNamed(p, to)
	var out []byte
	status := 0
	for _, name := range names {
		data, err := p.ReadInput(name)
		if err != nil {
			p.Errorf("cannot open input file `%s': %v", name, err)
			status = 1
			continue
		}
		converted, stopped := c.convert(data)
		if out = append(out, converted...); stopped < len(data) {
			c.write(output, out)
			if r, _ := c.from.decode(data[stopped:]); r == incomplete {
				p.Fatalf(1, "incomplete character or shift sequence at end of buffer")
			}
			p.Fatalf(1, "illegal input sequence at position %d", stopped)
		}
	}
	c.write(output, out)
	return status
}

func (c converter) write(file string, data []byte) {
	if file == "" || file == "-" {
		c.p.Write(data)
	} else if err := c.p.WriteFile(file, data); err != nil {
		c.p.Fatalf(1, "cannot open output file: %v", err)
	}
}

// convert returns as much of a text as it could convert, and where it stopped.
func (c converter) convert(data []byte) (out []byte, at int) {
	if c.from.marked && len(data) >= 2 {
		if binary.BigEndian.Uint16(data) == byteOrderMark {
			c.from.order = binary.BigEndian
		}
		if c.from.order.Uint16(data) == byteOrderMark {
			at = 2
		}
	}
	if c.to.marked && len(data) > 0 {
		out = c.to.encode(out, byteOrderMark)
	}
	for at < len(data) {
		c.p.Yield()
		r, n := c.from.decode(data[at:])
		switch {
		case r >= 0 && r <= c.to.highest:
			out = c.to.encode(out, r)
		case r >= 0 && c.transliterate:
			plain, ok := lookalike(r)
			if !ok {
				c.p.Unsupported("transliterating " + string(r))
			}
			out = append(out, plain...)
		case r == incomplete || !c.omit:
			return out, at
		}
		at += n
	}
	return out, at
}
