// Package archive holds tar and gzip.
package archive

import (
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/job"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

const gzipMagic = "\x1f\x8b"

type zipper struct {
	*job.Job
	decompress, toStdout, force, keep, recursive bool
	list, test, quiet, verbose, noName, useName  bool
	level                                        int
	suffix                                       string

	listed int
	total  sizes
}

// sizes describes one compressed file. Its overhead is the header and trailer.
type sizes struct{ packed, plain, overhead int64 }

func (s sizes) ratio() string {
	if s.plain == 0 {
		return "  0.0%"
	}
	return fmt.Sprintf("%5.1f%%", 100*float64(s.plain-s.packed+s.overhead)/float64(s.plain))
}

// Gzip is the commands gzip, gunzip and zcat.
func Gzip(p *proc.Proc) int {
	z := &zipper{Job: job.New(p), level: gzip.DefaultCompression, suffix: ".gz"}
	z.toStdout = p.Name() == "zcat"
	z.decompress = z.toStdout || p.Name() == "gunzip"
	// The other two are scripts that run gzip, whose name their messages bear.
	p.Args = append([]string{"gzip"}, p.Args[1:]...)
	opts := getopt.New(p, "[OPTION]... [FILE]...", "Compress or uncompress each FILE in place, or else standard input. -1 to -9 set the effort.")
	opts.Bool(&z.toStdout, "c,stdout,to-stdout", "write to standard output, and keep the files")
	opts.Bool(&z.decompress, "d,decompress,uncompress", "uncompress")
	opts.Bool(&z.force, "f,force", "overwrite files, and compress links")
	opts.Bool(&z.keep, "k,keep", "keep the original files")
	opts.Bool(&z.list, "l,list", "show sizes")
	opts.Bool(&z.noName, "n,no-name", "do not store the name and time")
	opts.Bool(&z.useName, "N,name", "restore the stored name")
	opts.Bool(&z.quiet, "q,quiet", "hide warnings")
	opts.Bool(&z.recursive, "r,recursive", "work on all the files in folders")
	opts.String(&z.suffix, "S,suffix", "SUFFIX", "use SUFFIX, not .gz")
	opts.Bool(&z.test, "t,test", "check that files are intact")
	opts.Bool(&z.verbose, "v,verbose", "say what is done")
	opts.Number = func(digits string) { z.level = max(int(digits[len(digits)-1]-'0'), 1) }
	opts.Flag("fast", "the same as -1", func() { z.level = 1 })
	opts.Flag("best", "the same as -9", func() { z.level = 9 })
	opts.Ignore("rsyncable,synchronous")
	names := opts.Parse()
	if z.list || z.test {
		z.decompress, z.toStdout = true, true
	}
	if len(names) == 0 {
		names = []string{"-"}
	}
	for _, name := range names {
		z.operand(name)
	}
	if z.listed > 1 && !z.quiet {
		z.printSizes(z.total, "(totals)")
	}
	return z.Status
}

func (z *zipper) fail(name string, err error) {
	var errno vfs.Errno
	if !errors.As(err, &errno) {
		z.Eprintf("\n")
	}
	z.Errorf("%s: %v", name, err)
	z.Status = 1
}

func (z *zipper) warnf(format string, args ...any) {
	if z.Status = cmp.Or(z.Status, 2); !z.quiet {
		z.Errorf(format, args...)
	}
}

// plainName returns the name that a file would have uncompressed, and the suffix that says so.
func (z *zipper) plainName(name string) (plain, suffix string) {
	for _, suffix := range []string{z.suffix, ".gz", ".z", "-gz", "_z", "-z", ".tgz", ".taz"} {
		if plain, ok := strings.CutSuffix(name, suffix); ok && len(paths.Base(name)) > len(suffix) {
			if suffix == ".tgz" || suffix == ".taz" {
				plain += ".tar"
			}
			return plain, suffix
		}
	}
	return name, ""
}

func (z *zipper) operand(name string) {
	if name == "-" {
		z.toOutput(name, vfs.Info{})
		return
	}
	if _, suffix := z.plainName(name); z.decompress && suffix == "" && !paths.Exists(z.Proc, name) {
		name += z.suffix
	}
	info, err := paths.Describe(z.Proc, name, z.toStdout || z.force)
	plain, suffix := z.plainName(name)
	switch {
	case err != nil:
		z.fail(name, err)
	case info.Mode.IsSymlink():
		z.fail(name, vfs.ELOOP)
	case info.Mode.IsDir() && z.recursive:
		children, err := z.FS().ReadDir(z.Abs(name))
		if err != nil {
			z.fail(name, err)
		}
		for _, child := range children {
			z.operand(paths.Join(name, child))
		}
	case info.Mode.IsDir():
		z.warnf("%s is a directory -- ignored", name)
	case z.recursive && z.decompress == (suffix == "") && (z.list || z.test || !z.toStdout):
	case z.toStdout:
		z.toOutput(name, info)
	case !info.Mode.IsRegular():
		z.warnf("%s is not a directory or a regular file - ignored", name)
	case info.Links > 1 && !z.force:
		z.warnf("%s has %d other link%s -- file ignored", name, info.Links-1, "s"[:min(info.Links-2, 1)])
	case z.decompress && suffix == "" && z.quiet:
	case z.decompress && suffix == "":
		z.warnf("%s: unknown suffix -- ignored", name)
	case z.decompress:
		z.toFile(name, plain, info)
	case suffix == "" || z.force:
		z.toFile(name, name+z.suffix, info)
	case !z.quiet:
		z.Errorf("%s already has %s suffix -- unchanged", name, suffix)
	}
}

func (z *zipper) toOutput(name string, info vfs.Info) {
	var out io.Writer = z.Stdout
	if z.list || z.test {
		out = io.Discard
	}
	s, _, ok := z.convert(name, info, out)
	switch {
	case !ok:
	case z.list:
		if z.listed++; z.listed == 1 && !z.quiet {
			z.Printf("%19s %19s  ratio uncompressed_name\n", "compressed", "uncompressed")
		}
		plain, _ := z.plainName(name)
		if name == "-" {
			plain = "stdout"
		}
		z.printSizes(s, plain)
		z.total = sizes{z.total.packed + s.packed, z.total.plain + s.plain, s.overhead}
	case z.verbose && z.test:
		z.Eprintf("%s:\t OK\n", name)
	case z.verbose:
		z.Eprintf("%s:\t%s -- replaced with stdout\n", name, s.ratio())
	}
}

func (z *zipper) printSizes(s sizes, name string) {
	z.Printf("%19d %19d %s %s\n", s.packed, s.plain, s.ratio(), name)
}

func (z *zipper) toFile(name, dest string, info vfs.Info) {
	if z.decompress && z.useName {
		if _, stored, ok := z.convert(name, info, io.Discard); !ok {
			return
		} else if stored != "" {
			dest = name[:len(name)-len(paths.Base(name))] + paths.Base(stored)
		}
	}
	if z.force && dest != name {
		_ = z.FS().Unlink(z.Abs(dest))
	}
	out, err := z.OpenFile(dest, vfs.Write|vfs.Create|vfs.Exclusive, 0o600)
	if errors.Is(err, vfs.EEXIST) {
		z.warnf("%s already exists;\tnot overwritten", dest)
		return
	} else if err != nil {
		z.fail(dest, err)
		return
	}
	defer out.Close()
	s, _, ok := z.convert(name, info, out)
	if !ok {
		_ = z.FS().Unlink(z.Abs(dest))
		return
	}
	_ = z.FS().Chmod(z.Abs(dest), info.Mode.Perm())
	_ = z.FS().Chtimes(z.Abs(dest), info.Accessed, info.Modified, true)
	verb := "created"
	if !z.keep {
		verb = "replaced with"
		if err := z.FS().Unlink(z.Abs(name)); err != nil {
			z.warnf("%s: %v", name, err)
		}
	}
	if z.verbose {
		z.Eprintf("%s:\t%s -- %s %s\n", name, s.ratio(), verb, dest)
	}
}
