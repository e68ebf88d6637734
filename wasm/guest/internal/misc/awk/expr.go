package awk

import (
	"math"
	"strings"
)

type expr interface{ eval(m *machine) value }

// An lvalue is an expression that can be assigned to.
type lvalue interface {
	expr
	// locate evaluates any subscript, once.
	locate(m *machine) location
}

// A reference is a variable or an element: what may hold an array.
type reference interface {
	lvalue
	cell(m *machine) *value
	describe(m *machine) string
}

// A location is a cell, or failing that a field, or NF.
type location struct {
	cell  *value
	field int
}

const locationNF = -1

func (l location) get(m *machine) value {
	switch {
	case l.cell != nil:
		return value{kind: l.cell.kind, n: l.cell.n, s: l.cell.s}
	case l.field == locationNF:
		return integer(len(m.splitRecord()))
	}
	return m.field(l.field)
}

func (l location) set(m *machine, v value) {
	switch {
	case l.cell != nil:
		*l.cell = v
	case l.field == locationNF:
		m.setFieldCount(v.int())
	default:
		m.setField(l.field, v)
	}
}

func (m *machine) scalar(r reference, cell *value) location {
	if cell.isArray() {
		m.fatalf("attempt to use array `%s' in a scalar context", r.describe(m))
	}
	return location{cell: cell}
}

// array returns the array that an expression names, making it if need be.
func (m *machine) array(e expr) *array {
	r, ok := e.(reference)
	if !ok {
		m.fatalf("attempt to use a scalar value as array")
	}
	cell := r.cell(m)
	if cell.kind != unset {
		m.fatalf("attempt to use scalar `%s' as an array", r.describe(m))
	}
	if cell.array == nil {
		cell.array = new(array)
	}
	cell.array.used = true
	return cell.array
}

// scalarOrArray evaluates an expression that may name an array.
func (m *machine) scalarOrArray(e expr) value {
	if r, ok := e.(reference); ok {
		return *r.cell(m)
	}
	return e.eval(m)
}

func (m *machine) text(e expr) string { return m.string(e.eval(m)) }

func (m *machine) key(subscripts []expr) string {
	key := m.text(subscripts[0])
	for _, e := range subscripts[1:] {
		key += m.string(m.globals[varSUBSEP]) + m.text(e)
	}
	return key
}

type constant struct{ value value }

func (e *constant) eval(*machine) value { return e.value }

// A variable is a global, or has a slot in its function's frame.
type variable struct {
	name   string
	global *value
	slot   int
}

func (e *variable) cell(m *machine) *value {
	if e.global != nil {
		return e.global
	}
	return &m.frame[e.slot]
}

func (e *variable) describe(*machine) string   { return e.name }
func (e *variable) locate(m *machine) location { return m.scalar(e, e.cell(m)) }

func (e *variable) eval(m *machine) value {
	if cell := e.cell(m); cell.array == nil {
		return *cell
	}
	return e.locate(m).get(m)
}

type index struct {
	array      reference
	subscripts []expr
}

func (e *index) cell(m *machine) *value {
	key := m.key(e.subscripts)
	return m.array(e.array).at(key)
}

func (e *index) describe(m *machine) string {
	return e.array.describe(m) + `["` + m.key(e.subscripts) + `"]`
}

func (e *index) locate(m *machine) location { return m.scalar(e, e.cell(m)) }
func (e *index) eval(m *machine) value      { return e.locate(m).get(m) }

type fieldRef struct{ number expr }

func (e *fieldRef) locate(m *machine) location {
	n := e.number.eval(m).int()
	if n < 0 {
		m.fatalf("attempt to access field %d", n)
	}
	return location{field: n}
}

func (e *fieldRef) eval(m *machine) value { return m.field(e.locate(m).field) }

type fieldCount struct{}

func (fieldCount) locate(*machine) location { return location{field: locationNF} }
func (fieldCount) eval(m *machine) value    { return integer(len(m.splitRecord())) }

// grouped hides that its expression is an lvalue.
type grouped struct{ expr }

// A tuple is a list in brackets, as before "in" or after "print".
type tuple []expr

func (tuple) eval(m *machine) value {
	m.fatalf("a list in parentheses is not a value")
	return value{}
}

type regexLiteral struct{ pattern *pattern }

func (e *regexLiteral) eval(m *machine) value {
	return boolean(matches(m.regex(e), m.field(0).s))
}

type matching struct {
	want           bool
	subject, regex expr
}

func (e *matching) eval(m *machine) value {
	subject := m.text(e.subject)
	return boolean(matches(m.regex(e.regex), subject) == e.want)
}

type membership struct {
	subscripts []expr
	array      reference
}

func (e *membership) eval(m *machine) value {
	key := m.key(e.subscripts)
	return boolean(m.array(e.array).elements[key] != nil)
}

type conditional struct{ condition, then, otherwise expr }

func (e *conditional) eval(m *machine) value {
	if e.condition.eval(m).truth() {
		return e.then.eval(m)
	}
	return e.otherwise.eval(m)
}

type logical struct {
	isOr        bool
	left, right expr
}

func (e *logical) eval(m *machine) value {
	if e.left.eval(m).truth() == e.isOr {
		return boolean(e.isOr)
	}
	return boolean(e.right.eval(m).truth())
}

type comparison struct {
	left, right expr
	// accepts holds the result for less, equal and greater.
	accepts [3]bool
	ifVoid  bool
}

func (e *comparison) eval(m *machine) value {
	order, void := m.compare(e.left.eval(m), e.right.eval(m))
	if void {
		return boolean(e.ifVoid)
	}
	return boolean(e.accepts[order+1])
}

type concatenation []expr

func (e concatenation) eval(m *machine) value {
	parts := make([]string, 0, 8)
	for _, part := range e {
		parts = append(parts, m.text(part))
	}
	return str(strings.Join(parts, ""))
}

type unary struct {
	op      byte
	operand expr
}

func (e *unary) eval(m *machine) value {
	v := e.operand.eval(m)
	switch e.op {
	case '!':
		return boolean(!v.truth())
	case '-':
		return num(-v.number())
	}
	return num(v.number())
}

type arithmetic struct {
	op          byte
	left, right expr
}

func (e *arithmetic) eval(m *machine) value {
	return num(m.calculate(e.op, e.left.eval(m).number(), e.right.eval(m).number()))
}

func (m *machine) calculate(op byte, x, y float64) float64 {
	switch {
	case op == '+':
		return x + y
	case op == '-':
		return x - y
	case op == '*':
		return x * y
	case op == '^':
		return math.Pow(x, y)
	case y == 0:
		m.fatalf("%s", divisionByZero(op))
	case op == '/':
		return x / y
	case x > 0 && x < 1<<53 && x == math.Trunc(x) && y == float64(int32(y)):
		// math.Mod is slow.
		return float64(int64(x) % int64(y))
	}
	return math.Mod(x, y)
}

func divisionByZero(op byte) string {
	if op == '%' {
		return "division by zero attempted in `%'"
	}
	return "division by zero attempted"
}

type assignment struct {
	op        byte
	target    lvalue
	right     expr
	yieldsOld bool
}

func (e *assignment) eval(m *machine) value {
	v := e.right.eval(m)
	target := e.target.locate(m)
	if e.op == '=' {
		target.set(m, v)
		return v
	}
	old := target.get(m).number()
	v = num(m.calculate(e.op, old, v.number()))
	target.set(m, v)
	if e.yieldsOld {
		return num(old)
	}
	return v
}

// deepestCall bounds a program's recursion.
const deepestCall = 5000

type function struct {
	name       string
	parameters []string
	// body is nil until the function is defined.
	body block
}

type call struct {
	function *function
	// indirect, if set, holds the function's name.
	indirect expr
	args     []expr
}

func (e *call) eval(m *machine) value {
	f := e.function
	if e.indirect != nil {
		f = m.function(m.text(e.indirect))
	}
	if f.body == nil {
		m.fatalf("function `%s' not defined", f.name)
	}
	frame := make([]value, len(e.args), max(len(e.args), len(f.parameters)))
	for i, arg := range e.args {
		r, ok := arg.(reference)
		if !ok {
			frame[i] = arg.eval(m)
			continue
		}
		cell := r.cell(m)
		if cell.kind == unset && cell.array == nil {
			cell.array = new(array)
		}
		frame[i] = *cell
	}
	return m.invoke(f, frame)
}

func (m *machine) invoke(f *function, frame []value) value {
	m.p.Yield()
	if m.depth++; m.depth > deepestCall {
		m.p.Unsupported("recursion this deep")
	}
	for len(frame) < len(f.parameters) {
		frame = append(frame, value{})
	}
	caller, from := m.frame, m.place
	m.frame = frame
	how := f.body.exec(m)
	m.frame, m.place = caller, from
	m.depth--
	switch how {
	case flowOn:
		return value{}
	case flowReturn:
		return m.result
	}
	// next and exit leave the expression that made the call.
	panic(how)
}
