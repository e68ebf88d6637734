package files

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/datetime"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/job"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

func touch(p *proc.Proc) int {
	var access, modify, noCreate, noFollow bool
	var date, stamp, reference string
	j, opts := job.New(p), getopt.New(p, "[OPTION]... FILE...", "Set each FILE's times to now, making it if need be.")
	opts.Bool(&access, "a", "set only the access time")
	opts.Bool(&noCreate, "c,no-create", "make no files")
	opts.String(&date, "d,date", "DATE", "use DATE, not now")
	opts.Bool(&noFollow, "h,no-dereference", "change links, not the files that they lead to")
	opts.Bool(&modify, "m", "set only the modification time")
	opts.String(&reference, "r,reference", "FILE", "use the times of FILE")
	opts.String(&stamp, "t", "STAMP", "use [[CC]YY]MMDDhhmm[.ss]")
	opts.Func("time", "WORD", "set only atime or mtime", func(v string) {
		access = job.Choose(p, "--time", v, "atime,access,use", "mtime,modify") == "atime"
		modify = !access
	})
	opts.Ignore("f")
	names := opts.Parse()
	now := datetime.Now(p)
	times := [2]time.Time{now, now}
	if reference != "" {
		info, err := paths.Describe(p, reference, !noFollow)
		if !j.Check(err, "failed to get attributes of", reference) {
			return 1
		}
		times = [2]time.Time{info.Accessed.In(now.Location()), info.Modified.In(now.Location())}
	}
	for i, ok := 0, true; i < len(times); i++ {
		if stamp != "" {
			times[i], ok = parseStamp(stamp, now)
		} else if date != "" {
			times[i], ok = datetime.Parse(date, times[i])
		}
		if !ok {
			p.Fatalf(1, "invalid date format %s", quote.Locale(cmp.Or(stamp, date)))
		}
	}
	if access && !modify {
		times[1] = time.Time{}
	} else if modify && !access {
		times[0] = time.Time{}
	}
	if len(names) == 0 {
		opts.Usagef("missing file operand")
	}
	for _, name := range names {
		var openErr error
		if !noCreate && !noFollow {
			var f *proc.File
			if f, openErr = p.OpenFile(name, vfs.Write|vfs.Create, 0o666); openErr == nil {
				f.Close()
			}
		}
		switch err := p.FS().Chtimes(p.Abs(name), times[0], times[1], !noFollow); {
		case err == nil || noCreate && errors.Is(err, vfs.ENOENT):
		case openErr != nil && !errors.Is(openErr, vfs.EISDIR):
			j.Check(openErr, "cannot touch", name)
		default:
			j.Check(err, "setting times of", name)
		}
	}
	return j.Status
}

func parseStamp(stamp string, now time.Time) (time.Time, bool) {
	minutes, seconds, _ := strings.Cut(stamp, ".")
	layout := "200601021504.05"
	switch len(minutes) {
	case 8:
		minutes = now.Format("2006") + minutes
	case 10:
		layout = layout[2:]
	}
	t, err := time.ParseInLocation(layout, minutes+"."+cmp.Or(seconds, "00"), now.Location())
	return t, err == nil
}
