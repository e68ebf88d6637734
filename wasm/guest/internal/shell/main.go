package shell

import (
	"bytes"
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/script"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

const (
	version = "5.2.15(1)-release"
	machine = "x86_64-pc-linux-gnu"
	// defaultPath is bash's own, for an environment without PATH.
	defaultPath = "/usr/local/bin:/usr/local/sbin:/usr/bin:/usr/sbin:/bin:/sbin:."
)

func newShell(p *proc.Proc, builtins map[string]*builtin, d dialect) *shell {
	sh := &shell{p: p, state: state{
		builtins: builtins, dialect: d, name: p.Args[0], lastArg: p.Args[0], pid: p.PID,
		owner: new(byte), scopes: []scope{{vars: make(map[string]*variable, 64)}},
		options: defaultOptions(d), started: time.Now(), stdin: p.FD(0),
	}}
	sh.importEnvironment()
	return sh
}

// main is the programs bash and sh.
func (sh *shell) main() int {
	args := sh.invocation(sh.p.Args[1:])
	switch {
	case sh.input == "c" && len(args) == 0:
		sh.p.Fatalf(2, "-c: option requires an argument")
	case sh.input == "c":
		if len(args) > 1 {
			sh.name, sh.params = args[1], args[2:]
		}
		sh.set("BASH_EXECUTION_STRING", args[0])
		return sh.live(func() { sh.runScript(script.Parse(args[0], 1), "-c") })
	case sh.input == "s" || len(args) == 0:
		sh.input, sh.params = "s", args
		return sh.live(sh.runInput)
	}
	text := sh.readScript(args[0])
	sh.name, sh.file, sh.params = args[0], args[0], args[1:]
	sh.frames = []frame{{name: "main", file: sh.file}}
	return sh.live(func() { sh.runScript(script.Parse(text, 1), "") })
}

const invocationUsage = "Usage:\t%s [GNU long option] [option] ...\n\t%[1]s [GNU long option] [option] script-file ...\n"

// invocation applies the options of the command line, and returns the rest.
func (sh *shell) invocation(args []string) []string {
	badOption := func(option string) {
		sh.p.Gap("bash " + option)
		sh.p.Errorf("%s: invalid option", option)
		sh.p.Eprintf(invocationUsage, sh.name)
		sh.p.Exit(2)
	}
	for len(args) > 0 && args[0] != "" && (args[0][0] == '-' || args[0][0] == '+') {
		arg := args[0]
		args = args[1:]
		switch arg {
		case "-", "--":
			return args
		case "--version":
			sh.p.Printf("GNU bash, version %s (%s)\nThis is the mirrorbox sandbox's own shell, which follows that version.\n", version, machine)
			sh.p.Exit(0)
		case "--help":
			sh.p.Printf("GNU bash, version %s-(%s)\n", version, machine)
			sh.p.Printf(invocationUsage+"Shell options:\n\t-ls or -c command or -O shopt_option\n\t-aefhnuvxBCEPT or -o option\n", sh.name)
			sh.p.Exit(0)
		case "--norc", "--noprofile", "--noediting", "--login":
			continue
		case "--posix", "--verbose":
			sh.setOption(arg[2:], false, true)
			continue
		}
		for _, letter := range []byte(arg[1:]) {
			name := optionNamed(letter)
			switch {
			case letter == '-':
				badOption(arg)
			case letter == 'c' || letter == 's':
				sh.input = string(letter)
				continue
			case letter == 'l':
				continue
			case letter == 'i':
				// There is no terminal, so little else would change.
				sh.options.on[expandAliases] = true
				continue
			case (letter == 'o' || letter == 'O') && len(args) > 0:
				name, args = args[0], args[1:]
			case name == "":
				badOption(arg[:1] + string(letter))
			}
			if known, ok := sh.setOption(name, letter == 'O', arg[0] == '-'); !known {
				sh.p.Fatalf(2, "line 0: %s: %s: invalid option name", sh.name, name)
			} else if !ok {
				sh.p.Exit(2)
			}
		}
	}
	return args
}

func (sh *shell) readScript(name string) string {
	data, err := sh.p.ReadInput(sh.findSource(name, false))
	switch {
	case err != nil && sh.dialect == asSh:
		sh.p.Fatalf(2, "0: cannot open %s: %s", name, strings.TrimSuffix(err.Error(), " or directory"))
	case errors.Is(err, vfs.EISDIR):
		sh.p.Eprintf("%s: %[1]s: %v\n", name, err)
		sh.p.Exit(126)
	case err != nil:
		sh.p.Errorf("%s: %v", name, err)
		sh.p.Exit(proc.FailureStatus(err))
	case isBinary(data):
		sh.p.Eprintf("%s: %[1]s: cannot execute binary file\n", name)
		sh.p.Exit(126)
	}
	return string(data)
}

func isBinary(data []byte) bool {
	line, _, _ := bytes.Cut(data[:min(len(data), 80)], []byte("\n"))
	return bytes.IndexByte(line, 0) >= 0
}

// runInput runs standard input. It reads no further than each command's end,
// since the command may read what follows.
func (sh *shell) runInput() {
	text, first := "", 1
	for more := true; more; {
		var line string
		line, more = sh.readRecord(0, '\n')
		if text += line; more && strings.HasSuffix(line, "\\\n") {
			continue
		}
		parsed := script.Parse(text, first)
		if more && (parsed.Warning != nil || parsed.Err != nil && parsed.Err.Incomplete) {
			continue
		}
		if !sh.runScript(parsed, "") {
			return
		}
		text, first = "", first+strings.Count(text, "\n")
	}
}

// runScript runs the lines before any syntax error, and reports whether there
// was none. The origin names the text in messages.
func (sh *shell) runScript(parsed *script.Script, origin string) bool {
	for i, line := range parsed.Lines {
		final := i == len(parsed.Lines)-1 && parsed.Err == nil
		if line.Extglob != nil && !sh.options.on[extglob] {
			return sh.syntaxError(line.Extglob, origin)
		}
		if final && parsed.Warning != nil {
			sh.line = parsed.Warning.Line
			sh.errorf("%s", parsed.Warning.Message)
		}
		if final && origin == "-c" {
			sh.last = line.Stmts[len(line.Stmts)-1]
		}
		if sh.options.on[verbose] {
			sh.p.Eprintf("%s", line.Source)
		}
		sh.lineAliases = sh.aliases
		if !sh.attempt(func() { sh.list(line.Stmts) }) {
			sh.aborted()
		}
		if sh.interrupted() {
			return true
		}
	}
	return parsed.Err == nil || sh.syntaxError(parsed.Err, origin)
}

// aborted follows an error that dropped the rest of a line.
func (sh *shell) aborted() {
	if sh.dialect == asSh {
		sh.exit(2)
	}
	if sh.options.on[errexit] && sh.lenient == 0 {
		sh.exit(1)
	}
}

func (sh *shell) syntaxError(err *script.Error, origin string) bool {
	if err.Unsupported != "" {
		sh.p.Gap("bash " + err.Unsupported)
	}
	where := cmp.Or(sh.file, sh.name)
	if origin != "" {
		where += ": " + origin
	}
	sh.p.Eprintf("%s: line %d: %s\n", where, err.Line, err.Message)
	if err.Quote != "" {
		sh.p.Eprintf("%s: line %d: `%s'\n", where, err.Line, err.Quote)
	}
	sh.status = 2 - failed(err.InList)
	return false
}

// evaluate runs text as commands of this shell.
func (sh *shell) evaluate(text, origin string, line int) int {
	defer sh.nest(cmp.Or(origin, "source"))()
	parsed := script.Parse(text, line)
	if len(parsed.Lines) == 0 {
		sh.status = 0
	}
	outerLine, aliases := sh.line, sh.lineAliases
	sh.tracing++
	defer func() { sh.line, sh.lineAliases, sh.tracing = outerLine, aliases, sh.tracing-1 }()
	sh.runScript(parsed, origin)
	return sh.status
}
