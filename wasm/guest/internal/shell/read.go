package shell

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/escape"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/script"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// readRecord reads through the next delimiter, and reports whether it got that
// far. It leaves what follows for the next reader.
func (sh *shell) readRecord(fd int, delim byte) (string, bool) {
	f, err := sh.p.File(fd)
	if err != nil {
		return "", false
	}
	defer f.Close()
	var record []byte
	var chunk [256]byte
	for {
		n, err := f.ReadThrough(delim, chunk[:])
		record = append(record, chunk[:n]...)
		if complete := n > 0 && chunk[n-1] == delim; complete || err != nil {
			return string(record), complete
		}
	}
}

// count returns an option's value as a number that is not negative.
func (c *call) count(letter byte, fallback int64, complaint string) (int64, bool) {
	if !c.has(letter) {
		return fallback, true
	}
	n, ok := parseInteger(c.flags[letter])
	if !ok || n < 0 {
		c.failf("%s: %s", c.flags[letter], complaint)
	}
	return n, ok && n >= 0
}

// inputFD returns the descriptor that -u names.
func (c *call) inputFD() (int, bool) {
	fd, ok := c.count('u', 0, "invalid file descriptor specification")
	if ok && c.p.FD(int(fd)) == nil {
		if c.has('u') {
			c.failf("%d: invalid file descriptor: %v", fd, vfs.EBADF)
		} else {
			c.failf("read error: 0: %v", vfs.EBADF)
		}
		return 0, false
	}
	return int(fd), ok
}

func (c *call) delimiter() byte {
	if c.has('d') {
		return (c.flags['d'] + "\x00")[0]
	}
	return '\n'
}

// A reader gathers one line for the builtin read.
type reader struct {
	*call
	fd    int
	delim byte
	// left is the number of characters still wanted, or negative for any.
	left     int64
	deadline time.Time
	// line has a backslash before each byte that was escaped, unless it is raw.
	line []byte
}

func (c *call) read() int {
	fd, ok := c.inputFD()
	r := reader{call: c, fd: fd, delim: c.delimiter(), left: -1}
	for _, letter := range []byte("nN") {
		if ok {
			r.left, ok = c.count(letter, r.left, "invalid number")
		}
	}
	if !ok {
		return 1
	}
	if c.has('t') {
		seconds, err := strconv.ParseFloat(c.flags['t'], 64)
		if err != nil || seconds < 0 {
			return c.failf("%s: invalid timeout specification", c.flags['t'])
		} else if seconds == 0 {
			return failed(!c.p.AwaitInput(fd, time.Millisecond))
		}
		r.deadline = time.Now().Add(time.Duration(min(seconds, 1e9) * float64(time.Second)))
	}
	names := c.args
	if c.has('a') {
		names = []string{c.flags['a']}
	}
	if i := slices.IndexFunc(names, func(name string) bool { return !isReference(name) }); i >= 0 {
		return c.invalidName(names[i])
	}
	// A trap runs at once, and the reading goes on.
	c.wake = c.runPendingTraps
	defer func() { c.wake = nil }()
	status := r.fill()
	if !r.distribute(names) {
		return 1
	}
	return status
}

// fill reads the line, and returns the status.
func (r *reader) fill() int {
	const timedOut = 128 + 14
	f, _ := r.p.File(r.fd)
	defer f.Close()
	chunk, escaped, start := make([]byte, 256), false, 0
	if r.left >= 0 {
		chunk = chunk[:1]
	}
	for r.left != 0 {
		if !r.deadline.IsZero() && !r.p.AwaitInput(r.fd, time.Until(r.deadline)) {
			return timedOut
		}
		n, err := f.ReadThrough(r.delim, chunk)
		for _, b := range chunk[:n] {
			switch wasEscaped := escaped; {
			case wasEscaped:
				if escaped = false; b == '\n' {
					continue
				}
				r.line = append(r.line, '\\')
				start = len(r.line)
			case b == '\\' && !r.has('r'):
				escaped = true
				continue
			case b == r.delim && !r.has('N'):
				return 0
			case b == 0:
				continue
			}
			if r.line = append(r.line, b); r.left > 0 && (utf8.FullRune(r.line[start:]) || r.bytewise()) {
				r.left, start = r.left-1, len(r.line)
			}
		}
		if errors.Is(err, io.EOF) {
			return 1
		} else if err != nil {
			return r.failf("read error: %d: %v", r.fd, err)
		}
	}
	return 0
}

// distribute splits the line among the variables.
func (r *reader) distribute(names []string) bool {
	if len(names) == 0 {
		return r.set("REPLY", r.unescaped(string(r.line)))
	}
	ifs := r.ifs()
	if r.has('N') {
		ifs = ""
	}
	blanks := strings.Map(func(c rune) rune {
		if !strings.ContainsRune(whitespace, c) {
			return -1
		}
		return c
	}, ifs)
	rest := strings.TrimLeft(string(r.line), blanks)
	if r.has('a') {
		var fields []string
		for rest != "" {
			var field string
			field, rest = r.cutField(rest, ifs, blanks)
			fields = append(fields, r.unescaped(field))
		}
		return r.setList(names[0], fields)
	}
	for i, name := range names {
		field, after := r.cutField(rest, ifs, blanks)
		if i == len(names)-1 && after != "" {
			field = strings.TrimRight(rest, blanks)
		}
		if rest = after; !r.store(r.locateText(name), r.unescaped(field), false) {
			return false
		}
	}
	return true
}

// cutField returns the first field, and what follows its separator.
func (r *reader) cutField(text, ifs, blanks string) (field, rest string) {
	end := 0
	for raw := r.has('r'); end < len(text); {
		c, size := utf8.DecodeRuneInString(text[end:])
		if c == '\\' && !raw {
			size++
		} else if strings.ContainsRune(ifs, c) {
			break
		}
		end += size
	}
	field, rest = text[:end], strings.TrimLeft(text[end:], blanks)
	if c, size := utf8.DecodeRuneInString(rest); size > 0 && strings.ContainsRune(ifs, c) {
		rest = strings.TrimLeft(rest[size:], blanks)
	}
	return field, rest
}

func (r *reader) unescaped(text string) string {
	if r.has('r') || !strings.Contains(text, `\`) {
		return text
	}
	return strings.NewReplacer(`\\`, `\`, `\`, "").Replace(text)
}

func (c *call) mapfile() int {
	fd, ok1 := c.inputFD()
	left, ok2 := c.count('n', 0, "invalid line count")
	skip, ok3 := c.count('s', 0, "invalid line count")
	index, ok4 := c.count('O', 0, "invalid array origin")
	quantum, ok5 := c.count('c', 5000, "invalid callback quantum")
	name, delim := append(slices.Clip(c.args), "MAPFILE")[0], c.delimiter()
	switch {
	case !ok1 || !ok2 || !ok3 || !ok4 || !ok5:
		return 1
	case !script.IsName(name):
		return c.invalidName(name)
	case c.lookup(name).is(attrAssociative):
		return c.failf("%s: not an indexed array", name)
	case !c.has('O') && !c.setList(name, nil):
		return 1
	}
	for n := 1 - skip; left == 0 || n <= left; n++ {
		line, _ := c.readRecord(fd, delim)
		if line == "" {
			break
		} else if n < 1 {
			continue
		}
		if c.has('t') {
			line = strings.TrimSuffix(line, string([]byte{delim}))
		}
		line, _, _ = strings.Cut(line, "\x00")
		if c.has('C') && n%max(quantum, 1) == 0 {
			c.evaluate(fmt.Sprintf("%s %d %s", c.flags['C'], index, escape.Plain(line)), "mapfile", c.line)
		}
		if !c.store(c.indexed(c.resolve(name), index), line, false) {
			return 1
		}
		index++
	}
	return 0
}
