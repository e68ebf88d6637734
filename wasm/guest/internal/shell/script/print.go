package script

import "strings"

// Definition returns a function's body as declare -f lays it out.
func Definition(body *Stmt) string {
	var p printer
	p.function(body)
	p.documents()
	return p.String()
}

// String returns the statement as bash shows it, less a final ampersand.
func (s *Stmt) String() string {
	if s == nil {
		return ""
	}
	var p printer
	foreground := *s
	foreground.Background = false
	p.stmt(&foreground)
	p.documents()
	return p.String()
}

type printer struct {
	strings.Builder
	indent int
	// pending are the here-documents that follow the current line.
	pending []*Redirect
}

func (p *printer) put(texts ...string) {
	for _, text := range texts {
		p.WriteString(text)
	}
}

func (p *printer) newline() { p.put("\n", strings.Repeat("    ", p.indent)) }

// documents writes the pending here-documents, and reports whether there were any.
func (p *printer) documents() bool {
	for _, r := range p.pending {
		delim, _ := delimiter(r.Word.Source)
		p.put("\n", r.Body.Source, delim)
	}
	found := len(p.pending) > 0
	if p.pending = nil; found {
		p.put("\n")
	}
	return found
}

func (p *printer) function(body *Stmt) {
	if group, ok := body.Cmd.(*Group); ok && !group.Subshell {
		p.stmt(body)
		return
	}
	p.command(&Group{Body: []*Stmt{body}})
}

// list writes statements, and after the last one end.
func (p *printer) list(stmts []*Stmt, end string) {
	afterDocument := false
	for i, s := range stmts {
		p.stmt(s)
		last, closed := i == len(stmts)-1, p.documents()
		bare := closed || afterDocument && !last
		switch afterDocument = closed; {
		case s.Background && !closed && !last:
			p.put(" ")
			continue
		case bare || s.Background:
		case last:
			p.put(end)
		default:
			p.put(";")
		}
		if !last {
			p.newline()
		}
	}
}

// block writes an indented list, and then the word that closes it.
func (p *printer) block(stmts []*Stmt, end, closer string) {
	p.indent++
	p.newline()
	p.list(stmts, end)
	p.indent--
	p.newline()
	p.put(closer)
}

func (p *printer) stmt(s *Stmt) {
	if s.Negated {
		p.put("! ")
	}
	p.command(s.Cmd)
	for _, r := range s.Redirs {
		p.redirect(r)
	}
	if s.Background {
		p.put(" &")
	}
}

func (p *printer) redirect(r *Redirect) {
	fd := r.FD
	switch {
	case r.Body != nil:
		p.pending = append(p.pending, r)
		word := r.Word.Source
		if delim, quoted := delimiter(word); quoted {
			word = "'" + delim + "'"
		}
		p.put(" ", fd, r.Op, word)
	case r.Op == ">&" || r.Op == "<&":
		if fd == "" && strings.Trim(r.Word.Source, "0123456789-") == "" {
			fd = map[string]string{">&": "1", "<&": "0"}[r.Op]
		}
		p.put(" ", fd, r.Op, r.Word.Source)
	default:
		p.put(" ", fd, r.Op, " ", r.Word.Source)
	}
}

// Sources joins the words as they were written.
func Sources(words []*Word, separator string) string {
	sources := make([]string, len(words))
	for i, word := range words {
		sources[i] = word.Source
	}
	return strings.Join(sources, separator)
}

func (p *printer) command(cmd any) {
	switch c := cmd.(type) {
	case *Simple:
		var words []*Word
		for _, a := range c.Assigns {
			words = append(words, &Word{Source: a.Source})
		}
		p.put(Sources(append(words, c.Words...), " "))
	case *Pipeline:
		for i, stage := range c.Stages {
			if p.stmt(stage); i < len(c.Stages)-1 {
				p.operator("|")
			}
		}
	case *AndOr:
		p.stmt(c.Left)
		p.operator(map[bool]string{true: "&&", false: "||"}[c.And])
		p.stmt(c.Right)
	case *Group:
		if c.Subshell {
			p.put("( ")
			p.list(c.Body, "")
			p.put(" )")
		} else {
			p.put("{ ")
			p.block(c.Body, "", "}")
		}
	case *Func:
		p.put("function ", c.Name, " () ")
		p.newline()
		p.function(c.Body)
	case *ArithCmd:
		p.put("((", c.Expr.Source, "))")
	case *Cond:
		p.put("[[ ", c.String(), " ]]")
	case *Time:
		if p.put("time "); c.Posix {
			p.put("-p ")
		}
		if c.Body != nil {
			p.stmt(c.Body)
		}
	case *Coproc:
		if p.put("coproc "); c.Name != "COPROC" {
			p.put(c.Name, " ")
		}
		p.stmt(c.Body)
	default:
		p.control(cmd)
	}
}

func (p *printer) operator(op string) {
	if p.put(" ", op); p.documents() {
		p.put(" ")
	}
	p.put(" ")
}

func (p *printer) control(cmd any) {
	switch c := cmd.(type) {
	case *If:
		p.put("if ")
		p.list(c.Cond, ";")
		p.put(" then")
		if c.Else == nil {
			p.block(c.Then, ";", "fi")
		} else {
			p.block(c.Then, ";", "else")
			p.block(c.Else, ";", "fi")
		}
	case *While:
		p.put(map[bool]string{true: "until ", false: "while "}[c.Until])
		p.list(c.Cond, ";")
		p.put(" do")
		p.block(c.Body, ";", "done")
	case *For:
		p.put(c.Head(), ";")
		p.loopBody(c.Body)
	case *ArithFor:
		p.put("for ((", Sources([]*Word{c.Init, c.Cond, c.Step}, "; "), "))")
		p.loopBody(c.Body)
	case *Case:
		p.put("case ", c.Word.Source, " in ")
		p.indent++
		for _, arm := range c.Arms {
			p.newline()
			if p.put(Sources(arm.Patterns, " | "), ")"); len(arm.Body) > 0 {
				p.block(arm.Body, "", arm.End)
			} else {
				p.put("\n")
				p.newline()
				p.put(arm.End)
			}
		}
		p.indent--
		p.newline()
		p.put("esac")
	}
}

func (p *printer) loopBody(body []*Stmt) {
	p.newline()
	p.put("do")
	p.block(body, ";", "done")
}

// Head returns the loop's first line.
func (c *For) Head() string {
	return map[bool]string{true: "select ", false: "for "}[c.Select] + c.Name + " in " + Sources(c.Words, " ")
}

func (c *Cond) String() string {
	switch {
	case c.Op == "(":
		return "( " + c.X.String() + " )"
	case c.Op == "!":
		return "! " + c.X.String()
	case c.Y != nil:
		return c.X.String() + " " + c.Op + " " + c.Y.String()
	case c.Right != nil:
		return c.Left.Source + " " + c.Op + " " + c.Right.Source
	}
	return c.Op + " " + c.Left.Source
}
