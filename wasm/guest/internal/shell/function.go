package shell

import (
	"errors"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/script"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// A function is a shell function.
type function struct {
	body               *script.Stmt
	file               string
	aliases            map[string]string
	exported, readonly bool
}

// A frame is a call of a function, of source, or of the script itself.
type frame struct {
	name, file string
	// line is where the call was made.
	line     int
	function bool
}

func (sh *shell) define(c *script.Func) int {
	f := sh.functions[c.Name]
	switch {
	case strings.ContainsAny(c.Name, "$'\"\\"):
		sh.errorf("`%s': not a valid identifier", c.Name)
		return 1
	case f.readonly:
		sh.errorf("%s: readonly function", c.Name)
		return 1
	}
	f.body, f.file, f.aliases = c.Body, sh.file, sh.lineAliases
	if f.file == "" {
		f.file = map[string]string{"c": "environment", "s": "main"}[sh.input]
	}
	put(&sh.functions, c.Name, f)
	return 0
}

func (f function) definition(name string) string {
	return name + " () \n" + script.Definition(f.body) + "\n"
}

func (sh *shell) callFunction(name string, f function, args []string) int {
	defer sh.nest(name)()
	params, loops, aliases := sh.params, sh.loops, sh.lineAliases
	sh.params, sh.loops, sh.lineAliases = args, 0, f.aliases
	sh.scopes = append(sh.scopes, scope{function: true})
	leave := sh.enter(frame{name: name, file: f.file, function: true})
	hidden := sh.hideTraps()
	defer func() {
		sh.restoreTraps(hidden)
		leave()
		sh.popScope()
		sh.params, sh.loops, sh.lineAliases = params, loops, aliases
	}()
	sh.stmt(f.body)
	sh.returning = false
	sh.runTrap(trapReturn)
	return sh.status
}

// enter pushes a frame, until the result is called.
func (sh *shell) enter(f frame) func() {
	file := sh.file
	f.line, sh.file = sh.line, f.file
	sh.frames = append(sh.frames, f)
	return func() { sh.frames, sh.file, sh.line = sh.frames[:len(sh.frames)-1], file, f.line }
}

// findSource returns the file that source, or bash itself, reads for a name.
func (sh *shell) findSource(name string, pathFirst bool) string {
	if name == "-" {
		return "./-"
	}
	if _, err := sh.p.Stat(name); strings.Contains(name, "/") || err == nil && !pathFirst {
		return name
	}
	for dir := range strings.SplitSeq(sh.get("PATH"), ":") {
		if info, err := sh.p.Stat(dir + "/" + name); dir != "" && err == nil && info.Mode.IsRegular() {
			return dir + "/" + name
		}
	}
	return name
}

func (c *call) source() int {
	if len(c.args) == 0 {
		c.failf("filename argument required")
		return c.badUsage()
	}
	file := c.findSource(c.args[0], c.options.on[sourcepath])
	data, err := c.p.ReadInput(file)
	switch {
	case errors.Is(err, vfs.EISDIR):
		return c.failf("%s: is a directory", file)
	case err != nil:
		c.errorf("%s: %v", file, err)
		return 1
	case isBinary(data):
		c.failf("%s: cannot execute binary file", file)
		return 126
	}
	if params := c.params; len(c.args) > 1 {
		c.params = c.args[1:]
		c.paramsSet = false
		defer func() {
			// Outside a function, what the file gave to set stays.
			if !c.paramsSet || c.functionScope() > 0 {
				c.params = params
			}
			c.paramsSet = false
		}()
	}
	defer c.enter(frame{name: "source", file: file})()
	status := c.evaluate(string(data), "", 1)
	c.returning = false
	c.runTrap(trapReturn)
	return status
}

func (c *call) eval() int { return c.evaluate(strings.Join(c.args, " "), "eval", c.line) }

// statusArgument returns the status that exit or return was given.
func (c *call) statusArgument() int {
	args := c.operands()
	if len(args) == 0 {
		return c.status
	}
	n, ok := parseInteger(args[0])
	if !ok {
		c.failf("%s: numeric argument required", args[0])
		return 2
	}
	c.atMostOne(args)
	return int(n & 0xff)
}

func (c *call) atMostOne(args []string) {
	if len(args) > 1 {
		c.failf("too many arguments")
		c.abandon()
	}
}

func (c *call) exitBuiltin() int {
	if c.inTrap == trapExit && len(c.args) == 0 {
		c.exit(c.exitStatus)
	}
	c.exit(c.statusArgument())
	return 0
}

func (c *call) returnBuiltin() int {
	status := c.statusArgument()
	if !slices.ContainsFunc(c.frames, func(f frame) bool { return f.function || f.name == "source" }) {
		c.failf("can only `return' from a function or sourced script")
		return 2
	}
	c.returning = true
	return status
}

// leaveLoop is break and continue.
func (c *call) leaveLoop() int {
	if c.loops == 0 {
		c.failf("only meaningful in a `for', `while', or `until' loop")
		return 0
	}
	n := int64(1)
	if args := c.operands(); len(args) > 0 {
		var ok bool
		if n, ok = parseInteger(args[0]); !ok {
			c.failf("%s: numeric argument required", args[0])
			c.exit(c.status | 128)
		}
		c.atMostOne(args)
	}
	switch count := int(min(n, int64(c.loops))); {
	case n < 1:
		c.breaks = c.loops
		return c.failf("%d: loop count out of range", n)
	case c.verb == "break":
		c.breaks = count
	default:
		c.continues = count
	}
	return 0
}

func (c *call) shift() int {
	n := int64(1)
	if args := c.operands(); len(args) > 0 {
		var ok bool
		if n, ok = parseInteger(args[0]); !ok {
			return c.failf("%s: numeric argument required", args[0])
		}
		c.atMostOne(args)
	}
	switch {
	case n < 0 || n > int64(len(c.params)) && c.options.on[shiftVerbose]:
		return c.failf("%d: shift count out of range", n)
	case n > int64(len(c.params)):
		return 1
	}
	c.params = c.params[n:]
	return 0
}

func (c *call) caller() int {
	n := int64(0)
	if len(c.args) > 0 {
		n, _ = parseInteger(c.args[0])
	}
	i := int64(len(c.frames)) - 1 - n
	switch {
	case n < 0 || i < 0 || i == 0 && len(c.args) > 0:
		return 1
	case i == 0:
		c.printf("%d NULL\n", c.frames[0].line)
	case len(c.args) == 0:
		c.printf("%d %s\n", c.frames[i].line, c.frames[i-1].file)
	default:
		c.printf("%d %s %s\n", c.frames[i].line, c.frames[i-1].name, c.frames[i-1].file)
	}
	return 0
}
