package meter

import (
	"bytes"
	"encoding/binary"
)

// A copier moves bytes from in to out, a piece of the format at a time.
type copier struct{ in, out []byte }

// take reads without copying, as number does.
func (c *copier) take(n uint64) []byte {
	if n > uint64(len(c.in)) {
		refuse("the module is cut short")
	}
	taken := c.in[:n]
	c.in = c.in[n:]
	return taken
}

func (c *copier) number() uint64 {
	value, size := binary.Uvarint(c.in)
	if size <= 0 || value >= 1<<32 {
		refuse("a malformed number")
	}
	c.in = c.in[size:]
	return value
}

// skip reads these bytes, if they come next.
func (c *copier) skip(data ...byte) (ok bool) {
	c.in, ok = bytes.CutPrefix(c.in, data)
	return ok
}

func (c *copier) emit(data ...byte) { c.out = append(c.out, data...) }

func (c *copier) instruction(op byte, operand uint64) {
	c.out = binary.AppendUvarint(append(c.out, op), operand)
}

func (c *copier) copy(n uint64) { c.emit(c.take(n)...) }

func (c *copier) byte() byte {
	c.copy(1)
	return c.out[len(c.out)-1]
}

func (c *copier) copyNumber() uint64 {
	value := c.number()
	c.out = binary.AppendUvarint(c.out, value)
	return value
}

// operands copies numbers, signed or not, without reading them.
func (c *copier) operands(n uint64) {
	for range n {
		for c.byte()&0x80 != 0 {
		}
	}
}

func (c *copier) sized() { c.copy(c.copyNumber()) }

// vector copies a vector to which the caller will add extra items, and returns
// its length without those.
func (c *copier) vector(extra uint64, item func()) uint64 {
	n := c.number()
	c.out = binary.AppendUvarint(c.out, n+extra)
	for range n {
		item()
	}
	return n
}

// limits copies the bounds of a table or memory, and returns the lower one.
func (c *copier) limits() uint64 {
	bounded := c.byte()&1 != 0
	least := c.copyNumber()
	if bounded {
		c.copyNumber()
	}
	return least
}

func appendSized(out, data []byte) []byte {
	return append(binary.AppendUvarint(out, uint64(len(data))), data...)
}
