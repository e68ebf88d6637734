package awk

import (
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
)

// A reader cuts a file, or a command's output, into records.
type reader struct {
	file    *proc.File
	command *proc.Proc
	pending string
	buffer  []byte
	ended   bool
}

// fill reads more, and reports whether there was any.
func (r *reader) fill() bool {
	if r.ended {
		return false
	}
	if size := max(16<<10, len(r.pending)); len(r.buffer) < size {
		r.buffer = make([]byte, size)
	}
	n, err := r.file.Read(r.buffer)
	r.pending, r.ended = r.pending+string(r.buffer[:n]), err != nil
	return n > 0 || err == nil
}

// read returns the next record by RS, and sets RT.
func (m *machine) read(r *reader) (record string, ok bool) {
	m.p.Yield()
	rs := m.string(m.globals[varRS])
	for {
		if rs == "" {
			r.pending = strings.TrimLeft(r.pending, "\n")
		}
		start, end := m.findTerminator(r.pending, rs)
		// A terminator of no fixed length may go on in what is still unread.
		if (start < 0 || end == len(r.pending) && len(rs) != 1) && r.fill() {
			continue
		}
		if start < 0 {
			start, end = len(r.pending), len(r.pending)
			if rs == "" {
				start = len(strings.TrimRight(r.pending, "\n"))
			}
		}
		if end == 0 {
			return "", false
		}
		record, m.globals[varRT], r.pending = r.pending[:start], str(r.pending[start:end]), r.pending[end:]
		return record, true
	}
}

func (m *machine) findTerminator(s, rs string) (start, end int) {
	switch len(rs) {
	case 0:
		if start = strings.Index(s, "\n\n"); start >= 0 {
			return start, len(s) - len(strings.TrimLeft(s[start:], "\n"))
		}
	case 1:
		start = strings.IndexByte(s, rs[0])
		return start, start + 1
	default:
		re := m.compile(rs, false).under(m)
		if at := re.FindString(s); at != nil && at[1] > at[0] {
			return at[0], at[1]
		} else if at == nil {
			break
		}
		for _, at := range findAll(re, s, -1) {
			if at[1] > at[0] {
				return at[0], at[1]
			}
		}
	}
	return -1, -1
}

// nextRecord reads from the files that ARGV names.
func (m *machine) nextRecord() (string, bool) {
	for m.current != nil || m.openNext() {
		if line, ok := m.read(m.current); ok {
			m.globals[varNR] = num(m.globals[varNR].number() + 1)
			m.globals[varFNR] = num(m.globals[varFNR].number() + 1)
			return line, true
		}
		m.endFile()
	}
	return "", false
}

func (m *machine) openNext() bool {
	for m.argument+1 < m.globals[varARGC].int() {
		m.p.Yield()
		m.argument++
		e := m.globals[varARGV].array.elements[strconv.Itoa(m.argument)]
		if e == nil || m.string(e.value) == "" || m.assign(m.string(e.value)) {
			continue
		}
		m.globals[varARGIND] = integer(m.argument)
		if m.beginFile(m.string(e.value)) {
			return true
		}
	}
	return !m.sawFile && m.beginFile("-")
}

func (m *machine) beginFile(name string) bool {
	m.sawFile = true
	m.globals[varFILENAME], m.globals[varFNR], m.globals[varERRNO] = str(name), num(0), str("")
	file, err := m.p.Input(name)
	if err != nil {
		m.globals[varERRNO] = str(err.Error())
	} else if m.current = (&reader{file: file}); isFolder(file) {
		m.warnf("command line argument `%s' is a directory: skipped", name)
		m.closeCurrent()
		return false
	} else if m.inPlace && name != "-" {
		m.beginEdit(name)
	}
	if m.runAside("BEGINFILE") == flowNextFile {
		m.closeCurrent()
		return false
	}
	if err != nil {
		m.fatalf("cannot open file `%s' for reading: %v", name, err)
	}
	return true
}

func isFolder(file *proc.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode.IsDir()
}

func (m *machine) endFile() {
	if m.current != nil {
		m.runAside("ENDFILE")
		m.closeCurrent()
		m.endEdit()
	}
}

func (m *machine) closeCurrent() {
	if m.current != nil {
		_ = m.current.file.Close()
		m.current = nil
	}
}

// runAside runs BEGINFILE or ENDFILE, which may interrupt an expression.
func (m *machine) runAside(name string) flow {
	how := m.special[name].exec(m)
	if how == flowExit {
		panic(how)
	}
	return how
}

type getline struct {
	// mode is "", "<" or "|".
	mode   string
	source expr
	target lvalue
}

func (e *getline) eval(m *machine) value {
	var line string
	var ok bool
	if e.source == nil {
		line, ok = m.nextRecord()
	} else if r, err := m.reader(e.mode, m.text(e.source)); err != nil {
		m.globals[varERRNO] = str(err.Error())
		return num(-1)
	} else {
		line, ok = m.read(r)
	}
	switch {
	case !ok:
	case e.target == nil:
		m.setRecord(line)
	default:
		e.target.locate(m).set(m, field(line))
	}
	return boolean(ok)
}
