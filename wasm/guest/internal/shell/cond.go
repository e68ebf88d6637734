package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/glob"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/regex"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/arith"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/script"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// condition is [[ ]].
func (sh *shell) condition(c *script.Cond) int {
	switch c.Op {
	case "(":
		return sh.condition(c.X)
	case "!":
		if c.X.Left != nil {
			return failed(sh.primary(c.X, "! ") == 0)
		}
		return failed(sh.condition(c.X) == 0)
	case "&&", "||":
		if status := sh.condition(c.X); (status == 0) != (c.Op == "&&") {
			return status
		}
		return sh.condition(c.Y)
	}
	return sh.primary(c, "")
}

func (sh *shell) primary(c *script.Cond, negation string) int {
	trace := func(words ...string) {
		if sh.options.on[xtrace] {
			words = mapped(words, func(word string) string { return cmp.Or(word, "''") })
			sh.trace("[[ " + negation + strings.Join(words, " ") + " ]]")
		}
	}
	if comparison(c.Op) != "" {
		left, right := sh.expression(c.Left), sh.expression(c.Right)
		trace(left, c.Op, right)
		x, ok := sh.calculate(left, "[[: ")
		if !ok {
			return 1
		}
		y, ok := sh.calculate(right, "[[: ")
		return failed(!ok || !arith.Compare(comparison(c.Op), x, y))
	}
	if c.Op == "-v" {
		return failed(!sh.unaryTest(c.Op, sh.expression(c.Left)))
	}
	left := sh.text(c.Left)
	if c.Right == nil {
		trace(c.Op, left)
		return failed(!sh.unaryTest(c.Op, left))
	}
	pieces := sh.expand(nil, c.Right, tildeFirst)
	switch c.Op {
	case "=", "==", "!=":
		if sh.options.on[xtrace] {
			trace(left, c.Op, join(pieces, escapeAll))
		}
		return failed(glob.Match(join(pieces, glob.Escape), left, sh.matchFlags()|glob.Extended) == (c.Op == "!="))
	case "=~":
		pattern := regexpSource(pieces)
		trace(left, c.Op, pattern)
		return sh.matchRegexp(left, pattern)
	}
	right := join(pieces, nil)
	trace(left, c.Op, right)
	return failed(!sh.binaryTest(left, c.Op, right))
}

func escapeAll(text string) (escaped string) {
	for _, r := range text {
		escaped += `\` + string(r)
	}
	return escaped
}

// regexpSource makes quoted text literal, which in brackets it is already.
func regexpSource(pieces []piece) string {
	source := ""
	for _, p := range pieces {
		if p.kind == quoted && !inBrackets(source) {
			p.text = quote.Protect(p.text, `\.[*^$+?(){|`)
		}
		source += p.text
	}
	return source
}

// inBrackets reports whether an expression ends within [...].
func inBrackets(source string) bool {
	first := -1
	for i := 0; i < len(source); i++ {
		switch c := source[i]; {
		case first < 0 && c == '\\':
			i++
		case first < 0 && c == '[':
			if first = i + 1; strings.HasPrefix(source[first:], "^") {
				first++
			}
		case first >= 0 && strings.HasPrefix(source[i:], "[:"):
			i += max(0, strings.Index(source[i:], ":]")+1)
		case c == ']' && i > first:
			first = -1
		}
	}
	return first >= 0
}

func (sh *shell) matchRegexp(text, pattern string) int {
	const mostKept = 16
	fold := sh.options.on[nocasematch]
	name := strconv.FormatBool(fold) + pattern
	re := sh.regexps[name]
	if re == nil {
		var err error
		if re, err = regex.Compile(pattern, regex.Options{Syntax: regex.Extended, IgnoreCase: fold, Yield: sh.p.Yield}); err != nil {
			return 2
		}
		if len(sh.regexps) >= mostKept {
			clear(sh.regexps)
		}
		put(&sh.regexps, name, re)
	}
	var groups []string
	for span := range slices.Chunk(re.FindString(text), 2) {
		groups = append(groups, text[max(span[0], 0):max(span[1], 0)])
	}
	sh.setList("BASH_REMATCH", groups)
	return failed(groups == nil)
}

// comparison returns the arithmetic operator for one such as -lt, or "".
func comparison(op string) string {
	switch op {
	case "-eq":
		return "=="
	case "-ne":
		return "!="
	case "-lt":
		return "<"
	case "-le":
		return "<="
	case "-gt":
		return ">"
	case "-ge":
		return ">="
	}
	return ""
}

func (sh *shell) binaryTest(left, op, right string) bool {
	switch op {
	case "=", "==":
		return left == right
	case "!=":
		return left != right
	case "<":
		return left < right
	case ">":
		return left > right
	case "-ot":
		left, right = right, left
	}
	a, errA := sh.p.Stat(left)
	b, errB := sh.p.Stat(right)
	if op == "-ef" {
		return errA == nil && errB == nil && a.Inode == b.Inode
	}
	return errA == nil && (errB != nil || a.Modified.After(b.Modified))
}

func (sh *shell) unaryTest(op, arg string) bool {
	switch op[1] {
	case 'n':
		return arg != ""
	case 'z':
		return arg == ""
	case 'o':
		on, _ := sh.options.get(arg, false)
		return on
	case 'v':
		p := script.ParseReference(arg)
		return p != nil && len(sh.directValue(p).items) > 0
	case 'R':
		return sh.find(arg).is(attrNameref)
	case 't':
		// The sandbox has no terminal.
		return false
	case 'h', 'L':
		info, err := sh.p.Lstat(arg)
		return err == nil && info.Mode.IsSymlink()
	}
	info, err := sh.p.Stat(arg)
	return err == nil && fileTest(op[1], info)
}

func fileTest(letter byte, info vfs.Info) bool {
	switch letter {
	case 'a', 'e':
		return true
	case 'f':
		return info.Mode.IsRegular()
	case 'd':
		return info.Mode.IsDir()
	case 'c':
		return info.Mode.Type() == vfs.Device
	case 'p':
		return info.Mode.Type() == vfs.Pipe
	case 's':
		return info.Size > 0
	case 'r':
		return info.Allows(vfs.CanRead)
	case 'w':
		return info.Allows(vfs.CanWrite)
	case 'x':
		return info.Allows(vfs.CanExecute)
	case 'u':
		return info.Mode&0o4000 != 0
	case 'g':
		return info.Mode&0o2000 != 0
	case 'k':
		return info.Mode&0o1000 != 0
	case 'O', 'G':
		return !info.Root
	case 'N':
		return info.Modified.After(info.Accessed)
	}
	return false
}
