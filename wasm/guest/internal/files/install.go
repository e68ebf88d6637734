package files

import (
	"bytes"
	"cmp"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/attr"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

type installer struct {
	*placer
	mode                                 attr.Change
	owner, group                         string
	folders, leading, compare, keepTimes bool
}

func install(p *proc.Proc) int {
	in := installer{placer: newPlacer(p, "Copy files and set their modes, or with -d make folders.")}
	mode, opts := "755", in.opts
	opts.Bool(&in.compare, "C,compare", "leave a destination that would not change")
	opts.Bool(&in.folders, "d,directory", "make each operand a folder")
	opts.Bool(&in.leading, "D", "make the folders that lead to DEST")
	opts.String(&in.group, "g,group", "GROUP", "set the group")
	opts.String(&mode, "m,mode", "MODE", "set the mode, instead of 755")
	opts.String(&in.owner, "o,owner", "OWNER", "set the owner")
	opts.Bool(&in.keepTimes, "p,preserve-timestamps", "keep the times of SOURCE")
	opts.Ignore("c")
	operands := opts.Parse()
	var ok bool
	if in.mode, ok = attr.ParseChange(mode); !ok {
		p.Fatalf(1, "invalid mode %s", quote.Locale(mode))
	}
	for _, id := range [][2]string{{"user", in.owner}, {"group", in.group}} {
		if _, known := attr.LookupID(id[1]); !known && id[1] != "" {
			p.Fatalf(1, "invalid %s %s", id[0], quote.Always(id[1]))
		}
	}
	maker := folderMaker{Job: in.Job, parents: true, perm: 0o755, parentPerm: 0o755}
	if in.verbose {
		maker.verb = "creating"
	}
	switch {
	case len(operands) == 0:
	case in.folders:
		for _, dir := range operands {
			if maker.make(dir) {
				in.setAttributes(dir, vfs.Dir)
			}
		}
		return in.Status
	case in.leading && !maker.make(cmp.Or(in.targetDir, paths.Dir(operands[len(operands)-1]))):
		return 1
	}
	return in.each(operands, in.copy)
}

func (in *installer) copy(source, dest string) {
	from, err := in.Stat(source)
	if !in.Check(err, "cannot stat", source) {
		return
	}
	if from.Mode.IsDir() {
		in.Failf("omitting directory %s", quote.Always(source))
		return
	}
	backup := ""
	if to, err := in.Lstat(dest); err == nil {
		if !in.mayReplace(source, dest, from, to, false) || in.compare && in.unchanged(source, dest, to) {
			return
		}
		var ok bool
		if backup, ok = in.backUp(dest); !ok || backup == "" && !in.Check(in.FS().Unlink(in.Abs(dest)), "cannot remove", dest) {
			return
		}
		if in.verbose && backup == "" {
			in.Printf("removed %s\n", quote.Always(dest))
		}
	}
	in.announce("", source, dest, backup)
	if !in.copyData(source, dest, 0o600, false) {
		return
	}
	if in.keepTimes {
		_ = in.FS().Chtimes(in.Abs(dest), from.Accessed, from.Modified, true)
	}
	in.setAttributes(dest, vfs.Regular)
}

func (in *installer) unchanged(source, dest string, to vfs.Info) bool {
	a, errA := in.ReadInput(in.Abs(source))
	b, errB := in.ReadInput(in.Abs(dest))
	return errA == nil && errB == nil && bytes.Equal(a, b) && to.Mode == vfs.Regular|in.mode.Apply(vfs.Regular, 0)
}

func (in *installer) setAttributes(name string, kind vfs.Mode) {
	if !isUser(in.owner) || !isUser(in.group) {
		in.Check(vfs.EPERM, "cannot change ownership of", name)
		return
	}
	in.Check(in.FS().Chmod(in.Abs(name), in.mode.Apply(kind, 0)), "cannot change permissions of", name)
}
