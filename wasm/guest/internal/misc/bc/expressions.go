package bc

import "strings"

type expression struct {
	eval func() number
	// A statement prints its value unless it is an assignment or a void call.
	isAssignment bool
	callee       string
	// array is set for name[] among a call's arguments.
	array string
}

// The strengths with which operators bind.
const (
	bindsOr = iota + 1
	bindsAnd
	bindsComparison
	bindsSum
	bindsProduct
	bindsPower
)

func strength(op string) int {
	switch op {
	case "||":
		return bindsOr
	case "&&":
		return bindsAnd
	case "==", "!=", "<", "<=", ">", ">=":
		return bindsComparison
	case "+", "-":
		return bindsSum
	case "*", "/", "%":
		return bindsProduct
	case "^":
		return bindsPower
	}
	return 0
}

// emit counts bytes of code, and returns the site after them.
func (ps *parser) emit(size int) site {
	ps.site.address += size
	return ps.site
}

// expression reads operands joined by operators stronger than floor.
func (ps *parser) expression(floor int) expression {
	defer ps.nest()()
	m, e := ps.m, ps.operand()
	for strength(ps.peek()) > floor {
		op := ps.take()
		left, right := e.eval, ps.expression(min(strength(op), bindsPower-1)).eval
		at := ps.emit(1)
		e = expression{eval: func() number {
			a := left()
			switch op {
			case "||":
				return truth(a.sign() != 0 || right().sign() != 0)
			case "&&":
				return truth(a.sign() != 0 && right().sign() != 0)
			}
			return m.operate(at, op, a, right())
		}}
	}
	return e
}

func (ps *parser) operand() expression {
	m := ps.m
	switch {
	case ps.at(tokenNumber):
		return ps.constant(ps.take())
	case ps.at("("):
		return expression{eval: ps.condition()}
	case ps.accept("-"):
		return ps.applied(ps.expression(bindsPower).eval, 1, number.neg)
	case ps.accept("!"):
		return ps.applied(ps.expression(bindsAnd).eval, 1, func(n number) number { return truth(n.sign() == 0) })
	case ps.accept("length"):
		return ps.applied(ps.condition(), 2, func(n number) number { return whole(n.length()) })
	case ps.accept("sqrt"):
		operand, at := ps.condition(), ps.emit(2)
		return ps.applied(operand, 0, func(n number) number {
			if n.sign() < 0 {
				at.failf("Square root of a negative number")
			}
			return n.sqrt(m.scale)
		})
	case ps.accept("read"):
		ps.expect("(")
		ps.expect(")")
		return expression{eval: m.read}
	case ps.at("++", "--"):
		op := ps.take()[:1]
		return ps.update(ps.target(ps.expect(tokenName)), op, func() number { return whole(1) }, false)
	}
	return ps.named(ps.expect(tokenName))
}

func (ps *parser) constant(text string) expression {
	if ps.emit(1); text != "0" && text != "1" {
		ps.emit(len(text) + 1)
	}
	m, base, n := ps.m, 0, number{}
	return expression{eval: func() number {
		if base != m.constantBase() {
			base = m.constantBase()
			n = parseNumber(text, base)
		}
		return n
	}}
}

func (ps *parser) applied(operand func() number, size int, f func(number) number) expression {
	ps.emit(size)
	return expression{eval: func() number { return f(operand()) }}
}

// named reads what begins with a name.
func (ps *parser) named(name string) expression {
	switch {
	case name == "scale" && ps.at("("):
		return ps.applied(ps.condition(), 2, func(n number) number { return whole(n.scale) })
	case ps.accept("("):
		return ps.call(name)
	case ps.at("[") && strings.HasPrefix(strings.TrimSpace(ps.rest), "]"):
		ps.take()
		ps.take()
		if !ps.at(",", ")") {
			panic(syntaxError("syntax error"))
		}
		at := ps.site
		return expression{array: name, eval: func() number { at.failf("Parameter type mismatch"); return number{} }}
	}
	m, target := ps.m, ps.target(name)
	switch {
	case ps.at("++", "--"):
		return ps.update(target, ps.take()[:1], func() number { return whole(1) }, true)
	case ps.at("=", "+=", "-=", "*=", "/=", "%=", "^="):
		e := ps.update(target, ps.take()[:1], ps.expression(bindsComparison).eval, false)
		e.isAssignment = true
		return e
	}
	return expression{eval: func() number { return m.load(target()) }}
}

func (ps *parser) target(name string) func() place {
	if !ps.accept("[") {
		ps.emit(2)
		return func() place { return place{name, scalar} }
	}
	subscript := ps.expression(0).eval
	ps.expect("]")
	at := ps.emit(2)
	return func() place {
		i := subscript().int()
		if i < 0 || i >= longestArray {
			at.failf("Array %s subscript out of bounds.", name)
		}
		return place{name, i}
	}
}

func (ps *parser) update(target func() place, op string, operand func() number, yieldsOld bool) expression {
	m, at := ps.m, ps.site
	return expression{eval: func() number {
		where := target()
		old, n := m.load(where), operand()
		if op != "=" {
			n = m.operate(at, op, old, n)
		}
		if m.store(at, where, n); yieldsOld {
			return old
		}
		return n
	}}
}

func (ps *parser) call(name string) expression {
	var args []expression
	for !ps.accept(")") {
		if args != nil {
			ps.expect(",")
		}
		args = append(args, ps.expression(0))
	}
	m, at := ps.m, ps.emit(2)
	return expression{callee: name, eval: func() number { return m.call(at, name, args) }}
}
