package diff

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/size"
)

type byteComparer struct {
	*proc.Proc
	names                     [2]string
	showBytes, listAll, quiet bool
	limit                     int64
}

// Cmp is the cmp command.
func Cmp(p *proc.Proc) int {
	c := byteComparer{Proc: p, names: [2]string{"", "-"}, limit: math.MaxInt64}
	var skips [2]int64
	number := func(option, text string) int64 {
		n, err := size.Parse(text)
		if err != nil {
			usagef(p, "invalid --%s value '%s'", option, text)
		}
		return n
	}
	opts := getopt.New(p, "[OPTION]... FILE1 [FILE2 [SKIP1 [SKIP2]]]", "Compare two files byte by byte. The status is 0 if they are the same, 1 if not.")
	opts.UsageStatus = trouble
	opts.Bool(&c.showBytes, "b,print-bytes", "show the bytes that differ")
	opts.Func("i,ignore-initial", "SKIP[:SKIP2]", "skip the first bytes", func(v string) {
		first, second, _ := strings.Cut(v, ":")
		skips = [2]int64{number("ignore-initial", first), number("ignore-initial", cmp.Or(second, first))}
	})
	opts.Bool(&c.listAll, "l,verbose", "list every difference")
	opts.Func("n,bytes", "LIMIT", "compare at most LIMIT bytes", func(v string) { c.limit = number("bytes", v) })
	opts.Bool(&c.quiet, "s,quiet,silent", "say nothing")
	operands := opts.Parse()
	if len(operands) == 0 {
		usagef(p, "missing operand after '%s'", p.Args[len(p.Args)-1])
	} else if len(operands) > 4 {
		usagef(p, "extra operand '%s'", operands[4])
	}
	for i, skip := range operands[copy(c.names[:], operands):] {
		skips[i] = number("ignore-initial", skip)
	}
	var inputs [2]*bufio.Reader
	longest := c.limit
	for i, name := range c.names {
		f, err := p.Input(name)
		c.must(err, name)
		defer f.Close()
		if info, _ := f.Stat(); info.Mode.IsRegular() {
			longest = min(longest, info.Size-skips[i])
		}
		inputs[i] = bufio.NewReader(f)
		_, _ = io.CopyN(io.Discard, inputs[i], skips[i])
	}
	return c.compare(inputs, len(strconv.FormatInt(longest, 10)))
}

func (c byteComparer) must(err error, name string) {
	switch {
	case err == nil || errors.Is(err, io.EOF):
	case c.quiet:
		c.Exit(trouble)
	default:
		c.Fatalf(trouble, "%s: %v", name, err)
	}
}

func (c byteComparer) compare(inputs [2]*bufio.Reader, width int) (status int) {
	line, previous := 1, byte(0)
	for at := int64(1); at <= c.limit; at++ {
		a, errA := inputs[0].ReadByte()
		b, errB := inputs[1].ReadByte()
		if errA != nil || errB != nil {
			c.must(errA, c.names[0])
			c.must(errB, c.names[1])
		}
		switch {
		case errA != nil && errB != nil:
			return status
		case errA != nil:
			return c.reportEnd(c.names[0], at-1, line, previous)
		case errB != nil:
			return c.reportEnd(c.names[1], at-1, line, previous)
		case a == b:
		case c.quiet:
			return 1
		case c.listAll && c.showBytes:
			c.Printf("%*d %3o %-4s %3o %s\n", width, at, a, quote.Caret(a), b, quote.Caret(b))
			status = 1
		case c.listAll:
			c.Printf("%*d %3o %3o\n", width, at, a, b)
			status = 1
		default:
			if c.Printf("%s %s differ: byte %d, line %d", c.names[0], c.names[1], at, line); c.showBytes {
				c.Printf(" is %3o %s %3o %s", a, quote.Caret(a), b, quote.Caret(b))
			}
			c.Print("\n")
			return 1
		}
		if previous = a; a == '\n' {
			line++
		}
	}
	return status
}

func (c byteComparer) reportEnd(name string, length int64, line int, last byte) int {
	switch {
	case c.quiet:
	case length == 0:
		c.Errorf("EOF on %s which is empty", name)
	case c.listAll:
		c.Errorf("EOF on %s after byte %d", name, length)
	case last == '\n':
		c.Errorf("EOF on %s after byte %d, line %d", name, length, line-1)
	default:
		c.Errorf("EOF on %s after byte %d, in line %d", name, length, line)
	}
	return 1
}
