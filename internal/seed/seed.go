// Package seed derives independent seeds from a parent and a path of names.
package seed

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
)

// Derive returns the seed below parent at the given names and numbers. Stored
// runs depend on the values, so they must never change.
func Derive(parent uint64, path ...any) uint64 {
	data := binary.BigEndian.AppendUint64(nil, parent)
	for _, part := range path {
		data = fmt.Appendf(data, "%v\x00", part)
	}
	sum := sha256.Sum256(data)
	return binary.BigEndian.Uint64(sum[:])
}
