package files

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/job"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

func basename(p *proc.Proc) int {
	var many bool
	var suffix string
	opts := getopt.New(p, "NAME [SUFFIX]", "Print NAME without its folders, and without SUFFIX.")
	opts.InOrder = true
	opts.Bool(&many, "a,multiple", "take every operand for a NAME")
	opts.Func("s,suffix", "SUFFIX", "remove SUFFIX; implies -a", func(v string) { suffix, many = v, true })
	end := job.Terminator(opts, "z,zero")
	names := job.Operands(opts)
	if !many && len(names) > 1 {
		job.AtMost(opts, names, 2)
		names, suffix = names[:1], names[1]
	}
	for _, name := range names {
		base := paths.Base(name)
		p.Print(cmp.Or(strings.TrimSuffix(base, suffix), base) + *end)
	}
	return 0
}

func dirname(p *proc.Proc) int {
	opts := getopt.New(p, "[OPTION] NAME...", "Print each NAME without its last part.")
	end := job.Terminator(opts, "z,zero")
	for _, name := range job.Operands(opts) {
		p.Print(paths.Dir(name) + *end)
	}
	return 0
}

func readlink(p *proc.Proc) int {
	var verbose, noNewline bool
	resolve := func(name string) (string, error) { return p.FS().Readlink(p.Abs(name)) }
	canonical := func(must paths.Existence) func() {
		return func() { resolve = func(name string) (string, error) { return paths.Canonical(p, name, must) } }
	}
	j, opts := job.New(p), getopt.New(p, "[OPTION]... FILE...", "Print what a symbolic link holds, or a canonical name.")
	opts.Flag("f,canonicalize", "follow every link; all but the last part must exist", canonical(paths.AllButLast))
	opts.Flag("e,canonicalize-existing", "the same; every part must exist", canonical(paths.All))
	opts.Flag("m,canonicalize-missing", "the same; no part need exist", canonical(paths.None))
	opts.Bool(&noNewline, "n,no-newline", "leave out the final newline")
	opts.Flag("q,s,quiet,silent", "hide errors (the default)", func() { verbose = false })
	opts.Bool(&verbose, "v,verbose", "show errors")
	end := job.Terminator(opts, "z,zero")
	names := job.Operands(opts)
	if noNewline && len(names) > 1 {
		p.Errorf("ignoring --no-newline with multiple arguments")
	} else if noNewline {
		*end = ""
	}
	for _, name := range names {
		if target, err := resolve(name); err == nil {
			p.Print(target + *end)
		} else if j.Status = 1; verbose {
			j.CheckName(err, name)
		}
	}
	return j.Status
}

func realpath(p *proc.Proc) int {
	var must paths.Existence
	var quiet, keepLinks, logical bool
	var to, base string
	j, opts := job.New(p), getopt.New(p, "[OPTION]... FILE...", "Print the absolute name of each FILE, without links.")
	opts.Flag("e,canonicalize-existing", "every part must exist", func() { must = paths.All })
	opts.Flag("m,canonicalize-missing", "no part need exist", func() { must = paths.None })
	opts.Bool(&logical, "L,logical", "resolve .. before links")
	opts.Flag("P,physical", "resolve links as they come (the default)", func() { logical, keepLinks = false, false })
	opts.Bool(&quiet, "q,quiet", "hide errors")
	opts.String(&to, "relative-to", "DIR", "print names relative to DIR")
	opts.String(&base, "relative-base", "DIR", "the same, but only those under DIR")
	opts.Bool(&keepLinks, "s,strip,no-symlinks", "do not follow links")
	end := job.Terminator(opts, "z,zero")
	names := job.Operands(opts)
	resolve := func(name string) (string, bool) {
		clean, given := path.Clean(p.Abs(name)), name
		if name != "" && (logical || keepLinks) {
			name = clean
		}
		resolved, err := paths.Canonical(p, name, must)
		if keepLinks && name != "" && (err == nil || must != paths.All && errors.Is(err, vfs.ENOENT)) {
			return clean, true
		}
		if err != nil && quiet {
			j.Status = 1
			return "", false
		}
		return resolved, j.CheckName(err, given)
	}
	to = cmp.Or(to, base)
	for _, dir := range []*string{&to, &base} {
		if *dir != "" {
			if *dir, _ = resolve(*dir); j.Status != 0 {
				return 1
			}
		}
	}
	base = cmp.Or(base, "/")
	for _, name := range names {
		if resolved, ok := resolve(name); ok {
			if to != "" && paths.Within(resolved, base) && paths.Within(to, base) {
				resolved = paths.Relative(resolved, to)
			}
			p.Print(resolved + *end)
		}
	}
	return j.Status
}
