package files

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/job"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/size"
)

type dfColumn struct {
	heading, value string
	// width is the least, and is negative for a column that is flush left.
	width int
}

func df(p *proc.Proc) int {
	var portable, showType, total, custom bool
	unit, fields := size.Unit{Bytes: 1024}, "source,fstype,size,used,avail,pcent,target"
	j, opts := job.New(p), getopt.New(p, "[OPTION]... [FILE]...", "Show the space on the file system that holds each FILE.")
	job.Units(p, opts, "B,block-size", func(u size.Unit) { unit = u })
	opts.Flag("H", "the same as --si", func() { unit = size.Unit{Bytes: 1000, Human: true} })
	opts.Flag("k", "show kibibytes", func() { unit = size.Unit{Bytes: 1 << 10} })
	opts.Flag("m", "show mebibytes", func() { unit = size.Unit{Bytes: 1 << 20} })
	opts.Optional("output", "FIELDS", "show some of "+fields, func(v string) { fields, custom = cmp.Or(v, fields), true })
	opts.Bool(&portable, "P,portability", "use POSIX's headings")
	opts.Bool(&showType, "T,print-type", "show the type of file system")
	opts.Bool(&total, "total", "show a grand total")
	opts.Ignore("a,all,l,local,sync,no-sync")
	names := opts.Parse()
	rows := max(len(names), 1)
	for _, name := range names {
		if _, err := p.Stat(name); !j.CheckName(err, name) {
			rows--
		}
	}
	if !showType && !custom {
		fields = strings.Replace(fields, "fstype,", "", 1)
	}
	columns := dfColumns(p, unit, portable, custom)
	var headings, values, totals []string
	for field := range strings.SplitSeq(fields, ",") {
		c, ok := columns[field]
		if !ok {
			p.Unsupported("--output=" + field)
		}
		width := max(c.width, len(c.heading), len(c.value))
		if c.width < 0 {
			width = -max(width, -c.width)
		}
		sum := cmp.Or(map[string]string{"source": "total", "fstype": "-", "target": "-"}[field], c.value)
		headings = append(headings, fmt.Sprintf("%*s", width, c.heading))
		values = append(values, fmt.Sprintf("%*s", width, c.value))
		totals = append(totals, fmt.Sprintf("%*s", width, sum))
	}
	line := func(cells []string) string { return strings.TrimRight(strings.Join(cells, " "), " ") + "\n" }
	if rows > 0 {
		p.Print(line(headings) + strings.Repeat(line(values), rows))
		if total {
			p.Print(line(totals))
		}
	}
	return j.Status
}

func dfColumns(p *proc.Proc, unit size.Unit, portable, custom bool) map[string]dfColumn {
	used, quota := p.FS().Usage()
	blocks, available, share := strings.Replace(size.Human(unit.Bytes, 1024), ".0", "", 1), "Available", "Use%"
	if unit.Bytes < 1024 {
		blocks += "B"
	}
	blocks += "-blocks"
	switch {
	case unit.Human:
		blocks, available = "Size", "Avail"
	case portable:
		blocks, share = fmt.Sprintf("%d-blocks", unit.Bytes), "Capacity"
	case custom:
		available = "Avail"
	}
	return map[string]dfColumn{
		"source": {"Filesystem", "tmpfs", -14},
		"fstype": {"Type", "tmpfs", -4},
		"size":   {blocks, unit.Format(quota), 5},
		"used":   {"Used", unit.Format(used), 5},
		"avail":  {available, unit.Format(max(quota-used, 0)), 5},
		"pcent":  {share, fmt.Sprintf("%d%%", size.Blocks(100*used, max(quota, 1))), 4},
		"target": {"Mounted on", "/", -1},
	}
}
