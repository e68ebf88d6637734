package sed

import (
	"bufio"
	"cmp"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// An output writes lines, and supplies a missing newline only if more follows.
type output struct {
	p         *proc.Proc
	w         io.Writer
	name      string
	delimiter byte
	owed      bool
}

func (o *output) put(data []byte) {
	if _, err := o.w.Write(data); err != nil {
		o.p.Fatalf(badIO, "couldn't write to %s: %v", o.name, err)
	}
}

func (o *output) write(text string) {
	if o.owed {
		o.put([]byte{o.delimiter})
		o.owed = false
	}
	if text != "" {
		o.put([]byte(text))
	}
}

func (o *output) line(s space) {
	o.write("")
	o.put(s.text)
	if o.owed = true; !s.unterminated {
		o.write("")
	}
}

func (e *editor) newOutput(name string, w io.Writer) *output {
	return &output{p: e.p, w: w, name: name, delimiter: e.delimiter}
}

// openOutputs creates the files of w, which exist even if nothing is written.
func (e *editor) openOutputs() {
	e.out = e.newOutput("stdout", e.p.Stdout)
	e.readers = map[string]*lines.Reader{}
	e.outputs = map[string]*output{"/dev/stdout": e.newOutput("stdout", e.p.Stdout)}
	for _, c := range e.script {
		if (c.name == 'w' || c.name == 'W' || c.name == 's') && c.text != "" && e.outputs[c.text] == nil {
			f, err := e.p.Create(c.text)
			if err != nil {
				e.p.Fatalf(badIO, "couldn't open file %s: %v", c.text, err)
			}
			e.opened, e.outputs[c.text] = append(e.opened, f), e.newOutput(c.text, f)
		}
	}
}

// release closes every file, and abandons an edit that is unfinished.
func (e *editor) release() {
	for _, f := range e.opened {
		f.Close()
	}
	if e.in != nil {
		e.in.file.Close()
		if e.in.draft != nil {
			e.in.draft.file.Close()
			_ = e.p.FS().Unlink(e.p.Abs(e.in.draft.name))
		}
	}
}

type input struct {
	*lines.Reader
	name  string
	file  *proc.File
	draft *draft
}

// A draft is the temporary file that will replace one edited in place.
type draft struct {
	*bufio.Writer
	name string
	file *proc.File
}

// byteReader keeps a reader from reading ahead.
type byteReader struct{ io.Reader }

func (r byteReader) Read(data []byte) (int, error) { return r.Reader.Read(data[:1]) }

// read loads the next line, in place of the pattern space or after it.
func (e *editor) read(after bool) bool {
	e.flushAppended()
	e.replaced = false
	if !e.advance() {
		return false
	}
	if after {
		e.pattern.text = append(e.pattern.text, e.delimiter)
	} else {
		e.pattern.text = e.pattern.text[:0]
	}
	line, _ := e.in.Next()
	e.pattern = space{append(e.pattern.text, line...), !e.in.Terminated}
	e.number++
	return true
}

// advance moves on to a file with something left to read, if there is one.
func (e *editor) advance() bool {
	for e.in == nil || len(e.in.Peek()) == 0 {
		e.closeInput()
		if len(e.pending) == 0 {
			return false
		}
		e.openInput(e.pending[0])
		e.pending = e.pending[1:]
	}
	return true
}

// atEnd reports whether the current line is the last.
func (e *editor) atEnd() bool {
	if e.separate {
		return len(e.in.Peek()) == 0
	}
	return !e.advance()
}

func (e *editor) openInput(name string) {
	open := e.p.Input
	if e.inPlace {
		open = e.p.Open
	}
	f, err := open(name)
	if err != nil {
		e.p.Errorf("can't read %s: %v", name, err)
		e.status = badInput
		return
	}
	var source io.Reader = f
	if e.unbuffered {
		source = byteReader{f}
	}
	e.in = &input{Reader: lines.NewReader(source, e.delimiter), name: name, file: f}
	if e.name = name; e.separate {
		e.number, e.hold.text = 0, nil
		e.resetRanges()
		clear(e.readers)
	}
	if e.inPlace {
		e.startDraft()
	}
}

func (e *editor) startDraft() {
	in, fs := e.in, e.p.FS()
	info, err := in.file.Stat()
	if err != nil || !info.Mode.IsRegular() {
		e.p.Fatalf(badIO, "couldn't edit %s: not a regular file", in.name)
	}
	// The file opened, so its links come to an end.
	for e.followLinks {
		target, err := fs.Readlink(e.p.Abs(in.name))
		if err != nil {
			break
		}
		if dir, _ := path.Split(in.name); !path.IsAbs(target) {
			target = dir + target
		}
		in.name = target
	}
	dir, _ := path.Split(in.name)
	name := cmp.Or(dir, "./") + "sed" + strconv.FormatUint(e.p.System.Random()|1<<63, 36)[1:7]
	f, err := e.p.OpenFile(name, vfs.Write|vfs.Create|vfs.Exclusive, 0o600)
	if err != nil {
		e.p.Fatalf(badIO, "couldn't open temporary file %s: %v", name, err)
	}
	_ = fs.Chmod(e.p.Abs(name), info.Mode.Perm())
	in.draft = &draft{bufio.NewWriter(f), name, f}
	e.out = e.newOutput(name, in.draft)
}

func (e *editor) closeInput() {
	in := e.in
	if in == nil {
		return
	}
	if err := in.Err(); err != nil {
		e.p.Fatalf(badIO, "read error on %s: %v", in.name, err)
	}
	in.GiveBack()
	if in.draft != nil {
		if err := in.draft.Flush(); err != nil {
			e.p.Fatalf(badIO, "couldn't flush %s: %v", in.draft.name, err)
		}
		if e.backup != "" {
			backup := strings.ReplaceAll(e.backup, "*", in.name)
			if backup == e.backup {
				backup = in.name + backup
			}
			e.rename(in.name, backup)
		}
		e.rename(in.draft.name, in.name)
		in.draft.file.Close()
	}
	in.file.Close()
	e.in = nil
}

func (e *editor) rename(from, to string) {
	if err := e.p.FS().Rename(e.p.Abs(from), e.p.Abs(to)); err != nil {
		e.p.Fatalf(badIO, "cannot rename %s: %v", from, err)
	}
}

func (e *editor) flushAppended() {
	for _, a := range e.appended {
		if e.out.write(a.text); a.file != "" {
			e.copyFile(a.file)
		}
	}
	e.appended = e.appended[:0]
}

// copyFile prints a file for r, to which one that cannot be read is empty.
func (e *editor) copyFile(name string) {
	if f, err := e.p.Open(name); err == nil {
		defer f.Close()
		_ = lines.Chunks(f, e.out.put)
	}
}

func (e *editor) appendLineOf(name string) {
	if e.readers[name] == nil {
		f, err := e.p.Open(name)
		if err != nil {
			return
		}
		e.opened, e.readers[name] = append(e.opened, f), lines.NewReader(f, e.delimiter)
	}
	r := e.readers[name]
	if line, ok := r.Next(); ok {
		if r.Terminated {
			line = append(line, e.delimiter)
		}
		e.appended = append(e.appended, appendix{text: string(line)})
	}
}
