package awk

import (
	"slices"
	"strings"
)

// The methods here go from the loosest operator to the tightest.

func (ps *parser) list() []expr {
	list := []expr{ps.expr()}
	for ps.accept(",") {
		ps.skipNewlines()
		list = append(list, ps.expr())
	}
	return list
}

// enclosed reads a list, perhaps empty, and leaves the closing bracket.
func (ps *parser) enclosed(closing string) (list []expr) {
	inPrint := ps.inPrint
	ps.inPrint = false
	if !ps.at(closing) {
		list = ps.list()
	}
	ps.inPrint = inPrint
	if !ps.at(closing) {
		ps.unexpected()
	}
	return list
}

func (ps *parser) nonEmpty(closing string) []expr {
	if ps.at(closing) {
		ps.unexpected()
	}
	list := ps.enclosed(closing)
	ps.advance()
	return list
}

func (ps *parser) expr() expr {
	defer ps.nest()()
	e := ps.logical("||")
	if !ps.accept("?") {
		return e
	}
	ps.skipNewlines()
	then := ps.expr()
	ps.skipNewlines()
	ps.expect(":")
	ps.skipNewlines()
	return &conditional{e, then, ps.expr()}
}

func (ps *parser) logical(op string) expr {
	operand := ps.membership
	if op == "||" {
		operand = func() expr { return ps.logical("&&") }
	}
	e := operand()
	for ps.accept(op) {
		ps.skipNewlines()
		e = &logical{op == "||", e, operand()}
	}
	return e
}

func (ps *parser) membership() expr {
	e := ps.matching()
	for ps.accept("in") {
		subscripts, ok := e.(tuple)
		if !ok {
			subscripts = tuple{e}
		}
		e = ps.compared(&membership{subscripts, ps.reference()})
	}
	return e
}

func (ps *parser) matching() expr {
	e := ps.compared(ps.piped())
	for ps.at("~", "!~") {
		e = &matching{ps.advance().kind == "~", e, ps.compared(ps.piped())}
	}
	return e
}

func (ps *parser) compared(left expr) expr {
	if !ps.at("<", "<=", "==", "!=", ">=") && (ps.inPrint || !ps.at(">")) {
		return left
	}
	op := ps.advance().kind
	c := &comparison{left: left, right: ps.piped(), ifVoid: op == "!="}
	c.accepts = [3]bool{op[0] == '<' || c.ifVoid, strings.HasSuffix(op, "=") && !c.ifVoid, op[0] == '>' || c.ifVoid}
	return c
}

func (ps *parser) piped() expr {
	e := ps.concatenation()
	if ps.at("|&") {
		ps.p.Unsupported("|&")
	}
	for !ps.inPrint && ps.accept("|") {
		ps.expect("getline")
		e = &getline{mode: "|", source: e, target: ps.getlineTarget()}
	}
	return e
}

func (ps *parser) concatenation() expr {
	parts := concatenation{ps.sum()}
	for ps.at(tokenNumber, tokenString, tokenName, tokenCall, tokenBuiltin, "$", "(", "!", "++", "--", "@") {
		parts = append(parts, ps.sum())
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return parts
}

func (ps *parser) sum() expr {
	e := ps.product()
	for ps.at("+", "-") {
		e = &arithmetic{ps.advance().kind[0], e, ps.product()}
	}
	return e
}

func (ps *parser) product() expr {
	e := ps.unary()
	for ps.at("*", "/", "%") {
		a := &arithmetic{ps.advance().kind[0], e, ps.unary()}
		if c, ok := a.right.(*constant); ok && c.value == num(0) && a.op != '*' {
			ps.errorf("error: %s", divisionByZero(a.op))
		}
		e = a
	}
	return e
}

func (ps *parser) unary() expr {
	defer ps.nest()()
	if ps.at("!", "-", "+") {
		return &unary{ps.advance().kind[0], ps.unary()}
	}
	e := ps.postfix()
	if ps.accept("^") {
		return &arithmetic{'^', e, ps.unary()}
	}
	return e
}

// postfix also takes assignments, so that a && b = c assigns to b.
func (ps *parser) postfix() expr {
	e := ps.primary()
	switch target, ok := e.(lvalue); {
	case ok && ps.at("++", "--"):
		return &assignment{op: ps.advance().kind[0], target: target, right: &constant{num(1)}, yieldsOld: true}
	case ok && ps.at("=", "+=", "-=", "*=", "/=", "%=", "^="):
		return &assignment{op: ps.advance().kind[0], target: target, right: ps.expr()}
	}
	return e
}

func (ps *parser) primary() expr {
	defer ps.nest()()
	ps.m.place = ps.place()
	switch ps.token.kind {
	case tokenNumber:
		return &constant{num(constantNumber(ps.advance().text))}
	case tokenString:
		quoted := ps.advance().text
		return &constant{str(ps.m.unescape(quoted[1 : len(quoted)-1]))}
	case "/", "/=":
		return &regexLiteral{ps.m.compile(ps.regexLiteral(), true)}
	case "(":
		return ps.group()
	case "$":
		ps.advance()
		if ps.at("-", "+", "!") {
			return &fieldRef{ps.unary()}
		}
		return &fieldRef{ps.primary()}
	case "++", "--":
		op := ps.advance().kind[0]
		target, ok := ps.primary().(lvalue)
		if !ok {
			ps.unexpected()
		}
		return &assignment{op: op, target: target, right: &constant{num(1)}}
	case "getline":
		ps.advance()
		g := &getline{target: ps.getlineTarget()}
		if ps.accept("<") {
			g.mode, g.source = "<", ps.sum()
		}
		return g
	case tokenBuiltin:
		return ps.builtinCall()
	case tokenCall:
		return &call{function: ps.m.function(ps.advance().text), args: ps.arguments()}
	case "@":
		if ps.advance(); ps.at("/") {
			ps.p.Unsupported("@/regexp/")
		}
		return &call{indirect: ps.variable(ps.expect(tokenCall).text), args: ps.arguments()}
	}
	if ps.token.text == "NF" {
		ps.advance()
		return fieldCount{}
	}
	return ps.reference()
}

func (ps *parser) group() expr {
	ps.advance()
	list := ps.nonEmpty(")")
	if len(list) == 1 {
		return &grouped{list[0]}
	}
	if !ps.inPrint && !ps.at("in") {
		ps.unexpected()
	}
	return tuple(list)
}

func (ps *parser) getlineTarget() lvalue {
	if !ps.at(tokenName, "$") {
		return nil
	}
	target, _ := ps.primary().(lvalue)
	return target
}

func (ps *parser) arguments() []expr {
	ps.expect("(")
	args := ps.enclosed(")")
	ps.advance()
	return args
}

func (ps *parser) builtinCall() expr {
	name := ps.advance().text
	c := &builtinCall{name: name, builtin: builtins()[name]}
	if name == "length" && !ps.at("(") {
		return c
	}
	ps.expect("(")
	c.args = ps.enclosed(")")
	if len(c.args) < c.least || len(c.args) > c.most {
		ps.failf("%d is invalid as number of arguments for %s", len(c.args), name)
	}
	ps.advance()
	return c
}

// reference reads a variable, or an element at any depth.
func (ps *parser) reference() reference {
	r := ps.variable(ps.expect(tokenName).text)
	for ps.accept("[") {
		r = &index{r, ps.nonEmpty("]")}
	}
	return r
}

func (ps *parser) variable(name string) reference {
	if ps.function != nil {
		if slot := slices.Index(ps.function.parameters, name); slot >= 0 {
			return &variable{name: name, slot: slot}
		}
	}
	if name == "SYMTAB" || name == "FUNCTAB" {
		ps.p.Unsupported(name)
	}
	return ps.m.global(name)
}
