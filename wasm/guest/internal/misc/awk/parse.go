package awk

import "slices"

// deepestNesting bounds the parser's recursion.
const deepestNesting = 400

// A parser adds the rules and functions of one source to a machine.
type parser struct {
	lexer
	m *machine
	// function is the one being read, or nil.
	function *function
	// special is BEGIN, END or the like while its action is read.
	special string
	// inPrint is set where > and | begin a redirection.
	inPrint             bool
	depth, loops, cases int
}

func (m *machine) parse(src source) {
	ps := &parser{lexer: lexer{p: m.p, source: src, line: 1}, m: m}
	ps.advance()
	for ps.skipTerminators(); !ps.at(tokenEnd); ps.skipTerminators() {
		ps.item()
	}
}

func (ps *parser) at(kinds ...string) bool { return slices.Contains(kinds, ps.token.kind) }

func (ps *parser) accept(kind string) bool {
	if !ps.at(kind) {
		return false
	}
	ps.advance()
	return true
}

func (ps *parser) expect(kinds ...string) token {
	if !ps.at(kinds...) {
		ps.unexpected()
	}
	return ps.advance()
}

func (ps *parser) unexpected() {
	if ps.at("\n", tokenEnd) {
		ps.failf("unexpected newline or end of string")
	}
	ps.failf("syntax error")
}

func (ps *parser) errorf(format string, args ...any) {
	ps.p.Fatalf(1, "%v "+format, append([]any{ps.place()}, args...)...)
}

func (ps *parser) skipNewlines() {
	for ps.at("\n") {
		ps.advance()
	}
}

func (ps *parser) skipTerminators() {
	for ps.at("\n", ";") {
		ps.advance()
	}
}

// nest counts a level of recursion, and returns the function that ends it.
func (ps *parser) nest() func() {
	if ps.depth++; ps.depth > deepestNesting {
		ps.errorf("error: program is nested too deeply")
	}
	return func() { ps.depth-- }
}

func (ps *parser) item() {
	switch ps.token.kind {
	case "function", "func":
		ps.definition()
	case "BEGIN", "END", "BEGINFILE", "ENDFILE":
		name := ps.advance().kind
		if ps.at("\n", ";", tokenEnd) {
			ps.errorf("%s blocks must have an action part", name)
		}
		ps.special = name
		ps.m.special[name] = append(ps.m.special[name], ps.block()...)
		ps.special = ""
	case "@":
		ps.advance()
		ps.p.Unsupported("@" + ps.expect(tokenName).text)
	default:
		r := &rule{place: ps.place(), action: block{{ps.place(), &printStmt{}}}}
		if !ps.at("{") {
			r.from = ps.expr()
			if ps.accept(",") {
				ps.skipNewlines()
				r.to = ps.expr()
			}
		}
		if !ps.at("\n", ";", tokenEnd) {
			r.action = ps.block()
		}
		ps.m.rules = append(ps.m.rules, r)
	}
}

func (ps *parser) definition() {
	ps.advance()
	if ps.at(tokenBuiltin) {
		ps.failf("`%s' is a built-in function, it cannot be redefined", ps.token.text)
	}
	f := ps.m.function(ps.expect(tokenName, tokenCall).text)
	if f.body != nil {
		ps.errorf("error: function name `%s' previously defined", f.name)
	}
	ps.expect("(")
	for !ps.accept(")") {
		if len(f.parameters) > 0 {
			ps.expect(",")
			ps.skipNewlines()
		}
		f.parameters = append(f.parameters, ps.expect(tokenName).text)
	}
	ps.skipNewlines()
	ps.function = f
	f.body = ps.block()
	ps.function = nil
}

// block never returns nil.
func (ps *parser) block() block {
	ps.expect("{")
	b := ps.statements()
	ps.expect("}")
	return b
}

func (ps *parser) statements() block {
	b := block{}
	for ps.skipTerminators(); !ps.at("}", "case", "default"); ps.skipTerminators() {
		b = append(b, step{ps.place(), ps.statement()})
	}
	return b
}

// body reads the statement that a condition or loop governs.
func (ps *parser) body() stmt {
	ps.skipNewlines()
	if ps.accept(";") {
		return block{}
	}
	return block{{ps.place(), ps.statement()}}
}

func (ps *parser) loopBody() stmt {
	ps.loops++
	defer func() { ps.loops-- }()
	return ps.body()
}

func (ps *parser) condition() expr {
	ps.expect("(")
	e := ps.expr()
	ps.expect(")")
	return e
}

func (ps *parser) statement() stmt {
	defer ps.nest()()
	switch {
	case ps.at("{"):
		return ps.block()
	case ps.accept("if"):
		s := &ifStmt{condition: ps.condition(), then: ps.body(), otherwise: block{}}
		if ps.skipNewlines(); ps.accept("else") {
			s.otherwise = ps.body()
		}
		return s
	case ps.accept("while"):
		return &loop{condition: ps.condition(), body: ps.loopBody()}
	case ps.accept("do"):
		s := &loop{bodyFirst: true, body: ps.loopBody()}
		ps.skipNewlines()
		ps.expect("while")
		s.condition = ps.condition()
		ps.accept(";")
		return s
	case ps.accept("for"):
		return ps.forLoop()
	case ps.accept("switch"):
		return ps.switchStatement()
	}
	s := ps.simpleStatement()
	if !ps.at("}") {
		ps.expect(";", "\n")
	}
	return s
}

func (ps *parser) forLoop() stmt {
	ps.expect("(")
	s := new(loop)
	if !ps.at(";") {
		s.first = ps.simpleStatement()
	}
	if first, ok := s.first.(exprStmt); ok && ps.at(")") {
		if in, ok := first.expr.(*membership); ok && len(in.subscripts) == 1 {
			if key, ok := in.subscripts[0].(lvalue); ok {
				ps.advance()
				return &forIn{key, in.array, ps.loopBody()}
			}
		}
	}
	ps.expect(";")
	if ps.skipNewlines(); !ps.at(";") {
		s.condition = ps.expr()
	}
	ps.expect(";")
	if ps.skipNewlines(); !ps.at(")") {
		s.next = ps.simpleStatement()
	}
	ps.expect(")")
	s.body = ps.loopBody()
	return s
}

func (ps *parser) switchStatement() stmt {
	s := &switchStmt{subject: ps.condition()}
	ps.skipNewlines()
	ps.expect("{")
	ps.skipNewlines()
	ps.cases++
	for !ps.accept("}") {
		var label expr
		if ps.expect("case", "default").kind == "case" {
			label = ps.unary()
		}
		ps.expect(":")
		s.labels, s.bodies = append(s.labels, label), append(s.bodies, ps.statements())
	}
	ps.cases--
	return s
}

func (ps *parser) simpleStatement() stmt {
	switch {
	case ps.at("print", "printf"):
		return ps.printStatement()
	case ps.accept("delete"):
		target := ps.reference()
		if e, ok := target.(*index); ok {
			return &deleteStmt{e.array, e.subscripts}
		}
		return &deleteStmt{array: target}
	case ps.at("break") && ps.loops+ps.cases == 0:
		ps.errorf("error: `break' is not allowed outside a loop or switch")
	case ps.at("continue") && ps.loops == 0:
		ps.errorf("error: `continue' is not allowed outside a loop")
	case ps.at("return") && ps.function == nil:
		ps.failf("`return' used outside function context")
	case ps.at("next") && ps.special != "":
		ps.errorf("error: `next' used in %s action", ps.special)
	case ps.accept("break"):
		return &jump{flow: flowBreak}
	case ps.accept("continue"):
		return &jump{flow: flowContinue}
	case ps.accept("next"):
		return &jump{flow: flowNext}
	case ps.accept("nextfile"):
		return &jump{flow: flowNextFile}
	case ps.accept("exit"):
		return &jump{flowExit, ps.optionalExpr()}
	case ps.accept("return"):
		return &jump{flowReturn, ps.optionalExpr()}
	}
	return exprStmt{ps.expr()}
}

func (ps *parser) optionalExpr() expr {
	if ps.at(";", "\n", "}") {
		return nil
	}
	return ps.expr()
}

func (ps *parser) printStatement() stmt {
	s := &printStmt{formatted: ps.advance().kind == "printf"}
	ps.inPrint = true
	if !ps.at(";", "\n", "}", ")", ">", ">>", "|", "|&") {
		s.args = ps.list()
		if list, ok := s.args[0].(tuple); ok && len(s.args) == 1 {
			s.args = list
		}
	}
	if ps.at("|&") {
		ps.p.Unsupported("|&")
	}
	if ps.at(">", ">>", "|") {
		s.mode = ps.advance().kind
		s.target = ps.concatenation()
	}
	ps.inPrint = false
	return s
}
