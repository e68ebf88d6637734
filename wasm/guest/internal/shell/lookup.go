package shell

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/escape"
)

const keywords = "if then else elif fi case esac for select while until do done in function time { } ! [[ ]] coproc"

func isKeyword(name string) bool { return slices.Contains(strings.Fields(keywords), name) }

// A meaning is one thing that a command name stands for.
type meaning struct {
	// kind is what type -t prints, brief what command -v does, and full what
	// follows "NAME is ".
	kind, brief, full string
}

// meanings returns what a name stands for, the one that counts first.
func (c *call) meanings(name string) (all []meaning) {
	if value, ok := c.aliases[name]; ok && c.options.on[expandAliases] {
		all = append(all, meaning{"alias", "alias " + name + "=" + escape.Plain(value), "aliased to `" + value + "'"})
	}
	if isKeyword(name) {
		all = append(all, meaning{"keyword", name, "a shell keyword"})
	}
	if f, ok := c.functions[name]; ok && !c.has('f') {
		all = append(all, meaning{"function", name, "a function\n" + strings.TrimSuffix(f.definition(name), "\n")})
	}
	if c.builtins[name] != nil {
		all = append(all, meaning{"builtin", name, "a shell builtin"})
	}
	if c.has('P') {
		all = nil
	}
	if known, ok := c.hashed[name]; ok && !c.has('a') {
		return append(all, meaning{"file", known.file, "hashed (" + known.file + ")"})
	}
	for dir := range strings.SplitSeq(c.get("PATH"), ":") {
		if file, err := c.p.LookPath(name, dir); err == nil {
			if all = append(all, meaning{"file", file, file}); file == name || !c.has('a') {
				break
			}
		}
	}
	// Failing that, bash names a file that it could not run.
	if file := c.findSource(name, true); len(all) == 0 && file != name && !c.has('a') {
		return []meaning{{"file", file, file}}
	}
	return all
}

func (c *call) typeBuiltin() (status int) {
	for _, name := range c.args {
		all := c.meanings(name)
		if len(all) == 0 {
			if status = 1; !c.has('t') && !c.has('p') && !c.has('P') {
				c.failf("%s: not found", name)
			}
		} else if !c.has('a') {
			all = all[:1]
		}
		for _, m := range all {
			switch {
			case c.has('t'):
				c.print(m.kind + "\n")
			case !c.has('p') && !c.has('P'):
				c.printf("%s is %s\n", name, m.full)
			case m.kind == "file":
				c.print(m.brief + "\n")
			}
		}
	}
	return status
}

func (c *call) commandBuiltin() int {
	if len(c.args) == 0 {
		return 0
	}
	if c.has('p') {
		c.scopes = append(c.scopes, scope{vars: map[string]*variable{"PATH": {set: true, text: "/bin:/usr/bin"}}})
		c.hashed = nil
		defer c.popScope()
	}
	if !c.has('v') && !c.has('V') {
		c.cmd.args = c.args
		return c.dispatch(c.cmd)
	}
	status := 1
	for _, name := range c.args {
		switch all := c.meanings(name); {
		case len(all) > 0 && c.has('V'):
			status = 0
			c.printf("%s is %s\n", name, all[0].full)
		case len(all) > 0:
			status = 0
			c.print(all[0].brief + "\n")
		case c.has('V'):
			c.failf("%s: not found", name)
		}
	}
	return status
}

func (c *call) builtinBuiltin() int {
	if len(c.args) == 0 {
		return 0
	}
	b := c.builtins[c.args[0]]
	if b == nil {
		return c.failf("%s: not a shell builtin", c.args[0])
	}
	c.cmd.args = c.args
	return c.runBuiltin(b, c.cmd)
}

func (c *call) exec() int {
	if len(c.args) == 0 {
		c.cmd.saved.keep()
		return 0
	}
	c.cmd.args = slices.Clone(c.args)
	status, ran := 0, false
	switch file, err := c.findProgram(c.args[0]); {
	case err != nil && strings.Contains(c.args[0], "/"):
		c.errorf("%s: %v", path.Clean(c.p.Abs(c.args[0])), err)
		status = proc.FailureStatus(err)
	case err != nil:
		c.p.System.Host.Gap(sandbox.Gap{Kind: sandbox.GapNotFound, What: c.args[0]})
		c.failf("%s: not found", c.args[0])
		status = 127
	case c.has('c'):
		status, ran = c.become(file, c.cmd, nil)
	default:
		c.cmd.args[0] = cmp.Or(c.flags['a'], c.args[0])
		status, ran = c.become(file, c.cmd, c.environment(file))
	}
	if ran || !c.options.on[execfail] {
		c.exit(status)
	}
	return status
}

func (c *call) hash() (status int) {
	if c.has('r') {
		c.hashed = nil
	} else if len(c.args) == 0 {
		c.listHashed()
	}
	for _, name := range c.args {
		known, ok := c.hashed[name]
		switch _, isFunction := c.functions[name]; {
		case c.has('p'):
			put(&c.hashed, name, hashedCommand{file: c.flags['p']})
		case !ok && (c.has('d') || c.has('t')):
			status = c.failf("%s: not found", name)
		case c.has('d'):
			delete(c.hashed, name)
		case c.has('t') && len(c.args) > 1:
			c.printf("%s\t%s\n", name, known.file)
		case c.has('t'):
			c.print(known.file + "\n")
		case c.builtins[name] == nil && !isFunction && !strings.Contains(name, "/"):
			if file, err := c.p.LookPath(name, c.get("PATH")); err == nil {
				put(&c.hashed, name, hashedCommand{file: file})
			} else {
				status = c.failf("%s: not found", name)
			}
		}
	}
	return status
}

func (c *call) listHashed() {
	if len(c.hashed) == 0 {
		c.print("hash: hash table empty\n")
	} else if !c.has('l') {
		c.print("hits\tcommand\n")
	}
	for _, name := range slices.Sorted(maps.Keys(c.hashed)) {
		if known := c.hashed[name]; c.has('l') {
			c.printf("builtin hash -p %s %s\n", known.file, name)
		} else {
			c.printf("%4d\t%s\n", known.hits, known.file)
		}
	}
}

func (c *call) alias() (status int) {
	args := c.args
	if len(args) == 0 {
		args = slices.Sorted(maps.Keys(c.aliases))
	}
	for _, arg := range args {
		name, value, defining := strings.Cut(arg, "=")
		switch old, ok := c.aliases[name]; {
		case defining && (name == "" || strings.ContainsAny(name, " \t\n/$`'\"\\|&;()<>")):
			status = c.failf("`%s': invalid alias name", name)
		case defining:
			c.aliases = maps.Clone(c.aliases)
			put(&c.aliases, name, value)
		case ok:
			c.printf("alias %s=%s\n", name, escape.Plain(old))
		default:
			status = c.failf("%s: not found", name)
		}
	}
	return status
}

func (c *call) unalias() (status int) {
	if c.has('a') {
		c.aliases = nil
	} else if len(c.args) == 0 {
		return c.badUsage()
	}
	c.aliases = maps.Clone(c.aliases)
	for _, name := range c.args {
		if _, ok := c.aliases[name]; !ok {
			status = c.failf("%s: not found", name)
		}
		delete(c.aliases, name)
	}
	return status
}
