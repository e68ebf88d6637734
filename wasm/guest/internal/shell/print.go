package shell

import (
	"maps"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/glob"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/escape"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/printf"
)

func (c *call) echo() int {
	args, newline, escapes := c.args, "\n", c.options.on[xpgEcho]
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == "" {
		if c.dialect == asSh && args[0] != "-n" {
			break
		}
		for _, letter := range args[0][1:] {
			if letter == 'n' {
				newline = ""
			} else {
				escapes = letter == 'e'
			}
		}
		args = args[1:]
	}
	for i, arg := range args {
		if i > 0 {
			c.print(" ")
		}
		stopped := false
		if escapes {
			arg, stopped = escape.Decode(arg, escape.Echo)
		}
		if c.print(arg); stopped {
			return 0
		}
	}
	c.print(newline)
	return 0
}

func (c *call) printfBuiltin() int {
	if len(c.args) == 0 {
		return c.badUsage()
	}
	var text strings.Builder
	printer := printf.Printer{Write: c.print, Now: c.now, Errorf: func(format string, args ...any) { c.failf(format, args...) }}
	if c.has('v') {
		if !isReference(c.flags['v']) {
			c.invalidName(c.flags['v'])
			return 2
		}
		printer.Write = func(more string) { text.WriteString(more) }
	}
	ok := printer.Print(c.args[0], c.args[1:])
	if c.has('v') {
		value, _, _ := strings.Cut(text.String(), "\x00")
		ok = c.store(c.locateText(c.flags['v']), value, false) && ok
	}
	return failed(!ok)
}

func (c *call) times() int {
	c.print("0m0.000s 0m0.000s\n0m0.000s 0m0.000s\n")
	return 0
}

func (c *call) help() int {
	names := slices.Sorted(maps.Keys(c.builtins))
	if len(c.args) == 0 {
		c.printf("GNU bash, version %s (%s)\nThese commands are built in. Type `help name' to learn about one.\n\n", version, machine)
		for _, name := range names {
			c.printf(" %s %s\n", name, c.builtins[name].usage)
		}
		return 0
	}
	found := false
	for _, pattern := range c.args {
		if c.builtins[pattern] == nil {
			pattern += "*"
		}
		for _, name := range names {
			if glob.Match(pattern, name, 0) {
				c.describeBuiltin(name)
				found = true
			}
		}
	}
	if !found {
		topic := c.args[len(c.args)-1]
		if isKeyword(topic) {
			return c.unsupported("help on keywords")
		}
		return c.failf("no help topics match `%s'.  Try `help help' or `man -k %[1]s' or `info %[1]s'.", topic)
	}
	return 0
}

func (c *call) describeBuiltin(name string) {
	b := c.builtins[name]
	if c.has('d') {
		c.printf("%s - %s\n", name, b.summary)
		return
	}
	if c.printf("%s: %s\n", name, strings.TrimSpace(name+" "+b.usage)); !c.has('s') {
		c.printf("    %s\n", b.summary)
	}
}
