package bc

import (
	"bufio"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
)

const (
	mainName     = "(main)"
	longestArray = 1 << 24
	deepestCall  = 5000
)

type array = map[int]number

type machine struct {
	p     *proc.Proc
	stdin *bufio.Reader

	variables map[string]number
	arrays    map[string]array
	functions map[string]*function
	result    number
	depth     int

	scale, ibase, obase int
	// callBase is ibase as it was when the running function was called, or 0.
	callBase           int
	column, lineLength int
}

// A site is a point in the code, for messages.
type site struct {
	function string
	address  int
}

func (s site) String() string { return fmt.Sprintf("(func=%s, adr=%d)", s.function, s.address) }

// A runtimeError is the panic that abandons the running line.
type runtimeError string

func (s site) failf(format string, args ...any) {
	panic(runtimeError(fmt.Sprintf("Runtime error %v: %s", s, fmt.Sprintf(format, args...))))
}

func (m *machine) warnf(at site, format string, args ...any) {
	m.p.Eprintf("Runtime warning %v: %s\n", at, fmt.Sprintf(format, args...))
}

func (m *machine) checkSize(digits int) {
	if digits > mostDigits {
		m.p.Unsupported("a number of over a million digits")
	}
}

// A place is an element of an array, or a variable.
type place struct {
	name  string
	index int
}

const scalar = -1

func (m *machine) array(name string) array {
	if m.arrays[name] == nil {
		m.arrays[name] = array{}
	}
	return m.arrays[name]
}

// setting returns the special variable at a place, with its range, or nil.
func (m *machine) setting(where place) (variable *int, least, most int) {
	switch where {
	case place{"scale", scalar}:
		return &m.scale, 0, 1<<31 - 1
	case place{"ibase", scalar}:
		return &m.ibase, 2, len(digitNames)
	case place{"obase", scalar}:
		return &m.obase, 2, 1<<31 - 1
	}
	return nil, 0, 0
}

func (m *machine) load(where place) number {
	n := m.variables[where.name]
	if setting, _, _ := m.setting(where); setting != nil {
		return whole(*setting)
	} else if where.index != scalar {
		n = m.arrays[where.name][where.index]
	}
	if n.units == nil {
		return whole(0)
	}
	return n
}

func (m *machine) store(at site, where place, n number) {
	switch setting, least, most := m.setting(where); {
	case where.index != scalar:
		m.array(where.name)[where.index] = n
	case setting == nil:
		m.variables[where.name] = n
	default:
		if *setting = min(max(n.int(), least), most); n.int() > most {
			m.warnf(at, "%s too large, set to %d", where.name, most)
		} else if n.int() < 0 && least == 0 {
			m.warnf(at, "negative scale, set to 0")
		} else if n.int() < least {
			m.warnf(at, "%s too small, set to %d", where.name, least)
		}
		m.checkSize(m.scale)
	}
}

func (m *machine) constantBase() int {
	if m.callBase != 0 {
		return m.callBase
	}
	return m.ibase
}

// digits estimates the room that a number takes, without converting it.
func (a number) digits() int { return max((a.units.BitLen()-1)*3/10, a.scale) }

func (m *machine) operate(at site, op string, a, b number) number {
	switch op {
	case "+":
		return a.add(b)
	case "-":
		return a.sub(b)
	case "*":
		m.checkSize((a.digits() + b.digits()) / 2)
		return a.mul(b, m.scale)
	case "/":
		if b.sign() == 0 {
			at.failf("Divide by zero")
		}
		return a.div(b, m.scale)
	case "%":
		if b.sign() == 0 {
			at.failf("Modulo by zero")
		}
		return a.mod(b, m.scale)
	case "^":
		return m.raise(at, a, b)
	}
	order := a.cmp(b)
	if op == "!=" {
		return truth(order != 0)
	}
	return truth(strings.Contains(op, "<=>"[order+1:order+2]))
}

func (m *machine) raise(at site, a, b number) number {
	if b.scale != 0 {
		m.warnf(at, "non-zero scale in exponent")
	}
	n := b.int()
	if a.sign() == 0 && n < 0 {
		at.failf("divide by zero")
	}
	m.checkSize(max((a.units.BitLen()-1)*max(n, -n)*3/10, a.scale*max(n, -n)))
	return a.pow(n, m.scale)
}

type local struct {
	name                 string
	isArray, byReference bool
}

type function struct {
	parameters, autos []local
	body              statement
	void              bool
	native            func(args []number) number
}

func (m *machine) call(at site, name string, args []expression) number {
	f := m.functions[name]
	switch m.p.Yield(); {
	case f == nil:
		at.failf("Function %s not defined.", name)
	case len(args) != len(f.parameters):
		at.failf("Parameter number mismatch")
	case m.depth >= deepestCall:
		m.p.Unsupported("recursion this deep")
	}
	locals := slices.Concat(f.parameters, f.autos)
	numbers, arrays := make([]number, len(locals)), make([]array, len(locals))
	for i, arg := range args {
		switch l := locals[i]; {
		case l.isArray != (arg.array != ""):
			at.failf("Parameter type mismatch parameter %s.", l.name)
		case l.byReference:
			arrays[i] = m.array(arg.array)
		case l.isArray:
			arrays[i] = maps.Clone(m.array(arg.array))
		default:
			numbers[i] = arg.eval()
		}
	}
	if f.native != nil {
		return f.native(numbers)
	}
	// Scope is dynamic: the locals change places with what their names held.
	base := m.ibase
	exchange := func(step int) {
		for i, l := range locals {
			if l.isArray {
				m.arrays[l.name], arrays[i] = arrays[i], m.arrays[l.name]
			} else {
				m.variables[l.name], numbers[i] = numbers[i], m.variables[l.name]
			}
		}
		m.callBase, base = base, m.callBase
		m.depth += step
	}
	exchange(1)
	defer exchange(-1)
	if f.body() == flowReturn {
		return m.result
	}
	return whole(0)
}

func (m *machine) read() number {
	line, _ := m.stdin.ReadString('\n')
	text, negative := strings.CutPrefix(strings.TrimSpace(line), "-")
	text = text[:len(text)-len(strings.TrimLeft(text, digitNames+"."))]
	if strings.Count(text, ".") > 1 {
		return whole(0)
	} else if negative {
		return parseNumber(text, m.ibase).neg()
	}
	return parseNumber(text, m.ibase)
}

func (m *machine) show(n number) {
	m.variables["last"] = n
	m.write(n.text(m.obase))
}

// write breaks long lines with a backslash.
func (m *machine) write(text string) {
	for i := range len(text) {
		if m.column++; text[i] == '\n' {
			m.column = 0
		} else if m.column == m.lineLength-1 {
			m.p.Print("\\\n")
			m.column = 1
		}
		m.p.Print(text[i : i+1])
	}
}
