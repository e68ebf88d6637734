package jq

import (
	"errors"
	"io"
	"slices"
)

func controlFunctions() map[string]native {
	always := func(f filter) native {
		return func(sc *scope, _ []filter, in item, emit sink) error { return f(sc, in, emit) }
	}
	return map[string]native{
		"empty/0": always(nothing), "null/0": always(constant(nil)),
		"true/0": always(constant(true)), "false/0": always(constant(false)),
		"not/0":   always(conditional(identity, constant(false), constant(true))),
		"error/0": always(raise),
		"select/1": func(sc *scope, args []filter, in item, emit sink) error {
			return conditional(args[0], identity, nothing)(sc, in, emit)
		},
		"path/1": func(sc *scope, args []filter, in item, emit sink) error {
			return args[0].paths(sc, in.value, func(path []value) error { return emit.value(path) })
		},
		"getpath/1": withValues(followPath), "_range/3": withValues(count),
		"limit/2": limit, "recurse/1": recurse,
	}
}

func raise(_ *scope, in item, _ sink) error {
	if in.value == nil {
		return nil
	}
	return &failure{in.value}
}

func asPath(v value) ([]value, error) {
	if path, ok := v.([]value); ok {
		return path, nil
	}
	return nil, errorf("Path must be specified as an array")
}

func followPath(_ *scope, in item, args []value, emit sink) error {
	path, err := asPath(args[0])
	for i := 0; i < len(path) && err == nil; i++ {
		var v value
		v, err = index(in.value, path[i])
		in = in.child(path[i], v)
	}
	if err != nil {
		return err
	}
	return emit(in)
}

func count(sc *scope, _ item, args []value, emit sink) error {
	if slices.ContainsFunc(args, func(v value) bool { return typeOf(v) != "number" }) {
		return errorf("Range bounds must be numeric")
	}
	to, step := args[1].(float64), args[2].(float64)
	for n := args[0].(float64); step > 0 && n < to || step < 0 && n > to; n += step {
		sc.p.Yield()
		if err := emit.value(n); err != nil {
			return err
		}
	}
	return nil
}

func limit(sc *scope, args []filter, in item, emit sink) error {
	return args[0].each(sc, in.value, func(most value) error {
		if compare(most, 0.0) < 0 {
			return args[1](sc, in, emit)
		}
		taken := 0.0
		return args[1].until(sc, in, func(out item) (bool, error) {
			taken++
			return compare(taken, most) >= 0, emit(out)
		})
	})
}

// recurse keeps its own stack, since loops of any length are built on it.
func recurse(sc *scope, args []filter, in item, emit sink) error {
	for waiting := []item{in}; len(waiting) > 0; {
		sc.p.Yield()
		rest := len(waiting) - 1
		current := waiting[rest]
		if err := emit(current); err != nil {
			return err
		}
		waiting = waiting[:rest]
		err := args[0](sc, current, func(child item) error {
			waiting = append(waiting, child)
			return nil
		})
		if err != nil {
			return err
		}
		slices.Reverse(waiting[rest:])
	}
	return nil
}

// machineFunctions are those that need more than their input and arguments.
func machineFunctions() map[string]native {
	query := func(f func(m *machine, in value, args []value) (value, error)) native {
		return withValues(func(sc *scope, in item, args []value, emit sink) error {
			return emit.result(f(sc.machine, in.value, args))
		})
	}
	fact := func(f func(*machine) value) native {
		return query(func(m *machine, _ value, _ []value) (value, error) { return f(m), nil })
	}
	return map[string]native{
		"env/0":               fact((*machine).environment),
		"input_filename/0":    fact(func(m *machine) value { return m.input.name }),
		"input_line_number/0": fact(func(m *machine) value { return float64(m.input.lines) }),
		"builtins/0":          fact(func(m *machine) value { return list(m.builtinNames()) }),
		"halt/0":              fact(func(m *machine) value { m.p.Exit(0); return nil }),
		"halt_error/1":        query((*machine).haltError),
		"_matches/2":          query((*machine).matches),
		"localtime/0":         query((*machine).localtime),
		"strflocaltime/1":     query((*machine).strflocaltime),
		"input/0":             readInputs(true),
		"inputs/0":            readInputs(false),
		"debug/0": func(sc *scope, _ []filter, in item, emit sink) error {
			sc.p.Eprintf("%s\n", toJSON([]value{"DEBUG:", in.value}))
			return emit(in)
		},
		"stderr/0": func(sc *scope, _ []filter, in item, emit sink) error {
			sc.p.Eprintf("%s", toJSON(in.value))
			return emit(in)
		},
	}
}

func readInputs(justOne bool) native {
	return func(sc *scope, _ []filter, _ item, emit sink) error {
		for {
			v, err := sc.input.next()
			switch {
			case errors.Is(err, io.EOF) && justOne:
				return errorf("No more inputs")
			case errors.Is(err, io.EOF):
				return nil
			case err != nil:
				return errorf("%v", err)
			}
			if err := emit.value(v); err != nil || justOne {
				return err
			}
		}
	}
}

func (m *machine) haltError(in value, args []value) (value, error) {
	status, ok := args[0].(float64)
	if !ok {
		return nil, errorf("%s halt_error/1: number required", describe(in))
	}
	if message, ok := in.(string); ok {
		m.p.Eprintf("%s", message)
	} else if in != nil {
		m.p.Eprintf("%s\n", toJSON(in))
	}
	m.p.Exit(toInt(status) & 0xff)
	return nil, nil
}
