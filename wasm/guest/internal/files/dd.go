package files

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/size"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

type blockCopier struct {
	*proc.Proc
	input, output, status string
	inSize, outSize       int64
	// direct writes each block as it was read.
	direct bool
	// amounts holds count, skip and seek, if given.
	amounts map[string]int64
	// flags holds the words of conv, iflag and oflag.
	flags map[string]bool

	read, written records
	bytes         int64
}

type records struct{ whole, partial int64 }

func (r *records) add(n int, blockSize int64) {
	if int64(n) == blockSize {
		r.whole++
	} else {
		r.partial++
	}
}

func dd(p *proc.Proc) int {
	c := &blockCopier{Proc: p, inSize: 512, outSize: 512, amounts: map[string]int64{}, flags: map[string]bool{}}
	opts := getopt.New(p, "[OPERAND]...", "Copy a file in blocks. Operands: if=FILE of=FILE bs=BYTES ibs=BYTES obs=BYTES count=N skip=N seek=N\n"+
		"status=none|noxfer conv=notrunc,ucase,lcase,swab,sync,excl,nocreat iflag=fullblock,count_bytes,skip_bytes\noflag=append,seek_bytes")
	for _, operand := range opts.Parse() {
		c.parse(opts, operand)
	}
	in, out := c.open()
	defer in.Close()
	defer out.Close()
	start := time.Now()
	err := c.copy(in, out)
	if err != nil {
		p.Errorf("%v", err)
	}
	c.report(time.Since(start))
	if err != nil {
		return 1
	}
	return 0
}

func (c *blockCopier) parse(opts *getopt.Set, operand string) {
	key, value, ok := strings.Cut(operand, "=")
	if !ok {
		key = ""
	}
	switch key {
	case "if":
		c.input = value
	case "of":
		c.output = value
	case "bs":
		c.inSize, c.outSize, c.direct = c.blockSize(value), c.blockSize(value), true
	case "ibs":
		c.inSize = c.blockSize(value)
	case "obs":
		c.outSize = c.blockSize(value)
	case "count", "skip", "seek", "iseek", "oseek":
		key = strings.NewReplacer("iseek", "skip", "oseek", "seek").Replace(key)
		c.amounts[key] = c.number(value)
		c.flags[key+"_bytes"] = c.flags[key+"_bytes"] || strings.HasSuffix(value, "B")
	case "status":
		if c.status = value; value != "none" && value != "noxfer" && value != "progress" {
			opts.Usagef("invalid status level: %s", quote.Locale(value))
		}
	case "conv", "iflag", "oflag":
		known := "append fullblock count_bytes skip_bytes seek_bytes direct dsync sync nocache noatime binary nonblock"
		if key == "conv" {
			known = "notrunc ucase lcase swab sync excl nocreat noerror fsync fdatasync sparse"
		}
		for word := range strings.SplitSeq(value, ",") {
			if !slices.Contains(strings.Fields(known), word) {
				c.Gap("dd " + key + "=" + word)
				opts.Usagef("invalid %s: %s", map[string]string{"conv": "conversion", "iflag": "input flag", "oflag": "output flag"}[key], quote.Locale(word))
			}
			// Only as a conversion does sync change the data.
			c.flags[word] = c.flags[word] || word != "sync" || key == "conv"
		}
	default:
		opts.Usagef("unrecognized operand %s", quote.Locale(operand))
	}
}

func (c *blockCopier) number(text string) int64 {
	product := int64(1)
	for factor := range strings.SplitSeq(text, "x") {
		n, err := size.Parse(factor)
		if err != nil {
			n, err = size.Parse(strings.TrimRight(factor, "cB"))
		}
		if digits, ok := strings.CutSuffix(factor, "w"); ok {
			n, err = size.Parse(digits)
			n *= 2
		}
		if err != nil || n < 0 || n > 0 && product > math.MaxInt64/n {
			c.Fatalf(1, "invalid number: %s", quote.Locale(text))
		}
		product *= n
	}
	return product
}

func (c *blockCopier) blockSize(text string) int64 {
	const largest = 128 << 20
	n := c.number(text)
	if n == 0 {
		c.Fatalf(1, "invalid number: %s", quote.Locale(text))
	} else if n > largest {
		c.Fatalf(1, "memory exhausted by input buffer of size %d bytes (%s)", n, scaled(float64(n), 1024))
	}
	return n
}

// offset returns skip or seek in bytes.
func (c *blockCopier) offset(key string, blockSize int64) int64 {
	if c.flags[key+"_bytes"] {
		return c.amounts[key]
	}
	return min(c.amounts[key], math.MaxInt64/blockSize) * blockSize
}

func (c *blockCopier) open() (in, out *proc.File) {
	in, err := c.Open(cmp.Or(c.input, "/dev/stdin"))
	if err != nil {
		c.Fatalf(1, "failed to open %s: %v", quote.Always(c.input), err)
	}
	flags := vfs.Write | vfs.Create
	if c.flags["nocreat"] {
		flags = vfs.Write
	}
	if c.flags["excl"] {
		flags |= vfs.Exclusive
	}
	if c.flags["append"] {
		flags |= vfs.Append
	}
	if out, err = c.OpenFile(cmp.Or(c.output, "/dev/stdout"), flags, 0o666); err != nil {
		in.Close()
		c.Fatalf(1, "failed to open %s: %v", quote.Always(c.output), err)
	}
	return in, out
}

func (c *blockCopier) position(in, out *proc.File) error {
	skip, seek := c.offset("skip", c.inSize), c.offset("seek", c.outSize)
	at, err := in.Seek(skip, io.SeekCurrent)
	info, _ := in.Stat()
	if err != nil {
		_, err = io.CopyN(io.Discard, in, skip)
	}
	if (err != nil || skip > 0 && info.Mode.IsRegular() && at > info.Size) && c.status != "none" {
		c.Errorf("%s: cannot skip to specified offset", quote.IfNeeded(cmp.Or(c.input, "standard input")))
	}
	if info, _ := out.Stat(); c.output != "" && !c.flags["notrunc"] && info.Mode.IsRegular() {
		if err := out.Truncate(seek); err != nil {
			return fmt.Errorf("failed to truncate to %d bytes in output file %s: %w", seek, quote.Always(c.output), err)
		}
	}
	if _, err := out.Seek(seek, io.SeekCurrent); err != nil && seek > 0 {
		return fmt.Errorf("%s: cannot seek: %w", quote.IfNeeded(cmp.Or(c.output, "standard output")), err)
	}
	return nil
}

func (c *blockCopier) copy(in, out *proc.File) error {
	if err := c.position(in, out); err != nil {
		return err
	}
	left, limited := c.amounts["count"]
	block := make([]byte, c.inSize)
	var pending []byte
	for !limited || left > 0 {
		want, least := block, 1
		if limited && c.flags["count_bytes"] {
			want = block[:min(left, c.inSize)]
			left -= int64(len(want))
		} else {
			left--
		}
		if c.flags["fullblock"] {
			least = len(want)
		}
		n, err := io.ReadAtLeast(in, want, least)
		if errors.Is(err, io.EOF) {
			break
		} else if n == 0 {
			return fmt.Errorf("error reading %s: %w", quote.Always(cmp.Or(c.input, "standard input")), err)
		}
		c.read.add(n, c.inSize)
		if data := c.convert(block, n); c.direct {
			pending = data
		} else {
			pending = append(pending, data...)
		}
		if pending, err = c.flush(out, pending, c.direct); err != nil {
			return err
		}
	}
	_, err := c.flush(out, pending, true)
	return err
}

func (c *blockCopier) convert(block []byte, n int) []byte {
	if c.flags["sync"] {
		clear(block[n:])
		n = len(block)
	}
	upper, lower, swap := c.flags["ucase"], c.flags["lcase"], c.flags["swab"]
	for i := 0; i < n && (upper || lower || swap); i++ {
		if b := block[i]; upper && b >= 'a' && b <= 'z' || lower && b >= 'A' && b <= 'Z' {
			block[i] ^= 'a' - 'A'
		}
		if swap && i%2 == 1 {
			block[i-1], block[i] = block[i], block[i-1]
		}
	}
	return block[:n]
}

// flush writes the whole blocks in data, or all of it, and returns the rest.
func (c *blockCopier) flush(out *proc.File, data []byte, all bool) ([]byte, error) {
	for int64(len(data)) >= c.outSize || all && len(data) > 0 {
		n, err := out.Write(data[:min(int64(len(data)), c.outSize)])
		if c.bytes += int64(n); err != nil {
			return nil, fmt.Errorf("error writing %s: %w", quote.Always(cmp.Or(c.output, "standard output")), err)
		}
		c.written.add(n, c.outSize)
		data = data[n:]
	}
	return data, nil
}

func (c *blockCopier) report(elapsed time.Duration) {
	if c.status == "none" {
		return
	}
	c.Eprintf("%d+%d records in\n%d+%d records out\n", c.read.whole, c.read.partial, c.written.whole, c.written.partial)
	if c.status == "noxfer" {
		return
	}
	n, seconds, amount := float64(c.bytes), max(elapsed, time.Microsecond).Seconds(), "bytes"
	switch {
	case n >= 1024:
		amount = "bytes (" + scaled(n, 1000) + ", " + scaled(n, 1024) + ")"
	case n >= 1000:
		amount = "bytes (1.0 kB)"
	case n == 1:
		amount = "byte"
	}
	c.Eprintf("%d %s copied, %.6g s, %s/s\n", c.bytes, amount, seconds, scaled(n/seconds, 1000))
}

// scaled writes an amount of bytes with its unit, rounded to the nearest.
func scaled(n, base float64) string {
	units := strings.Fields("kB MB GB TB PB EB")
	if base == 1024 {
		units = strings.Fields("KiB MiB GiB TiB PiB EiB")
	}
	for n /= base; n >= base-0.5 && len(units) > 1; n /= base {
		units = units[1:]
	}
	if n < 9.95 {
		return fmt.Sprintf("%.1f %s", n, units[0])
	}
	return fmt.Sprintf("%.0f %s", n, units[0])
}
