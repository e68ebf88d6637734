package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/arith"
)

// testBuiltin is test and [.
func (c *call) testBuiltin() int {
	t := tester{sh: c.shell, args: c.args, bracket: c.verb == "["}
	if t.bracket {
		if len(t.args) == 0 || t.args[len(t.args)-1] != "]" {
			c.failf("missing `]'")
			return 2
		}
		t.args = t.args[:len(t.args)-1]
	}
	holds := t.short()
	if len(t.args) > 0 && strings.HasPrefix(t.args[0], "-") {
		t.fail("syntax error: `%s' unexpected", t.args[0])
	} else if len(t.args) > 0 {
		t.fail("too many arguments")
	}
	if t.problem != "" {
		c.failf("%s", t.problem)
		return 2
	}
	return failed(!holds)
}

// A tester consumes the arguments of test, and keeps the first error.
type tester struct {
	sh      *shell
	args    []string
	bracket bool
	depth   int
	problem string
}

func (t *tester) fail(format string, args ...any) bool {
	t.problem, t.args = cmp.Or(t.problem, fmt.Sprintf(format, args...)), nil
	return false
}

func (t *tester) take(n int) []string {
	taken := t.args[:n]
	t.args = t.args[n:]
	return taken
}

func (t *tester) accept(arg string) bool {
	return len(t.args) > 0 && t.args[0] == arg && t.take(1) != nil
}

func isUnary(op string) bool {
	return len(op) == 2 && op[0] == '-' && strings.Contains("abcdefghknoprstuvwxzGLNORS", op[1:])
}

func isBinaryOperator(op string) bool {
	return comparison(op) != "" || slices.Contains([]string{"=", "==", "!=", "<", ">", "-nt", "-ot", "-ef"}, op)
}

// short applies POSIX's rules, by which few arguments are read by their number.
func (t *tester) short() bool {
	switch n := len(t.args); {
	case n == 0:
		return false
	case n == 1:
		return t.take(1)[0] != ""
	case n == 3 && isBinaryOperator(t.args[1]):
		return t.binary()
	case n == 3 && t.args[1] == "-a":
		args := t.take(3)
		return args[0] != "" && args[2] != ""
	case n == 3 && t.args[1] == "-o":
		args := t.take(3)
		return args[0] != "" || args[2] != ""
	case n <= 4 && t.accept("!"):
		return !t.short()
	case (n == 3 || n == 4) && t.args[0] == "(" && t.args[n-1] == ")":
		t.args = t.args[1 : n-1]
		return t.short()
	case n == 2 && !isUnary(t.args[0]):
		return t.fail("%s: unary operator expected", t.args[0])
	case n == 3:
		return t.fail("%s: binary operator expected", t.args[1])
	}
	return t.or()
}

func (t *tester) or() bool {
	holds := t.and()
	for t.accept("-o") {
		holds = t.and() || holds
	}
	return holds
}

func (t *tester) and() bool {
	holds := t.term()
	for t.accept("-a") {
		holds = t.term() && holds
	}
	return holds
}

func (t *tester) term() bool {
	t.depth++
	defer func() { t.depth-- }()
	switch {
	case t.depth > deepest:
		return t.fail("too many arguments")
	case len(t.args) == 0:
		return t.fail("argument expected")
	case t.accept("!"):
		return !t.term()
	case t.accept("("):
		switch holds := t.or(); {
		case t.accept(")"):
			return holds
		case len(t.args) > 0:
			return t.fail("`)' expected, found %s", t.args[0])
		case t.bracket:
			return t.fail("`)' expected, found ]")
		}
		return t.fail("`)' expected")
	case len(t.args) >= 3 && isBinaryOperator(t.args[1]):
		return t.binary()
	case len(t.args) >= 2 && isUnary(t.args[0]):
		args := t.take(2)
		return t.sh.unaryTest(args[0], args[1])
	}
	return t.take(1)[0] != ""
}

func (t *tester) binary() bool {
	args := t.take(3)
	if op := comparison(args[1]); op != "" {
		return arith.Compare(op, t.integer(args[0]), t.integer(args[2]))
	}
	return t.sh.binaryTest(args[0], args[1], args[2])
}

func (t *tester) integer(arg string) int64 {
	n, ok := parseInteger(arg)
	if !ok && t.sh.dialect == asUtility {
		t.fail("invalid integer %s", quote.Locale(arg))
	} else if !ok {
		t.fail("%s: integer expression expected", arg)
	}
	return n
}
