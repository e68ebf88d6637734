package jq

import (
	"slices"
	"strconv"
	"strings"
)

// postfix reads a term, with any indexes and question marks after it.
func (ps *parser) postfix() filter {
	f := ps.term()
	for {
		switch {
		case ps.at(tokenField):
			f = indexing(f, constant(ps.advance().text[1:]), ps.accept("?"))
		case ps.accept("."):
			f = indexing(f, ps.quoted(), ps.accept("?"))
		case ps.accept("["):
			f = ps.subscript(f)
		case ps.accept("?"):
			f = attempt(f, nothing)
		default:
			return f
		}
	}
}

func (ps *parser) subscript(target filter) filter {
	if ps.accept("]") {
		return pipe(target, iterating(ps.accept("?")))
	}
	from, to := constant(nil), constant(nil)
	if !ps.at(":") {
		if from = ps.pipeline(); ps.accept("]") {
			return indexing(target, from, ps.accept("?"))
		}
	}
	if !ps.accept(":") {
		ps.unexpected("")
	} else if !ps.accept("]") {
		to = ps.enclosed("]")
	}
	return indexing(target, objectOf([]filter{constant("start"), from, constant("end"), to}), ps.accept("?"))
}

func (ps *parser) term() filter {
	defer ps.nest()()
	switch start := ps.token.start; {
	case ps.at(tokenField):
		return identity
	case ps.accept("."):
		if ps.at(tokenQuote) {
			return indexing(identity, ps.quoted(), ps.accept("?"))
		} else if ps.at("$", tokenName, tokenNumber) {
			ps.unexpectedIn(start, `try .["field"] instead of .field for unusually named fields`)
		}
		return identity
	case ps.accept(".."):
		return ps.m.builtin("recurse/0", nil)
	case ps.at(tokenNumber):
		n, _ := strconv.ParseFloat(ps.advance().text, 64)
		return constant(n)
	case ps.at(tokenQuote, tokenFormat):
		return ps.quoted()
	case ps.accept("("):
		return ps.enclosed(")")
	case ps.accept("["):
		if ps.accept("]") {
			return constant([]value{})
		}
		return arrayOf(ps.enclosed("]"))
	case ps.accept("{"):
		return ps.object()
	case ps.at("$"):
		f, _ := ps.variable()
		return f
	case ps.at("if"):
		return ps.ifStatement()
	case ps.at("reduce", "foreach"):
		return ps.fold()
	case ps.accept("break"):
		ps.expect("$")
		label := ps.expect(tokenName)
		if !slices.Contains(ps.names, "*"+label.text) {
			ps.missing(label, "$*label-"+label.text)
		}
		return breaking("*" + label.text)
	case !ps.at(tokenName) && strings.TrimSpace(ps.source[:ps.token.start]) == "":
		ps.unexpected(tokenEnd)
	case !ps.at(tokenName):
		ps.unexpected("")
	}
	return ps.call()
}

func (ps *parser) variable() (f filter, name string) {
	dollar := ps.advance()
	if ps.accept("__loc__") {
		return constant(newObject("file", "<top-level>", "line", float64(ps.lineOf(dollar.start)))), "__loc__"
	}
	if name = ps.expect(tokenName).text; !slices.Contains(ps.names, "$"+name) {
		ps.missing(dollar, "$"+name)
	}
	return variable("$" + name), name
}

func (ps *parser) call() filter {
	word := ps.advance()
	var args []filter
	for more := ps.accept("("); more; more = ps.accept(";") {
		args = append(args, ps.pipeline())
	}
	if args != nil && !ps.accept(")") {
		ps.unexpected("';' or ')'")
	}
	name := word.text + "/" + strconv.Itoa(len(args))
	if slices.Contains(ps.names, name) {
		return calling(name, args)
	}
	f := ps.m.builtin(name, args)
	if f == nil {
		if strings.Contains(lacking, " "+name+" ") {
			ps.m.p.Unsupported(name)
		}
		ps.missing(word, name)
	}
	return f
}

func (ps *parser) ifStatement() filter {
	defer ps.nest()()
	start := ps.advance().start
	condition, then := ps.enclosed("then"), ps.pipeline()
	if ps.at("elif") {
		return conditional(condition, then, ps.ifStatement())
	} else if !ps.accept("else") {
		ps.unexpectedIn(start, "Possibly unterminated 'if' statement")
	}
	return conditional(condition, then, ps.enclosed("end"))
}

func (ps *parser) fold() filter {
	defer ps.scoped()()
	isReduce, outer := ps.advance().kind == "reduce", ps.names
	b := binding{source: ps.postfix()}
	ps.expect("as")
	b.pattern = ps.patterns()
	ps.expect("(")
	// The starting value does not see the pattern's variables.
	inner := ps.names
	ps.names = slices.Clip(outer)
	start := ps.enclosed(";")
	if ps.names = inner; isReduce {
		return b.fold(start, ps.enclosed(")"), nil)
	}
	update, extract := ps.pipeline(), filter(identity)
	if ps.accept(";") {
		extract = ps.pipeline()
	}
	ps.expect(")")
	return b.fold(start, update, extract)
}

// quoted reads a string, a format, or a format and the string that it governs.
func (ps *parser) quoted() filter {
	name := "text"
	isFormat := ps.at(tokenFormat)
	if isFormat {
		name = ps.advance().text[1:]
	}
	convert := mapping(func(v value) (value, error) { return format(v, name) })
	if !ps.at(tokenQuote) {
		if !isFormat {
			ps.unexpected("FORMAT or QQSTRING_START")
		}
		return convert
	}
	text, ended := ps.stringPart()
	f := constant(text)
	for !ended {
		inserted := pipe(ps.pipeline(), convert)
		if !ps.at(")") {
			ps.unexpected("")
		}
		text, ended = ps.stringPart()
		f = joined("+", joined("+", f, inserted), constant(text))
	}
	return f
}

func (ps *parser) key() filter {
	switch {
	case ps.at(tokenQuote, tokenFormat):
		return ps.quoted()
	case ps.accept("("):
		return ps.enclosed(")")
	case ps.at(tokenEnd) || nameLength(ps.token.text) == 0:
		ps.unexpected("")
	}
	return constant(ps.advance().text)
}

func (ps *parser) object() filter {
	var parts []filter
	for !ps.at("}") {
		if ps.at("$") {
			f, name := ps.variable()
			parts = append(parts, constant(name), f)
		} else if key := ps.key(); ps.accept(":") {
			parts = append(parts, key, ps.memberValue())
		} else {
			parts = append(parts, key, indexing(identity, key, false))
		}
		if !ps.accept(",") {
			break
		}
	}
	ps.expect("}")
	return objectOf(parts)
}

// memberValue reads terms joined by pipes: any other operator needs brackets.
func (ps *parser) memberValue() filter {
	defer ps.nest()()
	var f filter
	if ps.at("if", "reduce", "foreach") {
		ps.unexpected("")
	} else if ps.accept("-") {
		f = pipe(ps.postfix(), mapping(negate))
	} else {
		f = ps.postfix()
	}
	if ps.accept("|") {
		return pipe(f, ps.memberValue())
	}
	return f
}
