package files

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/attr"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/job"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

type remover struct {
	*job.Job
	force, ask, recursive, emptyDirs, verbose bool
}

func rm(p *proc.Proc) int {
	r := remover{Job: job.New(p)}
	askOnce, preserveRoot := false, true
	interactive := func(when string) {
		r.ask, askOnce, r.force = when == "always", when == "once", r.force && when == "never"
	}
	opts := getopt.New(p, "[OPTION]... [FILE]...", "Remove each FILE.")
	opts.Bool(&r.emptyDirs, "d,dir", "remove empty folders")
	opts.Flag("f,force", "ignore missing files, and never ask", func() { r.force, r.ask, askOnce = true, false, false })
	opts.Flag("i", "ask before each removal", func() { interactive("always") })
	opts.Flag("I", "ask once before removing over three files, or with -r", func() { interactive("once") })
	opts.Optional("interactive", "WHEN", "ask never, once or always", func(v string) {
		interactive(job.Choose(p, "--interactive", cmp.Or(v, "always"), "never,no,none", "once", "always,yes"))
	})
	opts.Flag("no-preserve-root", "do not treat / specially", func() { preserveRoot = false })
	opts.Bool(&preserveRoot, "preserve-root", "refuse to remove / (the default)")
	opts.Bool(&r.recursive, "r,R,recursive", "remove folders and all that they hold")
	opts.Bool(&r.verbose, "v,verbose", "say what is done")
	opts.Ignore("one-file-system")
	names := opts.Parse()
	if len(names) == 0 && !r.force {
		opts.Usagef("missing operand")
	}
	if askOnce && (r.recursive || len(names) > 3) {
		question := fmt.Sprintf("remove %d argument", len(names))
		if len(names) != 1 {
			question += "s"
		}
		if r.recursive {
			question += " recursively"
		}
		if !r.Confirm("%s", question) {
			return 0
		}
	}
	root, _ := p.Stat("/")
	for _, name := range names {
		if strings.HasSuffix(name, "//") {
			name = paths.Join(paths.Trim(name), "")
		}
		info, err := p.Lstat(name)
		switch base := paths.Base(name); {
		case err == nil && r.recursive && (base == "." || base == ".."):
			r.Failf("refusing to remove '.' or '..' directory: skipping %s", quote.Always(name))
		case err == nil && r.recursive && preserveRoot && info.Inode == root.Inode:
			r.Failf("it is dangerous to operate recursively on %s", quote.Always(name))
			r.Failf("use --no-preserve-root to override this failsafe")
		default:
			r.remove(name)
		}
	}
	return r.Status
}

// remove reports false if the folder above should not be tried.
func (r *remover) remove(name string) bool {
	info, err := r.Lstat(name)
	if err != nil {
		return r.force && (errors.Is(err, vfs.ENOENT) || errors.Is(err, vfs.ENOTDIR)) || r.Check(err, "cannot remove", name)
	}
	unlink, kind := r.FS().Unlink, ""
	var unreadable error
	if info.Mode.IsDir() {
		if !r.recursive && !r.emptyDirs {
			return r.Check(vfs.EISDIR, "cannot remove", name)
		}
		var children []string
		children, unreadable = r.FS().ReadDir(r.Abs(name))
		if r.recursive && len(children) > 0 && !r.empty(name, children) {
			return false
		}
		unlink, kind = r.FS().Rmdir, "directory "
	}
	protected := ""
	if !info.Allows(vfs.CanWrite) {
		protected = "write-protected "
	}
	if r.ask && !r.Confirm("remove %s%s %s", protected, attr.TypeName(info), quote.Always(name)) {
		return true
	}
	if err := unlink(r.Abs(name)); err != nil {
		return r.Check(cmp.Or(unreadable, err), "cannot remove", name)
	}
	if r.verbose {
		r.Printf("removed %s%s\n", kind, quote.Always(name))
	}
	return true
}

func (r *remover) empty(dir string, children []string) bool {
	if r.ask && !r.Confirm("descend into directory %s", quote.Always(dir)) {
		return false
	}
	ok := true
	for _, child := range children {
		ok = r.remove(paths.Join(dir, child)) && ok
	}
	return ok
}

func unlink(p *proc.Proc) int {
	j, opts := job.New(p), getopt.New(p, "FILE", "Remove one file.")
	names := job.Operands(opts)
	job.AtMost(opts, names, 1)
	j.Check(p.FS().Unlink(p.Abs(names[0])), "cannot unlink", names[0])
	return j.Status
}
