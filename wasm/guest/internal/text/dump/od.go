package dump

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

// An odType is one line of od's output for each block.
type odType struct {
	kind byte
	size int
	// text adds the bytes as ASCII at the end.
	text bool
}

// Od runs od.
func Od(p *proc.Proc) int {
	opts := getopt.New(p, "[OPTION]... [FILE]...", "Print the bytes of the FILEs, by default as octal words.")
	var types []odType
	var all, bigEndian bool
	address, skip, limit, width := "%07o", int64(0), int64(math.MaxInt64), int64(16)
	count := func(target *int64, letter, absent string) func(string) {
		return func(v string) {
			var ok bool
			if *target, ok = amount(cmp.Or(v, absent)); !ok {
				p.Fatalf(1, "invalid -%s argument %s", letter, quote.Always(v))
			}
		}
	}
	opts.Func("A,address-radix", "RADIX", "show offsets in d, o, x or n (none)", func(v string) {
		var ok bool
		if address, ok = map[string]string{"d": "%07d", "o": "%07o", "x": "%06x", "n": ""}[v[:min(1, len(v))]]; !ok {
			p.Fatalf(1, "invalid output address radix '%.1s'; it must be one character from [doxn]", v)
		}
	})
	opts.Func("j,skip-bytes", "BYTES", "skip BYTES first", count(&skip, "j", ""))
	opts.Func("N,read-bytes", "BYTES", "read at most BYTES", count(&limit, "N", ""))
	opts.Optional("w,width", "BYTES", "show BYTES in a line", count(&width, "w", "32"))
	opts.Func("t,format", "TYPE", "a, c, or one of d, f, o, u and x with a size; z adds text", func(v string) { types = append(types, parseTypes(p, v)...) })
	for _, short := range strings.Fields("aa bo1 cc du2 ff4 hx2 id4 ld8 oo2 sd2 xx2") {
		opts.Flag(short[:1], "the same as -t "+short[1:], func() { types = append(types, parseTypes(p, short[1:])...) })
	}
	opts.Bool(&all, "v,output-duplicates", "show repeated lines")
	opts.Func("endian", "ORDER", "big or little", func(v string) { bigEndian = lines.Choose(p, "--endian", v, "big", "little") == "big" })
	in := &chain{p: p, names: lines.OrStdin(opts.Parse())}
	defer in.close()
	if types == nil {
		types = []odType{{kind: 'o', size: 2}}
	}
	if unit := int64(slices.MaxFunc(types, func(a, b odType) int { return a.size - b.size }).size); width == 0 || width%unit != 0 || width > widest {
		p.Errorf("warning: invalid width %d; using %d instead", width, unit)
		width = unit
	}
	if skipped, _ := io.CopyN(io.Discard, in, skip); skipped < skip && in.opened {
		p.Fatalf(1, "cannot skip past end of combined input")
	}
	columns := 0
	for _, t := range types {
		columns = max(columns, t.columns()*int(width)/t.size)
	}
	end := blocks(p, io.LimitReader(in, limit), int(width), skip, all, func(offset int64, block []byte) {
		label := ""
		if address != "" {
			label = fmt.Sprintf(address, offset)
		}
		for _, t := range types {
			p.Print(label + t.line(block, int(width), columns, bigEndian) + "\n")
			label = strings.Repeat(" ", len(label))
		}
	})
	if address != "" && in.status == 0 || address != "" && in.opened {
		p.Printf(address+"\n", end)
	}
	return in.status
}

func parseTypes(p *proc.Proc, spec string) (types []odType) {
	for rest := spec; rest != ""; {
		t := odType{kind: rest[0], size: 1}
		digits, tail := lines.CutDigits(rest[1:])
		sizes := map[string]int{"": 4, "1": 1, "2": 2, "4": 4, "8": 8, "C": 1, "S": 2, "I": 4, "L": 8}
		if t.kind == 'f' {
			sizes = map[string]int{"": 8, "4": 4, "8": 8, "F": 4, "D": 8}
		}
		switch t.kind {
		case 'a', 'c':
			tail = rest[1:]
		case 'd', 'f', 'o', 'u', 'x':
			if digits == "" && tail != "" && sizes[tail[:1]] != 0 {
				digits, tail = tail[:1], tail[1:]
			}
			if t.size = sizes[digits]; t.size == 0 {
				p.Fatalf(1, "invalid type string %s;\nthis system doesn't provide a %s-byte integral type", quote.Locale(spec), digits)
			}
		default:
			p.Fatalf(1, "invalid character '%c' in type string %s", t.kind, quote.Locale(spec))
		}
		rest, t.text = strings.CutPrefix(tail, "z")
		types = append(types, t)
	}
	return types
}

// columns returns the room that the widest value needs, with a space before it.
func (t odType) columns() int {
	switch t.kind {
	case 'f':
		return 7 + 9*t.size/4
	case 'd':
		return 1 + len(strconv.FormatInt(-1<<(8*t.size-1), 10))
	}
	return 1 + max(len(t.show(math.MaxUint64>>(64-8*t.size))), map[byte]int{'a': 3}[t.kind])
}

// line spreads a block over some columns, so that all the types line up.
func (t odType) line(block []byte, width, columns int, bigEndian bool) string {
	var line []byte
	fields := width / t.size
	for i := 0; i*t.size < len(block); i++ {
		n := unsigned(block[i*t.size:], t.size)
		if bigEndian {
			n = bits.ReverseBytes64(n) >> (64 - 8*t.size)
		}
		line = fmt.Appendf(line, "%*s", columns-columns*(fields-i-1)/fields-len(line), t.show(n))
	}
	if t.text {
		return fmt.Sprintf("%-*s  >%s<", columns, line, dotted(block))
	}
	return string(line)
}

func (t odType) show(n uint64) string {
	switch t.kind {
	case 'a':
		const names = "nulsohstxetxeotenqackbel bs ht nl vt ff cr so sidledc1dc2dc3dc4naksynetbcan emsubesc fs gs rs us sp"
		if n &= 0x7f; n <= ' ' {
			return names[3*n : 3*n+3]
		}
		return strings.Replace(string(rune(n)), "\x7f", "del", 1)
	case 'c':
		return escaped(byte(n))
	case 'd':
		return strconv.FormatInt(signed(n, t.size), 10)
	case 'o':
		return fmt.Sprintf("%0*o", (8*t.size+2)/3, n)
	case 'x':
		return fmt.Sprintf("%0*x", 2*t.size, n)
	case 'f':
		if t.size == 4 {
			return shortest(float64(math.Float32frombits(uint32(n))), 32, 6)
		}
		return shortest(math.Float64frombits(n), 64, 15)
	}
	return strconv.FormatUint(n, 10)
}

// shortest is %g with the fewest digits that read back the same. It keeps to
// plain notation below ten to the power of plain.
func shortest(f float64, bitSize, plain int) string {
	text := strconv.FormatFloat(f, 'e', -1, bitSize)
	mantissa, power, finite := strings.Cut(text, "e")
	if !finite {
		return strings.ToLower(strings.TrimPrefix(text, "+"))
	}
	if exponent, _ := strconv.Atoi(power); exponent >= -4 && exponent < max(plain, len(strings.TrimPrefix(mantissa, "-"))-1) {
		return strconv.FormatFloat(f, 'f', -1, bitSize)
	}
	return text
}
