package dump

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/regex"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

type xxd struct {
	p                                                       *proc.Proc
	plain, reverse, binary, little, include, upper, decimal bool
	skipZeros                                               bool
	// columns and group are -1 until they are chosen.
	columns, group, seek, limit, shift int64
	variable                           string
}

// Xxd runs Vim's xxd.
func Xxd(p *proc.Proc) int {
	x := xxd{p: p, columns: -1, group: -1, limit: math.MaxInt64}
	names := lines.OrStdin(x.parse())
	in, err := p.Input(names[0])
	if err != nil {
		p.Fatalf(2, "%s: %v", names[0], err)
	}
	defer in.Close()
	if len(names) > 1 && names[1] != "-" {
		// Reversing patches the file that is there.
		flag := vfs.Write | vfs.Create
		if !x.reverse {
			flag |= vfs.Truncate
		}
		out, err := p.OpenFile(names[1], flag, 0o666)
		if err != nil {
			p.Fatalf(3, "%s: %v", names[1], err)
		}
		p.SetFD(1, out.Detach())
	}
	if info, _ := in.Stat(); info.Mode.IsDir() {
		p.Fatalf(2, "%v", vfs.EISDIR)
	}
	if x.reverse {
		x.undump(in)
		return 0
	}
	if x.seek >= 0 {
		_, _ = io.CopyN(io.Discard, in, x.seek)
	} else if x.seek, err = in.Seek(x.seek, io.SeekEnd); err != nil {
		p.Fatalf(4, "Sorry, cannot seek.")
	}
	source := io.LimitReader(in, x.limit)
	switch {
	case x.include:
		x.printArray(source, strings.TrimSuffix(names[0], "-"))
	case x.plain:
		x.printPlain(source)
	default:
		x.printTable(source)
	}
	return 0
}

func (x *xxd) parse() []string {
	opts := getopt.New(x.p, "[OPTION]... [INFILE [OUTFILE]]", "Make a hex dump, or reverse one.")
	opts.InOrder = true
	number := func(target *int64) func(string) {
		return func(v string) { *target, _ = strconv.ParseInt(v, 0, 64) }
	}
	opts.Bool(&x.skipZeros, "a", "show a star for lines of zeros")
	opts.Bool(&x.binary, "b", "show bits")
	opts.Func("c", "COLS", "show COLS bytes in a line", number(&x.columns))
	opts.Bool(&x.decimal, "d", "show offsets in decimal")
	opts.Bool(&x.little, "e", "show little-endian groups")
	opts.Func("g", "BYTES", "put BYTES in a group", number(&x.group))
	opts.Flag("h", "", opts.Help)
	opts.Bool(&x.include, "i", "print an array for C")
	opts.Func("l", "LEN", "stop after LEN bytes", number(&x.limit))
	opts.String(&x.variable, "n", "NAME", "name the array")
	opts.Func("o", "OFF", "add OFF to the offsets", number(&x.shift))
	opts.Bool(&x.plain, "p", "print plain hex")
	opts.Bool(&x.reverse, "r", "turn a dump back into bytes")
	opts.Func("s", "SEEK", "start at SEEK, from the end if it is negative", number(&x.seek))
	opts.Bool(&x.upper, "u", "use capital letters")
	// An option is known by its first letter, so -ps is -p, and -rp only -r.
	args := slices.Clone(x.p.Args[1:])
	for i, arg := range args {
		if word := strings.TrimLeft(arg, "-"); word != arg && word != "" && word != "help" && !strings.ContainsAny(word, "0123456789") {
			args[i] = "-" + word[:1]
		}
	}
	names := opts.ParseArgs(args)
	lines.AtMost(opts, names, 2)
	if x.columns > widest || x.columns > 256 && !x.plain && !x.include {
		x.p.Fatalf(1, "invalid number of columns (max. 256).")
	}
	if x.limit < 0 {
		x.limit = math.MaxInt64
	}
	return names
}

func (x *xxd) width(usual int) int { return cmp.Or(int(max(x.columns, 0)), usual) }

func (x *xxd) hex(data ...byte) string {
	if x.upper {
		return strings.ToUpper(hex.EncodeToString(data))
	}
	return hex.EncodeToString(data)
}

func (x *xxd) printPlain(source io.Reader) {
	end := "\n"
	if x.columns == 0 {
		end = ""
		defer x.p.Print("\n")
	}
	blocks(x.p, source, x.width(30), 0, true, func(_ int64, block []byte) { x.p.Print(x.hex(block...) + end) })
}

func (x *xxd) printArray(source io.Reader, file string) {
	name := []byte(cmp.Or(x.variable, file))
	for i, c := range name {
		if c >= utf8.RuneSelf || !regex.Class("alnum")(rune(c)) {
			name[i] = '_'
		}
	}
	if len(name) > 0 {
		if name[0] <= '9' {
			name = append([]byte("__"), name...)
		}
		x.p.Printf("unsigned char %s[] = {\n", name)
	}
	before, prefix := "  ", map[bool]string{false: "0x", true: "0X"}[x.upper]
	count := blocks(x.p, source, x.width(12), 0, true, func(_ int64, block []byte) {
		for _, c := range block {
			x.p.Print(before + prefix + x.hex(c))
			before = ", "
		}
		before = ",\n  "
	})
	if count > 0 {
		x.p.Print("\n")
	}
	if len(name) > 0 {
		x.p.Printf("};\nunsigned int %s_len = %d;\n", name, count)
	}
}

func (x *xxd) printTable(source io.Reader) {
	width, group, digits := x.width(16), 2, 2
	if x.binary {
		width, group, digits = x.width(6), 1, 8
	} else if x.little {
		group = 4
	}
	if x.group >= 0 {
		group = cmp.Or(int(min(x.group, int64(width))), width)
	}
	zeros := zeroRun{p: x.p}
	blocks(x.p, source, width, x.seek+x.shift, true, func(offset int64, block []byte) {
		cells := bytes.Repeat([]byte{' '}, (width+group-1)/group*(group*digits+1)+1)
		for i, c := range block {
			if x.little {
				i += group - 1 - 2*(i%group)
			}
			if x.binary {
				copy(cells[i*digits+i/group:], fmt.Sprintf("%08b", c))
			} else {
				copy(cells[i*digits+i/group:], x.hex(c))
			}
		}
		if !x.little {
			cells = cells[:width*digits+(width-1)/group+2]
		}
		line := fmt.Sprintf(map[bool]string{false: "%08x: %s%s\n", true: "%08d: %s%s\n"}[x.decimal], offset, cells, dotted(block))
		zeros.print(line, x.skipZeros && bytes.Count(block, []byte{0}) == width)
	})
	zeros.finish()
}

// A zeroRun prints lines, with a star for all but the first of many zero ones.
type zeroRun struct {
	p              *proc.Proc
	length         int
	previous, last string
}

func (z *zeroRun) print(line string, zero bool) {
	if !zero {
		z.summarise(z.length-1, z.last)
		z.length = 0
	} else if z.length++; z.length > 1 {
		z.previous, z.last = z.last, line
		return
	}
	z.p.Print(line)
}

func (z *zeroRun) summarise(hidden int, only string) {
	if hidden == 1 {
		z.p.Print(only)
	} else if hidden > 1 {
		z.p.Print("*\n")
	}
}

// finish shows the last line even if it is zero, since it tells the size.
func (z *zeroRun) finish() {
	if z.length > 1 {
		z.summarise(z.length-2, z.previous)
		z.p.Print(z.last)
	}
}

// undump turns a dump into bytes.
func (x *xxd) undump(in io.Reader) {
	if x.binary || x.little || x.include {
		x.p.Fatalf(255, "Sorry, cannot revert this type of hexdump")
	}
	var position int64
	// high is the first digit of a byte, or -1. In plain hex it outlasts a line.
	high := -1
	for line := range lines.NewReader(in, '\n').All {
		text, room := string(line), math.MaxInt
		if !x.plain {
			label := strings.TrimLeft(text, " \t")
			text = strings.TrimLeft(label, "0123456789abcdefABCDEF")
			offset, err := strconv.ParseInt(label[:len(label)-len(text)], 16, 64)
			if err != nil || text == "" {
				continue
			}
			x.moveTo(position, offset+x.seek)
			position, text, room, high = offset+x.seek, text[1:], x.width(16), -1
		}
		// Once the digits have begun, two other characters in a row end them.
		for i, misses, begun := 0, 0, false; i < len(text) && room > 0 && (misses < 2 || !begun); i++ {
			digit, n := lines.Code(text[i:], 16, 1)
			switch {
			case x.plain && (lines.IsBlank(text[i]) || text[i] == '\r'):
			case n == 0:
				misses, high = misses+1, -1
			case high < 0:
				misses, begun, high = 0, true, int(digit)
			default:
				x.p.Write([]byte{byte(high)<<4 | digit})
				position, room, misses, high = position+1, room-1, 0, -1
			}
		}
	}
}

// moveTo seeks in the output, or failing that writes zeros.
func (x *xxd) moveTo(from, to int64) {
	if from == to || x.p.FD(1) == nil {
		return
	}
	out := x.p.Use(x.p.FD(1).Retain())
	defer out.Close()
	x.p.Flush()
	if _, err := out.Seek(to-from, io.SeekCurrent); err == nil {
		return
	} else if to < from {
		x.p.Fatalf(5, "Sorry, cannot seek backwards.")
	}
	for range to - from {
		_ = x.p.Stdout.WriteByte(0)
	}
}
