package jq

import (
	"errors"
	"strings"
)

// A pattern takes a value apart, and calls do with its variables in scope.
type pattern func(sc *scope, v value, do func(*scope) error) error

func variablePattern(name string) pattern {
	return func(sc *scope, v value, do func(*scope) error) error { return do(sc.with(name, v)) }
}

func memberPattern(key filter, inner pattern) pattern {
	return func(sc *scope, v value, do func(*scope) error) error {
		return key.each(sc, v, func(k value) error {
			member, err := index(v, k)
			if err != nil {
				return err
			}
			return inner(sc, member, do)
		})
	}
}

func bothPatterns(first, second pattern) pattern {
	if first == nil {
		return second
	}
	return func(sc *scope, v value, do func(*scope) error) error {
		return first(sc, v, func(sc *scope) error { return second(sc, v, do) })
	}
}

// eitherPattern is "?//". The variables of every choice exist, null if unbound.
func eitherPattern(choices []pattern, names []string) pattern {
	return func(sc *scope, v value, do func(*scope) error) (err error) {
		for _, name := range names {
			sc = sc.with(name, nil)
		}
		for _, choice := range choices {
			if err = choice(sc, v, do); !errors.As(err, new(*failure)) {
				break
			}
		}
		return err
	}
}

// A binding is "source as pattern".
type binding struct {
	source  filter
	pattern pattern
}

func (b binding) each(sc *scope, in item, do func(*scope) error) error {
	return b.source.each(sc, in.value, func(v value) error { return b.pattern(sc, v, do) })
}

func (b binding) around(body filter) filter {
	return func(sc *scope, in item, emit sink) error {
		return b.each(sc, in, func(inner *scope) error { return body(inner, in, emit) })
	}
}

// fold is foreach, or reduce if extract is nil.
func (b binding) fold(start, update, extract filter) filter {
	return func(sc *scope, in item, emit sink) error {
		return start(sc, in, func(state item) error {
			err := b.each(sc, in, func(inner *scope) error {
				old := state
				state = item{}
				return update(inner, old, func(next item) error {
					if state = next; extract == nil {
						return nil
					}
					return extract(inner, next, emit)
				})
			})
			if err != nil || extract != nil {
				return err
			}
			return emit(state)
		})
	}
}

func variable(name string) filter {
	return func(sc *scope, _ item, emit sink) error { return emit.value(sc.find(name).value) }
}

func labelled(name string, body filter) filter {
	return func(sc *scope, in item, emit sink) error {
		label := sc.with(name, nil)
		err := body(label, in, emit)
		if s, ok := errors.AsType[*stop](err); ok && s.label == label {
			return nil
		}
		return err
	}
}

func breaking(name string) filter {
	return func(sc *scope, _ item, _ sink) error { return &stop{sc.find(name)} }
}

func defining(name string, f *function, rest filter) filter {
	return func(sc *scope, in item, emit sink) error {
		inner := sc.with(name, nil)
		inner.function, inner.home = f, inner
		return rest(inner, in, emit)
	}
}

func calling(name string, args []filter) filter {
	closures := closuresOf(args)
	return func(sc *scope, in item, emit sink) error {
		found := sc.find(name)
		return found.function.call(found.home, sc, closures, in, emit)
	}
}

func closuresOf(args []filter) []function {
	closures := make([]function, len(args))
	for i, arg := range args {
		closures[i].body = arg
	}
	return closures
}

func (f *function) call(home, caller *scope, args []function, in item, emit sink) error {
	m := caller.machine
	if m.p.Yield(); m.depth >= deepestCall {
		m.p.Unsupported("recursion this deep")
	}
	for i, name := range f.parameters {
		home = home.with(strings.TrimPrefix(name, "$")+"/0", nil)
		home.function, home.home = &args[i], caller
	}
	m.depth++
	err := f.body(home, in, emit)
	m.depth--
	return err
}
