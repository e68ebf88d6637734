package grep

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/text/lines"
)

// excluded lets the last filter that matches decide, and otherwise the first
// filter's opposite. Any part of the name after a slash may match.
func excluded(filters []filter, name string) bool {
	for _, f := range slices.Backward(filters) {
		for tail, more := name, true; more; _, tail, more = strings.Cut(tail, "/") {
			if f.pattern.Match(tail) {
				return !f.include
			}
		}
	}
	return len(filters) > 0 && filters[0].include
}

func (g *grep) operand(name string) {
	if name == "-" {
		g.file(name, g.label)
		return
	}
	info, err := g.p.Stat(name)
	switch {
	case err != nil:
		g.complain(name, err)
	case !info.Mode.IsDir():
		if !excluded(g.filters, name) {
			g.file(name, name)
		}
	case g.directories == "skip" || excluded(g.dirFilter, name):
	case g.directories == "recurse":
		g.walk(name, strings.TrimRight(name, "/")+"/", []uint64{info.Inode})
	default:
		g.file(name, name)
	}
}

// walk searches a folder, whose entries are shown after prefix.
func (g *grep) walk(dir, prefix string, ancestors []uint64) {
	if g.names == nil {
		g.names = new(true)
	}
	entries, err := g.p.FS().ReadDir(g.p.Abs(dir))
	if err != nil {
		g.complain(dir, err)
	}
	stat := g.p.Lstat
	if g.followLinks {
		stat = g.p.Stat
	}
	for _, entry := range entries {
		name := prefix + entry
		switch info, err := stat(name); {
		case err != nil:
			g.complain(name, err)
		case info.Mode.IsRegular() && !excluded(g.filters, entry):
			g.file(g.p.Abs(name), name)
		case !info.Mode.IsDir() || excluded(g.dirFilter, entry):
		case !slices.Contains(ancestors, info.Inode):
			g.walk(name, name+"/", append(ancestors, info.Inode))
		case !g.silent:
			g.p.Errorf("%s: warning: recursive directory loop", name)
		}
	}
}

func (g *grep) file(name, shown string) {
	f, err := g.p.Input(name)
	if err != nil {
		g.complain(shown, err)
		return
	}
	defer f.Close()
	info, _ := f.Stat()
	if g.listing == listLines && g.most != 1 && g.output.Mode.IsRegular() && info.Inode == g.output.Inode {
		g.complain(shown, "input file is also the output")
		return
	}
	// A NUL in GNU's first read makes the whole file binary.
	const firstRead = 96 << 10
	r := lines.NewReader(f, g.delimiter)
	r.Reserve(int(min(info.Size, firstRead)))
	s := search{grep: g, name: shown, lastPrinted: -1}
	if g.tabbed {
		if s.width = len(strconv.FormatInt(info.Size, 10)); !info.Mode.IsRegular() {
			s.width = len(strconv.FormatInt(math.MaxInt64, 10))
		}
	}
	s.run(r)
}
