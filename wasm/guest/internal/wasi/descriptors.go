package wasi

import (
	"errors"
	"io"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// preopen is the descriptor at which a module finds "/".
const preopen = 3

type descriptor struct {
	// file is nil for the preopen, and path empty for the standard streams.
	file   *proc.File
	path   string
	folder bool
	flags  int64
	// listing is a folder's content, as of the last read from its start.
	listing []string
}

func (d *descriptor) close() {
	if d.file != nil {
		d.file.Close()
	}
}

func (s *server) descriptor(fd int64) *descriptor {
	if s.fds[fd] == nil {
		panic(badFile)
	}
	return s.fds[fd]
}

func (s *server) file(fd int64) *proc.File {
	file := s.descriptor(fd).file
	if file == nil {
		panic(badFile)
	}
	return file
}

func (s *server) describe(fd int64) vfs.Info {
	if d := s.descriptor(fd); d.file == nil {
		return must(s.p.Stat(d.path))
	}
	return must(s.file(fd).Stat())
}

// descriptorCall answers a call whose first argument is all that names a file,
// and reports whether it knew the call.
func (s *server) descriptorCall(name string) bool {
	a := s.args
	fd := a[0]
	switch name {
	case "fd_read":
		s.store32(a[3], s.read(s.file(fd), a[1], a[2]))
	case "fd_write":
		s.store32(a[3], s.write(s.file(fd), a[1], a[2]))
	case "fd_pread":
		s.at(fd, a[3], func(f *proc.File) { s.store32(a[4], s.read(f, a[1], a[2])) })
	case "fd_pwrite":
		s.at(fd, a[3], func(f *proc.File) { s.store32(a[4], s.write(f, a[1], a[2])) })
	case "fd_seek":
		s.store64(a[3], must(s.file(fd).Seek(a[1], int(a[2]))))
	case "fd_tell":
		s.store64(a[1], must(s.file(fd).Seek(0, io.SeekCurrent)))
	case "fd_close":
		s.descriptor(fd).close()
		delete(s.fds, fd)
	case "fd_renumber":
		if d := s.descriptor(fd); fd != a[1] {
			s.descriptor(a[1]).close()
			s.fds[a[1]] = d
			delete(s.fds, fd)
		}
	case "fd_fdstat_get":
		// With the right to seek, no device is taken for a terminal.
		const allRights = 1<<30 - 1
		s.store64(a[1], fileType(s.describe(fd).Mode)|s.descriptor(fd).flags<<16, allRights, allRights)
	case "fd_filestat_get":
		s.storeInfo(a[1], s.describe(fd))
	case "fd_filestat_set_size":
		check(s.file(fd).Truncate(a[1]))
	case "fd_allocate":
		if s.describe(fd).Size < a[1]+a[2] {
			check(s.file(fd).Truncate(a[1] + a[2]))
		}
	case "fd_filestat_set_times":
		s.setTimes(s.descriptor(fd).path, a[1], a[2], a[3], true)
	case "fd_readdir":
		s.store32(a[4], s.readDir(s.descriptor(fd), a[1], a[2], a[3]))
	case "fd_prestat_get", "fd_prestat_dir_name":
		if s.descriptor(fd).file != nil {
			panic(badFile)
		} else if name == "fd_prestat_get" {
			s.store64(a[1], int64(len("/"))<<32)
		} else {
			s.store(a[1], []byte("/"))
		}
	case "fd_advise", "fd_sync", "fd_datasync", "fd_fdstat_set_flags", "fd_fdstat_set_rights":
		s.descriptor(fd)
	default:
		return false
	}
	return true
}

// at does something at an offset, and leaves the file's own where it was.
func (s *server) at(fd, offset int64, do func(*proc.File)) {
	file := s.file(fd)
	before := must(file.Seek(0, io.SeekCurrent))
	must(file.Seek(offset, io.SeekStart))
	defer func() { _, _ = file.Seek(before, io.SeekStart) }()
	do(file)
}

// pieces yields the ranges of memory in a list, cut to the size of a load.
func (s *server) pieces(list, count int64) func(func(address, length int64) bool) {
	return func(yield func(address, length int64) bool) {
		for vector := range slices.Chunk(slices.Clone(s.load(list, 8*count)), 8) {
			address, length := int64(le.Uint32(vector)), int64(le.Uint32(vector[4:]))
			for ; length > 0; address, length = address+largestLoad, length-largestLoad {
				if !yield(address, min(length, largestLoad)) {
					return
				}
			}
		}
	}
}

func (s *server) read(file *proc.File, list, count int64) (total int) {
	for address, length := range s.pieces(list, count) {
		data := s.scratch(length)
		n, err := file.Read(data)
		if total == 0 && !errors.Is(err, io.EOF) {
			check(err)
		}
		s.store(address, data[:n])
		// Another read of a pipe could block with an answer in hand.
		if total += n; n < len(data) || must(file.Stat()).Mode.Type() == vfs.Pipe {
			break
		}
	}
	return total
}

func (s *server) write(file *proc.File, list, count int64) (total int) {
	for address, length := range s.pieces(list, count) {
		n, err := file.Write(s.load(address, length))
		if total += n; total == 0 {
			check(err)
		} else if err != nil {
			break
		}
	}
	return total
}

// readDir fills a buffer with entries from the one at cookie, the last of them
// perhaps cut short.
func (s *server) readDir(d *descriptor, address, size, cookie int64) int {
	if !d.folder {
		panic(notFolder)
	}
	if cookie == 0 || d.listing == nil {
		d.listing = append([]string{".", ".."}, must(s.p.FS().ReadDir(d.path))...)
	}
	var entries []byte
	for i := max(cookie, 0); i < int64(len(d.listing)) && int64(len(entries)) < size; i++ {
		name := d.listing[i]
		// An entry that cannot be described is still listed, as of no type.
		info, _ := s.p.FS().Lstat(d.path + "/" + name)
		entries = append(words(entries, i+1, int64(max(info.Inode, 1)), int64(len(name))|fileType(info.Mode)<<32), name...)
	}
	entries = entries[:min(int64(len(entries)), size)]
	s.store(address, entries)
	return len(entries)
}

func fileType(mode vfs.Mode) int64 {
	switch mode.Type() {
	case vfs.Device:
		return 2
	case vfs.Dir:
		return 3
	case vfs.Regular:
		return 4
	case vfs.Symlink:
		return 7
	}
	return 0
}

func (s *server) storeInfo(address int64, i vfs.Info) {
	const device = 1
	s.store64(address, device, int64(i.Inode), fileType(i.Mode), int64(i.Links), i.Size,
		i.Accessed.UnixNano(), i.Modified.UnixNano(), i.Changed.UnixNano())
}
