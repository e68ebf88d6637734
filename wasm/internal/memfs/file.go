package memfs

import (
	"bytes"
	"io"
	"math"

	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// A Device is the behaviour of a file in /dev.
type Device uint8

// The devices. Terminal never opens, since there is none.
const (
	Null Device = iota + 1
	Zero
	Full
	Random
	Terminal
)

type file struct {
	fs *FS
	// inode is 0 once the file is closed.
	inode  uint64
	flag   vfs.Flag
	offset int64
}

// Open implements [vfs.FS].
func (f *FS) Open(path string, flag vfs.Flag, perm vfs.Mode) (vfs.File, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	create := flag&vfs.Create != 0
	exclusive := create && flag&vfs.Exclusive != 0
	how := follow
	if exclusive {
		how = 0
	}
	at, err := f.resolve(path, how)
	n := at.node
	switch {
	case err != nil:
	case create && at.slash:
		err = vfs.EISDIR
	case n == nil && !create:
		err = vfs.ENOENT
	case n == nil:
		if err = f.mayAdd(at.dir); err == nil {
			n = f.newNode(vfs.Regular|perm.Perm(), false)
			f.attach(at.dir, at.name, n)
		}
	case exclusive:
		err = vfs.EEXIST
	case at.slash && !n.mode.IsDir():
		err = vfs.ENOTDIR
	default:
		if err = mayOpen(n, flag); err == nil && flag&vfs.Truncate != 0 && n.mode.IsRegular() {
			f.resize(n, 0)
		}
	}
	if err != nil {
		return nil, err
	}
	f.opens[n.inode]++
	return &file{fs: f, inode: n.inode, flag: flag}, nil
}

func mayOpen(n *node, flag vfs.Flag) error {
	writes := flag&(vfs.Write|vfs.Truncate) != 0
	switch {
	case n.mode.IsDir() && (writes || flag&vfs.Create != 0):
		return vfs.EISDIR
	case writes && !n.allows(vfs.CanWrite), flag&vfs.Read != 0 && !n.allows(vfs.CanRead):
		return vfs.EACCES
	case n.device == Terminal:
		return vfs.ENXIO
	}
	return nil
}

func (f *FS) room() int64 { return max(f.options.Bytes-f.bytes, 0) }

// resize sets a file's size, and returns it with data that may be written.
func (f *FS) resize(n *node, size int64) *node {
	n = f.change(n)
	n.modified = n.changed
	old := int64(len(n.data))
	f.bytes += size - old
	// Spare capacity is host memory that the quota does not see.
	if n.borrowed || size < int64(cap(n.data))/4 {
		n.data, n.borrowed = bytes.Clone(n.data[:min(size, old)]), false
	}
	if size <= old {
		n.data = n.data[:size]
	} else {
		n.data = append(n.data, make([]byte, size-old)...)
	}
	return n
}

// lock returns the file's node, or nil if it is closed or lacks the access.
func (h *file) lock(access vfs.Flag) *node {
	h.fs.mu.Lock()
	if h.flag&access != access {
		return nil
	}
	return h.fs.nodes[h.inode]
}

func (h *file) Read(data []byte) (int, error) {
	n := h.lock(vfs.Read)
	defer h.fs.mu.Unlock()
	switch {
	case n == nil:
		return 0, vfs.EBADF
	case n.mode.IsDir():
		return 0, vfs.EISDIR
	case len(data) == 0:
		return 0, nil
	case n.device == Zero || n.device == Full:
		clear(data)
		return len(data), nil
	case n.device == Random:
		return h.fs.options.Random.Read(data)
	case h.offset >= int64(len(n.data)):
		return 0, io.EOF
	}
	count := copy(data, n.data[h.offset:])
	h.offset += int64(count)
	return count, nil
}

func (h *file) Write(data []byte) (int, error) {
	n := h.lock(vfs.Write)
	defer h.fs.mu.Unlock()
	switch {
	case n == nil:
		return 0, vfs.EBADF
	case n.device == Full:
		return 0, vfs.ENOSPC
	case n.device != 0 || len(data) == 0:
		return len(data), nil
	}
	size := int64(len(n.data))
	if h.flag&vfs.Append != 0 {
		h.offset = size
	}
	count := min(int64(len(data)), size+h.fs.room()-h.offset)
	// Over the quota, which only the host can cause, there is no room to copy
	// what is shared either.
	if count <= 0 || h.fs.bytes > h.fs.options.Bytes {
		return 0, vfs.ENOSPC
	}
	n = h.fs.resize(n, max(size, h.offset+count))
	copy(n.data[h.offset:], data[:count])
	h.offset += count
	if int(count) < len(data) {
		return int(count), vfs.ENOSPC
	}
	return len(data), nil
}

func (h *file) Seek(offset int64, whence int) (int64, error) {
	n := h.lock(0)
	defer h.fs.mu.Unlock()
	switch {
	case n == nil:
		return 0, vfs.EBADF
	case n.device != 0:
		return 0, nil
	case whence == io.SeekCurrent:
		offset += h.offset
	case whence == io.SeekEnd:
		offset += int64(len(n.data))
	case whence != io.SeekStart:
		return 0, vfs.EINVAL
	}
	if offset < 0 || offset > math.MaxInt64/2 {
		return 0, vfs.EINVAL
	}
	h.offset = offset
	return offset, nil
}

// Truncate makes no holes: a file takes as much of the quota as it is long.
func (h *file) Truncate(size int64) error {
	n := h.lock(vfs.Write)
	defer h.fs.mu.Unlock()
	switch {
	case n == nil || size < 0 || !n.mode.IsRegular():
		return vfs.EINVAL
	case size-int64(len(n.data)) > h.fs.room():
		return vfs.ENOSPC
	}
	h.fs.resize(n, size)
	return nil
}

func (h *file) Stat() (vfs.Info, error) {
	n := h.lock(0)
	defer h.fs.mu.Unlock()
	if n == nil {
		return vfs.Info{}, vfs.EBADF
	}
	return n.info(), nil
}

func (h *file) Close() error {
	n := h.lock(0)
	defer h.fs.mu.Unlock()
	if n == nil {
		return vfs.EBADF
	}
	if h.fs.opens[n.inode]--; h.fs.opens[n.inode] == 0 {
		delete(h.fs.opens, n.inode)
	}
	h.fs.collect(n.inode)
	h.inode = 0
	return nil
}
