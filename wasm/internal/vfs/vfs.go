// Package vfs is the file system as the sandbox's user sees it. The host
// implements it in memory, and the guest reaches that through host calls.
package vfs

import (
	"io"
	"time"
)

// An FS takes absolute paths, resolves them as Linux does (links, "..", a
// trailing slash), and checks the user's permissions. Every error is a bare
// [Errno], apart from [io.EOF].
type FS interface {
	Open(path string, flag Flag, perm Mode) (File, error)
	Stat(path string) (Info, error)
	Lstat(path string) (Info, error)
	// ReadDir returns the names in byte order, without "." and "..".
	ReadDir(path string) ([]string, error)
	Mkdir(path string, perm Mode) error
	Unlink(path string) error
	Rmdir(path string) error
	Rename(from, to string) error
	Link(existing, path string) error
	Symlink(target, path string) error
	Readlink(path string) (string, error)
	Chmod(path string, perm Mode) error
	// Chtimes leaves a zero time as it is.
	Chtimes(path string, accessed, modified time.Time, follow bool) error
	// Usage returns the bytes in use and the quota.
	Usage() (used, total int64)
}

// A File is an open file with its own offset.
type File interface {
	io.ReadWriteSeeker
	io.Closer
	Truncate(size int64) error
	Stat() (Info, error)
}

// A Flag says how to open a file.
type Flag uint32

// The flags. Read and Write may be combined.
const (
	Read Flag = 1 << iota
	Write
	Create
	Exclusive
	Truncate
	Append
)

// A Mode holds a file's type and permissions as Linux's st_mode does.
type Mode uint32

// The types of file, and the masks that part type from permissions.
const (
	Pipe    Mode = 0o010000
	Device  Mode = 0o020000
	Dir     Mode = 0o040000
	Regular Mode = 0o100000
	Symlink Mode = 0o120000

	typeMask Mode = 0o170000
	permMask Mode = 0o007777
)

// Type returns one of Pipe, Device, Dir, Regular and Symlink.
func (m Mode) Type() Mode { return m & typeMask }

// Perm returns the permissions, with the set-id and sticky bits.
func (m Mode) Perm() Mode { return m & permMask }

// IsDir reports whether the file is a folder.
func (m Mode) IsDir() bool { return m.Type() == Dir }

// IsRegular reports whether the file is a regular one.
func (m Mode) IsRegular() bool { return m.Type() == Regular }

// IsSymlink reports whether the file is a symbolic link.
func (m Mode) IsSymlink() bool { return m.Type() == Symlink }

// Info describes a file.
type Info struct {
	Mode  Mode
	Size  int64
	Inode uint64
	Links int
	// Root is set if root owns the file; otherwise the user does.
	Root                        bool
	Accessed, Modified, Changed time.Time
}

// The kinds of access, for [Info.Allows].
const (
	CanExecute Mode = 1 << iota
	CanWrite
	CanRead
)

// Allows reports whether the user has all of the given kinds of access.
func (i Info) Allows(access Mode) bool {
	if !i.Root {
		access <<= 6
	}
	return i.Mode&access == access
}

// An executable that starts with one of these, followed by a name and a
// newline, stands for a program inside the guest or a command of the host.
const (
	GuestProgram = "\x7fELF\x00guest:"
	HostProgram  = "\x7fELF\x00host:"
)
