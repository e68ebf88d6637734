package script

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.starlark.net/lib/json"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"
)

// Args are the arguments of a call to a builtin.
type Args struct {
	name     string
	args     starlark.Tuple
	keywords []starlark.Tuple
}

// Unpack is [starlark.UnpackArgs].
func (a Args) Unpack(pairs ...any) error {
	return starlark.UnpackArgs(a.name, a.args, a.keywords, pairs...)
}

// Func makes a builtin.
func Func(name string, body func(Args) (starlark.Value, error)) starlark.Value {
	return starlark.NewBuiltin(name, func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, keywords []starlark.Tuple) (starlark.Value, error) {
		return body(Args{name, args, keywords})
	})
}

// An Object has named members, which the host may change between calls.
type Object struct {
	Name    string
	Members starlark.StringDict
}

func (o *Object) String() string        { return "<" + o.Name + ">" }
func (o *Object) Type() string          { return o.Name }
func (o *Object) Freeze()               {}
func (o *Object) Truth() starlark.Bool  { return true }
func (o *Object) Hash() (uint32, error) { return 0, fmt.Errorf("unhashable: %s", o.Name) }
func (o *Object) AttrNames() []string   { return slices.Sorted(maps.Keys(o.Members)) }

// Attr lists the members for an unknown name. Starlark adds the nearest.
func (o *Object) Attr(name string) (starlark.Value, error) {
	if member, ok := o.Members[name]; ok {
		return member, nil
	}
	return nil, starlark.NoSuchAttrError(fmt.Sprintf("%s has no .%s here, only %s", o.Name, name, strings.Join(o.AttrNames(), ", ")))
}

// Strings makes a list.
func Strings(items []string) *starlark.List {
	values := make([]starlark.Value, len(items))
	for i, item := range items {
		values[i] = starlark.String(item)
	}
	return starlark.NewList(values)
}

// ToStrings reads a list of strings.
func ToStrings(value starlark.Value) (items []string, ok bool) {
	list, ok := value.(starlark.Sequence)
	if !ok {
		return nil, false
	}
	for element := range starlark.Elements(list) {
		item, ok := starlark.AsString(element)
		if !ok {
			return nil, false
		}
		items = append(items, item)
	}
	return items, true
}

// Text is a value as Starlark's str gives it.
func Text(value starlark.Value) string {
	if text, ok := starlark.AsString(value); ok {
		return text
	}
	return value.String()
}

var predeclared = sync.OnceValue(func() starlark.StringDict {
	return starlark.StringDict{
		"json":      json.Module,
		"struct":    starlark.NewBuiltin("struct", starlarkstruct.Make),
		"sum":       Func("sum", sum),
		"to_int":    Func("to_int", toInt),
		"to_number": Func("to_number", toNumber),
		"re": &Object{"re", starlark.StringDict{
			"search":  regexpFunc("re.search", search),
			"findall": regexpFunc("re.findall", findAll),
		}},
	}
})

func sum(args Args) (total starlark.Value, err error) {
	var items *starlark.List
	if err := args.Unpack("items", &items); err != nil {
		return nil, err
	}
	total = starlark.MakeInt(0)
	for item := range items.Elements() {
		if total, err = starlark.Binary(syntax.PLUS, total, item); err != nil {
			return nil, err
		}
	}
	return total, nil
}

// longestNumber keeps the conversion of what an agent wrote quick.
const longestNumber = 1000

// toInt and toNumber give None where Starlark's int and float would fail.
func toInt(args Args) (starlark.Value, error) {
	var value starlark.Value
	if err := args.Unpack("value", &value); err != nil {
		return nil, err
	}
	if text := strings.TrimSpace(Text(value)); len(text) <= longestNumber {
		if n, ok := new(big.Int).SetString(text, 10); ok {
			return starlark.MakeBigInt(n), nil
		}
	}
	return starlark.None, nil
}

func toNumber(args Args) (starlark.Value, error) {
	var value starlark.Value
	if err := args.Unpack("value", &value); err != nil {
		return nil, err
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(Text(value)), 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return starlark.None, nil
	}
	return starlark.Float(n), nil
}

func regexpFunc(name string, body func(*regexp.Regexp, string) starlark.Value) starlark.Value {
	return Func(name, func(args Args) (starlark.Value, error) {
		var pattern, text string
		if err := args.Unpack("pattern", &pattern, "text", &text); err != nil {
			return nil, err
		}
		re, err := regexp.Compile(pattern)
		if err != nil {
			return nil, err
		}
		return body(re, text), nil
	})
}

// search returns the first match followed by its groups, or None.
func search(re *regexp.Regexp, text string) starlark.Value {
	if match := re.FindStringSubmatch(text); match != nil {
		return Strings(match)
	}
	return starlark.None
}

// findAll returns what Python's does: each match, its one group, or its groups.
func findAll(re *regexp.Regexp, text string) starlark.Value {
	var found []starlark.Value
	for _, match := range re.FindAllStringSubmatch(text, -1) {
		if len(match) > 2 {
			found = append(found, Strings(match[1:]))
		} else {
			found = append(found, starlark.String(match[len(match)-1]))
		}
	}
	return starlark.NewList(found)
}
