package archive

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/flate"
	"compress/gzip"
	"errors"
	"io"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

var errNotGzip = errors.New("not in gzip format")

// gzipError words a failure to uncompress as gzip does.
func gzipError(err error) error {
	var corrupt flate.CorruptInputError
	switch {
	case errors.Is(err, gzip.ErrHeader):
		return errNotGzip
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("unexpected end of file")
	case errors.Is(err, gzip.ErrChecksum):
		return errors.New("invalid compressed data--crc error")
	case errors.As(err, &corrupt):
		return errors.New("invalid compressed data--format violated")
	}
	return err
}

func startsWith(r *bufio.Reader, magic string) bool {
	head, _ := r.Peek(len(magic))
	return string(head) == magic
}

// A meter counts the bytes that are written to it, and passes them on.
type meter struct {
	to    io.Writer
	bytes int64
}

func (m *meter) Write(data []byte) (int, error) {
	n, err := m.to.Write(data)
	m.bytes += int64(n)
	return n, err
}

// convert compresses or uncompresses one input. It also returns the name in the header.
func (z *zipper) convert(name string, info vfs.Info, to io.Writer) (s sizes, stored string, ok bool) {
	f, err := z.Input(name)
	if err != nil {
		z.fail(name, err)
		return s, "", false
	}
	defer f.Close()
	read, written := &meter{to: io.Discard}, &meter{to: to}
	in, header := bufio.NewReader(io.TeeReader(f, read)), gzip.Header{OS: 3}
	if name == "-" {
		name = "stdin"
	} else if !z.noName {
		header.Name, header.ModTime = paths.Base(name), info.Modified
	}
	if z.decompress {
		stored, err = z.inflate(written, in, name)
		s = sizes{packed: read.bytes, plain: written.bytes}
	} else {
		stored, err = header.Name, deflate(written, in, header, z.level)
		s = sizes{packed: written.bytes, plain: read.bytes}
	}
	if s.overhead = 18; stored != "" {
		s.overhead += int64(len(stored)) + 1
	}
	if err != nil {
		z.fail(name, gzipError(err))
	}
	return s, stored, err == nil
}

func deflate(out io.Writer, in io.Reader, header gzip.Header, level int) error {
	w, err := gzip.NewWriterLevel(out, level)
	if err != nil {
		return err
	}
	// The library takes a header's bytes for Latin-1.
	var name []rune
	for _, b := range []byte(header.Name) {
		name = append(name, rune(b))
	}
	w.Header, w.Name = header, string(name)
	_, err = io.Copy(w, in)
	return cmp.Or(err, w.Close())
}

func (z *zipper) inflate(out io.Writer, in *bufio.Reader, name string) (stored string, err error) {
	if head, _ := in.Peek(2); len(head) == 2 && !startsWith(in, gzipMagic) && (!z.force || !z.toStdout) {
		return "", errNotGzip
	} else if z.force && z.toStdout && !startsWith(in, gzipMagic) {
		_, err := io.Copy(out, in)
		return "", err
	}
	var r gzip.Reader
	for first := true; first || startsWith(in, gzipMagic); first = false {
		if err := r.Reset(in); err != nil {
			return "", err
		}
		r.Multistream(false)
		if _, err := io.Copy(out, &r); err != nil {
			return "", err
		}
	}
	if rest, _ := in.Peek(512); len(bytes.Trim(rest, "\x00")) > 0 {
		z.Eprintf("\n")
		z.warnf("%s: decompression OK, trailing garbage ignored", name)
	}
	var raw []byte
	for _, char := range r.Name {
		raw = append(raw, byte(char))
	}
	return string(raw), nil
}
