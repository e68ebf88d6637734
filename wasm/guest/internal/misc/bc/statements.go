package bc

import (
	"slices"
	"strings"
)

// A flow says where control goes after a statement.
type flow int

const (
	flowOn flow = iota
	flowBreak
	flowContinue
	flowReturn
)

type statement func() flow

// deepestNesting bounds the parser's recursion.
const deepestNesting = 1000

// A parser compiles statements into closures over its machine.
type parser struct {
	lexer
	m *machine
	// site follows the size of GNU bc's byte code, which its messages give.
	site         site
	loops, depth int
}

func (ps *parser) at(kinds ...string) bool { return slices.Contains(kinds, ps.peek()) }

func (ps *parser) accept(kind string) bool {
	if !ps.at(kind) {
		return false
	}
	ps.take()
	return true
}

func (ps *parser) expect(kind string) string {
	if !ps.at(kind) {
		panic(syntaxError("syntax error"))
	}
	return ps.take()
}

func (ps *parser) nest() func() {
	if ps.depth++; ps.depth > deepestNesting {
		panic(syntaxError("memory exhausted"))
	}
	return func() { ps.depth-- }
}

// item reads a definition, or the statements up to the end of a line.
func (ps *parser) item() statement {
	ps.site, ps.loops = site{function: mainName}, 0
	if ps.accept("define") {
		ps.definition()
		return sequence(nil)
	}
	return ps.statements("\n")
}

func (ps *parser) statements(closing string) statement {
	var all []statement
	for !ps.accept(closing) {
		if ps.accept(";") || ps.accept("\n") {
			continue
		}
		if ps.at("define") && closing == "\n" {
			break
		}
		if all = append(all, ps.statement()); !ps.at(";", "\n", closing) {
			panic(syntaxError("syntax error"))
		}
	}
	return sequence(all)
}

func sequence(all []statement) statement {
	return func() flow {
		for _, s := range all {
			if how := s(); how != flowOn {
				return how
			}
		}
		return flowOn
	}
}

func simple(do func()) statement {
	return func() flow {
		do()
		return flowOn
	}
}

func (ps *parser) definition() {
	f := &function{void: ps.accept("void")}
	name := ps.expect(tokenName)
	delete(ps.m.functions, name)
	ps.site.function = name
	if ps.expect("("); !ps.at(")") {
		f.parameters = ps.locals()
	}
	ps.expect(")")
	ps.skipNewlines()
	ps.expect("{")
	if ps.skipNewlines(); ps.accept("auto") {
		f.autos = ps.locals()
	}
	f.body = ps.statements("}")
	ps.m.functions[name] = f
}

func (ps *parser) skipNewlines() {
	for ps.at("\n") {
		ps.take()
	}
}

func (ps *parser) locals() (all []local) {
	for all == nil || ps.accept(",") {
		l := local{byReference: ps.accept("*"), name: ps.expect(tokenName), isArray: ps.accept("[")}
		if l.isArray {
			ps.expect("]")
		}
		all = append(all, l)
	}
	return all
}

func (ps *parser) statement() statement {
	defer ps.nest()()
	m := ps.m
	switch {
	case ps.accept("{"):
		return ps.statements("}")
	case ps.at(tokenString):
		text := ps.take()
		return simple(func() { m.write(text) })
	case ps.accept("print"):
		return ps.print()
	case ps.accept("if"):
		return ps.ifStatement()
	case ps.accept("while"):
		return ps.loop(nil, ps.condition(), nil)
	case ps.accept("for"):
		ps.expect("(")
		return ps.loop(ps.optional(";"), ps.optional(";"), ps.optional(")"))
	case ps.at("break", "continue", "return"):
		return ps.jump()
	case ps.accept("quit"):
		m.p.Exit(0)
	case ps.at("limits", "warranty"):
		m.p.Unsupported(ps.take())
	case ps.accept("halt"):
		return simple(func() { m.p.Exit(0) })
	}
	e := ps.expression(0)
	ps.emit(1)
	return simple(func() {
		if n := e.eval(); !e.isAssignment && (e.callee == "" || !m.functions[e.callee].void) {
			m.show(n)
			m.write("\n")
		}
	})
}

func (ps *parser) jump() statement {
	switch word := ps.take(); {
	case word == "break" && ps.loops == 0:
		panic(syntaxError("Break outside a for/while"))
	case word == "break":
		return func() flow { return flowBreak }
	case word == "continue" && ps.loops == 0:
		panic(syntaxError("Continue outside a for"))
	case word == "continue":
		return func() flow { return flowContinue }
	case ps.site.function == mainName:
		panic(syntaxError("Return outside of a function."))
	}
	m, result := ps.m, func() number { return whole(0) }
	if ps.at("(") && strings.HasPrefix(strings.TrimSpace(ps.rest), ")") {
		ps.take()
		ps.take()
	} else if !ps.at(";", "\n", "}", "else") {
		result = ps.expression(0).eval
	}
	return func() flow {
		m.result = result()
		return flowReturn
	}
}

func (ps *parser) print() statement {
	var all []statement
	for m := ps.m; all == nil || ps.accept(","); {
		if ps.at(tokenString) {
			text := unescape(ps.take())
			all = append(all, simple(func() { m.write(text) }))
		} else {
			e := ps.expression(0)
			all = append(all, simple(func() { m.show(e.eval()) }))
		}
	}
	return sequence(all)
}

// unescape drops an escape that it does not know.
func unescape(s string) (text string) {
	for {
		plain, rest, _ := strings.Cut(s, `\`)
		if text += plain; rest == "" {
			return text
		}
		if i := strings.IndexByte(`abfnqrt\`, rest[0]); i >= 0 {
			text += "\a\b\f\n\"\r\t\\"[i : i+1]
		}
		s = rest[1:]
	}
}

func (ps *parser) condition() func() number {
	ps.expect("(")
	e := ps.expression(0)
	ps.expect(")")
	return e.eval
}

// optional reads an expression, or nil, and the token after it.
func (ps *parser) optional(closing string) (eval func() number) {
	if !ps.at(closing) {
		eval = ps.expression(0).eval
	}
	ps.expect(closing)
	return eval
}

func (ps *parser) body() statement {
	ps.accept("\n")
	return ps.statement()
}

func (ps *parser) ifStatement() statement {
	condition, then, otherwise := ps.condition(), ps.body(), sequence(nil)
	if ps.accept("else") {
		otherwise = ps.body()
	}
	return func() flow {
		if condition().sign() != 0 {
			return then()
		}
		return otherwise()
	}
}

func (ps *parser) loop(first, condition, next func() number) statement {
	ps.loops++
	p, body := ps.m.p, ps.body()
	ps.loops--
	return func() flow {
		for step := first; ; step = next {
			if p.Yield(); step != nil {
				step()
			}
			if condition != nil && condition().sign() == 0 {
				return flowOn
			}
			if how := body(); how == flowBreak {
				return flowOn
			} else if how == flowReturn {
				return how
			}
		}
	}
}
