package files

import (
	"cmp"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/job"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

type copier struct {
	*placer
	recursive, force, update, removeFirst, hardLink, symlink bool
	keepMode, keepTimes, keepLinks, defaultMode              bool
	// follow is the last of the options L, H and P.
	follow byte

	// source and dest are the operands being copied.
	source, dest string
	// made holds the folders created for source, and open those being read.
	made, open map[uint64]bool
	// copies names the first copy of each file that has several links.
	copies map[uint64]string
}

func cp(p *proc.Proc) int {
	c := &copier{placer: newPlacer(p, "Copy SOURCE to DEST, or each SOURCE into the folder DEST."), copies: map[uint64]string{}}
	opts := c.opts
	opts.Flag("a,archive", "the same as -dR --preserve=all", func() { c.recursive, c.follow = true, 'P'; c.preserve("all", true) })
	opts.Flag("d", "copy links as links", func() { c.follow, c.keepLinks = 'P', true })
	opts.Bool(&c.force, "f,force", "remove a destination that cannot be opened")
	opts.Flag("i,interactive", "ask before overwriting", func() { c.overwrite = overwriteAsk })
	opts.Flag("H", "follow the links named as operands", func() { c.follow = 'H' })
	opts.Bool(&c.hardLink, "l,link", "make hard links, not copies")
	opts.Flag("L,dereference", "follow all links in SOURCE", func() { c.follow = 'L' })
	opts.Flag("n,no-clobber", "leave existing files alone", func() { c.overwrite = overwriteNever })
	opts.Flag("P,no-dereference", "follow no links in SOURCE", func() { c.follow = 'P' })
	opts.Flag("p", "keep modes and times", func() { c.preserve("", true) })
	opts.Optional("preserve", "LIST", "keep mode, timestamps, links or all", func(v string) { c.preserve(v, true) })
	opts.Func("no-preserve", "LIST", "do not keep these", func(v string) { c.preserve(v, false) })
	opts.Bool(&c.parents, "parents", "keep each SOURCE's whole name under DEST")
	opts.Bool(&c.recursive, "r,R,recursive", "copy folders and all that they hold")
	opts.Bool(&c.removeFirst, "remove-destination", "remove each destination first")
	opts.Bool(&c.symlink, "s,symbolic-link", "make symbolic links, not copies")
	opts.Bool(&c.update, "u,update", "copy only what is newer than its destination")
	opts.Optional("reflink,sparse", "WHEN", "", func(string) {})
	opts.Ignore("x,one-file-system")
	operands := opts.Parse()
	if c.follow == 0 && (!c.recursive || c.hardLink) {
		c.follow = 'L'
	}
	sources := map[string]string{}
	return c.each(operands, func(source, dest string) {
		if earlier, again := sources[dest]; again && !c.keepsBackups() && c.overwrite != overwriteNever && !paths.IsDir(p, source) && paths.Exists(p, dest) {
			if earlier == source {
				p.Errorf("warning: source file %s specified more than once", quote.Always(source))
			} else {
				c.failBoth("will not overwrite just-created %s with %s", dest, source)
			}
			return
		}
		if paths.Exists(p, source) {
			sources[dest] = source
		}
		c.source, c.dest, c.made, c.open = source, dest, map[uint64]bool{}, map[uint64]bool{}
		if c.parents {
			c.copyAncestors()
		}
		c.copy(source, dest, c.follow == 'L' || c.follow == 'H')
	})
}

func (c *copier) preserve(list string, keep bool) {
	for word := range strings.SplitSeq(cmp.Or(list, "mode,timestamps"), ",") {
		word = job.Choose(c.Proc, "--preserve", word, "mode", "timestamps", "ownership", "links", "context", "xattr", "all")
		if word == "mode" || word == "all" {
			c.keepMode, c.defaultMode = keep, !keep
		}
		if word == "timestamps" || word == "all" {
			c.keepTimes = keep
		}
		if word == "links" || word == "all" {
			c.keepLinks = keep
		}
	}
}

func (c *copier) copyAncestors() {
	root := strings.TrimSuffix(c.dest, strings.TrimLeft(c.source, "/"))
	for _, dir := range paths.Ancestors(c.source) {
		dest := root + strings.TrimLeft(dir, "/")
		if info, err := c.Stat(dir); err == nil && c.FS().Mkdir(c.Abs(dest), info.Mode.Perm()&^c.Umask|0o700) == nil && c.verbose {
			c.Printf("%s -> %s\n", dir, dest)
		}
	}
}

func (c *copier) copy(source, dest string, follow bool) {
	from, err := paths.Describe(c.Proc, source, follow)
	if !c.Check(err, "cannot stat", source) {
		return
	}
	if from.Mode.IsDir() && !c.recursive {
		c.Failf("-r not specified; omitting directory %s", quote.Always(source))
		return
	}
	replaces := from.Mode.IsSymlink() || c.hardLink || c.symlink || c.removeFirst || c.keepsBackups()
	to, err := paths.Describe(c.Proc, dest, !replaces && !from.Mode.IsDir())
	exists, backup, ok := err == nil, "", true
	switch {
	case !exists:
		ok = errors.Is(err, vfs.ENOENT) || c.Check(err, "cannot stat", dest)
	case from.Mode.IsDir() && to.Mode.IsDir() && from.Inode != to.Inode:
	case from.Mode.IsSymlink() && !to.Mode.IsSymlink() && c.leadsTo(source, to):
		ok = c.failBoth("%s and %s are the same file", source, dest)
	case !c.mayReplace(source, dest, from, to, c.update):
		ok = false
	case c.keepsBackups():
		backup, ok = c.backUp(dest)
	case c.removeFirst || from.Mode.IsSymlink() || replaces && c.force:
		ok = c.Check(c.FS().Unlink(c.Abs(dest)), "cannot remove", dest)
	}
	if !ok {
		return
	}
	if from.Mode.IsDir() {
		c.copyFolder(source, dest, from, exists)
		return
	}
	c.announce("", source, dest, backup)
	if c.copyFile(source, dest, from) {
		c.keepAttributes(dest, from)
	}
}

func (c *copier) leadsTo(link string, file vfs.Info) bool {
	info, err := c.Stat(link)
	return err == nil && info.Inode == file.Inode
}

func (c *copier) copyFolder(source, dest string, from vfs.Info, exists bool) {
	if c.made[from.Inode] {
		c.failBoth("cannot copy a directory, %s, into itself, %s", c.source, c.dest)
		return
	}
	if c.open[from.Inode] {
		c.Failf("cannot copy cyclic symbolic link %s", quote.Always(source))
		return
	}
	c.open[from.Inode] = true
	defer delete(c.open, from.Inode)
	if !exists {
		if !c.Check(c.FS().Mkdir(c.Abs(dest), 0o700), "cannot create directory", dest) {
			return
		}
		c.announce("", source, dest, "")
	}
	if to, err := c.Stat(dest); err == nil {
		c.made[to.Inode] = true
	}
	names, err := c.FS().ReadDir(c.Abs(source))
	c.Check(err, "cannot access", source)
	for _, name := range names {
		c.copy(paths.Join(source, name), paths.Join(dest, name), c.follow == 'L')
	}
	if !exists {
		_ = c.FS().Chmod(c.Abs(dest), c.newMode(from, 0o777)&^c.Umask)
	}
	c.keepAttributes(dest, from)
}

func (c *copier) newMode(from vfs.Info, fallback vfs.Mode) vfs.Mode {
	if c.defaultMode {
		return fallback
	}
	return from.Mode & 0o777
}

// copyFile reports whether it made a file of its own, which takes attributes.
func (c *copier) copyFile(source, dest string, from vfs.Info) bool {
	first, seen := c.copies[from.Inode]
	switch {
	case c.symlink && !path.IsAbs(source) && paths.Dir(dest) != ".":
		return c.Failf("%s: can make relative symbolic links only in current directory", quote.IfNeeded(dest))
	case c.symlink:
		if err := c.FS().Symlink(source, c.Abs(dest)); err != nil {
			c.failBoth("cannot create symbolic link %s to %s: %v", dest, source, err)
		}
		return false
	case c.hardLink, seen && !paths.Exists(c.Proc, dest):
		if err := c.FS().Link(c.Abs(cmp.Or(first, source)), c.Abs(dest)); err != nil {
			c.failBoth("cannot create hard link %s to %s: %v", dest, source, err)
		}
		return false
	case from.Mode.IsSymlink():
		return c.Check(c.FS().Symlink(paths.Target(c.Proc, source), c.Abs(dest)), "cannot create symbolic link", dest)
	}
	if _, err := c.Stat(dest); err != nil && paths.Exists(c.Proc, dest) {
		return c.Failf("not writing through dangling symlink %s", quote.Always(dest))
	}
	if c.keepLinks && from.Links > 1 {
		c.copies[from.Inode] = dest
	}
	return c.copyData(source, dest, c.newMode(from, 0o666), c.force)
}

// copyData copies a file's bytes. With force it removes a destination that it
// cannot open.
func (pl *placer) copyData(source, dest string, perm vfs.Mode, force bool) bool {
	in, err := pl.Open(source)
	if err != nil {
		return pl.Failf("cannot open %s for reading: %v", quote.Always(source), err)
	}
	defer in.Close()
	const flags = vfs.Write | vfs.Create | vfs.Truncate
	out, err := pl.OpenFile(dest, flags, perm)
	if err != nil && force && paths.Exists(pl.Proc, dest) {
		if !pl.Check(pl.FS().Unlink(pl.Abs(dest)), "cannot remove", dest) {
			return false
		}
		out, err = pl.OpenFile(dest, flags, perm)
	}
	if errors.Is(err, vfs.EISDIR) && strings.HasSuffix(dest, "/") {
		err = vfs.ENOTDIR
	}
	if !pl.Check(err, "cannot create regular file", dest) {
		return false
	}
	defer out.Close()
	_, err = io.Copy(out, in)
	return pl.Check(err, "error writing", dest)
}

func (c *copier) keepAttributes(dest string, from vfs.Info) {
	link := from.Mode.IsSymlink()
	if c.keepTimes {
		c.Check(c.FS().Chtimes(c.Abs(dest), from.Accessed, from.Modified, !link), "preserving times for", dest)
	}
	if c.keepMode && !link {
		c.Check(c.FS().Chmod(c.Abs(dest), from.Mode.Perm()), "preserving permissions for", dest)
	}
}
