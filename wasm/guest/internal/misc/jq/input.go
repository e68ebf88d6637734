package jq

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
)

// An input reads the files one after another, as values.
type input struct {
	p          *proc.Proc
	files      []string
	raw, slurp bool
	// events, if set, turns each value into those of --stream.
	events func(value) []value

	// name and lines say where reading has got to, for messages.
	name   value
	lines  int
	failed bool

	file    *proc.File
	reader  *bufio.Reader
	line    []byte
	decoder decoder
	queued  []value
	slurped bool
}

// ReadByte goes on to the next file at the end of one.
func (in *input) ReadByte() (byte, error) {
	for len(in.line) == 0 {
		if in.file == nil && !in.open() {
			return 0, io.EOF
		}
		var err error
		switch in.line, err = in.reader.ReadSlice('\n'); {
		case err == nil:
			in.lines++
		case errors.Is(err, bufio.ErrBufferFull):
		case errors.Is(err, io.EOF):
			in.close()
		default:
			in.p.Errorf("error: %v", err)
			in.failed = true
			in.close()
		}
	}
	c := in.line[0]
	in.line = in.line[1:]
	return c, nil
}

func (in *input) open() bool {
	for len(in.files) > 0 {
		name := in.files[0]
		in.files = in.files[1:]
		file, err := in.p.Input(name)
		if err != nil {
			in.p.Errorf("error: Could not open file %s: %v", name, err)
			in.failed = true
			continue
		}
		if in.file, in.reader, in.name, in.lines = file, bufio.NewReader(file), name, 0; name == "-" {
			in.name = "<stdin>"
		}
		return true
	}
	return false
}

func (in *input) close() {
	if in.file != nil {
		_ = in.file.Close()
		in.file = nil
	}
}

// next returns the next input, or io.EOF.
func (in *input) next() (value, error) {
	switch {
	case in.slurped:
		return nil, io.EOF
	case in.raw:
		return in.text()
	case !in.slurp:
		return in.decode()
	}
	in.slurped = true
	for all := []value{}; ; {
		v, err := in.decode()
		if errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		all = append(all, v)
	}
}

func (in *input) text() (value, error) {
	var text strings.Builder
	in.slurped = in.slurp
	for {
		c, err := in.ReadByte()
		if err != nil && text.Len() == 0 && !in.slurp {
			return nil, err
		} else if err != nil || c == '\n' && !in.slurp {
			return validText(text.String()), nil
		}
		text.WriteByte(c)
	}
}

func (in *input) decode() (value, error) {
	if len(in.queued) == 0 {
		in.decoder.source = in
		v, err := in.decoder.next()
		if err != nil || in.events == nil {
			return v, err
		}
		in.queued = in.events(v)
	}
	v := in.queued[0]
	in.queued = in.queued[1:]
	return v, nil
}
