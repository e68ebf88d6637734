package shell

import (
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/arith"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/escape"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/script"
)

// locate follows references and evaluates a subscript, which may be nil. An
// index that is still negative lies before the array's start.
func (sh *shell) locate(name string, index *script.Word) arith.Location {
	name = sh.resolve(name)
	if strings.HasSuffix(name, "]") {
		defer sh.nest(name)()
		return sh.locateText(name)
	}
	if index == nil {
		return arith.Location{Name: name}
	}
	if v, _ := sh.holder(name); v.is(attrAssociative) {
		return arith.Location{Name: name, Element: true, Key: sh.joined(index, tildeNowhere, nil)}
	}
	return sh.indexed(name, sh.arithmetic(index))
}

func (sh *shell) indexed(name string, index int64) arith.Location {
	if index < 0 {
		index += sh.find(name).next()
	}
	return arith.Location{Name: name, Element: true, Index: index}
}

// locateText is locate for name or name[subscript].
func (sh *shell) locateText(reference string) arith.Location {
	name, subscript, ok := strings.Cut(reference, "[")
	if !ok {
		return sh.locate(name, nil)
	}
	return sh.locate(name, script.ParseWord(strings.TrimSuffix(subscript, "]"), sh.line))
}

// isReference reports whether text is name or name[subscript].
func isReference(text string) bool {
	name, subscript, ok := strings.Cut(text, "[")
	return script.IsName(name) && (!ok || len(subscript) > 1 && strings.HasSuffix(subscript, "]"))
}

func (sh *shell) load(at arith.Location) string {
	value, _ := sh.find(at.Name).at(at)
	return value
}

// set assigns to a variable, and says so if it cannot.
func (sh *shell) set(name, value string) bool { return sh.store(sh.locate(name, nil), value, false) }

func (sh *shell) store(at arith.Location, value string, appending bool) bool {
	v, scope := sh.holder(at.Name)
	return sh.mayChange(at.Name, v) && sh.storeIn(scope, at, value, appending)
}

func (sh *shell) mayChange(name string, v *variable) bool {
	if v.is(attrReadonly) {
		sh.errorf("%s: readonly variable", name)
	}
	return !v.is(attrReadonly)
}

func (sh *shell) storeIn(scope int, at arith.Location, value string, appending bool) bool {
	v := sh.scopes[scope].vars[at.Name]
	if at.Index < 0 || at.Element && at.Key == "" && v.is(attrAssociative) {
		subscript := ""
		if at.Index < 0 {
			subscript = strconv.FormatInt(at.Index-v.next(), 10)
		}
		sh.errorf("%s[%s]: bad array subscript", at.Name, subscript)
		return false
	}
	if v != nil && v.owner == sh.owner && v.attrs == 0 && !at.Element && !appending && !sh.options.on[allexport] {
		v.setText(value)
		sh.changed(at.Name, value, false)
		return true
	}
	old, _ := v.at(at)
	switch {
	case v.is(attrInteger):
		n, ok := sh.calculate(value, "")
		if !ok {
			sh.abandon()
		}
		if appending {
			n += sh.mustEvaluate(old)
		}
		value, appending = strconv.FormatInt(n, 10), false
	case v.is(attrLower):
		value = strings.ToLower(value)
	case v.is(attrUpper):
		value = strings.ToUpper(value)
	}
	switch v = sh.writableIn(scope, at.Name); {
	case appending && !at.Element && !v.is(attrArray):
		v.appendText(value)
	case appending:
		v.put(at, old+value)
	default:
		v.put(at, value)
	}
	if sh.options.on[allexport] {
		v.attrs |= attrExport
	}
	sh.changed(at.Name, value, v.is(attrDynamic))
	return true
}

func (sh *shell) assign(a *script.Assign) bool {
	if a.Value == nil {
		if sh.options.on[xtrace] {
			sh.trace(a.Source)
		}
		if a.Index != nil {
			sh.abortf("%s[%s]: cannot assign list to array member", a.Name, a.Index.Source)
		}
		items, name := sh.items(a.Elements), sh.resolve(a.Name)
		v, scope := sh.holder(name)
		return sh.mayChange(name, v) && sh.storeItems(scope, name, items, a.Append)
	}
	value := sh.assigned(a.Value)
	sh.traceAssignment(a.Target(), value)
	at := sh.locate(a.Name, a.Index)
	if at.Element && at.Key == "" && a.Index != nil && sh.find(at.Name).is(attrAssociative) {
		sh.abortf("%s[%s]: bad array subscript", a.Name, a.Index.Source)
	}
	return sh.store(at, value, a.Append)
}

func (sh *shell) traceAssignment(target, value string) {
	switch {
	case !sh.options.on[xtrace]:
	case value == "":
		sh.trace(target)
	default:
		sh.trace(target + escape.Trace(value))
	}
}

// assignTemporary makes an assignment that stands before a command.
func (sh *shell) assignTemporary(a *script.Assign) {
	value, name := sh.assigned(a.Value), sh.resolve(a.Name)
	sh.traceAssignment(a.Target(), value)
	if a.Append {
		value = sh.get(name) + value
	}
	if v, _ := sh.holder(name); sh.mayChange(name, v) {
		v = sh.writableIn(len(sh.scopes)-1, name)
		v.attrs |= attrExport
		v.setText(value)
		sh.changed(name, value, false)
	}
}

// An item is an element of name=(...) after expansion.
type item struct {
	key, value       string
	keyed, appending bool
}

func (sh *shell) items(elements []*script.Assign) []item {
	items := make([]item, 0, len(elements))
	for _, e := range elements {
		if e.Index != nil {
			items = append(items, item{sh.joined(e.Index, tildeNowhere, nil), sh.assigned(e.Value), true, e.Append})
			continue
		}
		for _, value := range sh.fields(e.Value) {
			items = append(items, item{value: value})
		}
	}
	return items
}

// setList makes a variable an indexed array of values.
func (sh *shell) setList(name string, values []string) bool {
	name = sh.resolve(name)
	v, scope := sh.holder(name)
	if !sh.mayChange(name, v) {
		return false
	}
	items := make([]item, len(values))
	for i, value := range values {
		items[i].value = value
	}
	return sh.storeItems(scope, name, items, false)
}

func (sh *shell) storeItems(scope int, name string, items []item, appending bool) bool {
	v := sh.writableIn(scope, name)
	if v.makeArray(attrIndexed); !appending {
		v.elements, v.entries = nil, nil
	}
	v.set = true
	associative, at := v.is(attrAssociative), arith.Location{Name: name, Element: true, Index: v.next()}
	for i := 0; i < len(items); i++ {
		it := items[i]
		switch {
		case associative && !items[0].keyed:
			// Keys and values alternate.
			if at.Key, it.value, i = it.value, "", i+1; i < len(items) {
				it.value = items[i].value
			}
		case associative && !it.keyed:
			sh.errorf("%s: %s: must use subscript when assigning associative array", name, it.value)
			continue
		case associative:
			at.Key = it.key
		case it.keyed:
			at = sh.indexed(name, sh.mustEvaluate(it.key))
		}
		if !sh.storeIn(scope, at, it.value, it.appending) {
			return false
		}
		at.Index++
	}
	return true
}
