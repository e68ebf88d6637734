package misc

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/size"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

func env(p *proc.Proc) int {
	var split, unset []string
	var dir string
	var empty, nul bool
	opts := launcher(p, "[OPTION]... [NAME=VALUE]... [COMMAND [ARG]...]", "Run COMMAND in a changed environment, or print it.")
	opts.Bool(&empty, "i,ignore-environment", "start with an empty environment")
	opts.Func("u,unset", "NAME", "remove a variable", func(name string) { unset = append(unset, name) })
	opts.String(&dir, "C,chdir", "DIR", "change to DIR first")
	opts.Bool(&nul, "0,null", "end each line with NUL")
	opts.Func("S,split-string", "TEXT", "split TEXT into arguments, as a #! line needs", func(text string) { split = splitWords(p, text) })
	operands := opts.Parse()
	if split != nil {
		// What followed -S is only known to be an operand once the text is in its place.
		operands = opts.ParseArgs(slices.Concat(split, operands))
	}
	if len(operands) > 0 && operands[0] == "-" {
		empty, operands = true, operands[1:]
	}
	p.Env = slices.DeleteFunc(slices.Clone(p.Env), func(pair string) bool {
		return empty || slices.Contains(unset, variableName(pair))
	})
	for ; len(operands) > 0 && strings.Contains(operands[0], "="); operands = operands[1:] {
		pair := operands[0]
		if i := slices.IndexFunc(p.Env, func(old string) bool { return variableName(old) == variableName(pair) }); i >= 0 {
			p.Env[i] = pair
		} else {
			p.Env = append(p.Env, pair)
		}
	}
	switch {
	case len(operands) == 0 && dir != "":
		opts.Usagef("must specify command with --chdir (-C)")
	case len(operands) == 0:
		printAll(p, p.Env, nul)
		return 0
	case dir != "":
		changeDir(p, dir)
	}
	err := p.Become(operands)
	p.Errorf("%s: %v", quote.Locale(operands[0]), err)
	if errors.Is(err, vfs.ENOENT) && strings.ContainsAny(operands[0], " \t\r\n") {
		p.Errorf("use -[v]S to pass options in shebang lines")
	}
	return proc.FailureStatus(err)
}

func variableName(pair string) string {
	name, _, _ := strings.Cut(pair, "=")
	return name
}

func printAll(p *proc.Proc, items []string, nul bool) {
	end := "\n"
	if nul {
		end = "\x00"
	}
	for _, item := range items {
		p.Print(item + end)
	}
}

func changeDir(p *proc.Proc, dir string) {
	if _, err := p.Stat(dir + "/."); err != nil {
		p.Fatalf(statusOwnFailure, "cannot change directory to %s: %v", quote.Always(dir), err)
	}
	p.Dir = p.Abs(dir)
}

// splitWords splits at blanks that are outside quotes.
func splitWords(p *proc.Proc, text string) []string {
	if strings.ContainsAny(text, `\$`) {
		p.Unsupported(`-S with \ or $`)
	}
	words, inWord, open := []string{}, false, rune(0)
	for _, r := range text {
		if open == 0 && (r == ' ' || r == '\t') {
			inWord = false
			continue
		} else if !inWord {
			words, inWord = append(words, ""), true
		}
		switch {
		case r == open:
			open = 0
		case open == 0 && (r == '"' || r == '\''):
			open = r
		default:
			words[len(words)-1] += string(r)
		}
	}
	return words
}

func printenv(p *proc.Proc) (status int) {
	var nul bool
	opts := getopt.New(p, "[OPTION]... [NAME]...", "Print the named environment variables, or all of them.")
	opts.UsageStatus = 2
	opts.Bool(&nul, "0,null", "end each line with NUL")
	names := opts.Parse()
	if names == nil {
		printAll(p, p.Env, nul)
	}
	for _, name := range names {
		if content, ok := p.LookupEnv(name); ok {
			printAll(p, []string{content}, nul)
		} else {
			status = 1
		}
	}
	return status
}

func which(p *proc.Proc) (status int) {
	var all bool
	opts := getopt.New(p, "[-a] NAME...", "Print the file that each command would run.")
	opts.UsageStatus = 2
	opts.Bool(&all, "a", "print every match on PATH")
	names := opts.Parse()
	if names == nil {
		return 1
	}
	for _, name := range names {
		found := false
		for dir := range strings.SplitSeq(p.Getenv("PATH"), ":") {
			if file, err := p.LookPath(name, dir); err == nil && (!found || all && file != name) {
				p.Print(file + "\n")
				found = true
			}
		}
		if !found {
			status = 1
		}
	}
	return status
}

// become turns the process into a command, or says why it cannot.
func become(p *proc.Proc, opts *getopt.Set, command []string) int {
	if len(command) == 0 {
		opts.Usagef("missing operand")
	}
	err := p.Become(command)
	switch p.Name() {
	case "nice":
		p.Errorf("%s: %v", quote.Locale(command[0]), err)
	case "nohup":
		p.Errorf("failed to run command %s: %v", quote.Always(command[0]), err)
	default:
		p.Errorf("failed to run command %s: %v", quote.Locale(command[0]), err)
	}
	return proc.FailureStatus(err)
}

func nohup(p *proc.Proc) int {
	opts := launcher(p, "COMMAND [ARG]...", "Run COMMAND, ignoring the HUP signal.")
	p.Ignore(proc.SIGHUP)
	return become(p, opts, opts.Parse())
}

func nice(p *proc.Proc) int {
	opts := launcher(p, "[OPTION] [COMMAND [ARG]...]", "Run COMMAND, or print the niceness. All processes here have niceness 0.")
	adjusted := false
	opts.Number = func(string) { adjusted = true }
	opts.Func("n,adjustment", "N", "add N to the niceness", func(v string) {
		n, err := strconv.Atoi(v)
		if adjusted = true; err != nil {
			p.Fatalf(statusOwnFailure, "invalid adjustment %s", quote.Locale(v))
		} else if n < 0 {
			p.Errorf("cannot set niceness: Permission denied")
		}
	})
	command := opts.Parse()
	if len(command) > 0 {
		return become(p, opts, command)
	} else if adjusted {
		opts.Usagef("a command must be given with an adjustment")
	}
	p.Print("0\n")
	return 0
}

func stdbuf(p *proc.Proc) int {
	opts := launcher(p, "OPTION... COMMAND [ARG]...", "Run COMMAND. Every program here flushes its output before it waits.")
	given := false
	for _, names := range []string{"i,input", "o,output", "e,error"} {
		opts.Func(names, "MODE", "L, 0 or a size", func(mode string) {
			if _, err := size.Parse(mode); err != nil && mode != "L" {
				p.Fatalf(statusOwnFailure, "invalid mode %s", quote.Locale(mode))
			}
			given = true
		})
	}
	command := opts.Parse()
	if len(command) > 0 && !given {
		opts.Usagef("you must specify a buffering mode option")
	}
	return become(p, opts, command)
}
