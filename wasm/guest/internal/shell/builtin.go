package shell

import (
	"bytes"
	"fmt"
	"strings"
)

// A builtin is a command that the shell runs itself.
type builtin struct {
	run func(*call) int
	// options is in the form of getopts, or rawArgs.
	options        string
	usage, summary string
}

// rawArgs marks a builtin that reads its arguments itself.
const rawArgs = "*"

// A call is one run of a builtin.
type call struct {
	*shell
	builtin *builtin
	// verb is the name by which the builtin was called.
	verb string
	// args are what follows the options.
	args  []string
	flags map[byte]string
	cmd   command

	out        []byte
	writeError error
}

func (sh *shell) runBuiltin(b *builtin, cmd command) int {
	c := &call{shell: sh, builtin: b, verb: cmd.args[0], args: cmd.args[1:], cmd: cmd}
	status, ok := 2, true
	if b.options != rawArgs {
		ok = c.parseOptions()
	}
	if ok {
		status = b.run(c)
	}
	if c.flush(); c.writeError != nil {
		return c.failf("write error: %v", c.writeError)
	}
	return status
}

func (c *call) parseOptions() bool {
	for len(c.args) > 0 && len(c.args[0]) > 1 && c.args[0][0] == '-' {
		letters := c.args[0][1:]
		if c.args = c.args[1:]; letters == "-" {
			break
		} else if letters == "-help" {
			c.describeBuiltin(c.verb)
			return false
		}
		for letters != "" {
			letter, value := letters[0], ""
			letters = letters[1:]
			switch i := strings.IndexByte(c.builtin.options, letter); {
			case i < 0 || letter == ':':
				c.invalidOption("-" + string(letter))
				return false
			case !strings.HasPrefix(c.builtin.options[i+1:], ":"):
			case letters != "":
				value, letters = letters, ""
			case len(c.args) > 0:
				value, c.args = c.args[0], c.args[1:]
			default:
				c.failf("-%c: option requires an argument", letter)
				c.badUsage()
				return false
			}
			put(&c.flags, letter, value)
		}
	}
	return true
}

func (c *call) has(letter byte) bool {
	_, ok := c.flags[letter]
	return ok
}

// operands returns the arguments of a builtin that has no options.
func (c *call) operands() []string {
	if len(c.args) > 0 && c.args[0] == "--" {
		return c.args[1:]
	}
	return c.args
}

func (c *call) print(text string) {
	const bufferSize = 32 << 10
	if c.out = append(c.out, text...); len(c.out) > bufferSize {
		c.flush()
	}
}

func (c *call) printf(format string, args ...any) { c.print(fmt.Sprintf(format, args...)) }

func (c *call) flush() {
	if c.writeError == nil {
		c.writeError = c.write(1, string(c.out))
	}
	c.out = c.out[:0]
}

// failf reports an error under the builtin's name, and returns status 1.
func (c *call) failf(format string, args ...any) int {
	// Bash's output is buffered by the line.
	if n := bytes.LastIndexByte(c.out, '\n') + 1; n > 0 {
		rest := string(c.out[n:])
		c.out = c.out[:n]
		c.flush()
		c.print(rest)
	}
	c.errorf("%s: %s", c.verb, fmt.Sprintf(format, args...))
	return 1
}

func (c *call) badUsage() int {
	c.p.Eprintf("%s: usage: %s\n", c.verb, strings.TrimSpace(c.verb+" "+c.builtin.usage))
	return 2
}

func (c *call) invalidOption(option string) int {
	c.failf("%s: invalid option", option)
	return c.badUsage()
}

func (c *call) invalidName(name string) int { return c.failf("`%s': not a valid identifier", name) }

func newBuiltins() map[string]*builtin {
	table := map[string]*builtin{}
	add := func(names string, run func(*call) int, options, usage, summary string) {
		for name := range strings.FieldsSeq(names) {
			table[name] = &builtin{run, options, usage, summary}
		}
	}
	lacking := func(c *call) int { return c.unsupported("the builtin " + c.verb) }
	add(": true", func(*call) int { return 0 }, rawArgs, "", "Do nothing, and succeed.")
	add("false", func(*call) int { return 1 }, rawArgs, "", "Do nothing, and fail.")
	add(". source", (*call).source, "", "filename [arguments]", "Run a file's commands in this shell.")
	add("[", (*call).testBuiltin, rawArgs, "arg... ]", "Test files, strings or numbers.")
	add("test", (*call).testBuiltin, rawArgs, "[expr]", "Test files, strings or numbers.")
	add("alias", (*call).alias, "p", "[-p] [name[=value] ... ]", "Set or show aliases.")
	add("bg fg suspend", (*call).needsTerminal, rawArgs, "[job_spec]", "Move a job; this needs a terminal.")
	add("bind complete compopt fc enable", lacking, rawArgs, "[arg ...]", "Not supported in this sandbox.")
	add("break", (*call).leaveLoop, rawArgs, "[n]", "Leave n loops.")
	add("builtin", (*call).builtinBuiltin, "", "[shell-builtin [arg ...]]", "Run a builtin, and not a function of its name.")
	add("caller", (*call).caller, "", "[expr]", "Show where the current function was called.")
	add("cd", (*call).cd, "LPe", "[-L|[-P [-e]] [-@]] [dir]", "Change the working directory.")
	add("command", (*call).commandBuiltin, "pvV", "[-pVv] command [arg ...]", "Run or describe a command, passing over functions.")
	add("compgen", (*call).compgen, "abcdefkvA:W:P:S:G:", "[-abcdefkv] [-A action] [-G globpat] [-W wordlist] [-P prefix] [-S suffix] [word]", "List the names that start with a word.")
	add("continue", (*call).leaveLoop, rawArgs, "[n]", "Start the next round of the nth loop.")
	add("declare typeset", (*call).declare, rawArgs, "[-aAfFgiIlnrtux] [name[=value] ...] or declare -p [-aAfFilnrtux] [name ...]", "Set or show variables and their attributes.")
	add("dirs", (*call).dirsBuiltin, rawArgs, "[-clpv] [+N] [-N]", "Show the directory stack.")
	add("disown", (*call).disown, "ahr", "[-h] [-ar] [jobspec ... | pid ...]", "Forget jobs.")
	add("echo", (*call).echo, rawArgs, "[-neE] [arg ...]", "Print the arguments; -n omits the newline, and -e reads escapes.")
	add("eval", (*call).eval, "", "[arg ...]", "Run the arguments as commands.")
	add("exec", (*call).exec, "cla:", "[-cl] [-a name] [command [argument ...]] [redirection ...]", "Replace the shell, or redirect it for good.")
	add("exit", (*call).exitBuiltin, rawArgs, "[n]", "End the shell with status n.")
	add("export", (*call).declare, rawArgs, "[-fn] [name[=value] ...] or export -p", "Pass variables on to programs.")
	add("getopts", (*call).getopts, "", "optstring name [arg ...]", "Read the next option.")
	add("hash", (*call).hash, "dlp:rt", "[-lr] [-p pathname] [-dt] [name ...]", "Remember or show where programs are.")
	add("help", (*call).help, "dms", "[-dms] [pattern ...]", "Describe builtins.")
	add("history", func(*call) int { return 0 }, "acd:nrw", "[-c] [-d offset] [n]", "Show the history, which is empty in a script.")
	add("jobs", (*call).jobsBuiltin, "lnprs", "[-lnprs] [jobspec ...] or jobs -x command [args]", "List background jobs.")
	add("kill", (*call).kill, rawArgs, "[-s sigspec | -n signum | -sigspec] pid | jobspec ... or kill -l [sigspec]", "Send a signal.")
	add("let", (*call).let, rawArgs, "arg [arg ...]", "Evaluate arithmetic.")
	add("local", (*call).declare, rawArgs, "[option] name[=value] ...", "Make variables that last until the function returns.")
	add("logout", func(c *call) int { return c.failf("not login shell: use `exit'") }, rawArgs, "[n]", "End a login shell.")
	add("mapfile readarray", (*call).mapfile, "d:n:O:s:tu:C:c:", "[-d delim] [-n count] [-O origin] [-s count] [-t] [-u fd] [-C callback] [-c quantum] [array]", "Read lines into an array.")
	add("popd", (*call).popd, rawArgs, "[-n] [+N | -N]", "Take a directory off the stack.")
	add("printf", (*call).printfBuiltin, "v:", "[-v var] format [arguments]", "Print the arguments in a format.")
	add("pushd", (*call).pushd, rawArgs, "[-n] [+N | -N | dir]", "Put a directory on the stack, and go there.")
	add("pwd", (*call).pwd, "LP", "[-LP]", "Print the working directory.")
	add("read", (*call).read, "ersa:d:i:n:N:p:t:u:", "[-ers] [-a array] [-d delim] [-i text] [-n nchars] [-N nchars] [-p prompt] [-t timeout] [-u fd] [name ...]", "Read a line, and split it into variables.")
	add("readonly", (*call).declare, rawArgs, "[-aAf] [name[=value] ...] or readonly -p", "Forbid changes to variables.")
	add("return", (*call).returnBuiltin, rawArgs, "[n]", "Leave a function or a sourced file with status n.")
	add("set", (*call).setBuiltin, rawArgs, "[-abefhkmnptuvxBCEHPT] [-o option-name] [--] [-] [arg ...]", "Set options and positional parameters.")
	add("shift", (*call).shift, rawArgs, "[n]", "Drop the first n positional parameters.")
	add("shopt", (*call).shopt, "opqsu", "[-pqsu] [-o] [optname ...]", "Set or show options.")
	add("times", (*call).times, "", "", "Show the processor time used.")
	add("trap", (*call).trap, "lp", "[-lp] [[arg] signal_spec ...]", "Run commands on a signal, or on EXIT, ERR, RETURN or DEBUG.")
	add("type", (*call).typeBuiltin, "afptP", "[-afptP] name [name ...]", "Say what a command name stands for.")
	add("ulimit", (*call).ulimit, "SHa"+limitLetters, "[-SHabcdefiklmnpqrstuvxPRT] [limit]", "Show or note resource limits.")
	add("umask", (*call).umask, "pS", "[-p] [-S] [mode]", "Set or show the permissions that new files lack.")
	add("unalias", (*call).unalias, "a", "[-a] name [name ...]", "Remove aliases.")
	add("unset", (*call).unset, "fvn", "[-f] [-v] [-n] [name ...]", "Remove variables or functions.")
	add("wait", (*call).wait, "fnp:", "[-fn] [-p var] [id ...]", "Wait for jobs, and return their status.")
	return table
}
