package proc

import (
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// FS returns the file system, whose methods take paths from [Proc.Abs].
func (p *Proc) FS() vfs.FS { return p.System.FS }

// Abs puts the working folder before a relative name. It cleans nothing, since
// ".." after a link and a trailing slash have a meaning.
func (p *Proc) Abs(name string) string {
	if name == "" || name[0] == '/' {
		return name
	}
	return strings.TrimSuffix(p.Dir, "/") + "/" + name
}

// Stat describes a file, following links.
func (p *Proc) Stat(name string) (vfs.Info, error) { return p.stat(name, p.FS().Stat) }

// Lstat describes a file or a link.
func (p *Proc) Lstat(name string) (vfs.Info, error) { return p.stat(name, p.FS().Lstat) }

func (p *Proc) stat(name string, stat func(string) (vfs.Info, error)) (vfs.Info, error) {
	p.Yield()
	if s := p.namedStream(p.Abs(name)); s != nil {
		return p.Use(s).Stat()
	}
	return stat(p.Abs(name))
}

// namedStream returns the descriptor that a path such as /dev/stdin names.
func (p *Proc) namedStream(abs string) *Stream {
	switch abs {
	case "/dev/stdin":
		return p.fds[0]
	case "/dev/stdout":
		return p.fds[1]
	case "/dev/stderr":
		return p.fds[2]
	}
	if dir, name := path.Split(abs); dir == "/dev/fd/" || dir == "/proc/self/fd/" {
		if fd, err := strconv.Atoi(name); err == nil {
			return p.fds[fd]
		}
	}
	return nil
}

// OpenFile opens a file, applying the umask to perm. A folder opens for
// reading, and fails at the first read.
func (p *Proc) OpenFile(name string, flag vfs.Flag, perm vfs.Mode) (*File, error) {
	p.Yield()
	if s := p.namedStream(p.Abs(name)); s != nil {
		return p.Use(s.Retain()), nil
	}
	file, err := p.FS().Open(p.Abs(name), flag, perm&^p.Umask)
	if err != nil {
		return nil, err
	}
	s := NewStream(file, file)
	s.file, s.close = file, func() { _ = file.Close() }
	return p.Use(s), nil
}

// Open opens a file for reading.
func (p *Proc) Open(name string) (*File, error) { return p.OpenFile(name, vfs.Read, 0) }

// Input is Open, with "-" for standard input.
func (p *Proc) Input(name string) (*File, error) {
	if name == "-" {
		return p.File(0)
	}
	return p.Open(name)
}

// Create opens a file for writing, made or emptied.
func (p *Proc) Create(name string) (*File, error) {
	return p.OpenFile(name, vfs.Write|vfs.Create|vfs.Truncate, 0o666)
}

// ReadInput returns all of a file, with "-" for standard input.
func (p *Proc) ReadInput(name string) ([]byte, error) {
	f, err := p.Input(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(f)
}

// WriteFile makes or replaces a file's content.
func (p *Proc) WriteFile(name string, data []byte) error {
	f, err := p.Create(name)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = f.Write(data)
	return err
}
