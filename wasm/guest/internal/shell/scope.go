package shell

import (
	"maps"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/arith"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/script"
)

// A scope is the globals, a function's locals, or the assignments before a
// command. Subshells share variables, and copy one before they change it.
type scope struct {
	vars     map[string]*variable
	function bool
	// options is what "local -" saved.
	options *options
}

func (sh *shell) popScope() {
	top := sh.scopes[len(sh.scopes)-1]
	sh.scopes = sh.scopes[:len(sh.scopes)-1]
	if top.vars["PATH"] != nil {
		sh.hashed = nil
	}
	if top.vars["OPTIND"] != nil {
		sh.optionOffset = 0
	}
	if top.options != nil {
		sh.options = *top.options
	}
}

// functionScope returns the innermost function's scope, or 0 for the globals.
func (sh *shell) functionScope() int {
	i := len(sh.scopes) - 1
	for i > 0 && !sh.scopes[i].function {
		i--
	}
	return i
}

// holder returns the visible variable of a name and its scope, or nil and 0.
func (sh *shell) holder(name string) (*variable, int) {
	for i := len(sh.scopes) - 1; i >= 0; i-- {
		// A reference to its own name means a variable further out.
		if v := sh.scopes[i].vars[name]; v != nil && (!v.is(attrNameref) || v.text != name) {
			return v, i
		}
	}
	return nil, 0
}

// find returns a variable to read, without following a reference.
func (sh *shell) find(name string) *variable {
	v, _ := sh.holder(name)
	if v.is(attrDynamic) {
		return sh.compute(name, v.attrs)
	}
	return v
}

// resolve follows references. The result may have a subscript.
func (sh *shell) resolve(name string) string {
	const longestChain = 8
	target := name
	for range longestChain {
		v, _ := sh.holder(target)
		if !v.is(attrNameref) || v.text == "" {
			return target
		}
		target = v.text
	}
	sh.abortf("warning: %s: circular name reference", name)
	return ""
}

func (sh *shell) lookup(name string) *variable { return sh.find(sh.resolve(name)) }

func (sh *shell) value(name string) (string, bool) { return sh.lookup(name).at(arith.Location{}) }

func (sh *shell) get(name string) string {
	value, _ := sh.value(name)
	return value
}

// writable returns the visible variable of a name, or a new global, to change.
func (sh *shell) writable(name string) *variable {
	_, i := sh.holder(name)
	return sh.writableIn(i, name)
}

func (sh *shell) writableIn(scope int, name string) *variable {
	v := sh.scopes[scope].vars[name]
	if v != nil && v.owner == sh.owner {
		return v
	}
	own := new(variable)
	if v != nil {
		*own = *v
		own.elements, own.entries, own.grown = slices.Clone(v.elements), maps.Clone(v.entries), nil
	}
	own.owner = sh.owner
	put(&sh.scopes[scope].vars, name, own)
	return own
}

// names returns the names of the visible variables, sorted.
func (sh *shell) names() (names []string) {
	for _, s := range sh.scopes {
		names = slices.AppendSeq(names, maps.Keys(s.vars))
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		v, _ := sh.holder(name)
		return v == nil
	})
}

const functionPrefix, functionSuffix = "BASH_FUNC_", "%%"

// environment returns what a program in a file is started with.
func (sh *shell) environment(file string) []string {
	values := make(map[string]string, 16)
	for _, s := range sh.scopes {
		for name, v := range s.vars {
			if !v.is(attrExport) || v.is(attrArray) {
				continue
			}
			if v.is(attrDynamic) {
				v = sh.compute(name, v.attrs)
			}
			if v.set {
				values[name] = v.text
			}
		}
	}
	env := append(make([]string, 0, len(values)+len(sh.foreign)+1), sh.foreign...)
	for name, value := range values {
		env = append(env, name+"="+value)
	}
	for name, f := range sh.functions {
		if f.exported {
			env = append(env, functionPrefix+name+functionSuffix+"=() "+script.Definition(f.body))
		}
	}
	slices.Sort(env)
	if sh.dialect == asSh {
		return env
	}
	return append(env, "_="+file)
}

func (sh *shell) importEnvironment() {
	for _, pair := range sh.p.Env {
		name, value, _ := strings.Cut(pair, "=")
		switch {
		case name == "_":
		case script.IsName(name):
			sh.scopes[0].vars[name] = &variable{attrs: attrExport, set: true, text: value}
		case sh.dialect == asBash && strings.HasPrefix(name, functionPrefix) && strings.HasPrefix(value, "() {"):
			sh.importFunction(strings.TrimSuffix(name[len(functionPrefix):], functionSuffix), value)
		default:
			sh.foreign = append(sh.foreign, pair)
		}
	}
	if sh.dialect != asUtility {
		sh.defineStandardVariables()
	}
}

func (sh *shell) importFunction(name, value string) {
	if stmts := script.Parse("f"+value, 1).Stmts(); len(stmts) == 1 {
		if f, ok := stmts[0].Cmd.(*script.Func); ok {
			put(&sh.functions, name, function{body: f.Body, file: "environment", exported: true})
		}
	}
}
