//go:build wasip1

package main

import (
	"io"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/abi"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// hostFS is the host's [vfs.FS].
type hostFS struct{}

func (hostFS) Open(path string, flag vfs.Flag, perm vfs.Mode) (vfs.File, error) {
	handle := hostOpen(path, uint32(flag), uint32(perm))
	if err := failure(handle); err != nil {
		return nil, err
	}
	return hostFile(handle), nil
}

func (hostFS) Stat(path string) (vfs.Info, error) { return stat(path, true) }

func (hostFS) Lstat(path string) (vfs.Info, error) { return stat(path, false) }

func stat(path string, follow bool) (vfs.Info, error) {
	var info abi.Info
	if err := failure(hostStat(path, follow, &info)); err != nil {
		return vfs.Info{}, err
	}
	return info.Decode(), nil
}

func (hostFS) ReadDir(path string) ([]string, error) {
	length := hostReadDir(path)
	return abi.Unpack(reply(length)), failure(length)
}

func (hostFS) Readlink(path string) (string, error) {
	length := hostReadlink(path)
	return string(reply(length)), failure(length)
}

func (hostFS) Mkdir(path string, perm vfs.Mode) error { return failure(hostMkdir(path, uint32(perm))) }

func (hostFS) Unlink(path string) error { return failure(hostUnlink(path)) }

func (hostFS) Rmdir(path string) error { return failure(hostRmdir(path)) }

func (hostFS) Rename(from, to string) error { return failure(hostRename(from, to)) }

func (hostFS) Link(existing, path string) error { return failure(hostLink(existing, path)) }

func (hostFS) Symlink(target, path string) error { return failure(hostSymlink(target, path)) }

func (hostFS) Chmod(path string, perm vfs.Mode) error { return failure(hostChmod(path, uint32(perm))) }

func (hostFS) Chtimes(path string, accessed, modified time.Time, follow bool) error {
	times := abi.FromInfo(vfs.Info{Accessed: accessed, Modified: modified})
	return failure(hostChtimes(path, follow, &times))
}

func (hostFS) Usage() (used, total int64) { return hostUsage(false), hostUsage(true) }

// A hostFile is a handle on one of the host's files or streams.
type hostFile int32

func (f hostFile) Read(data []byte) (int, error) {
	if len(data) == 0 {
		return 0, nil
	}
	n := hostRead(int32(f), &data[0], int32(len(data)))
	if n == 0 {
		return 0, io.EOF
	}
	return int(max(n, 0)), failure(n)
}

func (f hostFile) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		n := hostWrite(int32(f), &data[written], int32(len(data)-written))
		written, err = written+int(max(n, 0)), failure(n)
	}
	return written, err
}

func (f hostFile) Seek(offset int64, whence int) (int64, error) {
	offset = hostSeek(int32(f), offset, int32(whence))
	return max(offset, 0), failure(offset)
}

func (f hostFile) Truncate(size int64) error { return failure(hostTruncate(int32(f), size)) }

func (f hostFile) Stat() (vfs.Info, error) {
	var info abi.Info
	if err := failure(hostFstat(int32(f), &info)); err != nil {
		return vfs.Info{}, err
	}
	return info.Decode(), nil
}

func (f hostFile) Close() error { return failure(hostClose(int32(f))) }
