package awk

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

type array struct {
	elements map[string]*element
	used     bool
	// added counts insertions, which decide the order of a for-in loop.
	added int
	// numbered is set if the first key was a natural number.
	numbered bool
}

type element struct {
	value
	key    string
	serial int
}

// at returns an element, which it creates if need be.
func (a *array) at(key string) *value {
	e := a.elements[key]
	if e == nil {
		if len(a.elements) == 0 {
			a.elements, a.numbered = map[string]*element{}, isNatural(key)
		}
		e = &element{key: key, serial: a.added}
		a.elements[key] = e
		a.added++
	}
	return &e.value
}

// fill replaces the array's content with values numbered from 1.
func (a *array) fill(values []value) {
	a.elements = nil
	for i, v := range values {
		*a.at(strconv.Itoa(i + 1)) = v
	}
}

// inLoopOrder returns the elements as gawk would visit them. No order is
// promised, but scripts pipe it into head: if the first key was a natural
// number those come last, ascending, and other keys come in hash order.
func (a *array) inLoopOrder() []*element {
	all := slices.SortedFunc(maps.Values(a.elements), func(x, y *element) int { return x.serial - y.serial })
	if !a.numbered {
		return inHashOrder(all)
	}
	var naturals, others []*element
	for _, e := range all {
		if isNatural(e.key) {
			naturals = append(naturals, e)
		} else {
			others = append(others, e)
		}
	}
	slices.SortFunc(naturals, func(x, y *element) int {
		return cmp.Or(len(x.key)-len(y.key), strings.Compare(x.key, y.key))
	})
	return append(inHashOrder(others), naturals...)
}

// loopKey gives a key as a loop sees it. In gawk, a numbered array's natural
// keys compare as numbers.
func (a *array) loopKey(e *element) value {
	if a.numbered && isNatural(e.key) {
		return field(e.key)
	}
	return str(e.key)
}

func isNatural(key string) bool {
	n, err := strconv.ParseInt(key, 10, 32)
	return err == nil && n >= 0 && isDigit(key[0]) && (key[0] != '0' || key == "0")
}

// inHashOrder plays the insertions into chained sdbm hash tables of growing size.
func inHashOrder(elements []*element) []*element {
	var order []*element
	for _, size := range []int{13, 127, 1021, 8191, 131071} {
		if len(elements) == 0 {
			break
		}
		count := min(3*size-1-len(order), len(elements))
		if size == 131071 {
			count = len(elements)
		}
		order, elements = append(order, elements[:count]...), elements[count:]
		buckets := make([][]*element, size)
		for _, e := range slices.Backward(order) {
			var hash uint32
			for i := range len(e.key) {
				hash = hash*65599 + uint32(e.key[i])
			}
			buckets[hash%uint32(size)] = append(buckets[hash%uint32(size)], e)
		}
		order = slices.Concat(buckets...)
	}
	return order
}

// sorted returns the elements in an order named as in PROCINFO["sorted_in"].
func (m *machine) sorted(a *array, how string) []*element {
	elements := a.inLoopOrder()
	if how == "" || how == "@unsorted" {
		return elements
	}
	name, descending := strings.CutSuffix(how, "_desc")
	order := m.ordering(strings.TrimSuffix(name, "_asc"), how)
	slices.SortStableFunc(elements, func(x, y *element) int {
		if descending && how[0] == '@' {
			x, y = y, x
		}
		return cmp.Or(order(x, y), strings.Compare(x.key, y.key))
	})
	return elements
}

func (m *machine) ordering(name, full string) func(x, y *element) int {
	byText := func(x, y *element) int {
		return strings.Compare(m.folded(m.string(x.value)), m.folded(m.string(y.value)))
	}
	switch name {
	case "@ind_str":
		return func(x, y *element) int { return strings.Compare(m.folded(x.key), m.folded(y.key)) }
	case "@ind_num":
		return func(x, y *element) int { return cmp.Compare(str(x.key).number(), str(y.key).number()) }
	case "@val_str":
		return byText
	case "@val_num":
		return func(x, y *element) int { return cmp.Or(cmp.Compare(x.number(), y.number()), byText(x, y)) }
	case "@val_type":
		return func(x, y *element) int {
			a, aIsNumber := x.numeric()
			b, bIsNumber := y.numeric()
			if aIsNumber && bIsNumber {
				return cmp.Compare(a, b)
			}
			return cmp.Or(cmp.Compare(boolean(bIsNumber).n, boolean(aIsNumber).n), byText(x, y))
		}
	}
	f := m.functions[full]
	if f == nil || f.body == nil {
		m.fatalf("sort comparison function `%s' is not defined", full)
	}
	return func(x, y *element) int {
		return cmp.Compare(m.invoke(f, []value{str(x.key), x.value, str(y.key), y.value}).number(), 0)
	}
}
