package awk

import (
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/datetime"
)

type builtin struct {
	least, most int
	run         func(m *machine, c *builtinCall) value
}

type builtinCall struct {
	builtin
	name string
	args []expr
}

func (c *builtinCall) eval(m *machine) value { return c.run(m, c) }

var builtins = sync.OnceValue(func() map[string]builtin {
	return map[string]builtin{
		"length": {0, 1, length}, "substr": {2, 3, substr}, "index": {2, 2, indexOf},
		"split": {2, 4, split}, "patsplit": {2, 4, split}, "match": {2, 3, match},
		"sub": {2, 3, substitute}, "gsub": {2, 3, substitute}, "gensub": {3, 4, gensub},
		"sprintf": {1, math.MaxInt, sprintf}, "strtonum": {1, 1, strtonum},
		"tolower": ofText(strings.ToLower), "toupper": ofText(strings.ToUpper),

		"int": ofNumber(math.Trunc), "exp": ofNumber(math.Exp), "sin": ofNumber(math.Sin), "cos": ofNumber(math.Cos),
		"sqrt": ofPositive(math.Sqrt), "log": ofPositive(math.Log), "atan2": {2, 2, atan2},
		"rand": {0, 0, random}, "srand": {0, 1, seedRandom},

		"and":    bitwise(math.MaxInt, func(x, y uint64) uint64 { return x & y }),
		"or":     bitwise(math.MaxInt, func(x, y uint64) uint64 { return x | y }),
		"xor":    bitwise(math.MaxInt, func(x, y uint64) uint64 { return x ^ y }),
		"lshift": bitwise(2, func(x, y uint64) uint64 { return x << y }),
		"rshift": bitwise(2, func(x, y uint64) uint64 { return x >> y }),
		"compl":  ofNumber(func(n float64) float64 { return float64(^uint64(n) & (1<<53 - 1)) }),

		"asort": {1, 3, asort}, "asorti": {1, 3, asort}, "isarray": {1, 1, isArray}, "typeof": {1, 1, typeOf},
		"systime": {0, 0, systime}, "strftime": {0, 3, strftime}, "mktime": {1, 2, mktime},
		"system": {1, 1, system}, "close": {1, 2, closeNamed}, "fflush": {0, 1, fflush},
	}
})

func ofText(f func(string) string) builtin {
	return builtin{1, 1, func(m *machine, c *builtinCall) value { return str(f(m.text(c.args[0]))) }}
}

func ofNumber(f func(float64) float64) builtin {
	return builtin{1, 1, func(m *machine, c *builtinCall) value { return num(f(c.args[0].eval(m).number())) }}
}

func ofPositive(f func(float64) float64) builtin {
	return builtin{1, 1, func(m *machine, c *builtinCall) value {
		n := c.args[0].eval(m).number()
		if n < 0 {
			m.warnf("%s: received negative argument %g", c.name, n)
			return num(math.Copysign(math.NaN(), -1))
		}
		return num(f(n))
	}}
}

func bitwise(most int, f func(x, y uint64) uint64) builtin {
	return builtin{2, most, func(m *machine, c *builtinCall) value {
		var result uint64
		for i, arg := range c.args {
			switch n := arg.eval(m).number(); {
			case n < 0:
				m.fatalf("%s: argument %d negative value %g is not allowed", c.name, i+1, n)
			case i == 0:
				result = uint64(n)
			default:
				result = f(result, uint64(n))
			}
		}
		return num(float64(result))
	}}
}

func atan2(m *machine, c *builtinCall) value {
	return num(math.Atan2(c.args[0].eval(m).number(), c.args[1].eval(m).number()))
}

func random(m *machine, _ *builtinCall) value {
	if m.random == nil {
		m.random = rand.New(rand.NewPCG(uint64(m.seed), 0))
	}
	return num(m.random.Float64())
}

func seedRandom(m *machine, c *builtinCall) value {
	old := m.seed
	m.seed, m.random = time.Now().Unix(), nil
	if len(c.args) > 0 {
		m.seed = int64(c.args[0].eval(m).number())
	}
	return num(float64(old))
}

func asort(m *machine, c *builtinCall) value {
	source, byKey := m.array(c.args[0]), c.name == "asorti"
	target, how := source, "@val_type_asc"
	if len(c.args) > 1 {
		target = m.array(c.args[1])
	}
	if len(c.args) > 2 {
		how = m.text(c.args[2])
	} else if byKey {
		how = "@ind_str_asc"
	}
	var values []value
	for _, e := range m.sorted(source, how) {
		if byKey {
			values = append(values, str(e.key))
		} else {
			values = append(values, e.value)
		}
	}
	target.fill(values)
	return integer(len(values))
}

func isArray(m *machine, c *builtinCall) value { return boolean(m.scalarOrArray(c.args[0]).isArray()) }

func typeOf(m *machine, c *builtinCall) value {
	v := m.scalarOrArray(c.args[0])
	switch _, numeric := v.numeric(); {
	case v.isArray():
		return str("array")
	case v.kind == unset:
		return str("untyped")
	case v.kind == number:
		return str("number")
	case numeric:
		return str("strnum")
	}
	return str("string")
}

func systime(*machine, *builtinCall) value { return num(float64(time.Now().Unix())) }

// zone returns UTC if the call's argument at an index is true.
func (m *machine) zone(c *builtinCall, at int) *time.Location {
	if len(c.args) > at && c.args[at].eval(m).truth() {
		return time.UTC
	}
	return datetime.Now(m.p).Location()
}

func strftime(m *machine, c *builtinCall) value {
	format, t := "%a %b %e %H:%M:%S %Z %Y", time.Now()
	if len(c.args) > 0 {
		format = m.text(c.args[0])
	}
	if len(c.args) > 1 {
		t = time.Unix(int64(c.args[1].eval(m).number()), 0)
	}
	return str(datetime.Format(format, t.In(m.zone(c, 2))))
}

func mktime(m *machine, c *builtinCall) value {
	var n []int
	for word := range strings.FieldsSeq(m.text(c.args[0])) {
		if _, ok := field(word).numeric(); !ok {
			break
		}
		n = append(n, field(word).int())
	}
	if len(n) < 6 {
		return num(-1)
	}
	return num(float64(time.Date(n[0], time.Month(n[1]), n[2], n[3], n[4], n[5], 0, m.zone(c, 1)).Unix()))
}

func system(m *machine, c *builtinCall) value {
	command, err := m.start(m.text(c.args[0]), 0, nil)
	if err != nil {
		return num(-1)
	}
	return integer(m.wait(command))
}

func closeNamed(m *machine, c *builtinCall) value { return integer(m.close(m.text(c.args[0]))) }

func fflush(m *machine, _ *builtinCall) value {
	m.flushAll()
	return num(0)
}
