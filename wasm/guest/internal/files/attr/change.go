package attr

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

const (
	allBits vfs.Mode = 0o7777
	setID   vfs.Mode = 0o6000
)

// A Change is a parsed mode such as 644 or u+x,go-w.
type Change []clause

type clause struct {
	// who is 0 if the clause names nobody, in which case the umask applies.
	who, bits vfs.Mode
	op        byte
	// ifExecutable stands for X.
	ifExecutable bool
	// copyFrom holds the bits of the class whose permissions are copied.
	copyFrom vfs.Mode
	// exact is set if a folder's set-id bits go without being named.
	exact bool
}

// ParseChange reads a mode as chmod does.
func ParseChange(text string) (change Change, ok bool) {
	if n, ok := octal(text); ok {
		return Change{{who: allBits, op: '=', bits: n, exact: len(text) > 4}}, true
	}
	for part := range strings.SplitSeq(text, ",") {
		actions := strings.TrimLeft(part, "ugoa")
		who := letters(part[:len(part)-len(actions)], "ugoa", 0o4700, 0o2070, 0o1007, allBits)
		for first := true; first || actions != ""; first = false {
			if actions == "" || !strings.Contains("+-=", actions[:1]) {
				return nil, false
			}
			c, perms := clause{who: who, op: actions[0]}, actions[1:]
			if end := strings.IndexAny(perms, "+-="); end >= 0 {
				perms = perms[:end]
			}
			actions = actions[1+len(perms):]
			switch n, isOctal := octal(perms); {
			case isOctal && who == 0:
				c.who, c.bits, c.exact = allBits, n, true
			case perms == "u" || perms == "g" || perms == "o":
				c.copyFrom = letters(perms, "ugo", 0o700, 0o070, 0o007)
			case strings.Trim(perms, "rwxXst") == "":
				c.bits = letters(perms, "rwxst", 0o444, 0o222, 0o111, setID, 0o1000)
				c.ifExecutable = strings.Contains(perms, "X")
			default:
				return nil, false
			}
			change = append(change, c)
		}
	}
	return change, true
}

func octal(text string) (vfs.Mode, bool) {
	n, err := strconv.ParseUint(text, 8, 12)
	return vfs.Mode(n), err == nil
}

// letters returns the union of the bits that text's letters stand for.
func letters(text, alphabet string, meanings ...vfs.Mode) (union vfs.Mode) {
	for i, letter := range alphabet {
		if strings.ContainsRune(text, letter) {
			union |= meanings[i]
		}
	}
	return union
}

// Apply returns the permissions that a file of the given mode would get.
func (change Change) Apply(mode, umask vfs.Mode) vfs.Mode {
	perm := mode.Perm()
	for _, c := range change {
		value, cleared := c.bits, cmp.Or(c.who, allBits)
		for _, access := range []vfs.Mode{0o444, 0o222, 0o111} {
			if perm&c.copyFrom&access != 0 {
				value |= access
			}
		}
		if c.ifExecutable && (mode.IsDir() || perm&0o111 != 0) {
			value |= 0o111
		}
		value &= cmp.Or(c.who, allBits&^umask)
		if mode.IsDir() && !c.exact {
			cleared &^= setID
		}
		switch c.op {
		case '+':
			perm |= value
		case '-':
			perm &^= value
		default:
			perm = perm&^cleared | value
		}
	}
	return perm
}
