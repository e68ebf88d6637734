package wasi

import (
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// followLinks is the one flag of a look-up.
const followLinks = 1

func (s *server) path(fd, address, length int64) string {
	d := s.descriptor(fd)
	if !d.folder {
		panic(notFolder)
	}
	name := s.text(address, length)
	if name == "" || name[0] == '/' {
		return name
	}
	return strings.TrimSuffix(d.path, "/") + "/" + name
}

// pathCall answers a call that names files by path, and reports whether it
// knew the call.
func (s *server) pathCall(name string) bool {
	a, files := s.args, s.p.FS()
	switch name {
	case "path_open":
		s.store32(a[8], s.open(s.path(a[0], a[2], a[3]), a[1], a[4], a[5], a[7]))
	case "path_filestat_get":
		stat := s.p.Lstat
		if a[1]&followLinks != 0 {
			stat = s.p.Stat
		}
		s.storeInfo(a[4], must(stat(s.path(a[0], a[2], a[3]))))
	case "path_filestat_set_times":
		s.setTimes(s.path(a[0], a[2], a[3]), a[4], a[5], a[6], a[1]&followLinks != 0)
	case "path_create_directory":
		check(files.Mkdir(s.path(a[0], a[1], a[2]), 0o777&^s.p.Umask))
	case "path_remove_directory":
		check(files.Rmdir(s.path(a[0], a[1], a[2])))
	case "path_unlink_file":
		check(files.Unlink(s.path(a[0], a[1], a[2])))
	case "path_rename":
		check(files.Rename(s.path(a[0], a[1], a[2]), s.path(a[3], a[4], a[5])))
	case "path_link":
		check(files.Link(s.path(a[0], a[2], a[3]), s.path(a[4], a[5], a[6])))
	case "path_symlink":
		check(files.Symlink(s.text(a[0], a[1]), s.path(a[2], a[3], a[4])))
	case "path_readlink":
		target := must(files.Readlink(s.path(a[0], a[1], a[2])))
		target = target[:min(int64(len(target)), a[4])]
		s.store(a[3], []byte(target))
		s.store32(a[5], len(target))
	default:
		return false
	}
	return true
}

func (s *server) open(path string, lookup, how, rights, flags int64) int {
	const (
		create, directory, exclusive, truncate = 1, 2, 4, 8
		rightToRead, rightToWrite              = 1 << 1, 1 << 6
		appending                              = 1
		mostFiles                              = 1024
	)
	var flag vfs.Flag
	for _, f := range [...]struct {
		bit  int64
		flag vfs.Flag
	}{
		{rights & rightToRead, vfs.Read}, {rights & rightToWrite, vfs.Write}, {flags & appending, vfs.Append},
		{how & create, vfs.Create}, {how & exclusive, vfs.Exclusive}, {how & truncate, vfs.Truncate},
	} {
		if f.bit != 0 {
			flag |= f.flag
		}
	}
	if len(s.fds) >= mostFiles {
		panic(tooManyFiles)
	}
	if info, err := s.p.Lstat(path); err == nil && info.Mode.IsSymlink() && lookup&followLinks == 0 && how&exclusive == 0 {
		check(vfs.ELOOP)
	}
	if how&directory != 0 {
		if !must(s.p.Stat(path)).Mode.IsDir() {
			panic(notFolder)
		}
		flag = vfs.Read
	}
	file := must(s.p.OpenFile(path, flag, 0o666))
	fd := preopen + 1
	for s.fds[int64(fd)] != nil {
		fd++
	}
	s.fds[int64(fd)] = &descriptor{file: file, path: path, folder: must(file.Stat()).Mode.IsDir(), flags: flags}
	return fd
}

func (s *server) setTimes(path string, accessed, modified, flags int64, follow bool) {
	pick := func(given, flags int64) time.Time {
		const asGiven, toNow = 1, 2
		switch {
		case flags&asGiven != 0:
			return time.Unix(0, given)
		case flags&toNow != 0:
			return time.Now()
		}
		return time.Time{}
	}
	check(s.p.FS().Chtimes(path, pick(accessed, flags), pick(modified, flags>>2), follow))
}
