package find

import (
	"slices"
	"strconv"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/datetime"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/paths"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
)

func always(*file) bool { return true }

func (f *finder) peek() string {
	if len(f.args) == 0 {
		return ""
	}
	return f.args[0]
}

func (f *finder) next() string {
	f.last, f.args = f.args[0], f.args[1:]
	return f.last
}

func (f *finder) accept(words ...string) bool {
	if !slices.Contains(words, f.peek()) {
		return false
	}
	f.next()
	return true
}

// argument returns the next word, which the predicate needs.
func (f *finder) argument(predicate string) string {
	if len(f.args) == 0 {
		f.Fatalf(1, "missing argument to `%s'", predicate)
	}
	word := f.next()
	f.last = predicate
	return word
}

func (f *finder) parse() test {
	expression := always
	if len(f.args) > 0 {
		expression = f.parseList()
	}
	if len(f.args) > 0 {
		f.Fatalf(1, "you have too many ')'")
	}
	if f.hasAction {
		return expression
	}
	show := f.printer("-print", f.Stdout)
	return func(at *file) bool { return expression(at) && !f.quit && show(at) }
}

func (f *finder) parseList() test {
	left := f.parseOr()
	for f.accept(",") {
		a, b := left, f.parseOr()
		left = func(at *file) bool { a(at); return !f.quit && b(at) }
	}
	return left
}

func (f *finder) parseOr() test {
	left := f.parseAnd()
	for f.accept("-o", "-or") {
		a, b := left, f.parseAnd()
		left = func(at *file) bool { return a(at) || !f.quit && b(at) }
	}
	return left
}

func (f *finder) parseAnd() test {
	left := f.parseUnary()
	for len(f.args) > 0 && !slices.Contains([]string{")", ",", "-o", "-or"}, f.peek()) {
		f.accept("-a", "-and")
		a, b := left, f.parseUnary()
		left = func(at *file) bool { return a(at) && !f.quit && b(at) }
	}
	return left
}

func (f *finder) parseUnary() test {
	const deepest = 1000
	previous := f.last
	if f.nesting++; f.nesting > deepest {
		f.Fatalf(1, "the expression is nested too deeply")
	}
	defer func() { f.nesting-- }()
	if len(f.args) == 0 {
		f.Fatalf(1, "expected an expression after '%s'", previous)
	}
	word := f.next()
	switch word {
	case "!", "-not":
		inner := f.parseUnary()
		return func(at *file) bool { return !inner(at) }
	case "(":
		if f.peek() == ")" {
			f.Fatalf(1, "invalid expression; empty parentheses are not allowed.")
		}
		inner := f.parseList()
		if !f.accept(")") {
			f.Fatalf(1, "invalid expression; I was expecting to find a ')' somewhere but did not see one.")
		}
		return inner
	case ")":
		f.Fatalf(1, "expected an expression between '%s' and ')'", previous)
	case "-o", "-or", "-a", "-and", ",":
		f.Fatalf(1, "invalid expression; you have used a binary operator '%s' with nothing before it.", word)
	}
	if f.parseOption(word) {
		return always
	}
	for _, parse := range []func(string) test{f.parseNameTest, f.parseTimeTest, f.parseAttributeTest, f.parseAction} {
		if t := parse(word); t != nil {
			return t
		}
	}
	if startsExpression(word) {
		f.Gap("find " + word)
		f.Fatalf(1, "unknown predicate `%s'", word)
	}
	if f.Errorf("paths must precede expression: `%s'", word); paths.Exists(f.Proc, word) {
		f.Errorf("possible unquoted pattern after predicate `%s'?", previous)
	}
	f.Exit(1)
	return nil
}

// parseOption reports whether word is an option, which it applies.
func (f *finder) parseOption(word string) bool {
	switch word {
	case "-maxdepth":
		f.maxDepth = f.depthArgument(word)
	case "-mindepth":
		f.minDepth = f.depthArgument(word)
	case "-depth", "-d":
		f.depthFirst = true
	case "-follow":
		f.follow = 'L'
	case "-daystart":
		year, month, day := datetime.Now(f.Proc).Date()
		f.now = time.Date(year, month, day+1, 0, 0, 0, 0, f.now.Location())
	case "-regextype":
		f.regexType = f.argument(word)
	case "-help", "--help":
		f.Print(help)
		f.Exit(0)
	case "-version", "--version":
		getopt.New(f.Proc, "", "").ParseArgs([]string{"--version"})
	case "-xdev", "-mount", "-noleaf", "-nowarn", "-warn", "-ignore_readdir_race", "-noignore_readdir_race":
	default:
		return false
	}
	return true
}

func (f *finder) depthArgument(option string) int {
	text := f.argument(option)
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		f.Fatalf(1, "Expected a positive decimal integer argument to %s, but got %s", option, quote.Locale(text))
	}
	return int(n)
}
