package jq

import (
	"slices"
	"strconv"
	"strings"
)

// deepestNesting bounds the parser's recursion.
const deepestNesting = 1000

// A parser compiles a program as it reads it.
type parser struct {
	lexer
	m *machine
	// names are those in scope, spelt as in a scope.
	names     []string
	undefined []string
	depth     int
}

// compile returns a program's filter, or the messages of its errors.
func (m *machine) compile(source string, names []string) (program filter, errs []string) {
	ps := &parser{lexer: lexer{source: source}, m: m, names: names}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case syntaxError:
			errs = cause
		default:
			panic(cause)
		}
	}()
	if ps.advance(); ps.at("import", "include", "module") {
		m.p.Unsupported(ps.token.text)
	} else if ps.at(tokenEnd) {
		return identity, nil
	}
	program = ps.pipeline()
	ps.expect(tokenEnd)
	return program, ps.undefined
}

func (ps *parser) at(kinds ...string) bool { return slices.Contains(kinds, ps.token.kind) }

func (ps *parser) accept(kind string) bool {
	if !ps.at(kind) {
		return false
	}
	ps.advance()
	return true
}

func (ps *parser) expect(kind string) token {
	if !ps.at(kind) {
		ps.unexpected(kind)
	}
	return ps.advance()
}

// enclosed reads a pipeline, and the token that must end it.
func (ps *parser) enclosed(closing string) filter {
	f := ps.pipeline()
	if !ps.accept(closing) {
		ps.unexpected("")
	}
	return f
}

// scoped returns the function that forgets the names declared from now on.
func (ps *parser) scoped() func() {
	count := len(ps.names)
	return func() { ps.names = ps.names[:count] }
}

func (ps *parser) missing(at token, what string) {
	ps.undefined = append(ps.undefined, ps.locate(at.start, what+" is not defined"))
}

func (ps *parser) nest() func() {
	if ps.depth++; ps.depth > deepestNesting {
		ps.fail("program is nested too deeply")
	}
	return func() { ps.depth-- }
}

func (ps *parser) pipeline() filter {
	defer ps.nest()()
	parts := []filter{ps.operation(0)}
	for ps.accept(",") {
		parts = append(parts, ps.operation(0))
	}
	f := parts[0]
	if len(parts) > 1 {
		f = comma(parts)
	}
	if ps.accept("|") {
		return pipe(f, ps.pipeline())
	}
	return f
}

// The strengths with which operators bind.
const (
	bindsAlternative = iota + 1
	bindsAssignment
	bindsOr
	bindsAnd
	bindsComparison
	bindsSum
	bindsProduct
)

func strength(op string) int {
	switch op {
	case "//":
		return bindsAlternative
	case "=", "|=", "+=", "-=", "*=", "/=", "%=", "//=":
		return bindsAssignment
	case "or":
		return bindsOr
	case "and":
		return bindsAnd
	case "==", "!=", "<", "<=", ">", ">=":
		return bindsComparison
	case "+", "-":
		return bindsSum
	case "*", "/", "%":
		return bindsProduct
	}
	return 0
}

// operation reads operands joined by operators stronger than floor.
func (ps *parser) operation(floor int) filter {
	defer ps.nest()()
	left := ps.operand()
	for strength(ps.token.kind) > floor {
		op := ps.advance().kind
		left = joined(op, left, ps.operation(strength(op)))
	}
	return left
}

func joined(op string, left, right filter) filter {
	switch {
	case op == "//":
		return alternative(left, right)
	case op == "or":
		return conditional(left, constant(true), conditional(right, constant(true), constant(false)))
	case op == "and":
		return conditional(left, conditional(right, constant(true), constant(false)), constant(false))
	case op == "|=":
		return updating(left, right)
	case strength(op) == bindsAssignment:
		return assigning(strings.TrimSuffix(op, "="), left, right)
	}
	return binary(left, right, func(a, b value) (value, error) { return operate(op, a, b) })
}

func (ps *parser) operand() filter {
	defer ps.scoped()()
	switch {
	case ps.accept("def"):
		name, f := ps.definition()
		if ps.at(tokenEnd) {
			return identity
		}
		return defining(name, f, ps.pipeline())
	case ps.accept("label"):
		ps.expect("$")
		name := "*" + ps.expect(tokenName).text
		ps.expect("|")
		ps.names = append(ps.names, name)
		return labelled(name, ps.pipeline())
	case ps.accept("-"):
		return pipe(ps.operation(bindsSum), mapping(negate))
	case ps.accept("try"):
		body, handler := ps.operation(bindsProduct), filter(nothing)
		if ps.accept("catch") {
			handler = ps.operation(bindsProduct)
		}
		return attempt(body, handler)
	}
	term := ps.postfix()
	if !ps.accept("as") {
		return term
	}
	b := binding{term, ps.patterns()}
	ps.expect("|")
	return b.around(ps.pipeline())
}

func negate(v value) (value, error) {
	if n, ok := v.(float64); ok {
		return -n, nil
	}
	return nil, errorf("%s cannot be negated", describe(v))
}

// definition reads what follows "def", and leaves the function's name in scope.
func (ps *parser) definition() (string, *function) {
	name, f := ps.expect(tokenName).text, new(function)
	for more := ps.accept("("); more; more = ps.accept(";") {
		sigil := ""
		if ps.accept("$") {
			sigil = "$"
		}
		f.parameters = append(f.parameters, sigil+ps.expect(tokenName).text)
	}
	if f.parameters != nil {
		ps.expect(")")
	}
	ps.expect(":")
	name += "/" + strconv.Itoa(len(f.parameters))
	ps.names = append(ps.names, name)
	defer ps.scoped()()
	for _, parameter := range f.parameters {
		ps.names = append(ps.names, parameter, strings.TrimPrefix(parameter, "$")+"/0")
	}
	f.body = ps.enclosed(";")
	for _, parameter := range slices.Backward(f.parameters) {
		if parameter[0] == '$' {
			f.body = binding{calling(parameter[1:]+"/0", nil), variablePattern(parameter)}.around(f.body)
		}
	}
	return name, f
}

// patterns reads what follows "as", and leaves its variables in scope.
func (ps *parser) patterns() pattern {
	outer := len(ps.names)
	choices := []pattern{ps.pattern()}
	for ps.accept("?//") {
		choices = append(choices, ps.pattern())
	}
	if len(choices) == 1 {
		return choices[0]
	}
	return eitherPattern(choices, slices.Clone(ps.names[outer:]))
}

func (ps *parser) pattern() (all pattern) {
	defer ps.nest()()
	switch {
	case ps.accept("$"):
		return ps.declare(ps.expect(tokenName).text)
	case ps.accept("["):
		for i := 0.0; i == 0 || ps.accept(","); i++ {
			all = bothPatterns(all, memberPattern(constant(i), ps.pattern()))
		}
		ps.expect("]")
	case ps.accept("{"):
		for all == nil || ps.accept(",") {
			all = bothPatterns(all, ps.entryPattern())
		}
		ps.expect("}")
	default:
		ps.unexpected("'$' or '[' or '{'")
	}
	return all
}

func (ps *parser) declare(name string) pattern {
	ps.names = append(ps.names, "$"+name)
	return variablePattern("$" + name)
}

func (ps *parser) entryPattern() pattern {
	if !ps.accept("$") {
		key := ps.key()
		ps.expect(":")
		return memberPattern(key, ps.pattern())
	}
	name := ps.expect(tokenName).text
	inner := ps.declare(name)
	if ps.accept(":") {
		inner = bothPatterns(inner, ps.pattern())
	}
	return memberPattern(constant(name), inner)
}
