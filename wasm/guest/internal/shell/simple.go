package shell

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/escape"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/script"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// A command is a simple command after expansion.
type command struct {
	args []string
	// lists holds the name=(...) arguments of declare and its kin, by position
	// from the end, which a prefix such as "command" does not change.
	lists map[int][]item
	stmt  *script.Stmt
	// saved undoes the command's redirections.
	saved *savedFDs
	// final lets a program take over this process.
	final bool
}

func (sh *shell) simple(s *script.Stmt, c *script.Simple) int {
	if sh.options.on[expandAliases] && len(c.Words) > 0 && sh.lineAliases[c.Words[0].Plain()] != "" {
		return sh.aliased(s, c)
	}
	sh.announce(s)
	sh.substituted = false
	var saved savedFDs
	defer saved.restore(sh.p)
	cmd := command{stmt: s, saved: &saved, final: s == sh.last && !s.Negated}
	sh.expandCommand(&cmd, c.Words)
	if len(cmd.args) == 0 {
		return sh.assignOnly(s, c, &saved)
	}
	if len(c.Assigns) > 0 && (sh.options.on[posix] || sh.dialect == asSh) && isSpecial(cmd.args[0]) {
		for _, a := range c.Assigns {
			sh.assign(a)
		}
	} else if len(c.Assigns) > 0 {
		sh.scopes = append(sh.scopes, scope{})
		defer sh.popScope()
		for _, a := range c.Assigns {
			sh.assignTemporary(a)
		}
	}
	if sh.options.on[xtrace] {
		sh.traceCommand(cmd)
	}
	if !sh.redirect(s.Redirs, &saved) {
		return 1
	}
	status := 0
	if f, ok := sh.functions[cmd.args[0]]; ok {
		status = sh.callFunction(cmd.args[0], f, cmd.args[1:])
	} else {
		status = sh.dispatch(cmd)
	}
	sh.lastArg = cmd.args[len(cmd.args)-1]
	return status
}

// isSpecial reports whether POSIX lets assignments before a builtin last.
func isSpecial(name string) bool {
	return slices.Contains(strings.Fields(": . break continue eval exit export readonly return set shift times trap unset"), name)
}

func (sh *shell) traceCommand(cmd command) {
	words := mapped(cmd.args, escape.Trace)
	for i, arg := range cmd.args {
		list, ok := cmd.lists[len(words)-i]
		if !ok {
			continue
		}
		var sources []string
		for _, it := range list {
			source := escape.Plain(it.value)
			if it.keyed {
				source = "[" + escape.Plain(it.key) + "]=" + source
			}
			sources = append(sources, source)
		}
		sh.trace(arg + "(" + strings.Join(sources, " ") + ")")
		words[i] = strings.TrimRight(arg, "+=")
	}
	sh.trace(strings.Join(words, " "))
}

func mapped(texts []string, change func(string) string) []string {
	changed := make([]string, len(texts))
	for i, text := range texts {
		changed[i] = change(text)
	}
	return changed
}

func (sh *shell) assignOnly(s *script.Stmt, c *script.Simple, saved *savedFDs) int {
	for _, a := range c.Assigns {
		if !sh.assign(a) {
			sh.abort()
		}
	}
	sh.lastArg = ""
	switch {
	case !sh.redirect(s.Redirs, saved):
		return 1
	case sh.substituted:
		return sh.status
	}
	return 0
}

func (sh *shell) expandCommand(cmd *command, words []*script.Word) {
	cmd.args = make([]string, 0, len(words))
	var lists map[int][]item
	for _, word := range words {
		a := word.Assign
		switch {
		case a == nil || a.Value != nil && a.Value.Braces:
			cmd.args = sh.appendFields(cmd.args, word)
		case a.Value == nil:
			put(&lists, len(cmd.args), sh.items(a.Elements))
			cmd.args = append(cmd.args, a.Target())
		default:
			cmd.args = append(cmd.args, a.Target()+sh.assigned(a.Value))
		}
	}
	for i, list := range lists {
		put(&cmd.lists, len(cmd.args)-i, list)
	}
}

// aliased runs a command whose first word is an alias.
func (sh *shell) aliased(s *script.Stmt, c *script.Simple) int {
	var sources []string
	for _, a := range c.Assigns {
		sources = append(sources, a.Source)
	}
	outer, words := sh.lineAliases, c.Words
	defer func() { sh.lineAliases = outer }()
	sh.lineAliases = maps.Clone(outer)
	// A blank at the end of an alias lets the next word be one too.
	for more := true; more && len(words) > 0 && outer[words[0].Plain()] != ""; words = words[1:] {
		value := outer[words[0].Plain()]
		delete(sh.lineAliases, words[0].Plain())
		sources, more = append(sources, value), strings.HasSuffix(value, " ")
	}
	parsed := script.Parse(strings.Join(sources, " ")+" "+script.Sources(words, " "), s.Line)
	if parsed.Err != nil {
		return sh.unsupported("an alias that is not a whole command")
	}
	var saved savedFDs
	defer saved.restore(sh.p)
	if !sh.redirect(s.Redirs, &saved) {
		return 1
	}
	sh.list(parsed.Stmts())
	return sh.status
}

// dispatch runs a builtin or a program.
func (sh *shell) dispatch(cmd command) int {
	if b := sh.builtins[cmd.args[0]]; b != nil {
		return sh.runBuiltin(b, cmd)
	}
	name := cmd.args[0]
	file, err := sh.findProgram(name)
	if err != nil {
		return sh.notFound(cmd, err)
	}
	if cmd.final && len(sh.traps) == 0 {
		status, _ := sh.become(file, cmd, sh.environment(file))
		return status
	}
	child := sh.fork()
	child.Env = sh.environment(file)
	if err := child.ExecFile(file, cmd.args); err != nil {
		return sh.cannotExecute(file, err)
	}
	return sh.waitFor(child, cmd.stmt)
}

// become runs a program in place of the shell, which must do nothing after it.
func (sh *shell) become(file string, cmd command, env []string) (status int, ran bool) {
	main, err := sh.p.Replace(file, cmd.args, env)
	if err != nil {
		return sh.cannotExecute(file, err), false
	}
	cmd.saved.keep()
	sh.traps = nil
	return main(sh.p) & 0xff, true
}

func (sh *shell) notFound(cmd command, err error) int {
	name := cmd.args[0]
	if errors.Is(err, vfs.ENOENT) && (!strings.Contains(name, "/") || strings.Contains(path.Dir(name)+"/", "bin/")) {
		sh.p.System.Host.Gap(sandbox.Gap{Kind: sandbox.GapNotFound, What: name})
	}
	const hook = "command_not_found_handle"
	switch handler, handled := sh.functions[hook]; {
	case sh.dialect == asSh && errors.Is(err, vfs.ENOENT):
		sh.errorf("%s: not found", name)
	case strings.Contains(name, "/") || !errors.Is(err, vfs.ENOENT) || sh.get("PATH") == "":
		sh.errorf("%s: %v", name, err)
	case handled:
		sub := sh.subshell()
		delete(sub.functions, hook)
		sh.start(sub, func() { sub.status = sub.callFunction(hook, handler, cmd.args) })
		return sh.p.Wait(sub.p)
	default:
		sh.errorf("%s: command not found", printable(name))
	}
	return proc.FailureStatus(err)
}

// printable quotes a name that has a control character, such as a stray \r.
func printable(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return escape.Single(name)
	}
	return name
}

func (sh *shell) cannotExecute(file string, err error) int {
	switch {
	case errors.Is(err, vfs.EAGAIN):
		sh.cannotFork(err)
	case errors.Is(err, vfs.ENOENT):
		sh.errorf("%s: cannot execute: required file not found", file)
	case errors.Is(err, vfs.ENOEXEC):
		sh.errorf("%s: cannot execute binary file: %v", file, err)
	default:
		head, _ := sh.p.ReadInput(file)
		line, _, _ := strings.Cut(string(head), "\n")
		if shebang, ok := strings.CutPrefix(line, "#!"); ok && strings.TrimSpace(shebang) != "" {
			sh.p.Eprintf("%s: %s: %s: bad interpreter: %v\n", sh.name, file, strings.Fields(shebang)[0], err)
		} else {
			sh.errorf("%s: %v", file, err)
		}
	}
	return proc.FailureStatus(err)
}

// A hashedCommand is a program whose place the shell remembers.
type hashedCommand struct {
	file string
	hits int
}

// findProgram looks a command up on PATH, and remembers where it was.
func (sh *shell) findProgram(name string) (string, error) {
	if name == "" {
		return "", vfs.ENOENT
	}
	known := sh.hashed[name]
	file, err := sh.p.LookPath(cmp.Or(known.file, name), sh.get("PATH"))
	if err != nil && known.file != "" {
		file, err = sh.p.LookPath(name, sh.get("PATH"))
	}
	if err == nil && file != name && sh.options.on[hashall] {
		put(&sh.hashed, name, hashedCommand{file, known.hits + 1})
	}
	return file, err
}
