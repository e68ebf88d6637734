package ls

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/datetime"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/attr"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/job"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/glob"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/sort"
)

type treeLister struct {
	*proc.Proc
	all, foldersOnly, fullPath, flat, classify, prune, noReport, ascii bool
	follow, fold, reverse, quoted, sums                                bool
	modes, owner, group, sizes, dates                                  bool
	humanBase                                                          float64
	levels, fileLimit                                                  int
	sortBy, first, timeFormat                                          string
	include, exclude                                                   []string

	folders, files, status int
	seen                   map[uint64]bool
}

type treeNode struct {
	entry
	// folder is also set for a link to one.
	folder   bool
	note     string
	children []*treeNode
}

// Tree is the tree command.
func Tree(p *proc.Proc) int {
	t := &treeLister{Proc: p, levels: math.MaxInt, fileLimit: math.MaxInt, seen: map[uint64]bool{}}
	roots := t.parse()
	if len(roots) == 0 {
		roots = []string{"."}
	}
	var total int64
	for _, name := range roots {
		if t.fullPath {
			name = paths.Trim(name)
		}
		root := t.describe(name, name)
		if root.folder {
			t.read(root, 1)
		} else if root.note = "  [error opening dir]"; root.unknown {
			t.status = 2
		}
		if len(root.children) > 0 || !root.folder && !root.unknown {
			t.count(root)
		}
		t.draw(root, "", "")
		total += root.Size
	}
	if t.noReport {
		return t.status
	}
	p.Print("\n")
	if t.sums && t.humanBase > 0 {
		p.Printf("%s used in ", t.amount(total))
	} else if t.sums {
		p.Printf(" %s bytes used in ", t.amount(total))
	}
	p.Print(counted(t.folders, "directory", "directories"))
	if !t.foldersOnly {
		p.Print(", " + counted(t.files, "file", "files"))
	}
	p.Print("\n")
	return t.status
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.Itoa(n) + " " + many
}

func (t *treeLister) parse() []string {
	patterns := func(list *[]string) func(string) {
		return func(v string) { *list = append(*list, strings.Split(v, "|")...) }
	}
	opts := getopt.New(t.Proc, "[OPTION]... [DIRECTORY]...", "Draw what each DIRECTORY holds as a tree.")
	opts.Bool(&t.all, "a", "show names that start with a dot")
	opts.Bool(&t.foldersOnly, "d", "show only folders")
	opts.Bool(&t.follow, "l", "follow links to folders")
	opts.Bool(&t.fullPath, "f", "show each file's whole path")
	opts.Func("L", "LEVEL", "go only LEVEL folders deep", func(v string) {
		if t.levels, _ = strconv.Atoi(v); t.levels < 1 {
			t.Fatalf(1, "Invalid level, must be greater than 0.")
		}
	})
	opts.Func("P", "PATTERN", "show only the files that match; | parts alternatives", patterns(&t.include))
	opts.Func("I", "PATTERN", "leave out what matches", patterns(&t.exclude))
	opts.Bool(&t.fold, "ignore-case", "ignore case in patterns")
	opts.Bool(&t.prune, "prune", "leave out empty folders")
	opts.Bool(&t.noReport, "noreport", "leave out the counts at the end")
	opts.Func("charset", "NAME", "draw with ascii or utf-8", func(v string) { t.ascii = !strings.HasPrefix(strings.ToLower(v), "utf") })
	opts.Func("filelimit", "N", "do not open folders with over N entries", func(v string) { t.fileLimit, _ = strconv.Atoi(v) })
	opts.Bool(&t.quoted, "Q", "put names in double quotes")
	opts.Bool(&t.modes, "p", "show modes")
	opts.Bool(&t.owner, "u", "show owners")
	opts.Bool(&t.group, "g", "show groups")
	opts.Bool(&t.sizes, "s", "show sizes")
	opts.Flag("h", "show sizes like 4.0K", func() { t.sizes, t.humanBase = true, 1024 })
	opts.Flag("si", "the same, in powers of 1000", func() { t.sizes, t.humanBase = true, 1000 })
	opts.Flag("du", "add to a folder's size what it holds", func() { t.sizes, t.sums = true, true })
	opts.Bool(&t.dates, "D", "show times")
	opts.Func("timefmt", "FORMAT", "show times in FORMAT", func(v string) { t.dates, t.timeFormat = true, v })
	opts.Bool(&t.classify, "F", "put one of /*| after names")
	opts.Flag("v", "sort numbers within names by value", set(&t.sortBy, "version"))
	opts.Flag("t", "sort by time, oldest first", set(&t.sortBy, "mtime"))
	opts.Func("sort", "KEY", "sort by name, version, size or mtime", func(v string) {
		t.sortBy = job.Choose(t.Proc, "--sort", v, "name", "version", "size", "mtime")
	})
	opts.Bool(&t.reverse, "r", "reverse the order")
	opts.Flag("dirsfirst", "put folders before files", set(&t.first, "folders"))
	opts.Flag("filesfirst", "put files before folders", set(&t.first, "files"))
	opts.Bool(&t.flat, "i", "do not draw lines")
	opts.Ignore("n,N,U,x")
	return opts.Parse()
}

func (t *treeLister) describe(name, path string) *treeNode {
	info, err := t.Lstat(path)
	return &treeNode{entry: entry{info, name, path, err != nil}, folder: paths.IsDir(t.Proc, path)}
}

func (t *treeLister) matches(patterns []string, n *treeNode) bool {
	var flags glob.Flags
	if t.fold {
		flags = glob.Fold
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return glob.Match(pattern, n.name, flags) || n.folder && glob.Match(pattern, n.name+"/", flags)
	})
}

func (t *treeLister) read(dir *treeNode, level int) {
	info, _ := t.Stat(dir.path)
	if dir.Mode.IsSymlink() && t.seen[info.Inode] {
		dir.note = "  [recursive, not followed]"
		return
	}
	t.seen[info.Inode] = true
	names, err := t.FS().ReadDir(t.Abs(dir.path))
	if err != nil {
		dir.note, t.status = "  [error opening dir]", 2
		return
	}
	for _, name := range names {
		n := t.describe(name, paths.Join(dir.path, name))
		unwanted := !n.folder && (t.foldersOnly || t.include != nil && !t.matches(t.include, n))
		if !unwanted && (name[0] != '.' || t.all) && !t.matches(t.exclude, n) {
			dir.children = append(dir.children, n)
		}
	}
	if len(dir.children) > t.fileLimit {
		dir.note, dir.children = fmt.Sprintf("  [%d entries exceeds filelimit, not opening dir]", len(dir.children)), nil
	}
	dir.children = slices.DeleteFunc(dir.children, func(n *treeNode) bool {
		if n.folder && level < t.levels && (t.follow || n.Mode.IsDir()) {
			t.read(n, level+1)
		}
		if t.prune && !t.foldersOnly && n.folder && len(n.children) == 0 {
			return true
		}
		if t.count(n); t.sums {
			dir.Size += n.Size
		}
		return false
	})
	slices.SortStableFunc(dir.children, t.compare)
}

func (t *treeLister) count(n *treeNode) {
	if n.folder {
		t.folders++
	} else {
		t.files++
	}
}

func (t *treeLister) compare(a, b *treeNode) (order int) {
	if t.first != "" && a.folder != b.folder {
		if a.folder == (t.first == "folders") {
			return -1
		}
		return 1
	}
	if t.reverse {
		a, b = b, a
	}
	switch t.sortBy {
	case "version":
		order = sort.CompareVersions(a.name, b.name)
	case "mtime":
		order = cmp.Compare(a.Modified.Unix(), b.Modified.Unix())
	case "size":
		order = cmp.Compare(b.Size, a.Size)
	}
	return cmp.Or(order, strings.Compare(a.name, b.name))
}

// draw writes a node after branch, and its children after indent.
func (t *treeLister) draw(n *treeNode, branch, indent string) {
	if t.flat {
		branch = ""
	}
	name := n.name
	if t.fullPath {
		name = n.path
	}
	if name = quote.Escape(name, ""); t.quoted {
		name = `"` + name + `"`
	}
	if n.Mode.IsSymlink() && indent+branch != "" {
		name += " -> " + paths.Target(t.Proc, n.path)
	}
	if info, err := t.Stat(n.path); err == nil && t.classify && !t.foldersOnly {
		name += attr.Indicator(info.Mode)
	}
	t.Print(branch + t.details(n) + name + n.note + "\n")
	lines := [...]string{"├── ", "│\u00a0\u00a0 ", "└── ", "    "}
	if t.ascii {
		lines = [...]string{"|-- ", "|   ", "`-- ", "    "}
	}
	for i, child := range n.children {
		if i < len(n.children)-1 {
			t.draw(child, indent+lines[0], indent+lines[1])
		} else {
			t.draw(child, indent+lines[2], indent+lines[3])
		}
	}
}

func (t *treeLister) details(n *treeNode) string {
	var fields []string
	add := func(wanted bool, text string) {
		if wanted {
			fields = append(fields, text)
		}
	}
	add(t.modes, attr.ModeString(n.Mode))
	add(t.owner, fmt.Sprintf("%-8s", attr.Owner(n.Info)))
	add(t.group, fmt.Sprintf("%-8s", attr.Owner(n.Info)))
	add(t.sizes, t.amount(n.Size))
	add(t.dates, cmp.Or(datetime.Format(t.timeFormat, n.Modified.UTC()), attr.ListTime(n.Modified.UTC())))
	if fields == nil || n.unknown {
		return ""
	}
	return "[" + strings.Join(fields, " ") + "]  "
}

// amount rounds to the nearest, where ls rounds up.
func (t *treeLister) amount(n int64) string {
	value, units := float64(n), "KMGTPE"
	switch {
	case t.humanBase == 0:
		return fmt.Sprintf("%11d", n)
	case value < t.humanBase:
		return fmt.Sprintf("%4d", n)
	case t.humanBase == 1000:
		units = "kMGTPE"
	}
	for value /= t.humanBase; value >= t.humanBase; value /= t.humanBase {
		units = units[1:]
	}
	if value >= 10 {
		return fmt.Sprintf("%3.0f%c", value, units[0])
	}
	return fmt.Sprintf("%3.1f%c", value, units[0])
}
