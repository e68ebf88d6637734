package meter

import "encoding/binary"

// joinData copies the data section, joining segments that lie close together.
// Go's linker makes 100,000 of them, each of which costs time at every start.
// It reports false, having done nothing, unless all are at rising addresses.
func joinData(c *copier) bool {
	const widestGap = 256
	var joined, segment []byte
	var count, start uint64
	flush := func() {
		if len(segment) > 0 {
			joined = append(appendSigned(append(joined, 0, opI32Const), start), opEnd)
			joined = appendSized(joined, segment)
			count++
		}
	}
	in := &copier{in: c.in}
	for range in.number() {
		if in.number() != 0 || in.take(1)[0] != opI32Const {
			return false
		}
		address, ok := in.natural()
		end := start + uint64(len(segment))
		if !ok || in.take(1)[0] != opEnd || address < end {
			return false
		}
		if address-end > widestGap {
			flush()
			start, end, segment = address, address, segment[:0]
		}
		segment = append(append(segment, make([]byte, address-end)...), in.take(in.number())...)
		if len(joined)+len(segment) > 4*len(c.in)+widestGap {
			return false
		}
	}
	flush()
	c.in, c.out = in.in, append(binary.AppendUvarint(c.out, count), joined...)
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
