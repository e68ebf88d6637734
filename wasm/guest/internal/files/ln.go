package files

import (
	"cmp"
	"errors"
	"path"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

type linker struct {
	*placer
	symbolic, relative, logical bool
}

func ln(p *proc.Proc) int {
	l := linker{placer: newPlacer(p, "Make a link DEST to SOURCE, or links to each SOURCE in the folder DEST.")}
	l.opts.Flag("f,force", "remove existing destinations", func() { l.overwrite = overwriteAlways })
	l.opts.Flag("i,interactive", "ask before removing them", func() { l.overwrite = overwriteAsk })
	l.opts.Bool(&l.logical, "L,logical", "follow a SOURCE that is a symbolic link")
	l.opts.Bool(&l.noFollow, "n,no-dereference", "treat a DEST that links to a folder as a file")
	l.opts.Flag("P,physical", "link to a symbolic link itself", func() { l.logical = false })
	l.opts.Bool(&l.relative, "r,relative", "with -s, make the link relative to its place")
	l.opts.Bool(&l.symbolic, "s,symbolic", "make symbolic links, not hard ones")
	operands := l.opts.Parse()
	if l.relative && !l.symbolic {
		p.Fatalf(1, "cannot do --relative without --symbolic")
	}
	if len(operands) == 1 && l.targetDir == "" && !l.noTarget {
		l.targetDir = "."
	}
	return l.each(operands, l.link)
}

func (l *linker) link(source, dest string) {
	if !l.symbolic {
		from, err := paths.Describe(l.Proc, source, l.logical)
		if !l.Check(err, "failed to access", source) {
			return
		}
		if from.Mode.IsDir() {
			l.Failf("%s: hard link not allowed for directory", quote.IfNeeded(source))
			return
		}
	}
	backup, ok := l.clear(source, dest)
	if !ok {
		return
	}
	var err error
	kind, arrow, existing := "hard", "=>", l.Abs(source)
	if l.relative {
		target, _ := paths.Canonical(l.Proc, source, paths.None)
		dir, _ := paths.Canonical(l.Proc, paths.Dir(dest), paths.None)
		source = paths.Relative(cmp.Or(target, dir), dir)
	}
	if l.logical {
		existing, _ = paths.Canonical(l.Proc, source, paths.None)
	}
	if l.symbolic {
		kind, arrow, err = "symbolic", "->", l.FS().Symlink(source, l.Abs(dest))
	} else {
		err = l.FS().Link(existing, l.Abs(dest))
	}
	switch {
	case err != nil && (l.symbolic && source != "" || errors.Is(err, vfs.EEXIST)):
		l.Check(err, "failed to create "+kind+" link", dest)
	case err != nil:
		l.failBoth("failed to create "+kind+" link %s "+arrow+" %s: %v", dest, source, err)
	case l.verbose:
		if backup != "" {
			l.Printf("%s ~ ", quote.Always(backup))
		}
		l.Printf("%s %s %s\n", quote.Always(dest), arrow, quote.Always(source))
	}
}

// clear makes way for a link, as far as the options allow.
func (l *linker) clear(source, dest string) (backup string, ok bool) {
	to, err := l.Lstat(dest)
	switch {
	case err != nil || l.overwrite == overwriteDefault && !l.keepsBackups():
		return "", true
	case to.Mode.IsDir():
		return "", l.Failf("%s: cannot overwrite directory", quote.IfNeeded(dest))
	case !to.Mode.IsSymlink() && path.Clean(l.Abs(source)) == path.Clean(l.Abs(dest)):
		return "", l.failBoth("%s and %s are the same file", source, dest)
	case l.overwrite == overwriteAsk && !l.Confirm("replace %s", quote.Always(dest)):
		return "", false
	case l.keepsBackups():
		return l.backUp(dest)
	}
	return "", l.Check(l.FS().Unlink(l.Abs(dest)), "cannot remove", dest)
}
