package jq

import (
	"errors"
	"slices"
)

// deepestCall bounds a program's recursion.
const deepestCall = 5000

// An item is a value on its way through a program. Inside path(f) it also has
// the trail of keys that led to it, unless it was computed.
type item struct {
	value value
	trail *trail
}

type trail struct {
	parent *trail
	key    value
}

func (it item) child(key, v value) item {
	if it.trail == nil {
		return item{value: v}
	}
	return item{v, &trail{it.trail, key}}
}

func (t *trail) keys() []value {
	keys := []value{}
	for ; t.parent != nil; t = t.parent {
		keys = append(keys, t.key)
	}
	slices.Reverse(keys)
	return keys
}

// A sink takes a filter's outputs. Its error stops the filter.
type sink func(item) error

func (emit sink) value(v value) error { return emit(item{value: v}) }

// result passes on what a function returned.
func (emit sink) result(v value, err error) error {
	if err != nil {
		return err
	}
	return emit.value(v)
}

// A filter is a compiled expression.
type filter func(sc *scope, in item, emit sink) error

// A scope is a chain of variables, functions and labels.
type scope struct {
	*machine
	parent *scope
	// name is "$name" for a variable, "name/arity" for a function, "*name" for a label.
	name  string
	value value
	// A function has a body, which runs in its home.
	function *function
	home     *scope
}

type function struct {
	parameters []string
	body       filter
}

func (sc *scope) with(name string, v value) *scope {
	return &scope{machine: sc.machine, parent: sc, name: name, value: v}
}

// find takes a name that the parser has seen defined.
func (sc *scope) find(name string) *scope {
	for sc.name != name {
		sc = sc.parent
	}
	return sc
}

// each calls do with every output of f.
func (f filter) each(sc *scope, in value, do func(value) error) error {
	return f(sc, item{value: in}, func(out item) error { return do(out.value) })
}

func (f filter) collect(sc *scope, in value) ([]value, error) {
	values := []value{}
	err := f.each(sc, in, func(v value) error {
		values = append(values, v)
		return nil
	})
	return values, err
}

// paths calls do with the path to every output of f.
func (f filter) paths(sc *scope, in value, do func([]value) error) error {
	return f(sc, item{in, new(trail)}, func(out item) error {
		if out.trail == nil {
			return errorf("Invalid path expression with result %s", excerpt(out.value, 29))
		}
		return do(out.trail.keys())
	})
}

// A stop unwinds a filter, past any try, to whoever made it.
type stop struct{ label *scope }

func (*stop) Error() string { return "break" }

// until runs f, which ends early and without an error when do says so.
func (f filter) until(sc *scope, in item, do func(item) (done bool, err error)) error {
	enough := new(stop)
	err := f(sc, in, func(out item) error {
		if done, err := do(out); err != nil || !done {
			return err
		}
		return enough
	})
	if errors.Is(err, enough) {
		return nil
	}
	return err
}

func identity(_ *scope, in item, emit sink) error { return emit(in) }

func nothing(*scope, item, sink) error { return nil }

func constant(v value) filter {
	return func(_ *scope, _ item, emit sink) error { return emit.value(v) }
}

func pipe(first, second filter) filter {
	return func(sc *scope, in item, emit sink) error {
		return first(sc, in, func(middle item) error { return second(sc, middle, emit) })
	}
}

func comma(parts []filter) filter {
	return func(sc *scope, in item, emit sink) error {
		for _, part := range parts {
			if err := part(sc, in, emit); err != nil {
				return err
			}
		}
		return nil
	}
}

func indexing(target, key filter, optional bool) filter {
	return func(sc *scope, in item, emit sink) error {
		return key.each(sc, in.value, func(k value) error {
			return target(sc, in, func(container item) error {
				v, err := index(container.value, k)
				if err == nil {
					return emit(container.child(k, v))
				} else if optional {
					return nil
				}
				return err
			})
		})
	}
}

func iterating(optional bool) filter {
	return func(sc *scope, in item, emit sink) error {
		members, err := elements(in.value)
		if optional {
			err = nil
		}
		for i := 0; i < len(members) && err == nil; i++ {
			sc.p.Yield()
			var key value
			if o, ok := in.value.(*object); ok && in.trail != nil {
				key = o.keys()[i]
			} else if in.trail != nil {
				key = float64(i)
			}
			err = emit(in.child(key, members[i]))
		}
		return err
	}
}

// binary applies do to every pair of outputs, with the right in the outer loop.
func binary(left, right filter, do func(a, b value) (value, error)) filter {
	return func(sc *scope, in item, emit sink) error {
		return right.each(sc, in.value, func(b value) error {
			return left.each(sc, in.value, func(a value) error { return emit.result(do(a, b)) })
		})
	}
}

func mapping(do func(value) (value, error)) filter {
	return func(_ *scope, in item, emit sink) error { return emit.result(do(in.value)) }
}

func conditional(condition, then, otherwise filter) filter {
	return func(sc *scope, in item, emit sink) error {
		return condition.each(sc, in.value, func(v value) error {
			if truthy(v) {
				return then(sc, in, emit)
			}
			return otherwise(sc, in, emit)
		})
	}
}

func alternative(first, second filter) filter {
	return func(sc *scope, in item, emit sink) error {
		found := false
		err := first(sc, in, func(out item) error {
			if !truthy(out.value) {
				return nil
			}
			found = true
			return emit(out)
		})
		if err != nil || found {
			return err
		}
		return second(sc, in, emit)
	}
}

// attempt catches the failures of body, but not of what takes its outputs.
func attempt(body, handler filter) filter {
	return func(sc *scope, in item, emit sink) error {
		var downstream error
		err := body(sc, in, func(out item) error {
			downstream = emit(out)
			return downstream
		})
		if caught, ok := errors.AsType[*failure](err); ok && downstream == nil {
			return handler(sc, item{value: caught.value}, emit)
		}
		return err
	}
}

func arrayOf(body filter) filter {
	return func(sc *scope, in item, emit sink) error { return emit.result(body.collect(sc, in.value)) }
}

// objectOf takes keys and values in turn.
func objectOf(parts []filter) filter {
	return func(sc *scope, in item, emit sink) error {
		pairs := make([]value, len(parts))
		var fill func(i int) error
		fill = func(i int) error {
			if i == len(parts) {
				return emit.value(newObject(pairs...))
			}
			return parts[i].each(sc, in.value, func(v value) error {
				if _, ok := v.(string); !ok && i%2 == 0 {
					return errorf("Cannot use %s as object key", describe(v))
				}
				pairs[i] = v
				return fill(i + 1)
			})
		}
		return fill(0)
	}
}
