package proc

import (
	"bufio"
	"errors"
	"io"
	"sync/atomic"

	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// A Stream is an open file, pipe or device, which descriptors share. It is
// closed when its last holder lets go.
type Stream struct {
	// file is nil for anything but a file of the file system.
	file vfs.File
	// pipe is set on the reading end of a pipe.
	pipe    *pipe
	read    func(*Proc, []byte) (int, error)
	write   func(*Proc, []byte) (int, error)
	close   func()
	mode    vfs.Mode
	holders atomic.Int32
}

// NewStream returns a stream that looks like a pipe and never blocks. Either
// of r and w may be nil.
func NewStream(r io.Reader, w io.Writer) *Stream {
	s := &Stream{mode: vfs.Pipe | 0o600}
	if r != nil {
		s.read = func(_ *Proc, data []byte) (int, error) { return r.Read(data) }
	}
	if w != nil {
		s.write = func(_ *Proc, data []byte) (int, error) { return w.Write(data) }
	}
	return s.Retain()
}

// Retain adds a holder, and returns the stream.
func (s *Stream) Retain() *Stream {
	s.holders.Add(1)
	return s
}

// Release takes a holder away.
func (s *Stream) Release() {
	if s.holders.Add(-1) == 0 && s.close != nil {
		s.close()
	}
}

// FD returns the stream at a descriptor, or nil.
func (p *Proc) FD(fd int) *Stream { return p.fds[fd] }

// SetFD puts a stream at a descriptor, taking over the caller's hold on it. A
// nil stream closes the descriptor.
func (p *Proc) SetFD(fd int, s *Stream) {
	old := p.fds[fd]
	if s == nil {
		delete(p.fds, fd)
	} else {
		p.fds[fd] = s
	}
	if old != nil {
		old.Release()
	}
}

func (p *Proc) read(s *Stream, data []byte) (int, error) {
	p.Yield()
	if s == nil || s.read == nil {
		return 0, vfs.EBADF
	}
	return s.read(p, data)
}

func (p *Proc) write(s *Stream, data []byte) (int, error) {
	p.Yield()
	if s == nil || s.write == nil {
		return 0, vfs.EBADF
	}
	n, err := s.write(p, data)
	if errors.Is(err, vfs.EPIPE) {
		p.Signal(SIGPIPE)
		p.deliver()
	}
	return n, err
}

// Flush writes out what Stdout holds.
func (p *Proc) Flush() { _ = p.Stdout.Flush() }

// Unflushed runs do without flushing Stdout, for a program whose messages or
// children overtake its buffered output. do must not write to Stdout.
func (p *Proc) Unflushed(do func()) {
	held := p.Stdout
	defer func() { p.Stdout = held }()
	p.Stdout = bufio.NewWriterSize(stdout{p}, 1)
	do()
}

// stdout is what lies under Proc.Stdout: a failed write ends the program.
type stdout struct{ p *Proc }

func (o stdout) Write(data []byte) (int, error) {
	n, err := o.p.write(o.p.fds[1], data)
	if err != nil {
		o.p.Stdout.Reset(o)
		if o.p.WriteFailed != nil {
			o.p.WriteFailed(err)
		}
		o.p.Fatalf(1, "write error: %v", err)
	}
	return n, nil
}

// descriptor reads and writes whatever is at a descriptor at the time.
type descriptor struct {
	p  *Proc
	fd int
}

func (d descriptor) Read(data []byte) (int, error) { return d.p.read(d.p.fds[d.fd], data) }

func (d descriptor) Write(data []byte) (int, error) {
	d.p.Flush()
	return d.p.write(d.p.fds[d.fd], data)
}

// A File is a process's hold on a stream. It is a [vfs.File].
type File struct {
	p      *Proc
	stream *Stream
}

// File returns a new hold on a descriptor's stream, to be closed.
func (p *Proc) File(fd int) (*File, error) {
	if p.fds[fd] == nil {
		return nil, vfs.EBADF
	}
	return &File{p, p.fds[fd].Retain()}, nil
}

// Use wraps a stream, taking over the caller's hold on it.
func (p *Proc) Use(s *Stream) *File { return &File{p, s} }

// Detach hands the file's hold on its stream to the caller, for SetFD.
func (f *File) Detach() *Stream {
	s := f.stream
	f.stream = nil
	return s
}

func (f *File) Read(data []byte) (int, error) { return f.p.read(f.stream, data) }

func (f *File) Write(data []byte) (int, error) {
	if f.stream == f.p.fds[1] || f.stream == f.p.fds[2] {
		f.p.Flush()
	}
	return f.p.write(f.stream, data)
}

// Seek fails with ESPIPE on anything but a file of the file system.
func (f *File) Seek(offset int64, whence int) (int64, error) {
	if f.stream.file == nil {
		return 0, vfs.ESPIPE
	}
	return f.stream.file.Seek(offset, whence)
}

// Truncate sets the size of a regular file.
func (f *File) Truncate(size int64) error {
	if f.stream.file == nil {
		return vfs.EINVAL
	}
	return f.stream.file.Truncate(size)
}

// Stat describes the file, pipe or device.
func (f *File) Stat() (vfs.Info, error) {
	if f.stream.file == nil {
		return vfs.Info{Mode: f.stream.mode, Links: 1}, nil
	}
	return f.stream.file.Stat()
}

// Close lets go of the stream. It never fails, and may be called twice.
func (f *File) Close() error {
	if s := f.Detach(); s != nil {
		s.Release()
	}
	return nil
}
