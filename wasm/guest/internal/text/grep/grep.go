// Package grep is GNU grep.
package grep

import (
	"errors"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/glob"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/regex"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

const trouble = 2

// A listing says what is printed for a file.
type listing int

const (
	listLines listing = iota
	listCount
	listMatching
	listOthers
	listNothing
)

// A filter is an --include or an --exclude.
type filter struct {
	pattern *glob.Pattern
	include bool
}

type grep struct {
	p  *proc.Proc
	re *regex.Regexp

	// What to search.
	directories        string
	followLinks        bool
	filters, dirFilter []filter
	binaryFiles        string
	bytewise           bool
	delimiter          byte

	// What to print.
	listing                               listing
	invert, onlyMatching, silent, tabbed  bool
	numbers, offsets, nullNames, coloured bool
	// names is nil until an option or the operands decide it.
	names            *bool
	label, separator string
	most             int
	// before and after are -1 unless context was asked for.
	before, after int

	output                   vfs.Info
	matched, failed, printed bool
}

// Program returns grep with a default syntax, which makes egrep and fgrep.
func Program(syntax regex.Syntax) proc.Program {
	return func(p *proc.Proc) int {
		p.Args = append([]string{"grep"}, p.Args[1:]...)
		g := &grep{p: p, delimiter: '\n', label: "(standard input)", separator: "--\n", most: -1, before: -1, after: -1}
		p.WriteFailed = func(err error) { p.Fatalf(trouble, "write error: %v", err) }
		g.bytewise = lines.Bytewise(p)
		return g.run(g.parse(syntax))
	}
}

func (g *grep) run(operands []string) int {
	if g.most == 0 && g.listing != listOthers {
		return 1
	}
	if out, err := g.p.File(1); err == nil {
		g.output, _ = out.Stat()
		out.Close()
	}
	if g.names == nil && len(operands) > 1 {
		g.names = new(true)
	}
	if len(operands) == 0 && g.directories == "recurse" {
		g.walk(".", "", nil)
	} else {
		for _, name := range lines.OrStdin(operands) {
			g.operand(name)
		}
	}
	switch {
	case g.failed:
		return trouble
	case g.matched:
		return 0
	}
	return 1
}

func (g *grep) complain(name string, cause any) {
	g.failed = true
	if !g.silent {
		g.p.Errorf("%s: %v", name, cause)
	}
}

// parse applies the options, compiles the patterns and returns the files.
func (g *grep) parse(syntax regex.Syntax) []string {
	p := g.p
	opts := getopt.New(p, "[OPTION]... PATTERNS [FILE]...", "Search for PATTERNS in each FILE.")
	opts.UsageStatus, opts.Reminder = trouble, "Usage: grep [OPTION]... PATTERNS [FILE]...\n"
	how := regex.Options{Syntax: syntax, Bytes: g.bytewise, Tolerant: true, Picky: true, Yield: p.Yield}
	how.Warn = func(message string) { p.Errorf("warning: %s", message) }
	var patterns []string
	given := false
	opts.Func("e,regexp", "PATTERNS", "use PATTERNS for matching", func(v string) {
		patterns, given = append(patterns, strings.Split(v, "\n")...), true
	})
	opts.Func("f,file", "FILE", "take PATTERNS from FILE", func(v string) {
		patterns, given = append(patterns, g.readList(v)...), true
	})
	g.declareMatching(opts, &how)
	g.declareFiles(opts)
	settle := g.declareOutput(opts)
	operands := opts.Parse()
	settle()
	if !given {
		if len(operands) == 0 {
			p.Eprintf("%sTry 'grep --help' for more information.\n", opts.Reminder)
			p.Exit(trouble)
		}
		patterns, operands = strings.Split(operands[0], "\n"), operands[1:]
	}
	if len(patterns) == 0 && !g.invert {
		g.most = 0
	}
	var err error
	g.re, err = regex.CompileAny(patterns, how)
	if lacking, ok := errors.AsType[regex.UnsupportedError](err); ok {
		p.Unsupported(string(lacking))
	} else if err != nil {
		p.Fatalf(trouble, "%v", err)
	}
	return operands
}

func (g *grep) readList(name string) []string {
	data, err := g.p.ReadInput(name)
	if err != nil {
		g.p.Fatalf(trouble, "%s: %v", name, err)
	}
	return lines.Split(string(data), '\n')
}

func (g *grep) declareMatching(opts *getopt.Set, how *regex.Options) {
	chosen := how.Syntax != regex.Basic
	syntax := func(s regex.Syntax) func() {
		return func() {
			if chosen && how.Syntax != s {
				g.p.Fatalf(trouble, "conflicting matchers specified")
			}
			how.Syntax, chosen = s, true
		}
	}
	opts.Flag("E,extended-regexp", "PATTERNS are extended regular expressions", syntax(regex.Extended))
	opts.Flag("F,fixed-strings", "PATTERNS are strings", syntax(regex.Fixed))
	opts.Flag("G,basic-regexp", "PATTERNS are basic regular expressions", syntax(regex.Basic))
	opts.Flag("P,perl-regexp", "PATTERNS are Perl regular expressions", syntax(regex.Perl))
	opts.Bool(&how.IgnoreCase, "i,y,ignore-case", "ignore case")
	opts.Flag("no-ignore-case", "respect case", func() { how.IgnoreCase = false })
	opts.Bool(&how.Word, "w,word-regexp", "match only whole words")
	opts.Bool(&how.Line, "x,line-regexp", "match only whole lines")
	opts.Bool(&g.invert, "v,invert-match", "select the lines that do not match")
	opts.Flag("z,null-data", "lines end with NUL, not newline", func() { g.delimiter = 0 })
	opts.Func("m,max-count", "NUM", "stop after NUM selected lines", func(v string) {
		var err error
		if g.most, err = strconv.Atoi(v); errors.Is(err, strconv.ErrSyntax) {
			g.p.Fatalf(trouble, "invalid max count")
		}
	})
}

func (g *grep) declareFiles(opts *getopt.Set) {
	adder := func(to *[]filter, include bool) func(string) {
		return func(v string) { *to = append(*to, filter{glob.Compile(strings.TrimRight(v, "/"), 0), include}) }
	}
	opts.Flag("r,recursive", "search folders", func() { g.directories = "recurse" })
	opts.Flag("R,dereference-recursive", "search folders, following links", func() { g.directories, g.followLinks = "recurse", true })
	opts.Func("d,directories", "ACTION", "read, recurse or skip folders", func(v string) {
		g.directories = lines.Choose(g.p, "--directories", v, "read", "recurse", "skip")
	})
	opts.Func("D,devices", "ACTION", "", func(string) {})
	opts.Func("include", "GLOB", "search only files that match GLOB", adder(&g.filters, true))
	opts.Func("exclude", "GLOB", "skip files that match GLOB", adder(&g.filters, false))
	opts.Func("exclude-dir", "GLOB", "skip folders that match GLOB", adder(&g.dirFilter, false))
	opts.Func("exclude-from", "FILE", "skip files that match a pattern in FILE", func(v string) {
		for _, pattern := range g.readList(v) {
			adder(&g.filters, false)(pattern)
		}
	})
	opts.Flag("a,text", "treat binary files as text", func() { g.binaryFiles = "text" })
	opts.Flag("I", "skip binary files", func() { g.binaryFiles = "without-match" })
	opts.Func("binary-files", "TYPE", "binary, text or without-match", func(v string) {
		if g.binaryFiles = v; v != "binary" && v != "text" && v != "without-match" {
			g.p.Fatalf(trouble, "unknown binary-files type")
		}
	})
	opts.Bool(&g.silent, "s,no-messages", "say nothing of unreadable files")
	opts.Ignore("U,binary")
	opts.Ignore("line-buffered")
}

// declareOutput returns what settles the options that override one another.
func (g *grep) declareOutput(opts *getopt.Set) (settle func()) {
	var quiet, count bool
	context := -1
	length := func(target *int) func(string) {
		return func(v string) {
			var err error
			if *target, err = strconv.Atoi(v); errors.Is(err, strconv.ErrSyntax) || *target < 0 {
				g.p.Fatalf(trouble, "%s: invalid context length argument", v)
			}
		}
	}
	opts.Bool(&g.numbers, "n,line-number", "print line numbers")
	opts.Bool(&g.offsets, "b,byte-offset", "print byte offsets")
	opts.Flag("H,with-filename", "print file names", func() { g.names = new(true) })
	opts.Flag("h,no-filename", "print no file names", func() { g.names = new(false) })
	opts.String(&g.label, "label", "LABEL", "call standard input LABEL")
	opts.Bool(&g.onlyMatching, "o,only-matching", "print only the parts that match")
	opts.Bool(&quiet, "q,quiet,silent", "print nothing")
	opts.Bool(&count, "c,count", "print a count of lines for each file")
	opts.Flag("l,files-with-matches", "print the names of files that match", func() { g.listing = listMatching })
	opts.Flag("L,files-without-match", "print the names of the other files", func() { g.listing = listOthers })
	opts.Bool(&g.tabbed, "T,initial-tab", "start the text of each line at a tab stop")
	opts.Bool(&g.nullNames, "Z,null", "print NUL after a file name")
	opts.Func("A,after-context", "NUM", "print NUM lines after a match", length(&g.after))
	opts.Func("B,before-context", "NUM", "print NUM lines before a match", length(&g.before))
	opts.Func("C,context", "NUM", "print NUM lines around a match; also -NUM", length(&context))
	opts.Number = length(&context)
	opts.Func("group-separator", "SEP", "print SEP between groups of lines", func(v string) { g.separator = v + "\n" })
	opts.Flag("no-group-separator", "print nothing between groups", func() { g.separator = "" })
	opts.Optional("color,colour", "WHEN", "highlight always, never or auto", func(v string) {
		g.coloured = v == "always" || v == "yes" || v == "force"
	})
	return func() {
		if g.before < 0 {
			g.before = context
		}
		if g.after < 0 {
			g.after = context
		}
		if quiet {
			g.listing = listNothing
		} else if count && g.listing == listLines {
			g.listing = listCount
		}
	}
}
