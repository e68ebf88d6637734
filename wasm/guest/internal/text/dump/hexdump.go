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
	"unicode"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// A unit of one of hexdump's formats is a run of pieces, repeated.
type unit struct {
	count  int
	pieces []piece
	// counted is set if the count was given, and so may not grow.
	counted bool
}

// A piece is text, and then perhaps a conversion that takes size bytes.
type piece struct {
	text, flags, verb string
	size              int
}

// Hexdump returns util-linux's hexdump with some options preset, which makes hd.
func Hexdump(preset ...string) proc.Program {
	return func(p *proc.Proc) int {
		opts := getopt.New(p, "[OPTION]... [FILE]...", "Print the bytes of the FILEs, by default as hexadecimal words.")
		var formats [][]unit
		var all bool
		skip, limit := int64(0), int64(math.MaxInt64)
		add := func(texts ...string) {
			for _, text := range texts {
				formats = append(formats, parseFormat(p, text))
			}
		}
		table := func(cells string) func() {
			return func() { add(`"%07.7_Ax\n"`, `"%07.7_ax " `+cells+` "\n"`) }
		}
		count := func(target *int64, what string) func(string) {
			return func(v string) {
				var ok bool
				if *target, ok = amount(v); !ok {
					p.Fatalf(1, "failed to parse %s: '%s': Invalid argument", what, v)
				}
			}
		}
		opts.Flag("b,one-byte-octal", "show octal bytes", table(`16/1 "%03o "`))
		opts.Flag("c,one-byte-char", "show characters", table(`16/1 "%3_c "`))
		opts.Flag("d,two-bytes-decimal", "show decimal words", table(`8/2 "  %05u "`))
		opts.Flag("o,two-bytes-octal", "show octal words", table(`8/2 " %06o "`))
		opts.Flag("x,two-bytes-hex", "show hexadecimal words", table(`8/2 "   %04x "`))
		opts.Flag("C,canonical", "show hexadecimal bytes and text", func() {
			add(`"%08.8_Ax\n"`, `"%08.8_ax  " 8/1 "%02x " "  " 8/1 "%02x "`, `"  |" 16/1 "%_p" "|\n"`)
		})
		opts.Func("e,format", "FORMAT", "show the bytes by FORMAT", func(v string) { add(v) })
		opts.Func("n,length", "LENGTH", "read at most LENGTH bytes", count(&limit, "length"))
		opts.Func("s,skip", "OFFSET", "skip OFFSET bytes first", count(&skip, "offset"))
		opts.Bool(&all, "v,no-squeezing", "show repeated lines")
		in := &chain{p: p, names: lines.OrStdin(opts.ParseArgs(slices.Concat(preset, p.Args[1:])))}
		defer in.close()
		if formats == nil {
			table(`8/2 "%04x "`)()
		}
		if info, _ := p.Stat("/dev/stdin"); skip > 0 && in.names[0] == "-" && info.Mode.Type() == vfs.Pipe {
			p.Fatalf(1, "stdin: %v", vfs.ESPIPE)
		}
		skip, _ = io.CopyN(io.Discard, in, skip)
		if dumpFormats(p, formats, io.LimitReader(in, limit), skip, all); !in.opened && in.status != 0 {
			p.Errorf("all input file arguments failed")
		}
		return in.status
	}
}

func (u unit) size() (size int) {
	for _, piece := range u.pieces {
		size += piece.size
	}
	return size
}

func formatSize(units []unit) (size int) {
	for _, u := range units {
		size += u.count * u.size()
	}
	return size
}

// closing reports whether the unit is printed once, after all the input.
func (u unit) closing() bool {
	return slices.ContainsFunc(u.pieces, func(p piece) bool { return strings.HasPrefix(p.verb, "_A") })
}

func dumpFormats(p *proc.Proc, formats [][]unit, source io.Reader, offset int64, all bool) {
	width := 0
	for _, units := range formats {
		width = max(width, formatSize(units))
	}
	if width > widest {
		p.Unsupported("a format of more than 65536 bytes")
	}
	var closing unit
	for i, units := range formats {
		if last := &units[len(units)-1]; !last.counted && last.size() > 0 {
			last.count += (width - formatSize(units)) / last.size()
		}
		if end := slices.IndexFunc(units, unit.closing); end >= 0 {
			closing, formats[i] = units[end], units[:end]
		}
	}
	end := blocks(p, source, width, offset, all, func(offset int64, block []byte) {
		for _, units := range formats {
			at := 0
			for _, u := range units {
				at = u.print(p, block, at, offset)
			}
		}
	})
	if end > 0 {
		closing.print(p, []byte{0}, 0, end)
	}
}

// print shows a block from a place in it, and returns the next place.
func (u unit) print(p *proc.Proc, block []byte, at int, offset int64) int {
	for n := range u.count {
		for i, piece := range u.pieces {
			// The last repetition goes without its trailing blank.
			if last := len(piece.text) - 1; n > 0 && n == u.count-1 && i == len(u.pieces)-1 && piece.verb == "" &&
				last >= 0 && unicode.IsSpace(rune(piece.text[last])) {
				piece.text = piece.text[:last]
			}
			if p.Print(piece.text); piece.verb != "" {
				p.Print(piece.convert(block[min(at, len(block)):], offset+int64(at)))
			}
			at += piece.size
		}
	}
	return at
}

func (p piece) convert(data []byte, offset int64) string {
	width, _ := lines.CutDigits(strings.TrimLeft(p.flags, "-+ #0"))
	format := "%" + p.flags
	switch n := unsigned(data, p.size); {
	case len(data) == 0:
		return fmt.Sprintf("%"+width+"s", "")
	case p.size == 0:
		return fmt.Sprintf(format+p.verb[2:], offset)
	case p.verb == "_p":
		return fmt.Sprintf(format+"s", dotted(data[:1]))
	case p.verb == "_c":
		return fmt.Sprintf(format+"s", escaped(data[0]))
	case p.verb == "c":
		return fmt.Sprintf(format+"s", data[:1])
	case p.verb == "d" || p.verb == "i":
		return fmt.Sprintf(format+"d", signed(n, p.size))
	default:
		return fmt.Sprintf(format+strings.Replace(p.verb, "u", "d", 1), n)
	}
}

// parseFormat reads units of the form COUNT/SIZE "TEXT".
func parseFormat(p *proc.Proc, format string) (units []unit) {
	for rest := strings.TrimSpace(format); rest != "" || units == nil; rest = strings.TrimSpace(rest) {
		numbers, quoted, _ := strings.Cut(rest, `"`)
		text, after, closed := strings.Cut(quoted, `"`)
		counted, sized, _ := strings.Cut(strings.ReplaceAll(numbers, " ", ""), "/")
		count, errCount := strconv.ParseUint(cmp.Or(counted, "1"), 10, 20)
		size, errSize := strconv.ParseUint(cmp.Or(sized, "0"), 10, 20)
		if !closed || errCount != nil || errSize != nil {
			p.Fatalf(1, "bad format {%s}", format)
		}
		text = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "\r", `\0`, "\x00", `\\`, `\`, `\`, "").Replace(text)
		units, rest = append(units, unit{int(count), parsePieces(p, text, int(size)), counted != ""}), after
	}
	return units
}

func parsePieces(p *proc.Proc, text string, size int) (pieces []piece) {
	for {
		before, rest, found := strings.Cut(text, "%")
		if !found {
			return append(pieces, piece{text: text})
		}
		text = strings.TrimLeft(rest, "-+ #.0123456789")
		next := piece{text: before, flags: rest[:len(rest)-len(text)]}
		for verb := range strings.FieldsSeq("_ad _ao _ax _Ad _Ao _Ax _c _p c d i o u x X") {
			if strings.HasPrefix(text, verb) {
				next.verb = verb
			}
		}
		switch {
		case next.verb == "":
			p.Unsupported("the conversion %" + text[:min(1, len(text))])
		case len(next.verb) == 3:
		case len(next.verb) == 2 || next.verb == "c":
			next.size = 1
		case size > 8 || bits.OnesCount(uint(size)) > 1:
			p.Fatalf(1, "bad byte count for conversion character %s", next.verb)
		default:
			next.size = cmp.Or(size, 4)
		}
		pieces, text = append(pieces, next), text[len(next.verb):]
	}
}
