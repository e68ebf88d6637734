package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/arith"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/script"
)

// A paramValue is a parameter's value on its way through an expansion.
type paramValue struct {
	// items has one entry for a scalar that is set.
	items []string
	// list is '@' or '*', or 0 for a scalar.
	list byte
	at   arith.Location
}

func scalar(text string, set bool) paramValue {
	if !set {
		return paramValue{}
	}
	return paramValue{items: []string{text}}
}

func (sh *shell) expandParam(out []piece, p *script.Param, isQuoted bool) []piece {
	if p.Op == "" && p.Index == nil && p.All == 0 && !p.Length && !p.Indirect {
		if v := sh.find(p.Name); v != nil && v.set && !v.is(attrNameref|attrArray) {
			return append(out, piece{v.text, resultKind(isQuoted)})
		}
	}
	value := sh.paramValue(p)
	if p.Op != "" && strings.ContainsAny(p.Op, "-=?+") {
		return sh.expandDefault(out, p, value, isQuoted)
	}
	if len(value.items) == 0 && sh.options.on[nounset] && (value.list == 0 || p.Length && sh.lookup(p.Name) == nil && p.All != 0) {
		sh.fatalf("%s: unbound variable", paramName(p))
	}
	switch {
	case p.Length && value.list != 0:
		value = scalar(strconv.Itoa(sh.count(p, value)), true)
	case p.Length:
		value = scalar(strconv.Itoa(sh.length(strings.Join(value.items, ""))), true)
	case p.Op != "":
		value = sh.operate(p, value)
	}
	return sh.appendValue(out, value, isQuoted)
}

func (sh *shell) count(p *script.Param, value paramValue) int {
	if p.All != 0 {
		return sh.lookup(p.Name).count()
	}
	return len(value.items)
}

// paramName is how messages name a parameter.
func paramName(p *script.Param) string {
	switch {
	case p.Indirect:
		return "!" + p.Name
	case p.Index != nil:
		return p.Name + "[" + p.Index.Source + "]"
	case !script.IsName(p.Name) && !strings.HasPrefix(p.Source, "${"):
		return "$" + p.Name
	}
	return p.Name
}

func (sh *shell) appendValue(out []piece, value paramValue, isQuoted bool) []piece {
	kind, separator := resultKind(isQuoted), " "
	if value.list == '*' {
		ifs := sh.ifs()
		_, size := utf8.DecodeRuneInString(ifs)
		separator = ifs[:size]
	}
	if value.list == 0 || value.list == '*' && isQuoted {
		return append(out, piece{strings.Join(value.items, separator), kind})
	}
	for i, text := range value.items {
		if i > 0 && isQuoted {
			out = append(out, piece{separator, divider})
		} else if i > 0 {
			out = append(out, piece{separator, looseDivider})
		}
		out = append(out, piece{text, kind})
	}
	return out
}

// expandDefault is ${a-b}, ${a=b}, ${a?b} and ${a+b}, with or without a colon.
func (sh *shell) expandDefault(out []piece, p *script.Param, value paramValue, isQuoted bool) []piece {
	op, colon := strings.CutPrefix(p.Op, ":")
	missing := len(value.items) == 0 || colon && join(sh.appendValue(nil, value, isQuoted), nil) == ""
	switch {
	case missing == (op == "+"):
		return sh.appendValue(out, value, isQuoted)
	case op == "=":
		if value.at.Name == "" {
			sh.abortf("$%s: cannot assign in this way", p.Name)
		}
		if !sh.store(value.at, sh.text(p.Arg), false) {
			sh.abort()
		}
		return append(out, piece{sh.load(value.at), resultKind(isQuoted)})
	case op == "?":
		message := map[bool]string{true: "parameter null or not set", false: "parameter not set"}[colon]
		sh.fatalf("%s: %s", paramName(p), cmp.Or(sh.text(p.Arg), message))
	}
	start := len(out)
	if out = sh.expand(out, p.Arg, tildeFirst); isQuoted && len(out) == start {
		return append(out, piece{"", quoted})
	}
	for i := start; i < len(out); i++ {
		if out[i].kind == bare {
			out[i].kind = expanded
		}
	}
	return out
}

func (sh *shell) paramValue(p *script.Param) paramValue {
	switch {
	case p.Names:
		names := slices.DeleteFunc(sh.names(), func(name string) bool {
			return !strings.HasPrefix(name, p.Name) || !sh.find(name).set
		})
		return paramValue{items: names, list: p.All}
	case !p.Indirect:
		return sh.directValue(p)
	case p.All != 0 && p.Op == "":
		return paramValue{items: sh.lookup(p.Name).keys(), list: p.All}
	case sh.find(p.Name).is(attrNameref):
		return scalar(sh.find(p.Name).text, true)
	}
	value := sh.directValue(p)
	if len(value.items) == 0 {
		if script.IsName(p.Name) && sh.find(p.Name) == nil {
			sh.abortf("%s: invalid indirect expansion", p.Name)
		}
		return paramValue{}
	}
	name := strings.Join(value.items, " ")
	target := script.ParseReference(name)
	if target == nil {
		sh.abortf("%s: invalid variable name", name)
	}
	return sh.directValue(target)
}

func (sh *shell) directValue(p *script.Param) paramValue {
	switch p.Name {
	case "@", "*":
		return paramValue{items: sh.params, list: p.Name[0]}
	case "#":
		return scalar(strconv.Itoa(len(sh.params)), true)
	case "?":
		return scalar(strconv.Itoa(sh.status), true)
	case "$":
		return scalar(strconv.Itoa(sh.pid), true)
	case "!":
		return scalar(strconv.Itoa(sh.lastJob), sh.lastJob != 0)
	case "-":
		return scalar(sh.options.letters()+sh.input, true)
	}
	if !script.IsName(p.Name) {
		n, _ := strconv.Atoi(p.Name)
		if n == 0 {
			return scalar(sh.name, true)
		} else if n > len(sh.params) {
			return paramValue{}
		}
		return scalar(sh.params[n-1], true)
	}
	if target := sh.resolve(p.Name); strings.HasSuffix(target, "[@]") || strings.HasSuffix(target, "[*]") {
		p = script.ParseReference(target)
	}
	if p.All != 0 {
		value := paramValue{list: p.All, at: arith.Location{Name: sh.resolve(p.Name)}}
		// A count must not cost a copy.
		if v := sh.lookup(p.Name); !p.Length || v.count() == 0 {
			value.items = v.values()
		}
		return value
	}
	at := sh.locate(p.Name, p.Index)
	if at.Index < 0 {
		sh.errorf("%s: bad array subscript", at.Name)
	}
	value := scalar(sh.find(at.Name).at(at))
	value.at = at
	return value
}

// bytewise reports whether the locale makes each byte a character.
func (sh *shell) bytewise() bool {
	locale := cmp.Or(sh.get("LC_ALL"), sh.get("LC_CTYPE"), sh.get("LANG"))
	return locale == "" || locale == "C" || locale == "POSIX"
}

func (sh *shell) length(text string) int {
	if n := utf8.RuneCountInString(text); n == len(text) || !sh.bytewise() {
		return n
	}
	return len(text)
}
