// Package lines holds what the text commands share: reading input by line or
// by character, and reporting files that cannot be read.
package lines

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

// A Reader splits a stream into lines of any length.
type Reader struct {
	// Terminated says whether the last line returned had its delimiter.
	Terminated bool

	source    io.Reader
	delimiter byte
	buffer    []byte
	start     int
	err       error
}

// NewReader returns a reader of the lines that end with delimiter.
func NewReader(source io.Reader, delimiter byte) *Reader {
	return &Reader{source: source, delimiter: delimiter}
}

// Next returns a line without its delimiter. The line is valid until the next
// call of any method.
func (r *Reader) Next() (line []byte, ok bool) {
	for scanned := 0; ; {
		held := r.buffer[r.start:]
		if i := bytes.IndexByte(held[scanned:], r.delimiter); i >= 0 {
			end := scanned + i
			r.start, r.Terminated = r.start+end+1, true
			return held[:end:end], true
		}
		if r.err != nil {
			if len(held) > 0 {
				r.start, r.Terminated = len(r.buffer), false
			}
			return slices.Clip(held), len(held) > 0
		}
		scanned = len(held)
		r.fill()
	}
}

// All yields the lines that are left, each valid until the next.
func (r *Reader) All(yield func(line []byte) bool) {
	for line, ok := r.Next(); ok && yield(line); line, ok = r.Next() {
	}
}

// Reserve has the next read take up to size bytes.
func (r *Reader) Reserve(size int) { r.buffer = slices.Grow(r.buffer, size) }

// Peek returns what has been read ahead, which is empty only at the end.
func (r *Reader) Peek() []byte {
	for r.start == len(r.buffer) && r.err == nil {
		r.fill()
	}
	return r.buffer[r.start:]
}

func (r *Reader) fill() {
	const leastRead = 4096
	if r.start > 0 {
		r.buffer, r.start = r.buffer[:copy(r.buffer, r.buffer[r.start:])], 0
	}
	r.buffer = slices.Grow(r.buffer, leastRead)
	n, err := r.source.Read(r.buffer[len(r.buffer):cap(r.buffer)])
	r.buffer, r.err = r.buffer[:len(r.buffer)+n], err
}

// Err returns the error that ended the input early, if one did.
func (r *Reader) Err() error {
	if errors.Is(r.err, io.EOF) {
		return nil
	}
	return r.err
}

// GiveBack moves a file's offset to the end of the last line returned, so that
// the next command can read on. What was read ahead from a pipe is lost.
func (r *Reader) GiveBack() {
	if file, ok := r.source.(io.Seeker); ok && r.start < len(r.buffer) {
		_, _ = file.Seek(int64(r.start-len(r.buffer)), io.SeekCurrent)
		r.buffer = r.buffer[:r.start]
	}
}
