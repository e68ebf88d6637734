package files

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/job"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// overwrite says what to do about a destination that exists.
type overwrite int

const (
	overwriteDefault overwrite = iota
	overwriteAlways
	overwriteAsk
	overwriteNever
)

// A placer is what cp, mv, ln and install share: finding each source's
// destination, and keeping a backup of what was there.
type placer struct {
	*job.Job
	opts              *getopt.Set
	targetDir         string
	noTarget, verbose bool
	overwrite         overwrite
	// parents keeps a source's whole name under the target folder.
	parents bool
	// noFollow takes a link to a folder for a plain destination.
	noFollow bool

	backups, suffix string
}

func newPlacer(p *proc.Proc, summary string) *placer {
	pl := &placer{Job: job.New(p), suffix: cmp.Or(p.Getenv("SIMPLE_BACKUP_SUFFIX"), "~")}
	opts := getopt.New(p, "[OPTION]... SOURCE... DEST", summary)
	backups := func(control string) {
		pl.backups = job.Choose(p, "backup type", cmp.Or(control, p.Getenv("VERSION_CONTROL"), "existing"),
			"none,off", "simple,never", "existing,nil", "numbered,t")
	}
	opts.Flag("b", "keep a backup of each file that is replaced", func() { backups("") })
	opts.Optional("backup", "CONTROL", "the same: none, simple, existing or numbered", backups)
	opts.Func("S,suffix", "SUFFIX", "end a backup's name with SUFFIX, not ~", func(v string) { pl.suffix = v; backups(pl.backups) })
	opts.String(&pl.targetDir, "t,target-directory", "DIR", "put every SOURCE in DIR")
	opts.Bool(&pl.noTarget, "T,no-target-directory", "never treat DEST as a folder to put things in")
	opts.Bool(&pl.verbose, "v,verbose", "say what is done")
	pl.opts = opts
	return pl
}

// each calls place for each source among the operands, with its destination.
func (pl *placer) each(operands []string, place func(source, dest string)) int {
	dir, last := pl.targetDir, len(operands)-1
	switch {
	case last < 0:
		pl.opts.Usagef("missing file operand")
	case dir != "" && pl.noTarget:
		pl.Fatalf(1, "cannot combine --target-directory (-t) and --no-target-directory (-T)")
	case dir != "":
		if !pl.Check(pl.folder(dir), "target directory", dir) {
			return 1
		}
	case last == 0:
		pl.opts.Usagef("missing destination file operand after %s", quote.Always(operands[0]))
	case pl.noTarget && last > 1:
		pl.opts.Usagef("extra operand %s", quote.Always(operands[2]))
	case last == 1 && (pl.noTarget || pl.folder(operands[1]) != nil):
		if pl.parents {
			pl.opts.Usagef("with --parents, the destination must be a directory")
		}
		place(operands[0], operands[1])
		return pl.Status
	default:
		dir, operands = operands[last], operands[:last]
		if !pl.Check(pl.folder(dir), "target", dir) {
			return 1
		}
	}
	for _, source := range operands {
		name := paths.Base(source)
		if pl.parents {
			name = strings.TrimLeft(source, "/")
		} else if name == ".." {
			name = "."
		}
		place(source, paths.Join(paths.Trim(dir), name))
	}
	return pl.Status
}

func (pl *placer) folder(name string) error {
	info, err := paths.Describe(pl.Proc, name, !pl.noFollow)
	if err == nil && !info.Mode.IsDir() {
		return vfs.ENOTDIR
	}
	return err
}

func (pl *placer) keepsBackups() bool { return pl.backups != "" && pl.backups != "none" }

// backUp moves an existing destination aside if that was asked for, and returns
// its new name.
func (pl *placer) backUp(dest string) (backup string, ok bool) {
	if !pl.keepsBackups() {
		return "", true
	}
	dest = paths.Trim(dest)
	highest := 0
	siblings, _ := pl.FS().ReadDir(pl.Abs(paths.Dir(dest)))
	for _, name := range siblings {
		if number, ok := strings.CutPrefix(name, paths.Base(dest)+".~"); ok {
			n, _ := strconv.Atoi(strings.TrimSuffix(number, "~"))
			highest = max(highest, n)
		}
	}
	backup = dest + pl.suffix
	if pl.backups == "numbered" || pl.backups == "existing" && highest > 0 {
		backup = fmt.Sprintf("%s.~%d~", dest, highest+1)
	}
	return backup, pl.Check(pl.FS().Rename(pl.Abs(dest), pl.Abs(backup)), "cannot backup", dest)
}

// announce tells of one file under -v.
func (pl *placer) announce(verb, source, dest, backup string) {
	if !pl.verbose {
		return
	}
	if backup != "" {
		backup = " (backup: " + quote.Always(backup) + ")"
	}
	pl.Printf("%s%s -> %s%s\n", verb, quote.Always(source), quote.Always(dest), backup)
}

// failBoth reports a failure whose format names two files.
func (pl *placer) failBoth(format, first, second string, rest ...any) bool {
	return pl.Failf(format, append([]any{quote.Always(first), quote.Always(second)}, rest...)...)
}

// mayReplace applies the rules of cp and mv for a destination that exists.
func (pl *placer) mayReplace(source, dest string, from, to vfs.Info, update bool) bool {
	switch {
	case pl.overwrite == overwriteNever:
		return false
	case from.Inode == to.Inode && from.Inode != 0:
		return pl.failBoth("%s and %s are the same file", source, dest)
	case update && !from.Mode.IsDir() && !from.Modified.After(to.Modified):
		return false
	case pl.overwrite == overwriteAsk && !pl.Confirm("overwrite %s", quote.Always(dest)):
		return false
	case from.Mode.IsDir() && !to.Mode.IsDir():
		return pl.failBoth("cannot overwrite non-directory %s with directory %s", dest, source)
	case to.Mode.IsDir() && !from.Mode.IsDir():
		return pl.Failf("cannot overwrite directory %s with non-directory", quote.Always(dest))
	}
	return true
}
