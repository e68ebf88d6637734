package files

import (
	"bytes"
	"errors"
	"io"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/job"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
)

// catStyle holds cat's options and the state that runs on from file to file.
type catStyle struct {
	number, nonBlank, squeeze, ends, tabs, visible bool

	lines, blanks int
	midLine       bool
}

func cat(p *proc.Proc) int {
	var s catStyle
	opts := getopt.New(p, "[OPTION]... [FILE]...", "Copy each FILE, or standard input, to standard output.")
	opts.Flag("A,show-all", "the same as -vET", func() { s.visible, s.ends, s.tabs = true, true, true })
	opts.Flag("b,number-nonblank", "number the lines that are not empty", func() { s.number, s.nonBlank = true, true })
	opts.Flag("e", "the same as -vE", func() { s.visible, s.ends = true, true })
	opts.Bool(&s.ends, "E,show-ends", "show $ at the end of each line")
	opts.Bool(&s.number, "n,number", "number all lines")
	opts.Bool(&s.squeeze, "s,squeeze-blank", "show a run of empty lines as one")
	opts.Flag("t", "the same as -vT", func() { s.visible, s.tabs = true, true })
	opts.Bool(&s.tabs, "T,show-tabs", "show tabs as ^I")
	opts.Bool(&s.visible, "v,show-nonprinting", "use ^ and M- notation, except for newline and tab")
	opts.Ignore("u")
	names := opts.Parse()
	if len(names) == 0 {
		names = []string{"-"}
	}
	j, plain, buffer := job.New(p), s == catStyle{}, make([]byte, 32<<10)
	for _, name := range names {
		j.CheckName(eachChunk(p, name, buffer, func(chunk []byte) {
			if plain {
				p.Write(chunk)
			} else {
				s.write(p, chunk)
			}
		}), name)
	}
	return j.Status
}

var errInputIsOutput = errors.New("input file is output file")

func eachChunk(p *proc.Proc, name string, buffer []byte, use func([]byte)) error {
	f, err := p.Input(name)
	if err != nil {
		return err
	}
	defer f.Close()
	if feedsItself(p, f) {
		return errInputIsOutput
	}
	for {
		n, err := f.Read(buffer)
		use(buffer[:n])
		p.Flush()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// feedsItself reports whether f is standard output's file and has more to read.
func feedsItself(p *proc.Proc, f *proc.File) bool {
	in, _ := f.Stat()
	out, err := p.Stat("/dev/stdout")
	if err != nil || !in.Mode.IsRegular() || in.Inode != out.Inode {
		return false
	}
	at, _ := f.Seek(0, io.SeekCurrent)
	return at < in.Size
}

func (s *catStyle) write(p *proc.Proc, chunk []byte) {
	for i, c := range chunk {
		if !s.midLine {
			if s.blanks++; c != '\n' {
				s.blanks = 0
			}
			if s.squeeze && s.blanks > 1 {
				continue
			}
			if s.number && (c != '\n' || !s.nonBlank) {
				s.lines++
				p.Printf("%6d\t", s.lines)
			}
		}
		s.midLine = c != '\n'
		switch {
		case c == '\n' && s.ends:
			p.Print("$\n")
		case c == '\t' && s.tabs, c == '\r' && s.ends && bytes.HasPrefix(chunk[i:], []byte("\r\n")),
			s.visible && c != '\n' && c != '\t' && (c < ' ' || c > '~'):
			p.Print(quote.Caret(c))
		default:
			_ = p.Stdout.WriteByte(c)
		}
	}
}
