package archive

import (
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
)

// grepArguments are those of zgrep, sorted into what it passes on and the files.
type grepArguments struct {
	options, files      []string
	hasPattern, unnamed bool
}

// Zgrep runs grep on each file, through gzip.
func Zgrep(p *proc.Proc) int {
	if slices.Contains(p.Args, "--help") {
		p.Print("Usage: zgrep [OPTION]... [-e] PATTERN [FILE]...\nSearch files that may be compressed. The options are grep's, except those for folders.\n")
		return 0
	}
	g := splitGrepArguments(p)
	if !g.hasPattern {
		if len(g.files) == 0 {
			p.Fatalf(2, "missing pattern; try `zgrep --help' for help")
		}
		g.options, g.files = append(g.options, "-e", g.files[0]), g.files[1:]
	}
	if len(g.files) > 1 && !g.unnamed {
		g.options = append(g.options, "-H")
	} else if len(g.files) == 0 {
		g.files = []string{"-"}
	}
	status := 1
	for _, file := range g.files {
		if found := grepCompressed(p, file, g.options); found > 1 || found == 0 && status == 1 {
			status = found
		}
	}
	return status
}

func splitGrepArguments(p *proc.Proc) (g grepArguments) {
	for args := p.Args[1:]; len(args) > 0; {
		arg, used := args[0], 1
		switch {
		case arg == "--":
			g.files = append(g.files, args[1:]...)
			return g
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			g.files, args = append(g.files, arg), args[1:]
			continue
		case g.note(p, arg):
			used = min(2, len(args))
		}
		g.options, args = append(g.options, args[:used]...), args[used:]
	}
	return g
}

// note looks at an option, and reports whether the next argument is its value.
func (g *grepArguments) note(p *proc.Proc, option string) bool {
	letters := option[1:]
	if name, attached := strings.CutPrefix(letters, "-"); attached {
		name, _, attached = strings.Cut(name, "=")
		letters = map[string]string{
			"regexp": "e", "file": "f", "max-count": "m", "after-context": "A", "before-context": "B", "context": "C",
			"no-filename": "h", "recursive": "r", "dereference-recursive": "R", "directories": "d", "null-data": "z", "null": "Z",
		}[name]
		if attached && letters != "" {
			letters += "="
		}
	}
	for i, letter := range letters {
		if strings.ContainsRune("drRzZ", letter) {
			p.Fatalf(2, "%s: option not supported", option)
		}
		g.unnamed = g.unnamed || letter == 'h'
		g.hasPattern = g.hasPattern || letter == 'e' || letter == 'f'
		if strings.ContainsRune("ABCDefm", letter) {
			return i == len(letters)-1
		}
	}
	return false
}

func grepCompressed(p *proc.Proc, file string, options []string) int {
	if file != "-" {
		options = append([]string{"--label", file}, options...)
	}
	r, w := proc.Pipe()
	gzip, grep := p.Fork(), p.Fork()
	gzip.SetFD(1, w)
	grep.SetFD(0, r)
	if err := gzip.Exec([]string{"gzip", "-cdfq", "--", file}); err != nil {
		grep.Discard()
		p.Fatalf(2, "gzip: %v", err)
	}
	if err := grep.Exec(append([]string{"grep"}, options...)); err != nil {
		p.Fatalf(2, "grep: %v", err)
	}
	status := p.Wait(grep)
	if p.Wait(gzip) == 1 {
		return 2
	}
	return status
}
