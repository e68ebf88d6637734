package convert

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// The codes of GGUF version 3 for the types of values and of tensors.
const (
	typeUint32, typeInt32, typeFloat32 uint32 = 4, 5, 6
	typeBool, typeString, typeArray    uint32 = 7, 8, 9
	tensorF32, tensorQ8                uint32 = 0, 8
)

type entry struct {
	key   string
	value any
}

func aligned(n int64) int64 { return (n + 31) &^ 31 }

// encodeHeader returns all that precedes the tensors' data, and that data's size.
func encodeHeader(entries []entry, tensors []tensor) (header []byte, data int64) {
	b := appendFixed([]byte("GGUF"), uint32(3), uint64(len(tensors)), uint64(len(entries)))
	for _, e := range entries {
		b = appendValue(appendString(b, e.key), e.value)
	}
	for _, t := range tensors {
		b = appendFixed(appendString(b, t.name), uint32(len(t.shape)))
		for _, size := range slices.Backward(t.shape) {
			b = appendFixed(b, uint64(size))
		}
		kind := tensorF32
		if t.quantized() {
			kind = tensorQ8
		}
		b = appendFixed(b, kind, data)
		data += aligned(t.size())
	}
	return append(b, make([]byte, aligned(int64(len(b)))-int64(len(b)))...), data
}

func appendValue(b []byte, value any) []byte {
	switch v := value.(type) {
	case uint32:
		return appendFixed(b, typeUint32, v)
	case float32:
		return appendFixed(b, typeFloat32, v)
	case bool:
		return appendFixed(b, typeBool, v)
	case string:
		return appendString(appendFixed(b, typeString), v)
	case []int32:
		return appendFixed(b, typeArray, typeInt32, uint64(len(v)), v)
	case []string:
		b = appendFixed(b, typeArray, typeString, uint64(len(v)))
		for _, s := range v {
			b = appendString(b, s)
		}
		return b
	}
	panic(fmt.Sprintf("convert: no GGUF type for %T", value))
}

func appendString(b []byte, s string) []byte {
	return append(binary.LittleEndian.AppendUint64(b, uint64(len(s))), s...)
}

func appendFixed(b []byte, values ...any) []byte {
	for _, v := range values {
		b, _ = binary.Append(b, binary.LittleEndian, v) // it fails only for types of no fixed size
	}
	return b
}
