// Package jq is the jq language and command, as of version 1.6.
//
// It does not use gojq, whose objects are Go maps. The order of keys is lost
// when a value is read and cannot be carried through a filter, so editing one
// setting in a file would reorder the rest, and to_entries, keys_unsorted and
// .[] would give other answers than jq does.
package jq

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
)

// The exit statuses.
const (
	statusFalse    = 1
	statusSystem   = 2
	statusCompile  = 3
	statusNoOutput = 4
	statusBadInput = 4
	statusError    = 5
)

// A machine is what a running program shares.
type machine struct {
	p       *proc.Proc
	input   input
	library map[string]*function
	regexes map[string]*expression
	depth   int
	// builtinNames is a field because the table of functions cannot refer to itself.
	builtinNames func() []string
}

// Main is the program.
func Main(p *proc.Proc) int {
	m := &machine{p: p, input: input{p: p}, library: map[string]*function{}, builtinNames: builtinNames}
	defer m.input.close()
	o := m.parseOptions()
	if m.input.files == nil {
		m.input.files = []string{"-"}
	}
	program, sc := m.load(o)
	if o.stream {
		m.input.events = func(v value) []value {
			events, _ := m.builtin("tostream/0", nil).collect(sc, v)
			return events
		}
	}
	status := 0
	if o.nullInput {
		status = m.apply(program, sc, nil, o)
	}
	for !o.nullInput {
		v, err := m.input.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			m.complainf("parse error: %v\n", err)
			return statusBadInput
		}
		status = m.apply(program, sc, v, o)
	}
	if m.input.failed {
		return statusSystem
	}
	return status
}

// load compiles the program, and makes the scope of its variables.
func (m *machine) load(o *options) (filter, *scope) {
	if o.fromFile {
		content, err := m.p.ReadInput(o.program)
		if err != nil {
			m.p.Fatalf(statusSystem, "Could not open %s: %v", o.program, err)
		}
		o.program = string(content)
	}
	sc := &scope{machine: m, name: "$ENV", value: m.environment()}
	sc = sc.with("$ARGS", newObject("positional", o.positional, "named", o.named))
	names := []string{"$ENV", "$ARGS"}
	for i, name := range o.named.keys() {
		sc, names = sc.with("$"+name, o.named.values[i]), append(names, "$"+name)
	}
	program, errs := m.compile(o.program, names)
	for _, message := range errs {
		m.p.Errorf("error: %s", message)
	}
	if len(errs) == 1 {
		m.p.Fatalf(statusCompile, "1 compile error")
	} else if len(errs) > 1 {
		m.p.Fatalf(statusCompile, "%d compile errors", len(errs))
	}
	return program, sc
}

func (m *machine) environment() value {
	env := newObject()
	for _, pair := range m.p.Env {
		name, content, _ := strings.Cut(pair, "=")
		env.put(name, validText(content))
	}
	return env
}

// apply prints the outputs for one input, and returns the status that they earn.
func (m *machine) apply(program filter, sc *scope, in value, o *options) int {
	status := statusNoOutput
	err := program.each(sc, in, func(v value) error {
		if status = 0; !truthy(v) {
			status = statusFalse
		}
		m.print(v, o)
		return nil
	})
	if caught, ok := errors.AsType[*failure](err); ok {
		where, kind := "<unknown>", ""
		if m.input.name != nil {
			where = fmt.Sprintf("%s:%d", m.input.name, m.input.lines)
		}
		if typeOf(caught.value) != "string" {
			kind = " (not a string)"
		}
		m.complainf("jq: error (at %s)%s: %v\n", where, kind, caught)
		return statusError
	} else if !o.exitStatus {
		return 0
	}
	return status
}

// complainf writes to standard error ahead of buffered output, as jq does when
// that is not a terminal.
func (m *machine) complainf(format string, args ...any) {
	m.p.Unflushed(func() { m.p.Eprintf(format, args...) })
}

func (m *machine) print(v value, o *options) {
	if s, ok := v.(string); ok && o.rawOutput && !o.ascii {
		m.p.Print(s)
	} else {
		m.p.Write(o.append(m.p.Stdout.AvailableBuffer(), v, 0))
	}
	if !o.joined {
		m.p.Print("\n")
	}
	if o.unbuffered {
		m.p.Flush()
	}
}
