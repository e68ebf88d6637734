package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/glob"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/script"
)

// interrupted reports whether break, continue or return is under way.
func (sh *shell) interrupted() bool { return sh.returning || sh.breaks > 0 || sh.continues > 0 }

func (sh *shell) list(stmts []*script.Stmt) {
	for _, s := range stmts {
		if sh.interrupted() || sh.options.on[noexec] {
			return
		}
		if s.Background {
			sh.background(s)
		} else {
			sh.stmt(s)
		}
	}
}

// test runs statements whose failure is no error, and reports their success.
func (sh *shell) test(stmts ...*script.Stmt) bool {
	sh.lenient++
	sh.list(stmts)
	sh.lenient--
	return sh.status == 0
}

// stmt runs a statement in the foreground.
func (sh *shell) stmt(s *script.Stmt) {
	sh.p.Yield()
	sh.line = s.Line
	trapped := len(sh.traps) > 0 && sh.traps[trapErr] != ""
	if s.Negated {
		sh.lenient++
	}
	own := sh.redirected(s)
	if _, piped := s.Cmd.(*script.Pipeline); own && !piped {
		sh.pipeStatus = append(sh.pipeStatus[:0], sh.status)
	}
	switch {
	case s.Negated:
		if sh.lenient--; !sh.returning {
			sh.status = failed(sh.status == 0)
		}
	case own && sh.status != 0 && sh.lenient == 0 && !sh.interrupted() && s != sh.quiet:
		if sh.line = s.Line; trapped {
			sh.runTrap(trapErr)
		}
		if sh.options.on[errexit] && !sh.returning {
			sh.exit(sh.status)
		}
	}
	sh.runPendingTraps()
}

// redirected runs a statement's command. It reports whether the status is the
// command's own, and not just that of the last one inside it.
func (sh *shell) redirected(s *script.Stmt) (own bool) {
	defer sh.closePipes(len(sh.pipes))
	if simple, ok := s.Cmd.(*script.Simple); ok {
		sh.status = sh.simple(s, simple)
		return true
	}
	if len(s.Redirs) > 0 {
		var saved savedFDs
		defer saved.restore(sh.p)
		if sh.line = s.Redirs[0].Line; !sh.redirect(s.Redirs, &saved) {
			sh.status = 1
			return true
		}
		sh.line = s.Line
	}
	return sh.compound(s)
}

func (sh *shell) compound(s *script.Stmt) (own bool) {
	switch c := s.Cmd.(type) {
	case *script.Pipeline:
		sh.status = sh.pipeline(c.Stages)
		return true
	case *script.ArithCmd:
		sh.announce(s)
		value, ok := sh.arithmeticCommand(c.Expr)
		sh.status = failed(!ok || value == 0)
		return true
	case *script.Cond:
		sh.announce(s)
		sh.status = sh.condition(c)
		return true
	case *script.Group:
		if c.Subshell {
			sh.status = sh.parentheses(s, c.Body)
			return true
		}
		sh.list(c.Body)
	case *script.AndOr:
		if sh.test(c.Left) == c.And && !sh.interrupted() {
			sh.stmt(c.Right)
		}
	case *script.If:
		sh.ifClause(c)
	case *script.While:
		sh.loop(c.Body, func() bool { return sh.test(c.Cond...) != c.Until })
	case *script.For:
		sh.forClause(c)
	case *script.ArithFor:
		sh.arithmeticFor(c)
	case *script.Case:
		sh.caseClause(c)
	case *script.Func:
		sh.status = sh.define(c)
	case *script.Time:
		sh.timed(c)
	case *script.Coproc:
		sh.coproc(s, c)
	}
	return false
}

func (sh *shell) parentheses(s *script.Stmt, body []*script.Stmt) int {
	if s == sh.last && !s.Negated && len(sh.traps) == 0 && sh.forked {
		sh.loops = 0
		sh.finish(body)
		return sh.status
	}
	sub := sh.subshell()
	sub.loops = 0
	sh.start(sub, func() { sub.finish(body) })
	status := sh.waitFor(sub.p, s)
	sh.blame(s)
	return status
}

// blame sets $BASH_COMMAND for a command that ran in a subshell.
func (sh *shell) blame(s *script.Stmt) {
	if sh.inTrap == noTrap {
		sh.command = s
	}
}

func (sh *shell) ifClause(c *script.If) {
	switch holds := sh.test(c.Cond...); {
	case sh.interrupted():
	case holds:
		sh.list(c.Then)
	case c.Else == nil:
		sh.status = 0
	default:
		sh.list(c.Else)
	}
}

// loop runs body for as long as next allows.
func (sh *shell) loop(body []*script.Stmt, next func() bool) {
	status := 0
	sh.loops++
	for {
		sh.p.Yield()
		more := next()
		if !more && !sh.interrupted() {
			break
		}
		sh.list(body)
		status = sh.status
		if sh.continues == 1 {
			sh.continues = 0
		}
		if sh.interrupted() || sh.options.on[noexec] {
			sh.breaks, sh.continues = max(0, sh.breaks-1), max(0, sh.continues-1)
			break
		}
	}
	sh.loops--
	sh.status = status
}

func (sh *shell) forClause(c *script.For) {
	if !script.IsName(c.Name) {
		sh.errorf("`%s': not a valid identifier", c.Name)
		sh.status = 1
		return
	}
	items, ok := sh.fields(c.Words...), true
	if c.Select {
		sh.selectClause(c, items)
		return
	}
	sh.loop(c.Body, func() bool {
		if len(items) == 0 {
			return false
		}
		if sh.announceHead(c.Head); sh.options.on[xtrace] {
			sh.trace(c.Head())
		}
		if v := sh.find(c.Name); v.is(attrNameref) {
			sh.writable(c.Name).setText(items[0])
		} else {
			ok = sh.set(c.Name, items[0])
		}
		items = items[1:]
		return ok
	})
	if !ok {
		sh.status = 1
	}
}

func (sh *shell) selectClause(c *script.For, items []string) {
	show, more := true, true
	sh.loop(c.Body, func() bool {
		for len(items) > 0 {
			for i := 0; show && i < len(items); i++ {
				sh.p.Eprintf("%d) %s\n", i+1, items[i])
			}
			sh.p.Eprintf("%s", cmp.Or(sh.get("PS3"), "#? "))
			var reply string
			if reply, more = sh.readRecord(0, '\n'); !more {
				_ = sh.write(1, "\n")
				return false
			}
			reply = strings.TrimSuffix(reply, "\n")
			if show = reply == ""; show {
				continue
			}
			choice := ""
			if n, ok := parseInteger(reply); ok && n >= 1 && n <= int64(len(items)) {
				choice = items[n-1]
			}
			return sh.set("REPLY", reply) && sh.set(c.Name, choice)
		}
		return false
	})
	if !more {
		sh.status = 1
	}
}

func (sh *shell) arithmeticFor(c *script.ArithFor) {
	before, ok := c.Init, true
	evaluate := func(w *script.Word) (int64, bool) {
		sh.announceHead(func() string { return "((" + w.Source + "))" })
		return sh.arithmeticCommand(w)
	}
	sh.loop(c.Body, func() bool {
		var value int64
		if _, ok = evaluate(before); ok {
			value, ok = evaluate(c.Cond)
		}
		before = c.Step
		return value != 0
	})
	if !ok {
		sh.status = 1
	}
}

func (sh *shell) caseClause(c *script.Case) {
	sh.announceHead(func() string { return "case " + c.Word.Source + " in " })
	if sh.options.on[xtrace] {
		sh.trace("case " + c.Word.Source + " in")
	}
	subject, status, falling := sh.text(c.Word), 0, false
	matches := func(pattern *script.Word) bool {
		return glob.Match(sh.pattern(pattern), subject, sh.matchFlags())
	}
	for _, arm := range c.Arms {
		if !falling && !slices.ContainsFunc(arm.Patterns, matches) {
			continue
		}
		if sh.list(arm.Body); len(arm.Body) > 0 {
			status = sh.status
		}
		if falling = arm.End == ";&"; arm.End == ";;" || sh.interrupted() {
			break
		}
	}
	sh.status = status
}

// announce is called before a command that the DEBUG trap sees.
func (sh *shell) announce(s *script.Stmt) {
	if sh.inTrap == noTrap {
		sh.command = s
		sh.runTrap(trapDebug)
	}
}

// announceHead is announce for the head of a for or a case.
func (sh *shell) announceHead(head func() string) {
	if len(sh.traps) > 0 {
		sh.announce(&script.Stmt{Cmd: &script.Simple{Words: []*script.Word{{Source: head()}}}})
	}
}

// trace prints a line for set -x.
func (sh *shell) trace(line string) {
	prompt := sh.get("PS4")
	if strings.ContainsAny(prompt, "$`\\") {
		status, substituted := sh.status, sh.substituted
		sh.options.on[xtrace] = false
		prompt = sh.prompt(prompt)
		sh.options.on[xtrace], sh.status, sh.substituted = true, status, substituted
	}
	_, size := utf8.DecodeRuneInString(prompt)
	fd, err := strconv.Atoi(sh.get("BASH_XTRACEFD"))
	if err != nil {
		fd = 2
	}
	_ = sh.write(fd, strings.Repeat(prompt[:size], sh.tracing)+prompt+line+"\n")
}

// write writes to a descriptor with no buffer.
func (sh *shell) write(fd int, text string) error {
	if text == "" {
		return nil
	}
	f, err := sh.p.File(fd)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = f.Write([]byte(text))
	return err
}
