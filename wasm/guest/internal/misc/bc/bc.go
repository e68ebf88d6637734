// Package bc is GNU's arbitrary-precision calculator language.
package bc

import (
	"bufio"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
)

// Main is the program.
func Main(p *proc.Proc) int {
	m := &machine{
		p: p, stdin: bufio.NewReader(p.Stdin), ibase: 10, obase: 10, lineLength: 70,
		variables: map[string]number{}, arrays: map[string]array{}, functions: map[string]*function{},
	}
	if n, err := strconv.Atoi(p.Getenv("BC_LINE_LENGTH")); err == nil && (n == 0 || n >= 3) {
		m.lineLength = n
	}
	opts := getopt.New(p, "[OPTION]... [FILE]...", "Calculate with numbers of any size, from each FILE and then standard input.")
	opts.Flag("l,mathlib", "define s, c, a, l, e and j, and set scale to 20", m.loadMathLibrary)
	opts.Flag("q,quiet", "print no welcome", func() {})
	opts.Flag("h", "", opts.Help)
	for _, name := range opts.ParseArgs(append(strings.Fields(p.Getenv("BC_ENV_ARGS")), p.Args[1:]...)) {
		content, err := p.ReadInput(name)
		if err != nil {
			p.Eprintf("File %s is unavailable.\n", name)
			return 1
		}
		m.run(name, bufio.NewReader(strings.NewReader(string(content))))
	}
	m.run("(standard_in)", m.stdin)
	return 0
}

func (m *machine) run(name string, reader *bufio.Reader) {
	ps := &parser{lexer: lexer{reader: reader}, m: m}
	for ps.kind != tokenEnd {
		m.runItem(name, ps)
	}
}

// runItem runs one line. After an error bc goes on with the next.
func (m *machine) runItem(name string, ps *parser) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case runtimeError:
			m.p.Eprintf("%s\n", cause)
		case syntaxError:
			if ps.kind == "\n" {
				m.p.Eprintf("%s %d: %s\n", name, ps.line+1, cause)
			} else {
				m.p.Eprintf("%s %d: %s\n", name, ps.line, cause)
			}
			ps.abandon()
		default:
			panic(cause)
		}
	}()
	if m.p.Flush(); !ps.at(tokenEnd) {
		ps.item()()
	}
}
