package find

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/datetime"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/attr"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// printer returns the action -print, -print0, -printf or -ls.
func (f *finder) printer(action string, out io.Writer) test {
	text := func(at *file) string { return at.path + "\n" }
	switch action {
	case "-print0":
		text = func(at *file) string { return at.path + "\x00" }
	case "-ls":
		text = f.listing
	case "-printf":
		format := f.argument(action)
		attr.Expand(format, true, func(_ attr.Directive, rest string) (string, int) {
			if strings.Contains("BFSZ", rest[:1]) {
				f.Unsupported("-printf %" + rest[:1])
			} else if !strings.Contains("aAbcCdDfgGhHiklmMnpPstTuUyY", rest[:1]) {
				f.Errorf("warning: unrecognized format directive `%%%s'", rest[:1])
			}
			return "", 1
		})
		text = func(at *file) string {
			return attr.Expand(format, true, func(d attr.Directive, rest string) (string, int) { return f.directive(at, d, rest) })
		}
	}
	return func(at *file) bool {
		if _, err := io.WriteString(out, text(at)); err != nil {
			f.Failf("write error: %v", err)
		}
		return true
	}
}

func (f *finder) listing(at *file) string {
	name := quote.Escape(at.path, ` "`)
	if at.Mode.IsSymlink() {
		name += " -> " + quote.Escape(paths.Target(f.Proc, at.path), ` "`)
	}
	owner := attr.Owner(at.Info)
	return fmt.Sprintf("%9d %6d %s %3d %-8s %-8s %8d %s %s\n", at.Inode, attr.Space(at.Info)/1024, attr.ModeString(at.Mode),
		at.Links, owner, owner, at.Size, attr.ListTime(at.Modified.In(f.now.Location())), name)
}

func (f *finder) directive(at *file, d attr.Directive, rest string) (text string, used int) {
	letter := rest[0]
	switch {
	case letter == 'm':
		return d.Number(int64(at.Mode.Perm()), 8), 1
	case letter == 'd':
		return d.Number(int64(at.depth), 10), 1
	case strings.Contains("ACT", rest[:1]) && len(rest) > 1:
		return d.Text(f.timeField(stamp(at.Info, letter+'a'-'A'), rest[1:2])), 2
	case strings.Contains("act", rest[:1]):
		return d.Text(datetime.Format("%a %b %e %T.%N0 %Y", stamp(at.Info, letter).In(f.now.Location()))), 1
	}
	return d.Text(fmt.Sprint(f.field(at, letter))), 1
}

func (f *finder) timeField(t time.Time, letter string) string {
	format := map[string]string{"@": "%s.%N0", "+": "%F+%T.%N0", "S": "%S.%N0", "T": "%T.%N0", "X": "%T.%N0"}[letter]
	return datetime.Format(cmp.Or(format, "%"+letter), t.In(f.now.Location()))
}

func (f *finder) field(at *file, letter byte) any {
	switch letter {
	case 'p':
		return at.path
	case 'f':
		if at.path != paths.Trim(at.path) {
			return paths.Base(at.path) + "/"
		}
		return paths.Base(at.path)
	case 'h':
		return strings.TrimSuffix(paths.Dir(at.path), "/")
	case 'H':
		return at.root
	case 'P':
		return strings.TrimPrefix(at.path[len(at.root):], "/")
	case 'l':
		return paths.Target(f.Proc, at.path)
	case 's':
		return at.Size
	case 'b':
		return attr.Space(at.Info) / 512
	case 'k':
		return attr.Space(at.Info) / 1024
	case 'D':
		return attr.Device
	case 'i':
		return at.Inode
	case 'n':
		return at.Links
	case 'M':
		return attr.ModeString(at.Mode)
	case 'u', 'g':
		return attr.Owner(at.Info)
	case 'U', 'G':
		return attr.OwnerID(at.Info)
	case 'y':
		return attr.Letter(at.Mode)
	case 'Y':
		info, err := f.Stat(at.path)
		if errors.Is(err, vfs.ELOOP) {
			return "L"
		} else if err != nil {
			return "N"
		}
		return attr.Letter(info.Mode)
	}
	return "%" + string(letter)
}
