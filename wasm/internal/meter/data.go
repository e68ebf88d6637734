package meter

import (
	"cmp"
	"encoding/binary"
	"slices"
)

type dataSegment struct {
	address uint64
	data    []byte
}

func (s dataSegment) end() uint64 { return s.address + uint64(len(s.data)) }

// joinData copies the data section, joining segments that lie close together.
// Go's linker makes 100,000 of them, each of which costs time at every start.
// It reports false, having done nothing, unless each has a place of its own.
func joinData(c *copier) bool {
	const widestGap = 64
	var segments, joined []dataSegment
	in := &copier{in: c.in}
	for range in.number() {
		if !in.skip(0, opI32Const) {
			return false
		}
		address, ok := in.natural()
		if !ok || !in.skip(opEnd) {
			return false
		}
		segments = append(segments, dataSegment{address, slices.Clip(in.take(in.number()))})
	}
	slices.SortFunc(segments, func(a, b dataSegment) int { return cmp.Compare(a.address, b.address) })
	for _, next := range segments {
		if len(joined) == 0 || next.address > joined[len(joined)-1].end()+widestGap {
			joined = append(joined, next)
			continue
		}
		last := &joined[len(joined)-1]
		if next.address < last.end() {
			return false
		}
		last.data = append(append(last.data, make([]byte, next.address-last.end())...), next.data...)
	}
	c.in, c.out = in.in, binary.AppendUvarint(c.out, uint64(len(joined)))
	for _, s := range joined {
		c.out = appendSized(append(appendSigned(append(c.out, 0, opI32Const), s.address), opEnd), s.data)
	}
	return true
}

// natural reads a signed number, unless it is negative or large.
func (c *copier) natural() (uint64, bool) {
	value, size := binary.Uvarint(c.in)
	if size <= 0 || c.in[size-1]&0x40 != 0 || value >= 1<<31 {
		return 0, false
	}
	c.in = c.in[size:]
	return value, true
}

// appendSigned writes a natural number where the format has a signed one.
func appendSigned(out []byte, value uint64) []byte {
	out = binary.AppendUvarint(out, value)
	if last := &out[len(out)-1]; *last&0x40 != 0 {
		*last |= 0x80
		out = append(out, 0)
	}
	return out
}
