package files

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/datetime"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/attr"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/job"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/size"
)

type spaceCounter struct {
	*job.Job
	all, apparent, inodes, countLinks, separate, follow, times bool
	maxDepth                                                   int
	threshold                                                  int64
	unit                                                       size.Unit
	exclude                                                    []string
	end                                                        *string
	seen                                                       map[uint64]bool
}

// A tally is an amount, with the newest time among the files in it.
type tally struct {
	amount int64
	newest time.Time
}

func (t *tally) add(other tally) {
	if t.amount += other.amount; other.newest.After(t.newest) {
		t.newest = other.newest
	}
}

func du(p *proc.Proc) int {
	c := spaceCounter{Job: job.New(p), maxDepth: math.MaxInt, unit: size.Unit{Bytes: 1024}, seen: map[uint64]bool{}}
	var total, summarize, followOperands bool
	opts := getopt.New(p, "[OPTION]... [FILE]...", "Show the space that each FILE takes, folder by folder.")
	c.end = job.Terminator(opts, "0,null")
	opts.Bool(&c.all, "a,all", "show files as well as folders")
	opts.Bool(&c.apparent, "apparent-size", "count sizes, not blocks")
	opts.Flag("b,bytes", "count sizes, in bytes", func() { c.apparent, c.unit = true, size.Unit{Bytes: 1} })
	opts.Bool(&total, "c,total", "show a grand total")
	opts.Bool(&followOperands, "D,H,dereference-args", "follow the links named as operands")
	opts.Func("d,max-depth", "N", "show only N levels", func(v string) {
		var err error
		if c.maxDepth, err = strconv.Atoi(v); err != nil {
			opts.Usagef("invalid maximum depth %s", quote.Locale(v))
		}
	})
	opts.Func("exclude", "PATTERN", "leave out what matches", func(v string) { c.exclude = append(c.exclude, v) })
	job.Units(p, opts, "B,block-size", func(u size.Unit) { c.unit = u })
	opts.Bool(&c.inodes, "inodes", "count files, not space")
	opts.Flag("k", "show kibibytes", func() { c.unit = size.Unit{Bytes: 1 << 10} })
	opts.Flag("m", "show mebibytes", func() { c.unit = size.Unit{Bytes: 1 << 20} })
	opts.Bool(&c.follow, "L,dereference", "follow all links")
	opts.Bool(&c.countLinks, "l,count-links", "count a file once for each hard link")
	opts.Bool(&c.separate, "S,separate-dirs", "leave folders out of the folder that holds them")
	opts.Bool(&summarize, "s,summarize", "show one total for each operand")
	opts.Func("t,threshold", "SIZE", "show only what is at least SIZE, or at most -SIZE", func(v string) {
		var err error
		if c.threshold, err = size.Parse(strings.TrimPrefix(v, "-")); err != nil {
			p.Fatalf(1, "invalid -t argument '%s'", v)
		} else if v[0] == '-' {
			c.threshold = -c.threshold
		}
	})
	opts.Bool(&c.times, "time", "show the newest modification time")
	opts.Ignore("x,one-file-system,P,no-dereference")
	names := opts.Parse()
	switch {
	case summarize && c.all:
		opts.Usagef("cannot both summarize and show all entries")
	case summarize && c.maxDepth != 0 && c.maxDepth != math.MaxInt:
		opts.Usagef("warning: summarizing conflicts with --max-depth=%d", c.maxDepth)
	case summarize:
		c.maxDepth = 0
	}
	if c.inodes && !c.unit.Human {
		c.unit = size.Unit{Bytes: 1}
	}
	if len(names) == 0 {
		names = []string{"."}
	}
	var sum tally
	for _, name := range names {
		counted, _ := c.count(name, 0, c.follow || followOperands)
		sum.add(counted)
	}
	if total {
		c.show(sum, "total")
	}
	return c.Status
}

func (c *spaceCounter) count(name string, depth int, follow bool) (whole tally, isDir bool) {
	info, err := paths.Describe(c.Proc, name, follow)
	if paths.Excluded(c.exclude, name) || !c.Check(err, "cannot access", name) || c.seen[info.Inode] {
		return whole, false
	}
	isDir = info.Mode.IsDir()
	c.seen[info.Inode] = isDir || !c.countLinks
	whole = tally{attr.Space(info), info.Modified}
	if c.inodes {
		whole.amount = 1
	} else if c.apparent {
		whole.amount = info.Size
	}
	shown := whole
	if isDir {
		children, err := c.FS().ReadDir(c.Abs(name))
		c.Check(err, "cannot read directory", name)
		for _, child := range children {
			counted, childIsDir := c.count(paths.Join(name, child), depth+1, c.follow)
			if whole.add(counted); !childIsDir || !c.separate {
				shown.add(counted)
			}
		}
	}
	passes := shown.amount >= c.threshold && (c.threshold >= 0 || shown.amount <= -c.threshold)
	if passes && (depth == 0 || depth <= c.maxDepth && (isDir || c.all)) {
		c.show(shown, name)
	}
	return whole, isDir
}

func (c *spaceCounter) show(t tally, name string) {
	if c.times {
		name = t.newest.In(datetime.Now(c.Proc).Location()).Format("2006-01-02 15:04\t") + name
	}
	c.Print(c.unit.Format(t.amount) + "\t" + name + *c.end)
}
