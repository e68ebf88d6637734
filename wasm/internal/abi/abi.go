// Package abi holds the encodings that the host and the guest share.
//
// Each of the guest's imports returns an i64: a negated [vfs.Errno], or else a
// count, a handle, or the length of a reply that the guest then fetches with
// "take". Handles 0, 1 and 2 are the command's own streams.
package abi

import (
	"encoding/binary"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// Pack joins strings, which may hold any bytes.
func Pack(parts ...string) []byte {
	var data []byte
	for _, part := range parts {
		data = append(binary.AppendUvarint(data, uint64(len(part))), part...)
	}
	return data
}

// Unpack undoes Pack.
func Unpack(data []byte) []string {
	var parts []string
	for len(data) > 0 {
		length, size := binary.Uvarint(data)
		end := size + int(length)
		parts, data = append(parts, string(data[size:end])), data[end:]
	}
	return parts
}

// An Info is a [vfs.Info] as it lies in the guest's memory.
type Info [11]int64

// FromInfo encodes.
func FromInfo(i vfs.Info) Info {
	var root int64
	if i.Root {
		root = 1
	}
	return Info{
		int64(i.Mode), i.Size, int64(i.Inode), int64(i.Links), root,
		i.Accessed.Unix(), int64(i.Accessed.Nanosecond()),
		i.Modified.Unix(), int64(i.Modified.Nanosecond()),
		i.Changed.Unix(), int64(i.Changed.Nanosecond()),
	}
}

// Decode undoes FromInfo.
func (i *Info) Decode() vfs.Info {
	return vfs.Info{
		Mode: vfs.Mode(i[0]), Size: i[1], Inode: uint64(i[2]), Links: int(i[3]), Root: i[4] != 0,
		Accessed: time.Unix(i[5], i[6]).UTC(),
		Modified: time.Unix(i[7], i[8]).UTC(),
		Changed:  time.Unix(i[9], i[10]).UTC(),
	}
}

// Params are those of a call that a WASI module makes to its system.
type Params [9]int64

// JobsEnded is added to the status that the guest's "run" returns.
const JobsEnded = 1 << 8
