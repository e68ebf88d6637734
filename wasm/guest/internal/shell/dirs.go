package shell

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// adoptDirectory takes an inherited $PWD as the name of the working directory,
// if it is one.
func (sh *shell) adoptDirectory(dir string) {
	if dir != sh.p.Dir && path.IsAbs(dir) && dir == path.Clean(dir) && sh.binaryTest(dir, "-ef", ".") {
		sh.p.Dir = dir
	}
}

// withoutLinks returns the physical name of a folder that exists.
func (sh *shell) withoutLinks(dir string) string {
	const mostLinks = 40
	done, rest := "/", strings.Split(dir, "/")
	for links := 0; len(rest) > 0; {
		next := path.Join(done, rest[0])
		rest = rest[1:]
		target, err := sh.p.FS().Readlink(next)
		if links += failed(err == nil); err != nil || links > mostLinks {
			done = next
			continue
		}
		if rest = append(strings.Split(target, "/"), rest...); path.IsAbs(target) {
			done = "/"
		}
	}
	return done
}

func (sh *shell) enterable(dir string) error {
	switch info, err := sh.p.Stat(dir); {
	case err != nil:
		return err
	case !info.Mode.IsDir():
		return vfs.ENOTDIR
	case !info.Allows(vfs.CanExecute):
		return vfs.EACCES
	}
	return nil
}

func (c *call) physically() bool { return c.has('P') || c.options.on[physical] && !c.has('L') }

// changeDirectory reports whether it could.
func (c *call) changeDirectory(name string) bool {
	given := c.p.Abs(cmp.Or(name, "."))
	dir := path.Clean(given)
	err := c.enterable(dir)
	// What comes before ".." must exist.
	if i := strings.Index(given+"/", "/../"); i > 0 && !strings.HasPrefix(name+"/", "../") {
		err = cmp.Or(c.enterable(given[:i]), err)
	}
	if err != nil || c.physically() {
		dir, err = c.withoutLinks(given), c.enterable(given)
	}
	if err != nil {
		c.failf("%s: %v", printable(name), err)
		return false
	}
	if name == "//" {
		dir = name
	}
	c.set("OLDPWD", c.get("PWD"))
	c.p.Dir = dir
	return c.set("PWD", dir)
}

func (c *call) cd() int {
	if len(c.args) > 1 {
		return c.failf("too many arguments")
	}
	var name, variable string
	switch {
	case len(c.args) == 0:
		variable = "HOME"
	case c.args[0] == "-":
		variable = "OLDPWD"
	default:
		name = c.searchCDPath(c.args[0])
	}
	if variable != "" {
		var ok bool
		if name, ok = c.value(variable); !ok {
			return c.failf("%s not set", variable)
		}
	}
	if !c.changeDirectory(name) {
		return 1
	}
	if len(c.args) > 0 && name != c.args[0] {
		c.print(c.p.Dir + "\n")
	}
	return 0
}

func (sh *shell) searchCDPath(name string) string {
	first, _, _ := strings.Cut(name, "/")
	if search := sh.get("CDPATH"); search != "" && first != "" && first != "." && first != ".." {
		for dir := range strings.SplitSeq(search, ":") {
			if dir != "" {
				dir += "/"
			}
			if sh.enterable(dir+name) == nil {
				return dir + name
			}
		}
	}
	return name
}

func (c *call) pwd() int {
	if c.physically() {
		c.print(c.withoutLinks(c.p.Dir) + "\n")
	} else {
		c.print(c.p.Dir + "\n")
	}
	return 0
}

func (sh *shell) dirStack() []string { return append([]string{sh.p.Dir}, sh.dirs...) }

func isStackIndex(arg string) bool {
	_, ok := parseInteger(arg)
	return ok && (arg[0] == '+' || arg[0] == '-')
}

// stackIndex returns the position that +N or -N names.
func (sh *shell) stackIndex(arg string) (int, bool) {
	n, ok := parseInteger(arg)
	if strings.HasPrefix(arg, "-") {
		n += int64(len(sh.dirs))
	}
	return int(n), ok && n >= 0 && n <= int64(len(sh.dirs))
}

func (sh *shell) abbreviate(dir string) string {
	if home := sh.get("HOME"); len(home) > 1 && strings.HasPrefix(dir+"/", home+"/") {
		return "~" + dir[len(home):]
	}
	return dir
}

// stackArguments reads the options of dirs, pushd and popd, and +N or -N, for
// which index is -1 if there is none. A status other than 0 is a failure.
func (c *call) stackArguments(letters string) (index, status int) {
	for index = -1; len(c.args) > 0; c.args = c.args[1:] {
		switch arg := c.args[0]; {
		case isStackIndex(arg):
			var ok bool
			if index, ok = c.stackIndex(arg); !ok && len(c.dirs) == 0 {
				return 0, c.failf("directory stack empty")
			} else if !ok {
				return 0, c.failf("%s: directory stack index out of range", arg)
			}
		case len(arg) == 2 && arg[0] == '-' && strings.Contains(letters, arg[1:]):
			put(&c.flags, arg[1], "")
		case arg == "--":
			c.args = c.args[1:]
			return index, 0
		case len(arg) > 1 && arg[0] == '-':
			c.failf("%s: invalid number", arg)
			return 0, c.badUsage()
		case c.verb != "pushd":
			c.failf("%s: invalid argument", arg)
			return 0, c.badUsage()
		default:
			return index, 0
		}
	}
	return index, 0
}

func (c *call) dirsBuiltin() int {
	index, status := c.stackArguments("clpv")
	switch {
	case status != 0:
		return status
	case c.has('c'):
		c.dirs = nil
		return 0
	}
	return c.showStack(index)
}

func (c *call) showStack(only int) int {
	stack, separator := c.dirStack(), " "
	if !c.has('l') {
		stack = mapped(stack, c.abbreviate)
	}
	for i := 0; c.has('v') && i < len(stack); i++ {
		stack[i] = fmt.Sprintf("%2d  %s", i, stack[i])
	}
	if c.has('v') || c.has('p') {
		separator = "\n"
	}
	if only >= 0 {
		stack = stack[only : only+1]
	}
	c.print(strings.Join(stack, separator) + "\n")
	return 0
}

// restack makes the first of stack the working directory, and keeps the rest.
func (c *call) restack(stack []string) int {
	if stack[0] != c.p.Dir && !c.changeDirectory(stack[0]) {
		return 1
	}
	c.dirs = stack[1:]
	return c.showStack(-1)
}

func (c *call) pushd() int {
	index, status := c.stackArguments("n")
	switch stack := c.dirStack(); {
	case status != 0:
		return status
	case len(c.args) > 1:
		return c.failf("too many arguments")
	case len(c.args) == 1 && c.has('n'):
		return c.restack(slices.Insert(stack, 1, c.args[0]))
	case len(c.args) == 1 && c.args[0] == "-":
		return c.restack(slices.Insert(stack, 0, c.get("OLDPWD")))
	case len(c.args) == 1:
		return c.restack(slices.Insert(stack, 0, c.searchCDPath(c.args[0])))
	case index >= 0:
		return c.restack(slices.Concat(stack[index:], stack[:index]))
	case c.has('n'):
		return 0
	case len(stack) == 1:
		return c.failf("no other directory")
	default:
		stack[0], stack[1] = stack[1], stack[0]
		return c.restack(stack)
	}
}

func (c *call) popd() int {
	index, status := c.stackArguments("n")
	if status != 0 {
		return status
	} else if len(c.dirs) == 0 {
		return c.failf("directory stack empty")
	}
	index = max(index, failed(c.has('n')))
	return c.restack(slices.Delete(c.dirStack(), index, index+1))
}
