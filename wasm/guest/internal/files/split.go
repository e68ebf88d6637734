package files

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/job"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/size"
)

type splitter struct {
	*job.Job
	prefix, extension, alphabet, input string
	// length is that of a suffix, or 0 for one that grows as needed.
	length, next       int
	verbose, skipEmpty bool
	separator          byte
	out                *proc.File
	outName            string
}

func split(p *proc.Proc) int {
	s := &splitter{Job: job.New(p), prefix: "x", input: "-", alphabet: "abcdefghijklmnopqrstuvwxyz", separator: '\n'}
	opts := getopt.New(p, "[OPTION]... [FILE [PREFIX]]", "Write FILE in pieces named PREFIXaa, PREFIXab...; by default 1000 lines each, with PREFIX x.")
	var how func(*bufio.Reader)
	choose := func(method func(*bufio.Reader)) {
		if how != nil {
			opts.Usagef("cannot split in more than one way")
		}
		how = method
	}
	counted := func(what string, method func(*bufio.Reader, int64)) func(string) {
		return func(v string) {
			n := s.positive(v, what)
			choose(func(in *bufio.Reader) { method(in, n) })
		}
	}
	digits := func(alphabet string) func(string) {
		return func(from string) {
			if s.alphabet = alphabet; from != "" {
				n, err := strconv.ParseUint(from, len(alphabet), 31)
				if err != nil {
					opts.Usagef("%s: invalid start value for numerical suffix", quote.Locale(from))
				}
				s.next, s.length = int(n), cmp.Or(s.length, 2)
			}
		}
	}
	opts.Func("a,suffix-length", "N", "use suffixes of N characters", func(v string) { s.length = int(min(s.positive(v, "suffix length"), 4096)) })
	opts.String(&s.extension, "additional-suffix", "SUFFIX", "end each name with SUFFIX")
	opts.Func("b,bytes", "SIZE", "put SIZE bytes in each piece", counted("number of bytes", s.byBytes))
	opts.Func("C,line-bytes", "SIZE", "put whole lines of at most SIZE bytes in each", counted("number of bytes", s.byLineBytes))
	opts.Flag("d", "use decimal suffixes", func() { digits("0123456789")("") })
	opts.Optional("numeric-suffixes", "FROM", "the same, starting at FROM", digits("0123456789"))
	opts.Flag("x", "use hexadecimal suffixes", func() { digits("0123456789abcdef")("") })
	opts.Optional("hex-suffixes", "FROM", "the same, starting at FROM", digits("0123456789abcdef"))
	opts.Bool(&s.skipEmpty, "e,elide-empty-files", "make no empty pieces with -n")
	opts.Number = counted("number of lines", s.byLines)
	opts.Func("l,lines", "N", "put N lines in each piece", opts.Number)
	opts.Func("n,number", "CHUNKS", "make N pieces: N, l/N (whole lines) or r/N (dealt out); K/N prints one", func(v string) {
		choose(func(in *bufio.Reader) { s.intoChunks(in, v) })
	})
	opts.Func("t,separator", "SEP", "end lines with SEP", func(v string) {
		if v = strings.Replace(v, `\0`, "\x00", 1); len(v) != 1 {
			p.Fatalf(1, "multi-character separator %s", quote.Locale(v))
		}
		s.separator = v[0]
	})
	opts.Bool(&s.verbose, "verbose", "name each piece")
	operands := opts.Parse()
	job.AtMost(opts, operands, 2)
	for i, operand := range operands {
		*[]*string{&s.input, &s.prefix}[i] = operand
	}
	in, err := p.Input(s.input)
	if err != nil {
		p.Fatalf(1, "cannot open %s for reading: %v", quote.Always(s.input), err)
	}
	defer in.Close()
	defer s.closePiece()
	if how == nil {
		opts.Number("1000")
	}
	how(bufio.NewReader(in))
	return 0
}

func (s *splitter) positive(text, what string) int64 {
	n, err := size.Parse(text)
	if err != nil {
		s.Fatalf(1, "invalid %s: %s", what, quote.Locale(text))
	} else if n == 0 {
		s.Fatalf(1, "invalid %s: %s: Numerical result out of range", what, quote.Locale(text))
	}
	return n
}

func (s *splitter) suffix() string {
	base, n, length, grown := len(s.alphabet), s.next, cmp.Or(s.length, 2), ""
	// A suffix that would start with the last letter grows instead, and so still sorts.
	for room := (base - 1) * base; s.length == 0 && n >= room; room *= base {
		n, length, grown = n-room, length+1, grown+s.alphabet[base-1:]
	}
	suffix := make([]byte, length)
	for i := length - 1; i >= 0; i-- {
		suffix[i], n = s.alphabet[n%base], n/base
	}
	if n > 0 {
		s.Fatalf(1, "output file suffixes exhausted")
	}
	return grown + string(suffix)
}

func (s *splitter) closePiece() {
	if s.out != nil {
		s.out.Close()
	}
}

func (s *splitter) newPiece() {
	s.closePiece()
	s.outName = s.prefix + s.suffix() + s.extension
	if s.next++; s.verbose {
		s.Printf("creating file %s\n", quote.Always(s.outName))
	}
	var err error
	s.out, err = s.Create(s.outName)
	s.must(err, s.outName)
}

func (s *splitter) must(err error, name string) {
	if !errors.Is(err, io.EOF) && !s.CheckName(err, name) {
		s.Exit(1)
	}
}

func (s *splitter) write(data []byte) {
	_, err := s.out.Write(data)
	s.must(err, s.outName)
}

func (s *splitter) more(in *bufio.Reader) bool {
	_, err := in.Peek(1)
	s.must(err, s.input)
	return err == nil
}

func (s *splitter) byBytes(in *bufio.Reader, n int64) {
	for s.more(in) {
		s.newPiece()
		_, err := io.CopyN(s.out, in, n)
		s.must(err, s.outName)
	}
}

func (s *splitter) byLines(in *bufio.Reader, n int64) {
	for lines := n; s.more(in); {
		if lines == n {
			s.newPiece()
			lines = 0
		}
		line, err := in.ReadSlice(s.separator)
		if s.write(line); err == nil {
			lines++
		}
	}
}

func (s *splitter) byLineBytes(in *bufio.Reader, n int64) {
	for room := int64(0); s.more(in); {
		for line, _ := in.ReadBytes(s.separator); len(line) > 0; {
			if int64(len(line)) > room {
				s.newPiece()
				room = n
			}
			part := min(int64(len(line)), room)
			s.write(line[:part])
			line, room = line[part:], room-part
		}
	}
}

func (s *splitter) intoChunks(in *bufio.Reader, spec string) {
	const mostChunks = 1 << 16
	spec, wholeLines := strings.CutPrefix(spec, "l/")
	spec, dealt := strings.CutPrefix(spec, "r/")
	only, count, one := strings.Cut(spec, "/")
	n := int(min(s.positive(cmp.Or(count, only), "number of chunks"), mostChunks+1))
	if n > mostChunks {
		s.Unsupported("so many chunks")
	}
	data, err := io.ReadAll(in)
	s.must(err, s.input)
	chunks, each := make([][]byte, n), max(len(data)/n, 1)
	for at, line := 0, 0; at < len(data); line++ {
		chunk, length := min(at/each, n-1), min(each, len(data)-at)
		if wholeLines || dealt {
			length = cmp.Or(bytes.IndexByte(data[at:], s.separator)+1, len(data)-at)
		}
		if dealt {
			chunk = line % n
		}
		chunks[chunk] = append(chunks[chunk], data[at:at+length]...)
		at += length
	}
	if one {
		k := s.positive(only, "chunk number")
		if k > int64(n) {
			s.Fatalf(1, "invalid chunk number: %s: Numerical result out of range", quote.Locale(only))
		}
		s.Write(chunks[k-1])
		return
	}
	s.length = cmp.Or(s.length, max(2, len(strconv.FormatInt(int64(n-1), len(s.alphabet)))))
	for _, chunk := range chunks {
		if len(chunk) > 0 || !s.skipEmpty {
			s.newPiece()
			s.write(chunk)
		}
	}
}
