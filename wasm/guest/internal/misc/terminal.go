package misc

import (
	"io"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
)

// The programs here want a terminal, and behave as they do without one.

func tty(p *proc.Proc) int {
	var silent bool
	opts := getopt.New(p, "[-s]", "Print the name of the terminal on standard input.")
	opts.UsageStatus = 2
	opts.Bool(&silent, "s,silent,quiet", "print nothing")
	if noOperands(opts); !silent {
		p.Print("not a tty\n")
	}
	return 1
}

func clearScreen(p *proc.Proc) int {
	scrollback := "\x1b[3J"
	opts := getopt.New(p, "[-x]", "Clear the terminal.")
	opts.Flag("x", "keep the scrollback", func() { scrollback = "" })
	noOperands(opts)
	switch term, ok := p.LookupEnv("TERM"); {
	case !ok:
		p.Eprintf("TERM environment variable not set.\n")
	case term == "":
		p.Eprintf("'': unknown terminal type.\n")
	case term != "dumb":
		p.Print("\x1b[H\x1b[2J" + scrollback)
		return 0
	}
	return 1
}

// pagedFiles returns a pager's operands. Its options only affect a screen.
func pagedFiles(p *proc.Proc) []string {
	if slices.Contains(p.Args, "--help") || slices.Contains(p.Args, "--version") {
		getopt.New(p, "[OPTION]... [FILE]...", "Show files. With no terminal, they are copied to standard output.").Parse()
	}
	return slices.DeleteFunc(slices.Clone(p.Args[1:]), func(arg string) bool {
		return len(arg) > 1 && (arg[0] == '-' || arg[0] == '+')
	})
}

func copyOut(p *proc.Proc, name, heading string) error {
	file, err := p.Input(name)
	if err != nil {
		return err
	}
	defer file.Close()
	p.Print(heading)
	_, err = io.Copy(struct{ io.Writer }{p.Stdout}, file)
	return err
}

func isFolder(p *proc.Proc, name string) bool {
	info, err := p.Stat(name)
	return err == nil && info.Mode.IsDir()
}

func less(p *proc.Proc) int {
	names := slices.Compact(pagedFiles(p))
	if len(names) == 0 {
		names = []string{"-"}
	}
	for _, name := range names {
		if isFolder(p, name) {
			p.Eprintf("%s is a directory\n", name)
		} else if err := copyOut(p, name, ""); err != nil {
			p.Eprintf("%s: %v\n", name, err)
		}
	}
	return 0
}

func more(p *proc.Proc) int {
	const rule = "::::::::::::::\n"
	names := pagedFiles(p)
	_ = copyOut(p, "-", "")
	for _, name := range names {
		if isFolder(p, name) {
			p.Printf("\n*** %s: directory ***\n\n", name)
		} else if err := copyOut(p, name, rule+name+"\n"+rule); err != nil {
			p.Errorf("cannot open %s: %v", name, err)
		}
	}
	return 0
}

func editorHelp(p *proc.Proc) {
	if len(p.Args) == 2 && (p.Args[1] == "--help" || p.Args[1] == "--version") {
		getopt.New(p, "[FILE]...", "Edit files on a terminal. There is no terminal here.").Parse()
	}
}

func nano(p *proc.Proc) int {
	editorHelp(p)
	p.Eprintf("Standard input is not a terminal\n")
	return 1
}

func vim(p *proc.Proc) int {
	editorHelp(p)
	// The real one would carry out commands, with or without a terminal.
	for _, arg := range p.Args[1:] {
		if slices.Contains([]string{"-c", "-e", "-E", "-s", "-S", "-es", "-Es", "--cmd"}, arg) ||
			strings.HasPrefix(arg, "+") && strings.Trim(arg, "+0123456789") != "" {
			p.Unsupported("scripted editing")
		}
	}
	p.Eprintf("Vim: Warning: Output is not to a terminal\nVim: Warning: Input is not from a terminal\n")
	if n, _ := p.Stdin.Read(make([]byte, 1)); n > 0 {
		p.Unsupported("scripted editing")
	}
	p.Print("Vim: Error reading input, exiting...\nVim: Finished.\n")
	return 1
}
