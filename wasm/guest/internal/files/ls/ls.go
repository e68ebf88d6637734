package ls

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/attr"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/job"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/glob"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/size"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/sort"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// An entry is one file in a listing.
type entry struct {
	vfs.Info
	// name is shown, and path reaches the file.
	name, path string
	// unknown is set if the file could not be described.
	unknown bool
}

// Ls is the ls command.
func Ls(p *proc.Proc) int {
	l := &lister{
		Job: job.New(p), width: 80, tabSize: 8, open: map[uint64]bool{},
		sizeUnit: size.Unit{Bytes: 1}, blockUnit: size.Unit{Bytes: 1024},
	}
	operands := l.parse()
	if len(operands) == 0 {
		operands = []string{"."}
	}
	var files, folders []entry
	for _, name := range operands {
		info, err := l.describeOperand(name)
		switch e := (entry{Info: info, name: name, path: name}); {
		case !l.Check(err, "cannot access", name):
			l.Status = 2
		case info.Mode.IsDir() && !l.folderItself:
			folders = append(folders, e)
		default:
			files = append(files, e)
		}
	}
	l.sort(files)
	l.sort(folders)
	if len(files) > 0 {
		l.show(files, folders)
		if len(folders) > 0 {
			p.Print("\n")
		}
	}
	for _, folder := range folders {
		l.listFolder(folder, len(operands) > 1 || l.recursive, 2)
	}
	return l.Status
}

func (l *lister) describeOperand(name string) (vfs.Info, error) {
	intoLinks := l.format != "long" && !l.folderItself && l.indicators != "classify"
	return paths.Describe(l.Proc, name, l.followAll || l.followOperands || intoLinks && paths.IsDir(l.Proc, name))
}

// listFolder sets the status to failure if the folder cannot be read.
func (l *lister) listFolder(dir entry, heading bool, failure int) {
	names, err := l.FS().ReadDir(l.Abs(dir.path))
	if !l.Check(err, "cannot open directory", dir.path) {
		l.Status = max(l.Status, failure)
		return
	}
	if l.open[dir.Inode] {
		l.Failf("%s: not listing already-listed directory", quote.IfNeeded(dir.path))
		l.Status = 2
		return
	}
	l.open[dir.Inode] = true
	defer delete(l.open, dir.Inode)
	if heading {
		if l.listed {
			l.Print("\n")
		}
		l.Print(l.quoted(dir.path) + ":\n")
	}
	l.listed = true
	entries := l.entries(dir.path, names)
	if l.format == "long" || l.blocks {
		var total int64
		for _, e := range entries {
			total += attr.Space(e.Info)
		}
		l.Print("total " + l.blockUnit.Format(total) + *l.end)
	}
	l.show(entries, nil)
	for _, e := range entries {
		if l.recursive && e.Mode.IsDir() && e.name != "." && e.name != ".." {
			l.listFolder(e, true, 1)
		}
	}
}

func (l *lister) entries(dir string, names []string) (entries []entry) {
	if l.all {
		names = append([]string{".", ".."}, names...)
	}
	for _, name := range names {
		matches := func(pattern string) bool { return glob.Match(pattern, name, glob.Period) }
		hidden := name[0] == '.' || slices.ContainsFunc(l.hide, matches)
		if hidden && !l.all && !l.almostAll || slices.ContainsFunc(l.ignore, matches) {
			continue
		}
		e := entry{name: name, path: paths.Join(dir, name)}
		var err error
		if e.Info, err = paths.Describe(l.Proc, e.path, l.followAll); err != nil {
			if own, err := l.Lstat(e.path); err == nil {
				e.Mode = own.Mode
			}
			if e.unknown = true; l.format == "long" || l.blocks {
				l.Check(err, "cannot access", strings.TrimPrefix(e.path, "./"))
			}
		}
		entries = append(entries, e)
	}
	l.sort(entries)
	return entries
}

func (l *lister) timeOf(e entry) time.Time {
	switch l.timeKind {
	case "atime":
		return e.Accessed
	case "ctime":
		return e.Changed
	}
	return e.Modified
}

func (l *lister) sort(entries []entry) {
	if l.sortBy == "none" {
		return
	}
	slices.SortStableFunc(entries, func(a, b entry) int {
		if l.foldersFirst {
			if aIs, bIs := paths.IsDir(l.Proc, a.path), paths.IsDir(l.Proc, b.path); aIs && !bIs {
				return -1
			} else if bIs && !aIs {
				return 1
			}
		}
		if l.reverse {
			a, b = b, a
		}
		return cmp.Or(l.compare(a, b), strings.Compare(a.name, b.name))
	})
}

func (l *lister) compare(a, b entry) int {
	switch l.sortBy {
	case "time":
		return l.timeOf(b).Compare(l.timeOf(a))
	case "size":
		return cmp.Compare(b.Size, a.Size)
	case "extension":
		return strings.Compare(path.Ext(a.name), path.Ext(b.name))
	case "version":
		return sort.CompareVersions(a.name, b.name)
	case "width":
		return width(a.name) - width(b.name)
	}
	return 0
}
