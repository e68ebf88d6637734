package misc

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/getopt"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/regex"
)

// An exprParser evaluates expr's arguments as it reads them.
type exprParser struct {
	p    *proc.Proc
	args []string
	next int
	// idle is set inside an operand whose value cannot matter.
	idle bool
}

// exprOperators go from the loosest to the tightest.
var exprOperators = [...]string{"|", "&", "< <= = == != >= >", "+ -", "* / %", ":"}

func expr(p *proc.Proc) int {
	opts := getopt.New(p, "EXPRESSION", "Print the value of EXPRESSION, made of: | & < <= = != >= > + - * / % ( )\n"+
		"STRING : REGEXP, match STRING REGEXP, substr STRING POS LENGTH, index STRING CHARS, length STRING")
	opts.UsageStatus = 2
	args := p.Args[1:]
	if len(args) == 1 && (args[0] == "--help" || args[0] == "--version") {
		opts.Parse()
	} else if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		opts.Usagef("missing operand")
	}
	e := exprParser{p: p, args: args}
	result := e.level(0)
	if e.next < len(args) {
		p.Fatalf(2, "syntax error: unexpected argument %s", quote.Locale(args[e.next]))
	}
	if p.Print(result + "\n"); isNull(result) {
		return 1
	}
	return 0
}

func exprInteger(s string) (*big.Int, bool) {
	n, ok := new(big.Int).SetString(s, 10)
	return n, ok && s[0] != '+'
}

func isNull(s string) bool {
	n, ok := exprInteger(s)
	return s == "" || ok && n.Sign() == 0
}

func (e *exprParser) take() string {
	if e.next == len(e.args) {
		e.p.Fatalf(2, "syntax error: missing argument after %s", quote.Locale(e.args[e.next-1]))
	}
	e.next++
	return e.args[e.next-1]
}

func (e *exprParser) level(n int) string {
	if n == len(exprOperators) {
		return e.operand()
	}
	left := e.level(n + 1)
	for e.next < len(e.args) && slices.Contains(strings.Fields(exprOperators[n]), e.args[e.next]) {
		op, wasIdle := e.take(), e.idle
		e.idle = wasIdle || op == "|" && !isNull(left) || op == "&" && isNull(left)
		right := e.level(n + 1)
		if e.idle = wasIdle; !e.idle {
			left = e.apply(op, left, right)
		}
	}
	return left
}

func (e *exprParser) operand() string {
	word := e.take()
	switch word {
	case "+":
		return e.take()
	case "length":
		return strconv.Itoa(utf8.RuneCountInString(e.operand()))
	case "match":
		return e.match(e.operand(), e.operand())
	case "index":
		s, chars := e.operand(), e.operand()
		return strconv.Itoa(1 + slices.IndexFunc([]rune(s), func(r rune) bool { return strings.ContainsRune(chars, r) }))
	case "substr":
		s := []rune(e.operand())
		from, _ := strconv.Atoi(e.operand())
		length, _ := strconv.Atoi(e.operand())
		if from < 1 || from > len(s) || length < 1 {
			return ""
		}
		return string(s[from-1:][:min(length, len(s)-from+1)])
	case ")":
		e.p.Fatalf(2, "syntax error: unexpected ')'")
	case "(":
		if word = e.level(0); e.next == len(e.args) {
			e.p.Fatalf(2, "syntax error: expecting ')' after %s", quote.Locale(e.args[e.next-1]))
		} else if closing := e.take(); closing != ")" {
			e.p.Fatalf(2, "syntax error: expecting ')' instead of %s", quote.Locale(closing))
		}
	}
	return word
}

func (e *exprParser) apply(op, left, right string) string {
	x, leftIsInteger := exprInteger(left)
	y, rightIsInteger := exprInteger(right)
	switch op {
	case ":":
		return e.match(left, right)
	case "|", "&":
		if !isNull(left) && (op == "|" || !isNull(right)) {
			return left
		} else if op == "|" && !isNull(right) {
			return right
		}
		return "0"
	case "+", "-", "*", "/", "%":
		if !leftIsInteger || !rightIsInteger {
			e.p.Fatalf(2, "non-integer argument")
		} else if y.Sign() == 0 && (op == "/" || op == "%") {
			e.p.Fatalf(2, "division by zero")
		}
		return [...]func(x, y *big.Int) *big.Int{x.Add, x.Sub, x.Mul, x.Quo, x.Rem}[strings.Index("+-*/%", op)](x, y).String()
	}
	order := strings.Compare(left, right)
	if leftIsInteger && rightIsInteger {
		order = x.Cmp(y)
	}
	if strings.Contains(op, "<=>"[order+1:order+2]) != (op == "!=") {
		return "1"
	}
	return "0"
}

func (e *exprParser) match(s, pattern string) string {
	re, err := regex.Compile(pattern, regex.Options{Yield: e.p.Yield})
	if err != nil {
		e.p.Fatalf(2, "%v", err)
	}
	at := re.FindString(s)
	matched := at != nil && at[0] == 0
	switch {
	case re.Groups() > 0 && matched && at[2] >= 0:
		return s[at[2]:at[3]]
	case re.Groups() > 0:
		return ""
	case matched:
		return strconv.Itoa(utf8.RuneCountInString(s[:at[1]]))
	}
	return "0"
}
