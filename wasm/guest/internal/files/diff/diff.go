// Package diff holds the commands that compare files: diff and cmp.
package diff

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/attr"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/job"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/regex"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// trouble is the exit status for an error, since 1 means that files differ.
const trouble = 2

type differ struct {
	*job.Job
	// style is the letter of the output format's option, or 0.
	style          byte
	context, width int
	labels         []string
	// switches holds the options as typed, for the headings of a folder's files.
	switches string

	brief, reportSame, recursive, absentIsEmpty, text, minimal, noFollow bool
	foldCase, allSpace, spaceAmount, trailingSpace, stripCR, blankLines  bool
	leftColumn, hideCommon, expandTabs                                   bool
	exclude                                                              []string
	ignored, headings                                                    []*regex.Regexp
	// formats holds the values of --old-line-format and the like, by name.
	formats map[string]string
}

// Diff is the diff command.
func Diff(p *proc.Proc) int {
	d := &differ{Job: job.New(p), width: 130, formats: map[string]string{}}
	opts := getopt.New(p, "[OPTION]... FILE1 FILE2", "Compare two files or folders line by line. The status is 0 if they are the same, 1 if not.")
	opts.UsageStatus = trouble
	d.declareFormats(opts)
	d.declareComparison(opts)
	names := opts.Parse()
	if len(names) < 2 {
		usagef(p, "missing operand after '%s'", p.Args[len(p.Args)-1])
	} else if len(names) > 2 {
		usagef(p, "extra operand '%s'", names[2])
	}
	rest := names
	for _, arg := range p.Args[1:] {
		if len(rest) > 0 && arg == rest[0] {
			rest = rest[1:]
		} else {
			d.switches += " " + quote.Shell(arg)
		}
	}
	if a, b := paths.IsDir(p, names[0]), paths.IsDir(p, names[1]); a && !b && paths.Exists(p, names[1]) {
		names[0] = paths.Join(names[0], paths.Base(names[1]))
	} else if b && !a && paths.Exists(p, names[0]) {
		names[1] = paths.Join(names[1], paths.Base(names[0]))
	}
	d.compare([2]string(names), nil)
	return d.Status
}

func usagef(p *proc.Proc, format string, args ...any) {
	p.Errorf(format, args...)
	p.Fatalf(trouble, "Try '%s --help' for more information.", p.Name())
}

func (d *differ) declareFormats(opts *getopt.Set) {
	setStyle := func(style byte) {
		if d.style != 0 && d.style != style {
			usagef(d.Proc, "conflicting output style options")
		}
		d.style = style
	}
	explicit := false
	context := func(style byte) func(string) {
		return func(v string) {
			n, err := strconv.ParseUint(cmp.Or(v, "3"), 10, 30)
			if err != nil {
				usagef(d.Proc, "invalid context length '%s'", v)
			}
			if setStyle(style); v != "" || !explicit {
				d.context, explicit = int(n), v != ""
			}
		}
	}
	opts.Number = func(digits string) { context(d.style)(digits) }
	opts.Flag("normal", "use the normal format (the default)", func() { setStyle('n') })
	opts.Bool(&d.brief, "q,brief", "say only whether files differ")
	opts.Bool(&d.reportSame, "s,report-identical-files", "say when files are the same")
	opts.Flag("u", "use the unified format, with 3 lines of context", func() { context('u')("") })
	opts.Func("U", "NUM", "the same, with NUM lines", context('u'))
	opts.Optional("unified", "NUM", "the same", context('u'))
	opts.Flag("c", "use the context format", func() { context('c')("") })
	opts.Func("C", "NUM", "the same, with NUM lines", context('c'))
	opts.Optional("context", "NUM", "the same", context('c'))
	opts.Flag("e,ed", "write a script for ed", func() { setStyle('e') })
	opts.Flag("y,side-by-side", "write two columns", func() { setStyle('y') })
	opts.Func("W,width", "NUM", "fit the columns to NUM characters", func(v string) {
		if d.width, _ = strconv.Atoi(v); d.width <= 0 || d.width > math.MaxUint16 {
			usagef(d.Proc, "invalid width '%s'", v)
		}
	})
	opts.Bool(&d.leftColumn, "left-column", "show common lines only on the left")
	opts.Bool(&d.hideCommon, "suppress-common-lines", "leave out common lines")
	opts.Bool(&d.expandTabs, "t,expand-tabs", "write spaces for tabs")
	opts.Flag("p,show-c-function", "name the function around each hunk", func() { d.headings = append(d.headings, d.compile("^[[:alpha:]$_]")) })
	opts.Func("F,show-function-line", "RE", "show the last line before it that matches", func(v string) { d.headings = append(d.headings, d.compile(v)) })
	opts.Func("L,label", "LABEL", "use LABEL for a file's name and time", func(v string) { d.labels = append(d.labels, v) })
	for _, name := range []string{"old-line", "new-line", "unchanged-line", "line", "old-group", "new-group", "unchanged-group", "changed-group"} {
		opts.Func(name+"-format", "FORMAT", "write each "+strings.ReplaceAll(name, "-", " ")+" in FORMAT", func(v string) { setStyle('D'); d.formats[name] = v })
	}
	opts.Optional("color", "WHEN", "never or auto: there is no terminal", func(v string) {
		if v != "" && v != "never" && v != "auto" {
			d.Unsupported("--color=" + v)
		}
	})
}

func (d *differ) declareComparison(opts *getopt.Set) {
	opts.Bool(&d.recursive, "r,recursive", "compare folders within folders")
	opts.Bool(&d.noFollow, "no-dereference", "do not follow links")
	opts.Bool(&d.absentIsEmpty, "N,new-file", "take a missing file for an empty one")
	opts.Func("x,exclude", "PATTERN", "leave out the files that match", func(v string) { d.exclude = append(d.exclude, v) })
	opts.Bool(&d.foldCase, "i,ignore-case", "ignore case")
	opts.Bool(&d.trailingSpace, "Z,ignore-trailing-space", "ignore white space at the end of a line")
	opts.Bool(&d.spaceAmount, "b,ignore-space-change", "ignore the amount of white space")
	opts.Bool(&d.allSpace, "w,ignore-all-space", "ignore all white space")
	opts.Bool(&d.blankLines, "B,ignore-blank-lines", "ignore changes of blank lines only")
	opts.Func("I,ignore-matching-lines", "RE", "ignore changes whose lines all match", func(v string) { d.ignored = append(d.ignored, d.compile(v)) })
	opts.Bool(&d.text, "a,text", "take all files for text")
	opts.Bool(&d.stripCR, "strip-trailing-cr", "ignore a carriage return at the end of a line")
	opts.Bool(&d.minimal, "d,minimal", "find the smallest set of changes")
	opts.Ignore("H,speed-large-files,binary")
}

func (d *differ) compile(pattern string) *regex.Regexp {
	re, err := regex.Compile(pattern, regex.Options{Yield: d.Yield})
	if err != nil {
		d.Fatalf(trouble, "%s: %v", pattern, err)
	}
	return re
}

func (d *differ) check(err error, name string) bool {
	if err != nil {
		d.Errorf("%s: %v", name, err)
		d.Status = trouble
	}
	return err == nil
}

// differf says that files differ.
func (d *differ) differf(format string, args ...any) {
	d.Printf(format, args...)
	d.Status = max(d.Status, 1)
}

// compare takes two files or folders. ancestors is nil for the operands.
func (d *differ) compare(names [2]string, ancestors []uint64) {
	var files [2]*file
	var errs [2]error
	for i, name := range names {
		files[i] = &file{name: name}
		if name == "-" {
			files[i].Mode, files[i].Modified = vfs.Pipe, time.Now()
		} else {
			files[i].Info, errs[i] = paths.Describe(d.Proc, name, !d.noFollow)
		}
	}
	for i, f := range files {
		if d.absentIsEmpty && errors.Is(errs[i], vfs.ENOENT) && errs[1-i] == nil {
			f.absent, f.Mode, f.Modified, errs[i] = true, files[1-i].Mode, time.Unix(0, 0), nil
		}
		d.check(errs[i], f.name)
	}
	switch a, b := files[0], files[1]; {
	case errs[0] != nil || errs[1] != nil:
	case a.Mode.IsDir() && b.Mode.IsDir() && ancestors != nil && !d.recursive:
		d.Printf("Common subdirectories: %s and %s\n", a.name, b.name)
	case a.Mode.IsDir() && b.Mode.IsDir():
		d.compareFolders(files, ancestors)
	case a.Mode.IsDir() != b.Mode.IsDir() || a.Mode.IsSymlink() != b.Mode.IsSymlink():
		d.differf("File %s is a %s while file %s is a %s\n", a.name, attr.TypeName(a.Info), b.name, attr.TypeName(b.Info))
	case a.Mode.IsSymlink():
		if paths.Target(d.Proc, a.name) != paths.Target(d.Proc, b.name) {
			d.differf("Symbolic links %s and %s differ\n", a.name, b.name)
		}
	case d.load(a) && d.load(b):
		d.compareFiles(a, b, ancestors != nil)
	}
}

func (d *differ) compareFolders(dirs [2]*file, ancestors []uint64) {
	inode := cmp.Or(dirs[0].Inode, dirs[1].Inode)
	if slices.Contains(ancestors, inode) {
		d.check(errors.New("recursive directory loop"), dirs[0].name)
		return
	}
	holders := map[string][]*file{}
	for _, dir := range dirs {
		names, err := d.FS().ReadDir(d.Abs(dir.name))
		if !dir.absent && !d.check(err, dir.name) {
			return
		}
		for _, name := range names {
			holders[name] = append(holders[name], dir)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(holders)) {
		switch {
		case paths.MatchesAny(d.exclude, name):
		case len(holders[name]) == 1 && !d.absentIsEmpty:
			d.differf("Only in %s: %s\n", holders[name][0].name, name)
		default:
			d.compare([2]string{paths.Join(dirs[0].name, name), paths.Join(dirs[1].name, name)}, append(ancestors, inode))
		}
	}
}
