package files

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/attr"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/job"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// A changer is what chmod, chown and chgrp share.
type changer struct {
	*job.Job
	opts                                *getopt.Set
	recursive, verbose, changes, silent bool
	reference                           string
}

func newChanger(p *proc.Proc, synopsis, summary string) *changer {
	c := &changer{Job: job.New(p), opts: getopt.New(p, synopsis, summary)}
	c.opts.Bool(&c.changes, "c,changes", "tell of each file that changes")
	c.opts.Bool(&c.silent, "f,silent,quiet", "hide most error messages")
	c.opts.String(&c.reference, "reference", "FILE", "use the value that FILE has")
	c.opts.Bool(&c.recursive, "R,recursive", "also change all that a folder holds")
	c.opts.Bool(&c.verbose, "v,verbose", "tell of every file")
	c.opts.Ignore("no-preserve-root")
	return c
}

// split parts the new value from the files. With --reference, it describes that file.
func (c *changer) split(operands []string) (value string, model vfs.Info, names []string) {
	switch {
	case len(operands) == 0:
		c.opts.Usagef("missing operand")
	case c.reference != "":
		model, err := c.Stat(c.reference)
		if !c.Check(err, "failed to get attributes of", c.reference) {
			c.Exit(1)
		}
		return "", model, operands
	case len(operands) == 1:
		c.opts.Usagef("missing operand after %s", quote.Locale(operands[0]))
	}
	return operands[0], model, operands[1:]
}

func (c *changer) check(err error, action, name string) bool {
	if err != nil && c.silent {
		c.Status = 1
		return false
	}
	return c.Check(err, action, name)
}

// walk visits a file and, under -R, what it holds.
func (c *changer) walk(name string, follow bool, visit func(string, vfs.Info)) {
	info, err := paths.Describe(c.Proc, name, follow)
	if err != nil && !c.silent && c.Name() == "chmod" && paths.Exists(c.Proc, name) {
		c.Failf("cannot operate on dangling symlink %s", quote.Always(name))
		return
	}
	if !c.check(err, "cannot access", name) {
		return
	}
	visit(name, info)
	if c.recursive && info.Mode.IsDir() {
		children, err := c.FS().ReadDir(c.Abs(name))
		c.check(err, "cannot read directory", name)
		for _, child := range children {
			c.walk(paths.Join(name, child), false, visit)
		}
	}
}

func chmod(p *proc.Proc) int {
	c := newChanger(p, "[OPTION]... MODE[,MODE]... FILE...", "Change the mode of each FILE. A MODE is octal, or like u+x or go-w.")
	args, dashed := dashedModes(p.Args[1:])
	operands := c.opts.ParseArgs(args)
	if dashed != "" && len(operands) > 0 {
		operands = slices.Insert(operands, 0, dashed)
	}
	text, model, names := c.split(operands)
	if c.reference != "" {
		text = fmt.Sprintf("%05o", model.Mode.Perm())
	}
	change, ok := attr.ParseChange(text)
	if !ok {
		c.opts.Usagef("invalid mode: %s", quote.Locale(text))
	}
	for _, name := range names {
		c.walk(name, true, func(name string, info vfs.Info) { c.setMode(name, info, change, dashed != "") })
	}
	return c.Status
}

// dashedModes takes out the arguments, such as -x, that only look like options.
func dashedModes(args []string) (rest []string, modes string) {
	for i, arg := range args {
		switch {
		case arg == "--":
			return append(rest, args[i:]...), modes
		case len(arg) > 1 && arg[0] == '-' && strings.Contains("rwxXstugoa,+=01234567", arg[1:2]):
			modes = strings.TrimPrefix(modes+","+arg, ",")
		default:
			rest = append(rest, arg)
		}
	}
	return rest, modes
}

// setMode changes one file. With warn, it fails if the umask spoilt the change.
func (c *changer) setMode(name string, info vfs.Info, change attr.Change, warn bool) {
	if info.Mode.IsSymlink() {
		if c.verbose {
			c.Printf("neither symbolic link %s nor referent has been changed\n", quote.Always(name))
		}
		return
	}
	letters := func(m vfs.Mode) string { return attr.ModeString(m)[1:] }
	show := func(m vfs.Mode) string { return fmt.Sprintf("%04o (%s)", m, letters(m)) }
	old, perm := info.Mode.Perm(), change.Apply(info.Mode, c.Umask)
	ok := c.check(c.FS().Chmod(c.Abs(name), perm), "changing permissions of", name)
	switch {
	case !ok && c.verbose:
		c.Printf("failed to change mode of %s from %s to %s\n", quote.Always(name), show(old), show(perm))
	case ok && perm != old && (c.verbose || c.changes):
		c.Printf("mode of %s changed from %s to %s\n", quote.Always(name), show(old), show(perm))
	case c.verbose:
		c.Printf("mode of %s retained as %s\n", quote.Always(name), show(perm))
	}
	if meant := change.Apply(info.Mode, 0); ok && warn && perm&^meant != 0 {
		c.Failf("%s: new permissions are %s, not %s", quote.IfNeeded(name), letters(perm), letters(meant))
	}
}
