package files

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

func mktemp(p *proc.Proc) int {
	var folder, dryRun, quiet, inTemp bool
	var dir, suffix string
	setDir := func(v string) { dir, inTemp = v, true }
	opts := getopt.New(p, "[OPTION]... [TEMPLATE]", "Make a temporary file and print its name. TEMPLATE needs three or more X's in a row.")
	opts.Bool(&folder, "d,directory", "make a folder")
	opts.Func("p", "DIR", "make it in DIR", setDir)
	opts.Optional("tmpdir", "DIR", "make it in DIR, or $TMPDIR, or /tmp", setDir)
	opts.Bool(&quiet, "q,quiet", "say nothing if it cannot be made")
	opts.String(&suffix, "suffix", "SUFFIX", "end the name with SUFFIX")
	opts.Bool(&inTemp, "t", "make it in $TMPDIR, or /tmp")
	opts.Bool(&dryRun, "u,dry-run", "only print a name")
	template := "tmp.XXXXXXXXXX"
	switch operands := opts.Parse(); len(operands) {
	case 0:
		inTemp = true
	case 1:
		template = operands[0]
	default:
		opts.Usagef("too many templates")
	}
	end := strings.LastIndexByte(template, 'X') + 1
	prefix := strings.TrimRight(template[:end], "X")
	switch {
	case suffix != "" && end < len(template):
		p.Fatalf(1, "with --suffix, template %s must end in X", quote.Locale(template))
	case end > 0 && strings.Contains(template[end:]+suffix, "/"):
		p.Fatalf(1, "invalid suffix %s, contains directory separator", quote.Locale(template[end:]+suffix))
	case end-len(prefix) < 3:
		p.Fatalf(1, "too few X's in template %s", quote.Locale(template))
	case inTemp && path.IsAbs(template):
		p.Fatalf(1, "invalid template, %s; with --tmpdir, it may not be absolute", quote.Locale(template))
	}
	xs, suffix := template[len(prefix):end], template[end:]+suffix
	if inTemp {
		prefix = paths.Join(cmp.Or(dir, p.Getenv("TMPDIR"), "/tmp"), prefix)
	}
	var err error = vfs.EEXIST
	for try := 0; try < 1000 && errors.Is(err, vfs.EEXIST); try++ {
		const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
		name := prefix + strings.Map(func(rune) rune { return rune(alphabet[p.System.Random()%uint64(len(alphabet))]) }, xs) + suffix
		if err = claim(p, name, folder, dryRun); err == nil {
			p.Print(name + "\n")
			return 0
		}
	}
	kind := "file"
	if folder {
		kind = "directory"
	}
	if !quiet {
		p.Errorf("failed to create %s via template %s: %v", kind, quote.Locale(prefix+xs+suffix), err)
	}
	return 1
}

// claim makes a private file or folder, failing with EEXIST if the name is taken.
func claim(p *proc.Proc, name string, folder, dryRun bool) error {
	switch {
	case dryRun && paths.Exists(p, name):
		return vfs.EEXIST
	case dryRun:
		return nil
	case folder:
		return p.FS().Mkdir(p.Abs(name), 0o700&^p.Umask)
	}
	f, err := p.OpenFile(name, vfs.Write|vfs.Create|vfs.Exclusive, 0o600)
	if err != nil {
		return err
	}
	return f.Close()
}
