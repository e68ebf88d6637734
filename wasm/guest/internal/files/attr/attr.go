// Package attr shows and parses a file's attributes: type, mode, owner and space.
package attr

import (
	"strconv"
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/size"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// The sandbox's user, who has a group of the same name and number.
const (
	User   = "agent"
	UserID = 1000
)

// BlockSize is the unit in which files appear to take space.
const BlockSize = 4096

// Device is the number of the one file system.
const Device = 2049

// Owner returns the name of a file's owner, which is also its group's.
func Owner(info vfs.Info) string {
	if info.Root {
		return "root"
	}
	return User
}

// OwnerID returns the number of a file's owner and group.
func OwnerID(info vfs.Info) int {
	if info.Root {
		return 0
	}
	return UserID
}

// LookupID returns the number of a user or group, given by name or number.
func LookupID(name string) (id int, ok bool) {
	switch name {
	case "root":
		return 0, true
	case User:
		return UserID, true
	case "nobody", "nogroup":
		return 65534, true
	}
	id, err := strconv.Atoi(name)
	return id, err == nil && id >= 0
}

// Space returns the bytes that a file would take on a disk.
func Space(info vfs.Info) int64 {
	if !info.Mode.IsRegular() && !info.Mode.IsDir() {
		return 0
	}
	return size.Blocks(info.Size, BlockSize) * BlockSize
}

// Letter returns the type as find -type spells it.
func Letter(mode vfs.Mode) string {
	switch mode.Type() {
	case vfs.Dir:
		return "d"
	case vfs.Symlink:
		return "l"
	case vfs.Pipe:
		return "p"
	case vfs.Device:
		return "c"
	}
	return "f"
}

// TypeName returns the type in words.
func TypeName(info vfs.Info) string {
	switch info.Mode.Type() {
	case vfs.Dir:
		return "directory"
	case vfs.Symlink:
		return "symbolic link"
	case vfs.Pipe:
		return "fifo"
	case vfs.Device:
		return "character special file"
	}
	if info.Size == 0 {
		return "regular empty file"
	}
	return "regular file"
}

// Indicator returns the mark that ls -F puts after a name.
func Indicator(mode vfs.Mode) string {
	switch {
	case mode.IsDir():
		return "/"
	case mode.IsSymlink():
		return "@"
	case mode.Type() == vfs.Pipe:
		return "|"
	case mode.IsRegular() && mode&0o111 != 0:
		return "*"
	}
	return ""
}

// ModeString returns a mode as in drwxr-xr-x.
func ModeString(mode vfs.Mode) string {
	text := []byte(strings.Replace(Letter(mode), "f", "-", 1) + "rwxrwxrwx")
	for i := range 9 {
		if mode&(0o400>>i) == 0 {
			text[1+i] = '-'
		}
	}
	for i := range 3 {
		if at := 3 + 3*i; mode&(0o4000>>i) != 0 && text[at] == 'x' {
			text[at] = "sst"[i]
		} else if mode&(0o4000>>i) != 0 {
			text[at] = "SST"[i]
		}
	}
	return string(text)
}

// Recent reports whether a listing shows a time's hour rather than its year.
func Recent(t time.Time) bool {
	const halfYear = 31556952 / 2 * time.Second
	age := time.Since(t)
	return age >= 0 && age < halfYear
}

// ListTime returns a time as ls -l shows it.
func ListTime(t time.Time) string {
	if Recent(t) {
		return t.Format("Jan _2 15:04")
	}
	return t.Format("Jan _2  2006")
}

// FullTime is the layout of a time in stat and diff -u.
const FullTime = "2006-01-02 15:04:05.000000000 -0700"
