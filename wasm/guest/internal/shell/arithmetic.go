package shell

import (
	"errors"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/arith"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/script"
)

// numbers shows the shell's variables to package arith.
type numbers struct{ sh *shell }

func (n numbers) Locate(reference string) arith.Location {
	if strings.HasSuffix(reference, "]") {
		defer n.sh.nest(reference)()
		return n.sh.locateText(reference)
	}
	return n.sh.locate(reference, nil)
}

func (n numbers) Load(at arith.Location) string {
	n.sh.p.Yield()
	v := n.sh.find(at.Name)
	if n.sh.options.on[nounset] && (v == nil || !v.set && !v.is(attrArray)) {
		n.sh.fatalf("%s: unbound variable", at.Name)
	}
	value, _ := v.at(at)
	return value
}

func (n numbers) Store(at arith.Location, value int64) bool {
	return n.sh.store(at, strconv.FormatInt(value, 10), false)
}

// calculate evaluates an expression, and reports an error after a prefix.
func (sh *shell) calculate(expr, prefix string) (int64, bool) {
	value, err := arith.Eval(expr, numbers{sh})
	if err != nil && !errors.Is(err, arith.ErrStore) {
		sh.errorf("%s%v", prefix, err)
	}
	return value, err == nil
}

func (sh *shell) mustEvaluate(expr string) int64 {
	value, ok := sh.calculate(expr, "")
	if !ok {
		sh.abort()
	}
	return value
}

// expression expands a word for arithmetic. What is substituted into a
// subscript is protected, since the subscript will be expanded again.
func (sh *shell) expression(w *script.Word) string {
	if len(w.Parts) == 1 && w.Parts[0].Kind == script.Literal {
		return w.Parts[0].Text
	}
	var text strings.Builder
	open := 0
	for i := range w.Parts {
		part := &w.Parts[i]
		if part.Kind == script.Literal {
			open += strings.Count(part.Text, "[") - strings.Count(part.Text, "]")
			text.WriteString(part.Text)
			continue
		}
		value := join(sh.expandPart(nil, part), nil)
		if open > 0 {
			value = quote.Protect(value, "[]$`\\\"'")
		}
		text.WriteString(value)
	}
	return text.String()
}

func (sh *shell) arithmetic(w *script.Word) int64 { return sh.mustEvaluate(sh.expression(w)) }

func (sh *shell) arithmeticCommand(w *script.Word) (int64, bool) {
	expr := sh.expression(w)
	if sh.options.on[xtrace] {
		sh.trace("(( " + expr + " ))")
	}
	return sh.calculate(expr, "((: ")
}

func (c *call) let() int {
	if len(c.operands()) == 0 {
		return c.failf("expression expected")
	}
	status := 0
	for _, expr := range c.operands() {
		value, ok := c.calculate(expr, "let: ")
		if !ok {
			return 1
		}
		status = failed(value == 0)
	}
	return status
}

// parseInteger reads a decimal number, which may have blanks around it.
func parseInteger(text string) (int64, bool) {
	n, err := strconv.ParseInt(strings.TrimRight(strings.TrimLeft(text, " \t\n\r"), " \t"), 10, 64)
	if err != nil {
		return 0, false
	}
	return n, true
}
