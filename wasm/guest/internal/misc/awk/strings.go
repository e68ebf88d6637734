package awk

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// target returns the call's argument at an index, or $0 if there is none.
func (c *builtinCall) target(at int) expr {
	if len(c.args) > at {
		return c.args[at]
	}
	return &fieldRef{&constant{num(0)}}
}

func length(m *machine, c *builtinCall) value {
	v := m.scalarOrArray(c.target(0))
	if v.isArray() {
		return integer(len(v.array.elements))
	}
	return integer(utf8.RuneCountInString(m.string(v)))
}

func substr(m *machine, c *builtinCall) value {
	s := m.text(c.args[0])
	s = s[runeOffset(s, c.args[1].eval(m).int()-1):]
	if len(c.args) > 2 {
		s = s[:runeOffset(s, c.args[2].eval(m).int())]
	}
	return str(s)
}

func indexOf(m *machine, c *builtinCall) value {
	before, _, found := strings.Cut(m.folded(m.text(c.args[0])), m.folded(m.text(c.args[1])))
	if !found {
		return num(0)
	}
	return integer(utf8.RuneCountInString(before) + 1)
}

func sprintf(m *machine, c *builtinCall) value {
	args := make([]value, len(c.args))
	for i, arg := range c.args {
		args[i] = arg.eval(m)
	}
	return str(m.sprintf(m.string(args[0]), args[1:]))
}

func strtonum(m *machine, c *builtinCall) value {
	v := c.args[0].eval(m)
	if v.kind == number {
		return v
	}
	return num(constantNumber(strings.TrimSpace(v.s)))
}

func split(m *machine, c *builtinCall) value {
	s := m.text(c.args[0])
	var separator expr = &constant{m.globals[varFS]}
	if len(c.args) > 2 {
		separator = c.args[2]
	} else if c.name == "patsplit" {
		separator = &constant{m.globals[varFPAT]}
	}
	var gaps *array
	if len(c.args) > 3 {
		gaps = m.array(c.args[3])
		gaps.elements = nil
	}
	var fields []value
	switch literal, ok := separator.(*regexLiteral); {
	case c.name == "patsplit":
		fields = splitByContent(s, m.regex(separator), gaps)
	case !ok:
		fields = m.split(nil, s, m.text(separator), gaps)
	case literal.pattern.source == "":
		fields = m.split(nil, s, "", gaps)
	default:
		fields = splitByRegex(nil, s, m.regex(separator), gaps)
	}
	m.array(c.args[1]).fill(fields)
	return integer(len(fields))
}

func match(m *machine, c *builtinCall) value {
	s := m.text(c.args[0])
	at := m.regex(c.args[1]).FindString(s)
	extent := func(i int) (start, length value) {
		return integer(utf8.RuneCountInString(s[:at[i]]) + 1), integer(utf8.RuneCountInString(s[at[i]:at[i+1]]))
	}
	m.globals[varRSTART], m.globals[varRLENGTH] = num(0), num(-1)
	if at != nil {
		m.globals[varRSTART], m.globals[varRLENGTH] = extent(0)
	}
	if len(c.args) > 2 {
		groups, subsep := m.array(c.args[2]), m.string(m.globals[varSUBSEP])
		groups.elements = nil
		for i := 0; i < len(at); i += 2 {
			if key := strconv.Itoa(i / 2); at[i] >= 0 {
				*groups.at(key) = field(s[at[i]:at[i+1]])
				*groups.at(key + subsep + "start"), *groups.at(key + subsep + "length") = extent(i)
			}
		}
	}
	return m.globals[varRSTART]
}

func substitute(m *machine, c *builtinCall) value {
	re, replacement := m.regex(c.args[0]), m.text(c.args[1])
	target := location{cell: new(value)}
	if l, ok := c.target(2).(lvalue); ok {
		target = l.locate(m)
	} else {
		*target.cell = c.args[2].eval(m)
	}
	s, limit := m.string(target.get(m)), 1
	if c.name == "gsub" {
		limit = -1
	}
	found := findAll(re, s, limit)
	if len(found) > 0 {
		target.set(m, str(replace(s, found, replacement, expandAmpersands)))
	}
	return integer(len(found))
}

func gensub(m *machine, c *builtinCall) value {
	re, replacement, how, s := m.regex(c.args[0]), m.text(c.args[1]), m.text(c.args[2]), m.text(c.target(3))
	found := findAll(re, s, -1)
	if how == "" || how[0]|0x20 != 'g' {
		n := str(how).int()
		if n < 1 {
			m.warnf("gensub: third argument `%s' treated as 1", how)
			n = 1
		}
		found = found[min(n-1, len(found)):min(n, len(found))]
	}
	return str(replace(s, found, replacement, expandGroups))
}

// An expander takes the next piece from a replacement, for the match at in s.
type expander func(replacement, s string, at []int) (piece, rest string)

func replace(s string, found [][]int, replacement string, expand expander) string {
	var out strings.Builder
	done := 0
	for _, at := range found {
		out.WriteString(s[done:at[0]])
		for piece, rest := "", replacement; rest != ""; {
			piece, rest = expand(rest, s, at)
			out.WriteString(piece)
		}
		done = at[1]
	}
	return out.String() + s[done:]
}

func expandAmpersands(r, s string, at []int) (piece, rest string) {
	switch {
	case r[0] == '&':
		return s[at[0]:at[1]], r[1:]
	case strings.HasPrefix(r, `\\\&`), strings.HasPrefix(r, `\\\\`):
		return r[2:4], r[4:]
	case strings.HasPrefix(r, `\\&`), strings.HasPrefix(r, `\&`):
		return r[1:2], r[2:]
	}
	return r[:1], r[1:]
}

func expandGroups(r, s string, at []int) (piece, rest string) {
	switch {
	case r[0] == '&':
		return s[at[0]:at[1]], r[1:]
	case r[0] != '\\' || len(r) == 1:
		return r[:1], r[1:]
	case !isDigit(r[1]):
		return r[1:2], r[2:]
	}
	if i := 2 * int(r[1]-'0'); i < len(at) && at[i] >= 0 {
		piece = s[at[i]:at[i+1]]
	}
	return piece, r[2:]
}
