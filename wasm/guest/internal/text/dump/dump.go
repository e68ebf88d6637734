// Package dump holds the commands that show binary files as text.
package dump

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/size"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

// A chain reads files one after another, and reports those that fail.
type chain struct {
	p      *proc.Proc
	names  []string
	name   string
	file   *proc.File
	opened bool
	status int
}

func (c *chain) Read(data []byte) (int, error) {
	for c.file != nil || len(c.names) > 0 {
		var err error
		if c.file == nil {
			c.name, c.names = c.names[0], c.names[1:]
			c.file, err = c.p.Input(c.name)
		}
		if err == nil {
			var n int
			c.opened = true
			if n, err = c.file.Read(data); n > 0 || err == nil {
				return n, nil
			}
		}
		if c.close(); !errors.Is(err, io.EOF) {
			c.p.Errorf("%s: %v", quote.IfNeeded(c.name), err)
			c.status = 1
		}
	}
	return 0, io.EOF
}

func (c *chain) close() {
	if c.file != nil {
		c.file.Close()
		c.file = nil
	}
}

// blocks hands show each block of a stream, with its offset, and returns the
// offset of the end. Unless all is set, a star stands for repeated blocks.
func blocks(p *proc.Proc, source io.Reader, width int, offset int64, all bool, show func(offset int64, block []byte)) int64 {
	buffered, block := bufio.NewReader(source), make([]byte, width)
	var previous []byte
	for starred := false; ; {
		n, _ := io.ReadFull(buffered, block)
		switch {
		case n == 0:
			return offset
		case all || !bytes.Equal(block[:n], previous):
			show(offset, block[:n])
			previous, starred = append(previous[:0], block[:n]...), false
		case !starred:
			p.Print("*\n")
			starred = true
		}
		offset += int64(n)
	}
}

// widest bounds the bytes in a line.
const widest = 1 << 16

// amount reads a count of bytes: decimal with a suffix, octal or hexadecimal.
func amount(text string) (int64, bool) {
	n, err := strconv.ParseInt(text, 0, 64)
	if err != nil {
		n, err = size.Parse(text)
	}
	return n, err == nil && n >= 0
}

// unsigned reads a little-endian number, whose missing bytes are zero.
func unsigned(data []byte, width int) uint64 {
	var padded [8]byte
	copy(padded[:width], data)
	return binary.LittleEndian.Uint64(padded[:])
}

func signed(n uint64, width int) int64 { return int64(n<<(64-8*width)) >> (64 - 8*width) }

// dotted shows bytes as ASCII, with dots for the rest.
func dotted(data []byte) string {
	shown := bytes.Clone(data)
	for i, c := range shown {
		if !lines.IsPrint(c) {
			shown[i] = '.'
		}
	}
	return string(shown)
}

// escaped shows a byte as itself, as C's escape, or in octal.
func escaped(c byte) string {
	switch {
	case lines.IsPrint(c):
		return string(rune(c))
	case c == 0:
		return `\0`
	}
	return cmp.Or(lines.ControlName(c), fmt.Sprintf("%03o", c))
}
