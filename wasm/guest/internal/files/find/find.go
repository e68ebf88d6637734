// Package find holds the find command.
package find

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/datetime"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/job"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// A file is what an expression is asked about.
type file struct {
	vfs.Info
	// root is the operand under which path was found.
	path, root string
	depth      int
	pruned     bool
}

// A test is an expression. Actions are tests with side effects.
type test func(*file) bool

type finder struct {
	*job.Job
	// follow is the last of the options P, L and H.
	follow             byte
	minDepth, maxDepth int
	depthFirst, quit   bool
	// hasAction is set if the expression replaces the default -print.
	hasAction bool
	// deletes and prunes are set if the expression has those actions.
	deletes, prunes bool
	// now is the time from which ages count.
	now       time.Time
	regexType string
	// atEnd holds what is left to do after the walk.
	atEnd []func()

	// args holds the words that are still to be parsed, after the word last.
	args    []string
	last    string
	nesting int
}

const help = `Usage: find [-H|-L|-P] [PATH]... [EXPRESSION]
Walk each PATH (by default .), and evaluate EXPRESSION (by default -print) for every file.

Operators:  ( EXPR )   ! EXPR   -not EXPR   EXPR -a EXPR   EXPR -o EXPR   EXPR , EXPR
Options:    -maxdepth N  -mindepth N  -depth  -daystart  -follow  -regextype TYPE  -xdev
Tests:      -name PATTERN  -iname  -path  -ipath  -lname  -ilname  -regex REGEX  -iregex
            -type [fdlpc]  -xtype  -size N[cwbkMG]  -empty  -perm [-/]MODE
            -readable  -writable  -executable  -user NAME  -group NAME  -uid N  -gid N
            -mtime N  -mmin N  -atime  -amin  -ctime  -cmin  -newer FILE  -newermt DATE
            -links N  -inum N  -samefile FILE  -true  -false
            A number N may be +N (more than) or -N (less than).
Actions:    -print  -print0  -printf FORMAT  -ls  -fprint FILE  -fprint0  -fprintf  -fls
            -delete  -prune  -quit  -exec COMMAND ;  -exec COMMAND {} +  -execdir  -ok  -okdir
`

// Find is the find command.
func Find(p *proc.Proc) int {
	f := &finder{Job: job.New(p), follow: 'P', maxDepth: math.MaxInt, now: datetime.Now(p), regexType: "emacs", args: p.Args[1:]}
	for slices.Contains([]string{"-H", "-L", "-P"}, f.peek()) {
		f.follow = f.next()[1]
	}
	f.accept("--")
	var roots []string
	for len(f.args) > 0 && !startsExpression(f.peek()) {
		roots = append(roots, f.next())
	}
	if roots == nil {
		roots = []string{"."}
	}
	expression := f.parse()
	if f.deletes && f.prunes && !f.depthFirst {
		p.Fatalf(1, "The -delete action automatically turns on -depth, but -prune does nothing when -depth is in effect.  "+
			"If you want to carry on anyway, just explicitly use the -depth option.")
	}
	f.depthFirst = f.depthFirst || f.deletes
	for _, root := range roots {
		f.walk(&file{path: root, root: root}, nil, expression)
	}
	for _, finish := range f.atEnd {
		finish()
	}
	return f.Status
}

func startsExpression(word string) bool {
	return len(word) > 1 && word[0] == '-' || word == "(" || word == "!"
}

func (f *finder) fail(name string, err error) { f.Failf("%s: %v", quote.Locale(name), err) }

// describe follows a link if the options say so and it leads somewhere.
func (f *finder) describe(name string, operand bool) (vfs.Info, error) {
	if f.follow == 'L' || f.follow == 'H' && operand {
		if info, err := f.Stat(name); !errors.Is(err, vfs.ENOENT) {
			return info, err
		}
	}
	return f.Lstat(name)
}

func (f *finder) walk(at *file, ancestors []*file, expression test) {
	var err error
	if f.quit {
		return
	}
	if at.Info, err = f.describe(at.path, at.depth == 0); err != nil {
		f.fail(at.path, err)
		return
	}
	if i := slices.IndexFunc(ancestors, func(a *file) bool { return a.Inode == at.Inode }); i >= 0 {
		f.Failf("File system loop detected; %s is part of the same file system loop as %s.", quote.Locale(at.path), quote.Locale(ancestors[i].path))
		return
	}
	if !f.depthFirst && at.depth >= f.minDepth {
		expression(at)
	}
	if at.Mode.IsDir() && at.depth < f.maxDepth && !at.pruned && !f.quit {
		names, err := f.FS().ReadDir(f.Abs(at.path))
		if err != nil {
			f.fail(at.path, err)
		}
		ancestors = append(ancestors, at)
		for _, name := range names {
			f.walk(&file{path: paths.Join(at.path, name), root: at.root, depth: at.depth + 1}, ancestors, expression)
		}
	}
	if f.depthFirst && at.depth >= f.minDepth && !f.quit {
		expression(at)
	}
}
