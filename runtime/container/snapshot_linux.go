package container

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

// A snapshot gathers the files in a disk's upper layer.
type snapshot struct {
	*disk
	files []sandbox.File
	// Holes and hard links take no room on the disk, but do in a copy. They
	// get as much again as the disk holds, and files beyond that are left out.
	spare int64
	data  map[uint64][]byte // by inode
}

func (d *disk) snapshot(ctx context.Context) ([]sandbox.File, error) {
	s := &snapshot{disk: d, spare: d.limit.bytes, data: map[uint64][]byte{}}
	if err := s.walk(ctx, d.upper.fd, ""); err != nil {
		return nil, err
	}
	slices.SortFunc(s.files, func(a, b sandbox.File) int { return strings.Compare(a.Path, b.Path) })
	return s.files, nil
}

// walk adds what is in the open folder fd, whose path is dir.
func (s *snapshot) walk(ctx context.Context, fd int, dir string) error {
	entries, err := os.ReadDir(fdPath(fd))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		name := dir + "/" + entry.Name()
		if len(name) >= unix.PathMax { // nothing can open it by name
			continue
		}
		child, err := unix.Openat(fd, entry.Name(), unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if errors.Is(err, unix.ENOENT) { // a running command removed it
			continue
		} else if err != nil {
			return err
		}
		err = s.add(ctx, child, name)
		if unix.Close(child); err != nil {
			return err
		}
	}
	return nil
}

func (s *snapshot) add(ctx context.Context, fd int, name string) error {
	var info unix.Stat_t
	if err := unix.Fstat(fd, &info); err != nil {
		return err
	}
	file := sandbox.File{Path: name, Mode: fs.FileMode(info.Mode).Perm(), Root: info.Uid == 0}
	if info.Mode&unix.S_ISVTX != 0 {
		file.Mode |= fs.ModeSticky
	}
	switch info.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		if file.Mode |= fs.ModeDir; !s.inherited(name, info) {
			s.files = append(s.files, file)
		}
		return s.walk(ctx, fd, name)
	case unix.S_IFLNK:
		target := make([]byte, unix.PathMax)
		n, err := unix.Readlinkat(fd, "", target)
		if err != nil {
			return err
		}
		file.Mode, file.Data = file.Mode|fs.ModeSymlink, slices.Clone(target[:n])
	case unix.S_IFREG:
		data, seen := s.data[info.Ino]
		extra := max(info.Size-info.Blocks*512, 0)
		if seen {
			extra = int64(len(data))
		}
		if extra > s.spare {
			return nil
		}
		if !seen {
			var err error
			// A running command may be adding to it, as far as the disk allows.
			if data, err = readRegular(fd, info.Size+s.limit.bytes); errors.Is(err, sandbox.ErrTooLarge) {
				return nil
			} else if err != nil {
				return err
			}
		}
		s.spare -= extra
		s.data[info.Ino], file.Data = data, data
	default: // pipes, sockets, and the overlay's marks for deleted files
		return nil
	}
	s.files = append(s.files, file)
	return nil
}

// inherited reports whether a folder is only the overlay's copy of a lower one.
func (s *snapshot) inherited(name string, info unix.Stat_t) bool {
	lower, err := s.fixed.stat(name, unix.O_NOFOLLOW)
	if err != nil {
		lower, err = s.image.stat(name, unix.O_NOFOLLOW)
	}
	return err == nil && lower.Mode == info.Mode && lower.Uid == info.Uid
}
