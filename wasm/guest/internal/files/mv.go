package files

import (
	"errors"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

func mv(p *proc.Proc) int {
	pl := newPlacer(p, "Rename SOURCE to DEST, or move each SOURCE into the folder DEST.")
	var update, trim bool
	pl.opts.Flag("f,force", "do not ask before overwriting", func() { pl.overwrite = overwriteAlways })
	pl.opts.Flag("i,interactive", "ask before overwriting", func() { pl.overwrite = overwriteAsk })
	pl.opts.Flag("n,no-clobber", "leave existing files alone", func() { pl.overwrite = overwriteNever })
	pl.opts.Bool(&trim, "strip-trailing-slashes", "remove the slashes that end a SOURCE")
	pl.opts.Bool(&update, "u,update", "move only what is newer than its destination")
	placed := map[string]bool{}
	return pl.each(pl.opts.Parse(), func(source, dest string) {
		if trim {
			source = paths.Trim(source)
		}
		from, err := p.Lstat(source)
		if !pl.Check(err, "cannot stat", source) {
			return
		}
		var backup string
		var ok bool
		switch to, err := p.Lstat(dest); {
		case err != nil:
			ok = errors.Is(err, vfs.ENOENT) || pl.Check(err, "cannot stat", dest)
		case !pl.mayReplace(source, dest, from, to, update):
			ok = false
		case placed[dest] && !to.Mode.IsDir() && pl.backups != "numbered":
			ok = pl.failBoth("will not overwrite just-created %s with %s", dest, source)
		default:
			backup, ok = pl.backUp(dest)
		}
		if !ok {
			return
		}
		switch err := p.FS().Rename(p.Abs(source), p.Abs(dest)); {
		case errors.Is(err, vfs.EINVAL):
			pl.failBoth("cannot move %s to a subdirectory of itself, %s", source, dest)
		case err != nil:
			pl.failBoth("cannot move %s to %s: %v", source, dest, err)
		default:
			placed[dest] = true
			pl.announce("renamed ", source, dest, backup)
		}
	})
}
