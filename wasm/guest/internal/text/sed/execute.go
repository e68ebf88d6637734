package sed

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/regex"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

// A space is the pattern space or the hold space.
type space struct {
	text []byte
	// unterminated is set for a last line that had no newline.
	unterminated bool
}

type editor struct {
	p *proc.Proc
	settings
	script   []*command
	bytewise bool

	pending []string
	in      *input
	// name is that of the last file opened, and number that of the current line.
	name   string
	number int
	out    *output
	// outputs and readers hold the files of w and R.
	outputs map[string]*output
	readers map[string]*lines.Reader
	opened  []*proc.File

	pattern, hold space
	scratch       []byte
	appended      []appendix
	lastRegexp    *regex.Regexp
	replaced      bool
	status        int
}

// An appendix is text or a file to be printed when the cycle ends.
type appendix struct{ text, file string }

// An ending says how a pass over the script ended.
type ending int

const (
	carryOn ending = iota
	finished
	deleted
	restart
	quit
	quitSilently
)

func (e *editor) run() int {
	defer e.release()
	e.openOutputs()
	e.resetRanges()
	for end := finished; end < quit && (end == restart || e.read(false)); {
		if end = e.pass(); (end == finished || end == quit) && !e.quiet {
			e.out.line(e.pattern)
		}
		if end == quit {
			e.out.write("")
		}
		if end != restart && end != quitSilently {
			e.flushAppended()
		}
	}
	e.closeInput()
	return e.status
}

func (e *editor) resetRanges() {
	for _, c := range e.script {
		c.active, c.closed = c.from.kind == atLine && c.from.n == 0, false
	}
}

// pass runs the script once.
func (e *editor) pass() ending {
	for next := 0; next < len(e.script); {
		e.p.Yield()
		c := e.script[next]
		next++
		switch {
		case e.selects(c) == c.negated:
			if c.name == '{' {
				next = c.number
			}
		case c.name == 'b':
			next = c.number
		case c.name == 't' || c.name == 'T':
			if e.replaced == (c.name == 't') {
				next = c.number
			}
			e.replaced = false
		default:
			if end := e.execute(c); end != carryOn {
				return end
			}
		}
	}
	return finished
}

func (e *editor) selects(c *command) bool {
	switch {
	case c.from.kind == 0:
		return true
	case c.to.kind == 0 && c.from.kind == atLine:
		return e.number == max(c.from.n, 1)
	case c.to.kind == 0:
		return e.matches(c.from)
	}
	starting := !c.active
	if starting {
		// A numbered start that was jumped over still opens its range, once.
		if c.from.kind == atLine && (c.closed || e.number < c.from.n) || c.from.kind != atLine && !e.matches(c.from) {
			return false
		}
		c.lastLine = c.to.n
		if c.to.kind == atOffset {
			c.lastLine += e.number
		} else if c.to.kind == atMultiple && c.to.n > 0 {
			c.lastLine = (e.number/c.to.n + 1) * c.to.n
		}
	}
	switch c.to.kind {
	case atLine, atOffset, atMultiple:
		c.closed = e.number >= c.lastLine
	case atMatch:
		c.closed = !starting && e.matches(c.to)
	default:
		c.closed = e.matches(c.to)
	}
	c.active = !c.closed
	return c.to.kind != atLine || e.number <= c.lastLine || starting && (c.from.kind != atLine || e.number == c.from.n)
}

func (e *editor) matches(a address) bool {
	switch a.kind {
	case atStep:
		return e.number >= a.n && (e.number-a.n)%a.step == 0
	case atLast:
		return e.atEnd()
	}
	return e.resolve(a.re).Match(e.pattern.text)
}

func (e *editor) resolve(re *regex.Regexp) *regex.Regexp {
	if e.lastRegexp = cmp.Or(re, e.lastRegexp); e.lastRegexp == nil {
		e.p.Fatalf(badUsage, "-e expression #1, char 0: no previous regular expression")
	}
	return e.lastRegexp
}

func (e *editor) execute(c *command) ending {
	switch c.name {
	case 's':
		e.substitute(c)
	case 'y':
		e.transliterate(c.mapping)
	case 'c':
		if !c.active || c.to.kind == 0 {
			e.insert(c.text)
		}
		return deleted
	case 'd':
		return deleted
	case 'D':
		_, rest, found := bytes.Cut(e.pattern.text, []byte{e.delimiter})
		if !found {
			return deleted
		}
		e.pattern.text = rest
		return restart
	case 'n', 'N':
		if e.atEnd() {
			return finished
		}
		if c.name == 'n' && !e.quiet {
			e.out.line(e.pattern)
		}
		e.read(c.name == 'N')
	case 'q', 'Q':
		e.status = cmp.Or(e.status, max(c.number, 0))
		if c.name == 'Q' {
			return quitSilently
		}
		return quit
	case 'g':
		e.pattern = space{append(e.pattern.text[:0], e.hold.text...), e.hold.unterminated}
	case 'h':
		e.hold = space{append(e.hold.text[:0], e.pattern.text...), e.pattern.unterminated}
	case 'G':
		e.pattern = space{append(append(e.pattern.text, e.delimiter), e.hold.text...), e.hold.unterminated}
	case 'H':
		e.hold = space{append(append(e.hold.text, e.delimiter), e.pattern.text...), e.pattern.unterminated}
	case 'x':
		e.pattern, e.hold = e.hold, e.pattern
	case 'z':
		e.pattern.text = e.pattern.text[:0]
	default:
		e.emit(c)
	}
	return carryOn
}

// emit runs the commands that make output.
func (e *editor) emit(c *command) {
	switch c.name {
	case 'p':
		e.out.line(e.pattern)
	case 'P':
		e.out.line(e.firstLine())
	case 'w':
		e.outputs[c.text].line(e.pattern)
	case 'W':
		e.outputs[c.text].line(e.firstLine())
	case '=':
		e.out.line(space{text: strconv.AppendInt(nil, int64(e.number), 10)})
	case 'F':
		e.out.line(space{text: []byte(e.name)})
	case 'l':
		e.list(c.number)
	case 'i':
		e.insert(c.text)
	case 'a':
		e.appended = append(e.appended, appendix{text: c.text})
	case 'r':
		if c.from.kind == atLine && c.from.n == 0 && c.to.kind == 0 {
			e.copyFile(c.text)
		} else {
			e.appended = append(e.appended, appendix{file: c.text})
		}
	case 'R':
		e.appendLineOf(c.text)
	case 'e':
		if c.text == "" {
			e.executePattern()
		} else {
			e.out.write(string(e.shell(c.text)))
		}
	}
}

func (e *editor) insert(text string) {
	if text != "" {
		e.out.line(space{text: []byte(text[:len(text)-1])})
	}
}

func (e *editor) firstLine() space {
	first, _, found := bytes.Cut(e.pattern.text, []byte{e.delimiter})
	return space{first, !found && e.pattern.unterminated}
}

func (e *editor) transliterate(mapping map[string]string) {
	text := e.scratch[:0]
	for _, char := range characters(string(e.pattern.text), e.bytewise) {
		text = append(text, cmp.Or(mapping[char], char)...)
	}
	e.pattern.text, e.scratch = text, e.pattern.text
}

// list prints the pattern space unambiguously.
func (e *editor) list(width int) {
	if width < 0 {
		width = e.wrap
	}
	column := 0
	for _, c := range e.pattern.text {
		shown := string(rune(c))
		if c == '\\' {
			shown = `\\`
		} else if !lines.IsPrint(c) {
			shown = cmp.Or(lines.ControlName(c), fmt.Sprintf(`\%03o`, c))
		}
		if column += len(shown); width > 0 && column >= width {
			e.out.line(space{text: []byte(`\`)})
			column = len(shown)
		}
		e.out.write(shown)
	}
	e.out.line(space{text: []byte("$")})
}

func (e *editor) executePattern() {
	e.pattern.text = bytes.TrimSuffix(e.shell(string(e.pattern.text)), []byte{e.delimiter})
}

// shell runs a command and returns its output.
func (e *editor) shell(script string) []byte {
	var captured bytes.Buffer
	r, w := proc.Pipe()
	results := e.p.Use(r)
	defer results.Close()
	child := e.p.Fork()
	child.SetFD(1, w)
	if err := child.Exec([]string{"/bin/sh", "-c", script}); err != nil {
		e.p.Fatalf(badIO, "error in subprocess: %v", err)
	}
	_, _ = captured.ReadFrom(results)
	e.p.Wait(child)
	return captured.Bytes()
}
