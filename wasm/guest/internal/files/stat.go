package files

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/datetime"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/attr"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/job"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

const (
	statLong = "  Size: %-10s\tBlocks: %-10b IO Block: %-6o %F\n" +
		"Device: %Hd,%Ld\tInode: %-11i Links: %h\n" +
		"Access: (%04a/%10.10A)  Uid: (%5u/%8U)   Gid: (%5g/%8G)\n" +
		"Access: %x\nModify: %y\nChange: %z\n Birth: %w\n"
	statTerse = "%n %s %b %f %u %g %D %i %h %t %T %X %Y %Z %W %o\n"
)

func stat(p *proc.Proc) int {
	var follow, escapes, fileSystem bool
	var format string
	j, opts := job.New(p), getopt.New(p, "[OPTION]... FILE...",
		"Describe each FILE. A FORMAT may hold %n name, %s size, %a or %A mode, %F type, %U owner,\n%G group, %h links, %i inode, %y or %Y modification time, %x access time, %z change time.")
	opts.Bool(&follow, "L,dereference", "follow links")
	opts.Bool(&fileSystem, "f,file-system", "")
	opts.Func("c,format", "FORMAT", "use FORMAT, and end with a newline", func(v string) { format, escapes = v+"\n", false })
	opts.Func("printf", "FORMAT", "use FORMAT, with backslash escapes", func(v string) { format, escapes = v, true })
	opts.Flag("t,terse", "use one line", func() { format = cmp.Or(format, statTerse) })
	for _, name := range job.Operands(opts) {
		if fileSystem {
			// Scripts often try BSD's stat -f FORMAT first, and count on this failure.
			if _, err := p.Stat(name); !j.Check(err, "cannot read file system information for", name) {
				return 1
			}
			p.Unsupported("--file-system")
		}
		file := name
		if name == "-" {
			file = "/dev/stdin"
		}
		info, err := paths.Describe(p, file, follow)
		if !j.Check(err, "cannot statx", name) {
			continue
		}
		if format == "" && info.Mode.IsSymlink() {
			p.Printf("  File: %s -> %s\n", name, paths.Target(p, name))
		} else if format == "" {
			p.Printf("  File: %s\n", name)
		}
		p.Print(attr.Expand(cmp.Or(format, statLong), escapes, func(d attr.Directive, rest string) (string, int) {
			if n, ok := map[string]int64{"Hd": attr.Device >> 8, "Ld": attr.Device & 0xff}[rest[:min(2, len(rest))]]; ok {
				return d.Number(n, 10), 2
			}
			return statField(p, name, info, d, rest[0]), 1
		}))
	}
	return j.Status
}

func statField(p *proc.Proc, name string, info vfs.Info, d attr.Directive, letter byte) string {
	times := [...]time.Time{info.Accessed, info.Modified, info.Changed}
	switch letter {
	case 'a':
		return d.Number(int64(info.Mode.Perm()), 8)
	case 'A':
		return d.Text(attr.ModeString(info.Mode))
	case 'b':
		return d.Number(attr.Space(info)/512, 10)
	case 'B':
		return d.Number(512, 10)
	case 'd':
		return d.Number(attr.Device, 10)
	case 'D':
		return d.Number(attr.Device, 16)
	case 'f':
		return d.Number(int64(info.Mode), 16)
	case 'F':
		return d.Text(attr.TypeName(info))
	case 'g', 'u':
		return d.Number(int64(attr.OwnerID(info)), 10)
	case 'G', 'U':
		return d.Text(attr.Owner(info))
	case 'h':
		return d.Number(int64(info.Links), 10)
	case 'i':
		return d.Number(int64(info.Inode), 10)
	case 'm':
		return d.Text("/")
	case 'n':
		return d.Text(name)
	case 'N':
		if info.Mode.IsSymlink() {
			return d.Text(quote.Always(name)) + " -> " + d.Text(quote.Always(paths.Target(p, name)))
		}
		return d.Text(quote.Always(name))
	case 'o':
		return d.Number(attr.BlockSize, 10)
	case 's':
		return d.Number(info.Size, 10)
	case 'r', 'R', 't', 'T', 'W':
		return d.Number(0, 10)
	case 'w':
		return d.Text("-")
	case 'x', 'y', 'z':
		return d.Text(times[letter-'x'].In(datetime.Now(p).Location()).Format(attr.FullTime))
	case 'X', 'Y', 'Z':
		t := times[letter-'X']
		if d.Precision <= 0 {
			return d.Number(t.Unix(), 10)
		}
		fraction := (fmt.Sprintf("%09d", t.Nanosecond()) + strings.Repeat("0", d.Precision))[:d.Precision]
		d.Precision = -1
		return d.Text(fmt.Sprintf("%d.%s", t.Unix(), fraction))
	}
	return "?"
}
