package script

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A lowerer turns the grammar's tree into this package's.
type lowerer struct {
	*source
	// err is something that the grammar let through and bash does not.
	err, extglob *Error
	inCondition  bool
}

func (l *lowerer) slice(from, to syntax.Pos) string {
	return l.text[offset(from):min(offset(to), len(l.text))]
}

func (l *lowerer) placeOf(at int) place { return place{l.lineAt(at), l.depth} }

func (l *lowerer) stmts(list []*syntax.Stmt) []*Stmt {
	stmts := make([]*Stmt, len(list))
	for i, stmt := range list {
		stmts[i] = l.stmt(stmt)
	}
	return stmts
}

func (l *lowerer) stmt(stmt *syntax.Stmt) *Stmt {
	if stmt == nil {
		return nil
	}
	s := &Stmt{Negated: stmt.Negated, Background: stmt.Background, Line: l.lineAt(offset(stmt.Pos()))}
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Assigns) == 0 && len(call.Args) == 1 {
		// The grammar takes !(command) for a pattern.
		if text := l.slice(call.Pos(), call.End()); strings.HasPrefix(text, "!(") {
			if inner := parse(text[1:], place{s.Line, l.depth + 1}).Stmts(); len(inner) == 1 {
				s.Cmd, s.Negated = inner[0].Cmd, !s.Negated
			}
		}
	}
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		// Bash notes the line once it has looked one word ahead.
		if len(call.Assigns) > 0 {
			s.Line = l.lineAt(l.assignEnd(call.Assigns[0]) - 1)
		} else {
			s.Line = l.lineAt(offset(call.Args[min(1, len(call.Args)-1)].End()) - 1)
		}
	}
	if s.Cmd == nil {
		s.Cmd = l.command(stmt.Cmd)
	}
	for _, r := range stmt.Redirs {
		s.Redirs = append(s.Redirs, l.redirect(r))
	}
	return s
}

func (l *lowerer) command(cmd syntax.Command) any {
	switch c := cmd.(type) {
	case *syntax.CallExpr:
		return l.call(c)
	case *syntax.DeclClause:
		return l.declaration(c)
	case *syntax.LetClause:
		simple := new(Simple)
		for _, text := range splitWords(l.slice(c.Pos(), c.End())) {
			simple.Words = append(simple.Words, l.placeOf(offset(c.Pos())).word(text, unquoted))
		}
		return simple
	case *syntax.BinaryCmd:
		return l.binary(c)
	case *syntax.Block:
		return &Group{Body: l.stmts(c.Stmts)}
	case *syntax.Subshell:
		return &Group{Body: l.stmts(c.Stmts), Subshell: true}
	case *syntax.IfClause:
		return l.ifClause(c)
	case *syntax.WhileClause:
		return &While{Cond: l.stmts(c.Cond), Body: l.stmts(c.Do), Until: c.Until}
	case *syntax.ForClause:
		return l.forClause(c)
	case *syntax.CaseClause:
		lowered := &Case{Word: l.word(c.Word)}
		for _, item := range c.Items {
			lowered.Arms = append(lowered.Arms, Arm{l.words(item.Patterns), l.stmts(item.Stmts), item.Op.String()})
		}
		return lowered
	case *syntax.FuncDecl:
		if c.Name == nil {
			l.err = l.unexpected(offset(c.Pos()), ")")
			break
		}
		if _, simple := c.Body.Cmd.(*syntax.CallExpr); simple && l.err == nil {
			l.err = l.unexpected(offset(c.Body.Pos()), tokenAt(l.text, offset(c.Body.Pos())))
		}
		return &Func{Name: l.slice(c.Name.Pos(), c.Name.End()), Body: l.stmt(c.Body)}
	case *syntax.ArithmCmd:
		return &ArithCmd{l.placeOf(offset(c.Left)).word(l.slice(c.Left, c.Right)[2:], quotedArg)}
	case *syntax.TestClause:
		return l.condition(c.X)
	case *syntax.TimeClause:
		timed := &Time{Body: l.stmt(c.Stmt), Posix: c.PosixFormat}
		if c.Stmt != nil && strings.Contains(l.slice(c.Pos(), c.Stmt.Pos()), "!") {
			timed.Body.Negated = true
		}
		return timed
	case *syntax.CoprocClause:
		if c.Name == nil {
			return &Coproc{Name: "COPROC", Body: l.stmt(c.Stmt)}
		}
		return &Coproc{Name: c.Name.Lit(), Body: l.stmt(c.Stmt)}
	}
	return new(Simple)
}

func (l *lowerer) binary(c *syntax.BinaryCmd) any {
	left, right := l.stmt(c.X), l.stmt(c.Y)
	if c.Op == syntax.AndStmt || c.Op == syntax.OrStmt {
		return &AndOr{left, right, c.Op == syntax.AndStmt}
	}
	stages := []*Stmt{left}
	if earlier, ok := left.Cmd.(*Pipeline); ok {
		stages = earlier.Stages
	}
	if last := stages[len(stages)-1]; c.Op == syntax.PipeAll {
		last.Redirs = append(last.Redirs, &Redirect{FD: "2", Op: ">&", Word: ParseWord("1", 0)})
	}
	return &Pipeline{append(stages, right)}
}

func (l *lowerer) ifClause(c *syntax.IfClause) *If {
	lowered := &If{Cond: l.stmts(c.Cond), Then: l.stmts(c.Then)}
	switch {
	case c.Else == nil:
	case c.Else.ThenPos.IsValid():
		lowered.Else = []*Stmt{{Cmd: l.ifClause(c.Else), Line: l.lineAt(offset(c.Else.Pos()))}}
	default:
		lowered.Else = l.stmts(c.Else.Then)
	}
	return lowered
}

func (l *lowerer) forClause(c *syntax.ForClause) any {
	if loop, ok := c.Loop.(*syntax.WordIter); ok {
		lowered := &For{Name: loop.Name.Value, Words: l.words(loop.Items), Body: l.stmts(c.Do), Select: c.Select}
		if !loop.InPos.IsValid() {
			lowered.Words = []*Word{ParseWord(`"$@"`, 0)}
		}
		return lowered
	}
	loop := c.Loop.(*syntax.CStyleLoop)
	text := l.slice(loop.Lparen, loop.Rparen)[2:]
	next := func() *Word {
		end := Find(text+";", 0, ";")
		if end < 0 {
			end = len(text)
		}
		expr := strings.TrimLeft(text[:end], " \t\n")
		text = text[min(end+1, len(text)):]
		if expr == "" {
			expr = "1"
		}
		return l.placeOf(offset(loop.Lparen)).word(expr, quotedArg)
	}
	return &ArithFor{Init: next(), Cond: next(), Step: next(), Body: l.stmts(c.Do)}
}

// declares reports whether a builtin's arguments can be assignments.
func declares(name string) bool {
	return name == "declare" || name == "typeset" || name == "local" || name == "export" || name == "readonly"
}

func (l *lowerer) call(c *syntax.CallExpr) *Simple {
	simple := &Simple{Words: l.words(c.Args)}
	for _, a := range c.Assigns {
		if lowered := l.assign(a, l.assignEnd(a)); lowered != nil {
			simple.Assigns = append(simple.Assigns, lowered)
		}
	}
	if len(c.Args) == 0 {
		return simple
	}
	switch name := simple.Words[0].Plain(); {
	case declares(name):
		for i, arg := range c.Args {
			simple.Words[i].Assign = l.assign(arg, offset(arg.End()))
		}
	case (name == "else" || name == "in") && len(c.Assigns) == 0 && l.err == nil:
		l.err = l.unexpected(offset(c.Pos()), name)
	}
	return simple
}

func (l *lowerer) declaration(c *syntax.DeclClause) *Simple {
	simple := &Simple{Words: []*Word{ParseWord(c.Variant.Value, 0)}}
	for _, arg := range c.Args {
		from, to := offset(arg.Pos()), l.assignEnd(arg)
		word := &Word{Source: l.text[from:to], Assign: l.assign(arg, to)}
		if a := word.Assign; a == nil || a.Value != nil && a.Value.Braces {
			word = l.span(arg, from, to)
		}
		simple.Words = append(simple.Words, word)
	}
	return simple
}

func (l *lowerer) assignEnd(a *syntax.Assign) int {
	if a.Value != nil || a.Array != nil {
		return offset(a.End())
	}
	from := offset(a.Pos())
	if a.Index != nil {
		from = max(from, Find(l.text, from+len(a.Name.Value)+1, "]"))
	}
	return wordEnd(l.text, from, " \t\n;&|<>)")
}

func (l *lowerer) assign(node syntax.Node, to int) *Assign {
	from := offset(node.Pos())
	if NameLength(l.text[from:]) == 0 {
		return nil
	}
	return l.placeOf(from).assign(l.text[from:to], func(n int) *Word { return l.span(node, from+n, to) })
}

func (l *lowerer) words(list []*syntax.Word) []*Word {
	words := make([]*Word, len(list))
	for i, word := range list {
		words[i] = l.word(word)
	}
	return words
}

func (l *lowerer) word(word *syntax.Word) *Word {
	return l.span(word, offset(word.Pos()), offset(word.End()))
}

// span reads text[from:to], which lies within node, as a word.
func (l *lowerer) span(node syntax.Node, from, to int) *Word {
	return l.lexer(node, from, to).word(unquoted)
}

func (l *lowerer) lexer(node syntax.Node, from, to int) *lexer {
	lex := &lexer{place: l.placeOf(from), text: l.text[from:min(to, len(l.text))]}
	if strings.Contains(lex.text, "(") {
		lex.parsed = map[int]substitution{}
		syntax.Walk(node, func(node syntax.Node) bool {
			switch n := node.(type) {
			case *syntax.CmdSubst:
				lex.parsed[offset(n.Pos())-from] = substitution{n.Stmts, offset(n.End()) - from, l}
			case *syntax.ProcSubst:
				lex.parsed[offset(n.Pos())-from] = substitution{n.Stmts, offset(n.End()) - from, l}
			case *syntax.ExtGlob:
				if !l.inCondition && l.extglob == nil {
					l.extglob = l.unexpected(offset(n.Pos()), "(")
				}
			case *syntax.ParamExp, *syntax.ArithmExp:
			default:
				return true
			}
			return false
		})
	}
	return lex
}

func (l *lowerer) redirect(r *syntax.Redirect) *Redirect {
	lowered := &Redirect{Op: r.Op.String(), Word: l.word(r.Word), Line: l.lineAt(offset(r.OpPos))}
	if r.N != nil {
		lowered.FD = r.N.Value
	}
	if r.Op != syntax.Hdoc && r.Op != syntax.DashHdoc {
		return lowered
	}
	delim, quoted := delimiter(lowered.Word.Source)
	body, from := "", 0
	if r.Hdoc != nil {
		from = strings.LastIndexByte(l.text[:min(offset(r.Hdoc.Pos()), len(l.text))], '\n') + 1
		body = l.text[from:max(from, documentEnd(l.text, from, delim, r.Op == syntax.DashHdoc))]
	}
	if r.Op == syntax.DashHdoc {
		var stripped strings.Builder
		for line := range strings.Lines(body) {
			stripped.WriteString(strings.TrimLeft(line, "\t"))
		}
		body = stripped.String()
	}
	switch {
	case quoted || body == "":
		lowered.Body = &Word{Source: body, Parts: []Part{{Text: body, Quoted: true}}}
	case r.Op == syntax.Hdoc:
		lowered.Body = l.lexer(r.Hdoc, from, from+len(body)).word(document)
	default:
		lowered.Body = l.placeOf(from).word(body, document)
	}
	return lowered
}
