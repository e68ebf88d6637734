// Package patch holds the patch command. With no terminal to ask, each of its
// questions gets the default answer.
package patch

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/job"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// trouble is the exit status for an error, since 1 means that hunks failed.
const trouble = 2

type patcher struct {
	*job.Job
	input                              *parser
	file, output, rejectFile, suffix   string
	strip, fuzz                        int
	reverse, forward, force, batch     bool
	silent, dryRun, removeEmpty, loose bool
	backup, noMismatchBackup, binary   bool
	// written holds the backups and outputs made so far, which are not made afresh.
	written map[string]bool
}

// Patch is the patch command.
func Patch(p *proc.Proc) int {
	t := &patcher{Job: job.New(p), strip: -1, fuzz: 2, suffix: ".orig", written: map[string]bool{}}
	source := t.parseOptions()
	data, err := p.ReadInput(source)
	if err != nil {
		p.Fatalf(trouble, "**** Can't open patch file %s : %v", quote.Shell(source), err)
	}
	t.input = &parser{Proc: p, keepCR: t.binary, lines: slices.Collect(strings.Lines(string(data)))}
	if len(data) > 0 && data[len(data)-1] != '\n' {
		t.input.lines = t.input.lines[:len(t.input.lines)-1]
		t.input.cutShort = true
	}
	s := t.input.nextSection()
	if s == nil && len(data) > 0 {
		p.Fatalf(trouble, "**** Only garbage was found in the patch input.")
	}
	for ; s != nil; s = t.input.nextSection() {
		(&attempt{patcher: t, section: s}).run()
	}
	t.input.warnIfCutShort()
	return t.Status
}

func (t *patcher) parseOptions() (source string) {
	number := func(target *int, what string) func(string) {
		return func(v string) {
			var err error
			if *target, err = strconv.Atoi(v); err != nil || *target < 0 {
				t.Fatalf(trouble, "**** %s %s is not a number", what, v)
			}
		}
	}
	opts := getopt.New(t.Proc, "[OPTION]... [FILE [PATCH]]", "Apply a patch in the unified, context or normal format, by default from standard input.")
	opts.UsageStatus, source = trouble, "-"
	opts.Func("p,strip", "NUM", "drop NUM leading parts of each name", number(&t.strip, "strip count"))
	opts.Func("F,fuzz", "LINES", "overlook up to LINES lines of context", number(&t.fuzz, "fuzz factor"))
	opts.Bool(&t.loose, "l,ignore-whitespace", "ignore the amount of white space")
	opts.Bool(&t.forward, "N,forward", "skip a patch that seems applied already")
	opts.Bool(&t.reverse, "R,reverse", "undo the patch")
	opts.String(&source, "i,input", "PATCH", "read the patch from PATCH")
	opts.String(&t.output, "o,output", "FILE", "write the result to FILE")
	opts.String(&t.rejectFile, "r,reject-file", "FILE", "write failed hunks to FILE, or nowhere if it is -")
	opts.Bool(&t.removeEmpty, "E,remove-empty-files", "remove files that end up empty")
	opts.Bool(&t.backup, "b,backup", "keep each original as FILE.orig")
	opts.Bool(&t.noMismatchBackup, "no-backup-if-mismatch", "keep none if the patch fits inexactly")
	opts.String(&t.suffix, "z,suffix", "SUFFIX", "use SUFFIX, not .orig")
	opts.Bool(&t.batch, "t,batch", "undo a patch that seems applied already")
	opts.Bool(&t.force, "f,force", "never suspect that a patch is reversed")
	opts.Bool(&t.silent, "s,quiet,silent", "speak only of errors")
	opts.Bool(&t.dryRun, "dry-run", "change no files")
	opts.Func("d,directory", "DIR", "work in DIR", func(v string) {
		dir, err := paths.Canonical(t.Proc, v+"/", paths.All)
		if err != nil {
			t.Fatalf(trouble, "**** Can't change to directory %s : %v", quote.Shell(v), err)
		}
		t.Dir = dir
	})
	opts.Bool(&t.binary, "binary", "keep the patch's carriage returns")
	opts.Ignore("u,unified,c,context,n,normal,backup-if-mismatch")
	operands := opts.Parse()
	job.AtMost(opts, operands, 2)
	for i, operand := range operands {
		*[]*string{&t.file, &source}[i] = operand
	}
	return source
}

// sayf writes to standard output, unless the result goes there.
func (t *patcher) sayf(format string, args ...any) {
	if t.output == "-" {
		t.Eprintf(format, args...)
	} else {
		t.Printf(format, args...)
	}
}

// chatf is sayf for what --silent hides.
func (t *patcher) chatf(format string, args ...any) {
	if !t.silent {
		t.sayf(format, args...)
	}
}

// stripped applies -p to a name in the patch. It returns "" for one that cannot be used.
func (t *patcher) stripped(name string) string {
	if name == "/dev/null" {
		return ""
	}
	if t.strip < 0 {
		return paths.Base(name)
	}
	for i := 0; i < t.strip && name != ""; i++ {
		_, name, _ = strings.Cut(name, "/")
		name = strings.TrimLeft(name, "/")
	}
	return name
}

func (t *patcher) must(err error, action, name string) {
	if err != nil {
		t.Fatalf(trouble, "**** Can't %s %s : %v", action, quote.Shell(name), err)
	}
}

// replace makes a file anew, as GNU's does: a read-only one is no obstacle.
func (t *patcher) replace(name, content string, perm vfs.Mode) {
	paths.MakeAncestors(t.Proc, name)
	_ = t.FS().Unlink(t.Abs(name))
	t.must(t.WriteFile(name, []byte(content)), "create file", name)
	_ = t.FS().Chmod(t.Abs(name), perm)
}

// accumulate adds to a file that several sections may share.
func (t *patcher) accumulate(name, content string) {
	flag := vfs.Truncate
	if t.written[name] {
		flag = vfs.Append
	}
	t.written[name] = true
	f, err := t.OpenFile(name, vfs.Write|vfs.Create|flag, 0o666)
	t.must(err, "create file", name)
	defer f.Close()
	_, err = io.WriteString(f, content)
	t.must(err, "write", name)
}

// remove takes away a file, and the folders that this leaves empty.
func (t *patcher) remove(name string) {
	t.must(t.FS().Unlink(t.Abs(name)), "remove file", name)
	for _, dir := range slices.Backward(paths.Ancestors(name)) {
		_ = t.FS().Rmdir(t.Abs(dir))
	}
}
