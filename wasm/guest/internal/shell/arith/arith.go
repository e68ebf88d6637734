// Package arith evaluates bash's integer arithmetic, on text that the shell has
// already expanded.
package arith

import (
	"errors"
	"strings"
)

// Vars is the shell's variables. A reference is a name, or name[subscript].
type Vars interface {
	// Locate evaluates a reference's subscript, once.
	Locate(reference string) Location
	Load(Location) string
	// Store reports whether it could, and if not says why itself.
	Store(Location, int64) bool
}

// A Location is a variable or one of its elements.
type Location struct {
	Name, Key string
	Index     int64
	Element   bool
}

// ErrStore is the error after [Vars.Store] has failed. Any other is in bash's words.
var ErrStore = errors.New("cannot assign")

// An evaluation is what the parsers of an expression and of its variables share.
type evaluation struct {
	vars Vars
	err  error
}

func (e *evaluation) stop(err error) {
	e.err = err
	panic(err)
}

// deepest bounds the nesting of parentheses, operators and variables together.
const deepest = 1024

// Eval returns the value of an expression, which is 0 if it is blank.
func Eval(expr string, vars Vars) (value int64, err error) {
	if n, ok := decimal(expr); ok {
		return n, nil
	}
	e := &evaluation{vars: vars}
	defer func() {
		if e.err != nil && recover() != nil {
			err = e.err
		}
	}()
	return e.eval(expr, 0), nil
}

func (e *evaluation) eval(expr string, depth int) int64 {
	if n, ok := decimal(expr); ok {
		return n
	}
	p := parser{text: skipBlanks(expr), evaluation: e, depth: depth}
	if p.next(); p.token == "" {
		return 0
	}
	value := p.comma()
	if p.token != "" {
		p.fail("syntax error in expression")
	}
	return value
}

// decimal is the short way for the most common value.
func decimal(text string) (n int64, ok bool) {
	for i := range len(text) {
		if !isDigit(text[i]) {
			return 0, false
		}
		n = n*10 + int64(text[i]-'0')
	}
	return n, len(text) < 2 || text[0] != '0'
}

// A parser evaluates as it reads.
type parser struct {
	*evaluation
	text string
	// token is "" at the end. It starts at start, or the last one did.
	token      string
	start, pos int
	depth      int
	// atName and level say if the token is a name, and its precedence.
	atName bool
	level  int
	// skipping is above 0 in a branch that is not taken.
	skipping int
}

func (p *parser) fail(message string) { p.failAt(p.start, message) }

func (p *parser) failAt(at int, message string) {
	p.stop(errors.New(p.text + ": " + message + ` (error token is "` + p.text[at:] + `")`))
}

func (p *parser) comma() int64 {
	value := p.assignment()
	for p.token == "," {
		p.next()
		value = p.assignment()
	}
	return value
}

func assigns(op string) bool {
	return strings.HasSuffix(op, "=") && precedence(op) == 0
}

func (p *parser) enter() {
	if p.depth++; p.depth > deepest {
		p.fail("expression recursion level exceeded")
	}
}

func (p *parser) assignment() (value int64) {
	p.enter()
	if op := operatorAt(skipBlanks(p.text[p.pos:])); p.atName && assigns(op) {
		target := p.locate()
		if p.next(); op != "=" {
			value = p.load(target)
		}
		p.next()
		at := p.start
		value = p.apply(op[:len(op)-1], value, p.assignment(), at)
		p.store(target, value)
	} else if value = p.conditional(); assigns(p.token) {
		p.fail("attempted assignment to non-variable")
	}
	p.depth--
	return value
}

// branch reads an operand, with no effects unless it is taken.
func (p *parser) branch(taken bool, read func() int64) int64 {
	if taken {
		return read()
	}
	p.skipping++
	read()
	p.skipping--
	return 0
}

func (p *parser) conditional() int64 {
	test := p.binary(1)
	if p.token != "?" {
		return test
	}
	p.enter()
	if p.next(); p.token == "" || p.token == ":" {
		p.fail("expression expected")
	}
	yes := p.branch(test != 0, p.comma)
	if p.token != ":" {
		p.fail("`:' expected for conditional expression")
	}
	if p.next(); p.token == "" {
		p.fail("expression expected")
	}
	no := p.branch(test == 0, p.conditional)
	p.depth--
	return yes + no
}

func (p *parser) binary(lowest int) int64 {
	p.enter()
	left := p.unary()
	for level := p.level; level >= lowest; level = p.level {
		op := p.token
		if p.next(); op != "**" {
			level++
		}
		at := p.start
		if op == "&&" && left == 0 || op == "||" && left != 0 {
			left = p.apply(op, left, p.branch(false, func() int64 { return p.binary(level) }), at)
		} else {
			left = p.apply(op, left, p.binary(level), at)
		}
	}
	p.depth--
	return left
}

func (p *parser) unary() (value int64) {
	op := p.token
	switch op {
	case "!", "~", "-", "+":
		p.enter()
		p.next()
		value = p.unary()
		p.depth--
		return prefix(op, value)
	case "++", "--":
		if p.next(); !p.atName {
			p.fail("syntax error: operand expected")
		}
		target := p.locate()
		value = p.load(target) + prefix(op[:1], 1)
		p.store(target, value)
	case "(":
		p.next()
		if value = p.comma(); p.token != ")" {
			p.fail("missing `)'")
		}
	default:
		return p.operand()
	}
	p.next()
	return value
}

func (p *parser) operand() (value int64) {
	switch {
	case p.atName:
		target := p.locate()
		p.next()
		if value = p.load(target); p.token == "++" || p.token == "--" {
			p.store(target, value+prefix(p.token[:1], 1))
			p.next()
		}
	case p.token != "" && isDigit(p.token[0]):
		value = p.number()
		p.next()
	default:
		p.fail("syntax error: operand expected")
	}
	return value
}

func (p *parser) locate() Location {
	if p.skipping > 0 {
		return Location{}
	}
	return p.vars.Locate(p.token)
}

func (p *parser) load(at Location) int64 {
	if p.skipping > 0 {
		return 0
	}
	return p.eval(p.vars.Load(at), p.depth)
}

func (p *parser) store(at Location, value int64) {
	if p.skipping == 0 && !p.vars.Store(at, value) {
		p.stop(ErrStore)
	}
}
