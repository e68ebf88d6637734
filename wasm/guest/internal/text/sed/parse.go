package sed

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/regex"
)

// A source is one -e expression or -f file.
type source struct{ text, file string }

type addressKind int

const (
	atLine     addressKind = iota + 1
	atStep                 // first~step
	atLast                 // $
	atMatch                // /pattern/
	atOffset               // +n
	atMultiple             // ~n
)

type address struct {
	kind    addressKind
	n, step int
	// re is nil for the empty pattern, which stands for the last one used.
	re *regex.Regexp
}

type command struct {
	name     byte
	from, to address
	negated  bool
	// text is that of a, i and c, a label, a file's name or a shell command.
	text string
	// number is an exit status, the width for l, or the command to jump to.
	number  int
	subst   *substitution
	mapping map[string]string

	// The state of a range.
	active, closed bool
	lastLine       int
}

type parser struct {
	how     regex.Options
	sandbox bool

	source
	// expression counts the -e options so far.
	expression, at int
	script         []*command
	blocks         []*command
	labels         map[string]int
	// unfinished is an a, i or c whose text goes on in the next source.
	unfinished *command
	err        error
}

const eof = -1

var errNoLabel = errors.New("can't find label for jump to")

// parse reads a whole script.
func (p *parser) parse(sources []source) ([]*command, error) {
	p.labels = map[string]int{}
	var unmatched error
	for _, s := range sources {
		if p.source, p.at = s, 0; s.file == "" {
			p.expression++
		}
		wasOpen := len(p.blocks) > 0
		if c := p.unfinished; c != nil {
			p.readText(c)
		}
		for p.skip(" \t\n\r\v\f;"); p.peek() != eof; p.skip(" \t\n\r\v\f;") {
			p.command()
		}
		if p.err != nil {
			return nil, p.err
		}
		if p.at = 0; !wasOpen {
			unmatched = p.errorf("unmatched `{'")
		}
	}
	if len(p.blocks) > 0 {
		return nil, unmatched
	}
	return p.script, p.link()
}

// link resolves the jumps.
func (p *parser) link() error {
	p.labels[""] = len(p.script)
	for _, c := range p.script {
		if c.name == 'b' || c.name == 't' || c.name == 'T' {
			var ok bool
			if c.number, ok = p.labels[c.text]; !ok {
				return fmt.Errorf("%w `%s'", errNoLabel, c.text)
			}
		}
	}
	return nil
}

func (p *parser) errorf(format string, args ...any) error {
	where := fmt.Sprintf("-e expression #%d, char %d", p.expression, p.at)
	if p.file != "" {
		where = fmt.Sprintf("file %s line %d", p.file, 1+strings.Count(p.text[:p.at], "\n"))
	}
	return errors.New(where + ": " + fmt.Sprintf(format, args...))
}

// failf keeps the first error, after which the source seems to have ended.
func (p *parser) failf(format string, args ...any) {
	if p.err == nil {
		p.err = p.errorf(format, args...)
	}
}

func (p *parser) peek() int {
	if p.err != nil || p.at >= len(p.text) {
		return eof
	}
	return int(p.text[p.at])
}

func (p *parser) next() int {
	c := p.peek()
	if c != eof {
		p.at++
	}
	return c
}

func (p *parser) take(c int) bool { return p.peek() == c && p.next() == c }

func (p *parser) among(set string) bool {
	return p.peek() != eof && strings.IndexByte(set, p.text[p.at]) >= 0
}

func (p *parser) skip(set string) {
	for p.among(set) {
		p.at++
	}
}

const blanks, digits = " \t", "0123456789"

// until skips blanks, and reads up to one of the stops.
func (p *parser) until(stops string) string {
	p.skip(blanks)
	start := p.at
	for p.peek() != eof && !p.among(stops) {
		p.at++
	}
	return p.text[start:p.at]
}

func (p *parser) integer() int {
	p.skip(blanks)
	start := p.at
	p.skip(digits)
	n, _ := strconv.Atoi(p.text[start:p.at])
	return min(n, math.MaxInt/2)
}

func (p *parser) address() (a address) {
	switch {
	case p.among(`/\`):
		p.take('\\')
		pattern, ok := p.delimited(p.next(), true)
		if !ok {
			p.failf("unterminated address regex")
		}
		how := p.how
		for p.skip(blanks); p.among("IM"); p.skip(blanks) {
			flag := p.next()
			how.IgnoreCase, how.Multiline = how.IgnoreCase || flag == 'I', how.Multiline || flag == 'M'
		}
		a = address{kind: atMatch, re: p.compile(pattern, how)}
	case p.among(digits):
		a = address{kind: atLine, n: p.integer()}
		if p.skip(blanks); p.take('~') {
			if a.step = p.integer(); a.step > 0 {
				a.kind = atStep
			}
		}
	case p.take('+'):
		a = address{kind: atOffset, n: p.integer()}
	case p.take('~'):
		a = address{kind: atMultiple, n: p.integer()}
	case p.take('$'):
		a.kind = atLast
	}
	return a
}

func (p *parser) compile(pattern string, how regex.Options) *regex.Regexp {
	if pattern == "" && (how.IgnoreCase || how.Multiline) {
		p.failf("cannot specify modifiers on empty regexp")
	}
	if pattern == "" || p.err != nil {
		return nil
	}
	re, err := regex.Compile(unescape(pattern, inPattern), how)
	if errors.Is(err, regex.ErrBareClass) {
		p.err = err
	} else if err != nil {
		p.failf("%v", err)
	}
	return re
}

// addresses reads all that comes before a command's letter, and the letter.
func (p *parser) addresses(c *command) (letter int) {
	if c.from = p.address(); c.from.kind == atOffset || c.from.kind == atMultiple {
		p.failf("invalid usage of +N or ~N as first address")
	}
	if p.skip(blanks); c.from.kind != 0 && p.take(',') {
		p.skip(blanks)
		if c.to = p.address(); c.to.kind == 0 {
			p.next()
			p.failf("unexpected `,'")
		}
		p.skip(blanks)
	}
	letter = p.next()
	if c.from.kind == atLine && c.from.n == 0 && c.to.kind != atMatch && (c.to.kind != 0 || letter != 'r') {
		p.failf("invalid usage of line address 0")
	}
	if c.negated = letter == '!'; c.negated {
		p.skip(blanks)
		if letter = p.next(); letter == '!' {
			p.failf("multiple `!'s")
		}
	}
	return letter
}

func (p *parser) command() {
	c := new(command)
	letter := p.addresses(c)
	c.name = byte(letter)
	switch letter {
	case eof:
		p.failf("missing command")
	case '#':
		if c.from.kind != 0 {
			p.failf("comments don't accept any addresses")
		}
		p.until("\n")
	case '{':
		p.blocks = append(p.blocks, c)
	case '}':
		p.closeBlock(c)
	case ':':
		if c.from.kind != 0 {
			p.failf(": doesn't want any addresses")
		}
		if c.text = p.label(); c.text == "" {
			p.failf(`":" lacks a label`)
		}
		p.labels[c.text] = len(p.script)
	case 'b', 't', 'T', 'v':
		c.text = p.label()
	case 'a', 'i', 'c':
		p.startText(c)
	case 'q', 'Q', 'l':
		if letter != 'l' && c.to.kind != 0 {
			p.failf("command only uses one address")
		}
		c.number = -1
		if p.skip(blanks); p.among(digits) {
			c.number = p.integer()
		}
		p.endCommand()
	case '=', 'd', 'D', 'F', 'g', 'G', 'h', 'H', 'n', 'N', 'p', 'P', 'x', 'z':
		p.endCommand()
	case 'e':
		p.checkSandbox()
		c.text = unescape(p.until("\n"), inText)
	case 'r', 'R', 'w', 'W':
		c.text = p.fileName()
	case 's':
		p.substitution(c)
	case 'y':
		p.transliteration(c)
	default:
		p.failf("unknown command: `%s'", []byte{c.name})
	}
	p.script = append(p.script, c)
}

func (p *parser) label() string { return p.until(" \t\n\r;}#") }

func (p *parser) closeBlock(c *command) {
	if len(p.blocks) == 0 {
		p.failf("unexpected `}'")
		return
	}
	if c.from.kind != 0 {
		p.failf("`}' doesn't want any addresses")
	}
	p.endCommand()
	last := len(p.blocks) - 1
	p.blocks[last].number, p.blocks = len(p.script), p.blocks[:last]
}

func (p *parser) endCommand() {
	if p.skip(blanks); !p.among("}#\n;") && p.next() != eof {
		p.failf("extra characters after command")
	}
}

func (p *parser) checkSandbox() {
	if p.sandbox {
		p.failf("e/r/w commands disabled in sandbox mode")
	}
}

func (p *parser) fileName() string {
	p.checkSandbox()
	name := p.until("\n")
	if name == "" {
		p.failf("missing filename in r/R/w/W commands")
	}
	return name
}

// startText reads the text of a, i or c, on the same line or after a backslash.
func (p *parser) startText(c *command) {
	if p.skip(blanks); p.peek() == eof {
		p.failf("expected \\ after `a', `c' or `i'")
	}
	if p.take('\\') {
		if p.peek() == eof {
			p.unfinished = c
			return
		}
		p.take('\n')
	}
	p.readText(c)
}

func (p *parser) readText(c *command) {
	p.unfinished = nil
	var text []byte
	for next := p.next(); next != eof && next != '\n'; next = p.next() {
		if next == '\\' {
			if next = p.next(); next == eof {
				p.unfinished = c
				break
			}
			text = append(text, '\\')
		}
		text = append(text, byte(next))
	}
	c.text += unescape(string(text), inText) + "\n"
}

func (p *parser) transliteration(c *command) {
	from, to := p.operands('y')
	split := func(text string) []string { return characters(unescape(text, inText), p.how.Bytes) }
	sources, targets := split(from), split(to)
	if len(sources) != len(targets) {
		p.failf("strings for `y' command are different lengths")
		return
	}
	c.mapping = map[string]string{}
	for i, s := range slices.Backward(sources) {
		c.mapping[s] = targets[i]
	}
	p.endCommand()
}

func characters(text string, bytewise bool) []string {
	if !bytewise {
		return strings.Split(text, "")
	}
	split := make([]string, len(text))
	for i := range split {
		split[i] = text[i : i+1]
	}
	return split
}
