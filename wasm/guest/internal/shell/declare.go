package shell

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/arith"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/escape"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/script"
)

// A declaration is the options of declare, local, export or readonly.
type declaration struct {
	*call
	add, remove attrs
	// local is set if new variables belong to the current function.
	local bool
}

func (c *call) declare() (status int) {
	d := declaration{call: c}
	if !d.parse() {
		return 2
	}
	switch {
	case c.verb == "local" && c.functionScope() == 0:
		return c.failf("can only be used in a function")
	case c.has('f') || c.has('F'):
		return d.declareFunctions()
	case len(c.args) == 0:
		d.listVariables()
	}
	for i, arg := range c.args {
		switch {
		case c.has('p') && !d.marksOnly():
			if v := c.find(arg); v != nil {
				c.print(v.declaration(arg) + "\n")
			} else {
				status = c.failf("%s: not found", arg)
			}
		case arg == "-" && c.verb == "local":
			saved := c.options
			c.scopes[c.functionScope()].options = &saved
		default:
			status |= d.declareVariable(arg, c.cmd.lists[len(c.args)-i])
		}
	}
	return status
}

// marksOnly is true of export and readonly, which make no local variables.
func (d *declaration) marksOnly() bool { return d.verb == "export" || d.verb == "readonly" }

func (d *declaration) parse() bool {
	allowed := attrLetters + "fFgpI"
	if d.marksOnly() {
		allowed = "aAfnp"
	}
	for len(d.args) > 0 && len(d.args[0]) > 1 && (d.args[0][0] == '-' || d.args[0][0] == '+' && !d.marksOnly()) {
		arg := d.args[0]
		if d.args = d.args[1:]; arg == "--" {
			break
		}
		for _, letter := range []byte(arg[1:]) {
			switch i := strings.IndexByte(attrLetters, letter); {
			case strings.IndexByte(allowed, letter) < 0:
				d.invalidOption(arg[:1] + string(letter))
				return false
			case i < 0 || letter == 'n' && d.marksOnly():
				put(&d.flags, letter, "")
			case arg[0] == '-':
				d.add |= 1 << i
			default:
				d.remove |= 1 << i
			}
		}
	}
	switch {
	case d.verb == "export" && d.has('n'):
		d.remove |= attrExport
	case d.verb == "export":
		d.add |= attrExport
	case d.verb == "readonly":
		d.add |= attrReadonly
	}
	if d.add&attrLower != 0 {
		d.remove |= attrUpper
	}
	if d.add&attrUpper != 0 {
		d.remove |= attrLower
	}
	d.local = !d.marksOnly() && !d.has('g') && d.functionScope() > 0
	return true
}

// splitAssignment parts name[subscript]+=value. The sign is "", "=" or "+=".
func splitAssignment(arg string) (reference, sign, value string) {
	n := script.NameLength(arg)
	if strings.HasPrefix(arg[n:], "[") {
		n = max(n, script.Find(arg, n+1, "]"))
	}
	i := strings.IndexByte(arg[n:], '=')
	if i < 0 {
		return arg, "", ""
	}
	reference = strings.TrimSuffix(arg[:n+i], "+")
	return reference, arg[len(reference) : n+i+1], arg[n+i+1:]
}

func (d *declaration) declareVariable(arg string, list []item) int {
	reference, sign, value := splitAssignment(arg)
	name, subscript, element := strings.Cut(reference, "[")
	if !isReference(reference) || element && d.marksOnly() {
		return d.invalidName(arg)
	}
	if d.marksOnly() && sign != "" && list == nil {
		d.traceAssignment(name+sign, value)
	}
	naming := (d.add|d.remove)&attrNameref != 0
	if d.add&attrNameref != 0 && sign != "" && !d.checkReference(name, value) {
		return 1
	}
	name, scope := d.target(name, naming)
	if strings.Contains(name, "[") {
		return failed(sign != "" && !d.store(d.locateText(name), value, sign == "+="))
	}
	if !d.mayDeclare(name, scope, sign != "") {
		return 1
	}
	v := d.create(name, scope)
	if v.attrs = (v.attrs | d.add&^(attrReadonly|attrArray)) &^ d.remove; d.add&attrArray != 0 {
		v.makeArray(cmp.Or(d.add&attrAssociative, attrIndexed))
	} else if element {
		v.makeArray(attrIndexed)
	}
	if list == nil && v.is(attrArray) && !element && strings.HasPrefix(value, "(") && strings.HasSuffix(value, ")") {
		list = d.items(script.ParseElements(value[1:len(value)-1], d.line))
	}
	ok, at := true, arith.Location{Name: name}
	switch {
	case list != nil:
		ok = d.storeItems(scope, name, list, sign == "+=")
	case sign != "":
		if element {
			at = d.locateText(name + "[" + subscript)
		}
		ok = d.storeIn(scope, at, value, sign == "+=")
	}
	d.writableIn(scope, name).attrs |= d.add & attrReadonly
	return failed(!ok)
}

func (d *declaration) checkReference(name, target string) bool {
	switch {
	case !isReference(target):
		d.failf("`%s': invalid variable name for name reference", target)
	case target == name && !d.local:
		d.failf("%s: nameref variable self references not allowed", name)
	case target == name:
		d.failf("warning: %s: circular name reference", name)
		fallthrough
	default:
		return true
	}
	return false
}

// target returns the variable that a declaration is about, and its scope.
func (d *declaration) target(name string, naming bool) (string, int) {
	v, scope := d.holder(name)
	if v.is(attrNameref) && !naming && (!d.local || scope == d.functionScope()) {
		name = d.resolve(name)
		_, scope = d.holder(name)
		return name, scope
	}
	if d.marksOnly() && scope > 0 && scope == len(d.scopes)-1 && !d.scopes[scope].function {
		// NAME=value export NAME keeps the value.
		delete(d.scopes[scope].vars, name)
		d.set(name, v.text)
		_, scope = d.holder(name)
	} else if !d.marksOnly() {
		scope = 0
	}
	if d.local {
		scope = d.functionScope()
	}
	return name, scope
}

func (d *declaration) mayDeclare(name string, scope int, assigning bool) bool {
	v := d.scopes[scope].vars[name]
	switch {
	case v.is(attrReadonly) && assigning && d.marksOnly():
		d.writableIn(scope, name).attrs |= d.add & attrExport
		return d.mayChange(name, v)
	case v.is(attrReadonly) && (assigning || d.remove&attrReadonly != 0),
		v == nil && d.scopes[0].vars[name].is(attrReadonly):
		d.failf("%s: readonly variable", name)
	case v.is(attrIndexed) && d.add&attrAssociative != 0:
		d.failf("%s: cannot convert indexed to associative array", name)
	case v.is(attrAssociative) && d.add&attrArray == attrIndexed:
		d.failf("%s: cannot convert associative to indexed array", name)
	case v.is(d.remove & attrArray):
		d.failf("%s: cannot destroy array variables in this way", name)
	default:
		return true
	}
	return false
}

// create returns a variable to change. A new local is exported if the one that
// it hides is, and takes its value from an assignment before the call.
func (d *declaration) create(name string, scope int) *variable {
	outer, outerScope := d.holder(name)
	v := d.writableIn(scope, name)
	if outer == nil || outerScope >= scope {
		return v
	}
	v.attrs |= outer.attrs & attrExport
	if d.has('I') || outerScope > 0 && !d.scopes[outerScope].function {
		v.attrs, v.set, v.text = outer.attrs, outer.set, outer.text
		v.elements, v.entries, v.inserted = slices.Clone(outer.elements), maps.Clone(outer.entries), outer.inserted
	}
	return v
}

func (d *declaration) listVariables() {
	if d.verb != "local" && d.add == 0 && !d.has('p') {
		d.listAssignments()
		return
	}
	for _, name := range d.names() {
		if _, scope := d.holder(name); d.verb == "local" && scope != d.functionScope() {
			continue
		}
		if v := d.find(name); d.add == 0 || v.is(d.add) {
			d.print(v.declaration(name) + "\n")
		}
	}
}

// listAssignments is set with no arguments.
func (c *call) listAssignments() {
	for _, name := range c.names() {
		switch v := c.find(name); {
		case !v.set:
		case v.is(attrArray):
			c.printf("%s=%s\n", name, v.list())
		case escape.Needed(v.text):
			c.printf("%s=%s\n", name, escape.Single(v.text))
		default:
			c.printf("%s=%s\n", name, v.text)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.functions)) {
		c.print(c.functions[name].definition(name))
	}
}

func (d *declaration) declareFunctions() (status int) {
	if len(d.args) == 0 {
		d.listFunctions()
	}
	for _, name := range d.args {
		switch f, ok := d.functions[name]; {
		case !ok && d.marksOnly():
			status = d.failf("%s: not a function", name)
		case !ok:
			status = 1
		case d.add|d.remove != 0:
			f.exported = (f.exported || d.add&attrExport != 0) && d.remove&attrExport == 0
			f.readonly = f.readonly || d.add&attrReadonly != 0
			d.functions[name] = f
		case d.has('F'):
			d.print(name + "\n")
		default:
			d.print(f.definition(name))
		}
	}
	return status
}

func (d *declaration) listFunctions() {
	for _, name := range slices.Sorted(maps.Keys(d.functions)) {
		f := d.functions[name]
		marks := &variable{attrs: attrs(failed(f.exported))*attrExport | attrs(failed(f.readonly))*attrReadonly}
		if d.add != 0 && !marks.is(d.add) {
			continue
		}
		if !d.has('F') {
			d.print(f.definition(name))
		}
		if d.has('F') || marks.attrs != 0 {
			d.printf("declare -f%s %s\n", marks.letters(), name)
		}
	}
}

func (c *call) unset() (status int) {
	for _, arg := range c.args {
		f, isFunction := c.functions[arg]
		switch v, _ := c.holder(arg); {
		case c.has('f') || isFunction && v == nil && !c.has('v'):
			if f.readonly {
				status = c.failf("%s: cannot unset: readonly function", arg)
			} else {
				delete(c.functions, arg)
			}
		case isReference(arg):
			status |= c.unsetVariable(arg)
		case c.has('v'):
			status = c.invalidName(arg)
		}
	}
	return status
}

func (c *call) unsetVariable(reference string) int {
	if !c.has('n') {
		reference = c.resolve(reference)
	}
	name, subscript, element := strings.Cut(reference, "[")
	if element {
		name = c.resolve(name)
	}
	v, scope := c.holder(name)
	switch {
	case v == nil:
		return 0
	case v.is(attrReadonly):
		return c.failf("%s: cannot unset: readonly variable", name)
	case v.is(attrIndexed) && (subscript == "@]" || subscript == "*]"):
		c.writable(name).elements = nil
		return 0
	case element:
		switch at := c.locateText(reference); {
		case at.Index < 0:
			return c.failf("[%s: bad array subscript", subscript)
		case v.is(attrArray):
			c.writable(name).remove(at)
			return 0
		case at.Index != 0:
			return c.failf("%s: not an array variable", name)
		}
	}
	// A function's own variable stays local.
	if delete(c.scopes[scope].vars, name); scope > 0 && scope == c.functionScope() {
		c.writableIn(scope, name)
	}
	c.changed(name, "", false)
	return 0
}
