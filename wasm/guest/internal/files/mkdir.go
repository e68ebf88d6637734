package files

import (
	"errors"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/attr"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/job"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

type folderMaker struct {
	*job.Job
	parents          bool
	perm, parentPerm vfs.Mode
	// verb, if set, announces each folder.
	verb string
}

func mkdir(p *proc.Proc) int {
	m := folderMaker{Job: job.New(p), perm: 0o777 &^ p.Umask, parentPerm: 0o777&^p.Umask | 0o300}
	opts := getopt.New(p, "[OPTION]... DIRECTORY...", "Make each DIRECTORY.")
	opts.Func("m,mode", "MODE", "set the mode, as chmod does", func(v string) {
		change, ok := attr.ParseChange(v)
		if !ok {
			p.Fatalf(1, "invalid mode %s", quote.Locale(v))
		}
		m.perm = change.Apply(vfs.Dir|0o777, p.Umask)
	})
	opts.Bool(&m.parents, "p,parents", "make parents as needed, and accept a folder that exists")
	opts.Flag("v,verbose", "say what is done", func() { m.verb = "created" })
	for _, name := range job.Operands(opts) {
		m.make(name)
	}
	return m.Status
}

func (m folderMaker) make(name string) bool {
	for _, dir := range paths.Ancestors(name) {
		if m.parents && !m.makeOne(dir, m.parentPerm, vfs.ENOTDIR) {
			return false
		}
	}
	return m.makeOne(name, m.perm, vfs.EEXIST)
}

// makeOne reports the error inTheWay if a file has the name.
func (m folderMaker) makeOne(name string, perm vfs.Mode, inTheWay error) bool {
	if m.parents && paths.IsDir(m.Proc, name) {
		return true
	}
	err := m.FS().Mkdir(m.Abs(name), perm)
	if errors.Is(err, vfs.EEXIST) {
		err = inTheWay
	}
	if err != nil {
		return m.Failf("cannot create directory %s: %v", quote.Locale(name), err)
	}
	if m.verb != "" {
		m.Printf("%s: %s directory %s\n", m.Name(), m.verb, quote.Always(name))
	}
	return true
}

func rmdir(p *proc.Proc) int {
	var parents, verbose, ignoreFull bool
	j, opts := job.New(p), getopt.New(p, "[OPTION]... DIRECTORY...", "Remove each DIRECTORY, if it is empty.")
	opts.Bool(&ignoreFull, "ignore-fail-on-non-empty", "say nothing of a folder that is not empty")
	opts.Bool(&parents, "p,parents", "also remove the parents that are named")
	opts.Bool(&verbose, "v,verbose", "say what is done")
	for _, name := range job.Operands(opts) {
		dirs, action := []string{name}, "failed to remove"
		if parents {
			dirs = append(paths.Ancestors(name), name)
		}
		for _, dir := range slices.Backward(dirs) {
			if verbose {
				p.Printf("rmdir: removing directory, %s\n", quote.Always(dir))
			}
			err := p.FS().Rmdir(p.Abs(dir))
			if ignoreFull && errors.Is(err, vfs.ENOTEMPTY) || !j.Check(err, action, dir) {
				break
			}
			action = "failed to remove directory"
		}
	}
	return j.Status
}
