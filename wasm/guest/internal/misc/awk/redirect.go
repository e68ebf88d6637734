package awk

import (
	"bufio"
	"bytes"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// An output is somewhere that print can write.
type output struct {
	*bufio.Writer
	name       string
	file       *proc.File
	command    *proc.Proc
	unbuffered bool
}

// aside writes to a redirection as gawk does: standard output stays in its
// buffer, and a broken pipe is an error, not a signal.
type aside struct {
	p    *proc.Proc
	file *proc.File
}

func (a aside) Write(data []byte) (n int, err error) {
	a.p.Catch(proc.SIGPIPE, func() {})
	defer a.p.Catch(proc.SIGPIPE, nil)
	a.p.Unflushed(func() { n, err = a.file.Write(data) })
	return n, err
}

func (m *machine) write(out *output, s string) {
	if _, err := out.WriteString(s); err != nil {
		m.fatalf("print to %q failed: %v", out.name, err)
	}
}

func (m *machine) flush(out *output) {
	if err := out.Flush(); err != nil {
		m.fatalf("print to %q failed: %v", out.name, err)
	}
}

func (m *machine) flushAll() {
	m.p.Flush()
	for _, out := range m.outputs {
		m.flush(out)
	}
}

func (m *machine) output(mode, name string) *output {
	if out := m.outputByName[name]; out != nil {
		return out
	}
	out := &output{name: name, unbuffered: name == "/dev/stderr"}
	var err error
	switch {
	case name == "":
		m.fatalf("expression for `%s' redirection has null string value", mode)
	case mode == "|":
		r, w := proc.Pipe()
		out.file = m.p.Use(w)
		out.command, err = m.start(name, 0, r)
	case name == "/dev/stdout" || name == "-":
		return m.stdout
	case mode == ">>":
		out.file, err = m.p.OpenFile(name, vfs.Write|vfs.Create|vfs.Append, 0o666)
	default:
		out.file, err = m.p.Create(name)
	}
	if err != nil {
		m.fatalf("cannot redirect to `%s': %v", name, err)
	}
	out.Writer = bufio.NewWriter(aside{m.p, out.file})
	m.outputs, m.outputByName[name] = append(m.outputs, out), out
	return out
}

func (m *machine) reader(mode, name string) (*reader, error) {
	if r := m.readers[name]; r != nil {
		return r, nil
	}
	r := new(reader)
	var err error
	if mode == "|" {
		from, to := proc.Pipe()
		r.file = m.p.Use(from)
		r.command, err = m.start(name, 1, to)
	} else if r.file, err = m.p.Input(name); err == nil && isFolder(r.file) {
		_ = r.file.Close()
		err = vfs.EISDIR
	}
	if err == nil {
		m.readers[name] = r
	}
	return r, err
}

// start runs a shell command, with a stream, if any, at a descriptor.
func (m *machine) start(command string, fd int, stream *proc.Stream) (*proc.Proc, error) {
	m.flushAll()
	child := m.p.Fork()
	if stream != nil {
		child.SetFD(fd, stream)
	}
	child.Env = nil
	for _, e := range m.sorted(m.globals[varENVIRON].array, "@ind_str") {
		child.Env = append(child.Env, e.key+"="+m.string(e.value))
	}
	return child, child.ExecFile("/bin/sh", []string{"sh", "-c", command})
}

func (m *machine) wait(command *proc.Proc) int {
	if command == nil {
		return 0
	}
	status := m.p.Wait(command)
	if signal := command.KilledBy(); signal != 0 {
		return 256 + int(signal)
	}
	return status
}

// close ends a redirection, and returns its status.
func (m *machine) close(name string) int {
	status := -1
	if out := m.outputByName[name]; out != nil {
		m.p.Flush()
		m.flush(out)
		delete(m.outputByName, name)
		m.outputs = slices.DeleteFunc(m.outputs, func(o *output) bool { return o == out })
		_ = out.file.Close()
		status = m.wait(out.command)
	}
	if r := m.readers[name]; r != nil {
		delete(m.readers, name)
		_ = r.file.Close()
		status = m.wait(r.command)
	}
	return status
}

// finish closes the outputs, newest first. As in gawk, standard output is
// flushed after them, so what a command prints comes before what is left there.
func (m *machine) finish() {
	outputs := m.outputs
	m.outputs = nil
	m.p.Unflushed(func() {
		for _, out := range slices.Backward(outputs) {
			m.flush(out)
			_ = out.file.Close()
			m.wait(out.command)
		}
	})
}

// release lets go of every file without blocking, however the process ends.
func (m *machine) release() {
	m.closeCurrent()
	for _, out := range m.outputByName {
		_ = out.file.Close()
	}
	for _, r := range m.readers {
		_ = r.file.Close()
	}
}

// beginEdit collects standard output for -i inplace.
func (m *machine) beginEdit(name string) {
	m.edited = new(bytes.Buffer)
	m.stdout = &output{Writer: bufio.NewWriter(m.edited), name: name}
}

func (m *machine) endEdit() {
	if m.edited == nil {
		return
	}
	m.flush(m.stdout)
	name, content := m.stdout.name, m.edited.Bytes()
	m.edited, m.stdout = nil, &output{Writer: m.p.Stdout}
	for _, variable := range []string{"inplace::suffix", "INPLACE_SUFFIX"} {
		if suffix := m.text(m.global(variable)); suffix != "" {
			if err := m.p.FS().Rename(m.p.Abs(name), m.p.Abs(name+suffix)); err != nil {
				m.fatalf("inplace::end: cannot keep `%s': %v", name, err)
			}
			break
		}
	}
	if err := m.p.WriteFile(name, content); err != nil {
		m.fatalf("inplace::end: cannot write `%s': %v", name, err)
	}
}
