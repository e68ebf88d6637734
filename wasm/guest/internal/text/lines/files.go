package lines

import (
	"errors"
	"io"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
)

// OrStdin returns the operands, or "-" if there are none.
func OrStdin(names []string) []string {
	if len(names) == 0 {
		return []string{"-"}
	}
	return names
}

// EachFile hands use each named file, or standard input if there is none. It
// reports failures in the form "name: cause", and returns the exit status.
func EachFile(p *proc.Proc, names []string, use func(name string, f *proc.File) error) (status int) {
	for _, name := range OrStdin(names) {
		if err := WithFile(p, name, func(f *proc.File) error { return use(name, f) }); err != nil {
			p.Errorf("%s: %v", quote.IfNeeded(name), err)
			status = 1
		}
	}
	return status
}

// WithFile opens a file, or standard input for "-", for the length of a call.
func WithFile(p *proc.Proc, name string, use func(*proc.File) error) error {
	f, err := p.Input(name)
	if err != nil {
		return err
	}
	defer f.Close()
	return use(f)
}

// Each is EachFile by line, with terminated false for an unfinished last one.
func Each(p *proc.Proc, names []string, delimiter byte, use func(line []byte, terminated bool)) (status int) {
	return EachFile(p, names, func(_ string, f *proc.File) error {
		r := NewReader(f, delimiter)
		for line := range r.All {
			use(line, r.Terminated)
		}
		return r.Err()
	})
}

// Chunks hands use a stream's bytes as they arrive.
func Chunks(source io.Reader, use func([]byte)) error {
	buffer := make([]byte, 8192)
	for {
		n, err := source.Read(buffer)
		use(buffer[:n])
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// MustOpen opens a file, or standard input for "-", or else exits with status 1.
func MustOpen(p *proc.Proc, name string) *proc.File {
	f, err := p.Input(name)
	if err != nil {
		p.Fatalf(1, "%s: %v", quote.IfNeeded(name), err)
	}
	return f
}

// Redirect sends the rest of standard output to a file, made or emptied.
func Redirect(p *proc.Proc, name string) error {
	f, err := p.Create(name)
	if err == nil {
		p.Flush()
		p.SetFD(1, f.Detach())
	}
	return err
}

// Print writes a line and its delimiter to standard output.
func Print(p *proc.Proc, line []byte, delimiter byte) {
	p.Write(line)
	_ = p.Stdout.WriteByte(delimiter)
}

// Pad writes n spaces, or none if n is negative.
func Pad(p *proc.Proc, n int) {
	for range n {
		_ = p.Stdout.WriteByte(' ')
	}
}

// Split returns the lines of a whole text, without their delimiters.
func Split(text string, delimiter byte) []string {
	if text == "" {
		return nil
	}
	end := string(rune(delimiter))
	return strings.Split(strings.TrimSuffix(text, end), end)
}

// NamesFrom reads the list that --files0-from names, or else exits.
func NamesFrom(p *proc.Proc, list string, failure int) []string {
	data, err := p.ReadInput(list)
	if err != nil {
		p.Fatalf(failure, "cannot open %s for reading: %v", quote.Always(list), err)
	}
	if len(data) == 0 {
		p.Exit(0)
	}
	return Split(string(data), 0)
}
