package jq

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A value is nil, a bool, a float64, a string, a []value or an *object. None
// is changed once another part of the program can see it.
type value = any

// An object keeps its keys in the order in which they were added.
type object struct {
	// table may be shared with copies, and so hold more keys than there are values.
	table  *keyTable
	values []value
}

type keyTable struct {
	names []string
	// index is built once a search by scanning would be slow.
	index map[string]int
}

func newObject(pairs ...value) *object {
	o := &object{table: new(keyTable)}
	for i := 0; i < len(pairs); i += 2 {
		o.put(pairs[i].(string), pairs[i+1])
	}
	return o
}

func (o *object) keys() []string { return o.table.names[:len(o.values):len(o.values)] }

func (o *object) sortedKeys() []string { return slices.Sorted(slices.Values(o.keys())) }

func (o *object) find(key string) int {
	t := o.table
	if len(o.values) <= 16 {
		return slices.Index(o.keys(), key)
	}
	if t.index == nil {
		t.index = map[string]int{}
	}
	for i := len(t.index); i < len(t.names); i++ {
		t.index[t.names[i]] = i
	}
	if i, ok := t.index[key]; ok && i < len(o.values) {
		return i
	}
	return -1
}

func (o *object) get(key string) value {
	if i := o.find(key); i >= 0 {
		return o.values[i]
	}
	return nil
}

// put changes an object that is still private, and returns it.
func (o *object) put(key string, v value) *object {
	if i := o.find(key); i >= 0 {
		o.values[i] = v
		return o
	}
	if len(o.table.names) > len(o.values) {
		o.table = &keyTable{names: o.keys()}
	}
	o.table.names, o.values = append(o.table.names, key), append(o.values, v)
	return o
}

func (o *object) clone() *object { return &object{o.table, slices.Clone(o.values)} }

func typeOf(v value) string {
	return [...]string{"null", "boolean", "boolean", "number", "string", "array", "object"}[rank(v)]
}

func rank(v value) int {
	switch v := v.(type) {
	case nil:
		return 0
	case bool:
		if v {
			return 2
		}
		return 1
	case float64:
		return 3
	case string:
		return 4
	case []value:
		return 5
	}
	return 6
}

func truthy(v value) bool { return rank(v) > 1 }

func compare(a, b value) int {
	if order := rank(a) - rank(b); order != 0 {
		return order
	}
	switch a := a.(type) {
	case float64:
		if math.IsNaN(a) {
			return -1
		}
		return cmp.Compare(a, b.(float64))
	case string:
		return strings.Compare(a, b.(string))
	case []value:
		return slices.CompareFunc(a, b.([]value), compare)
	case *object:
		b, keys := b.(*object), a.sortedKeys()
		if order := slices.Compare(keys, b.sortedKeys()); order != 0 {
			return order
		}
		for _, key := range keys {
			if order := compare(a.get(key), b.get(key)); order != 0 {
				return order
			}
		}
	}
	return 0
}

func equal(a, b value) bool { return compare(a, b) == 0 }

func list[T any](items []T) []value {
	values := make([]value, len(items))
	for i, item := range items {
		values[i] = item
	}
	return values
}

// elements returns the values in an array or object.
func elements(v value) ([]value, error) {
	switch v := v.(type) {
	case []value:
		return v, nil
	case *object:
		return v.values, nil
	}
	return nil, errorf("Cannot iterate over %s", describe(v))
}

// A failure is an error that a program can catch.
type failure struct{ value value }

func (f *failure) Error() string { return toText(f.value) }

func errorf(format string, args ...any) error { return &failure{fmt.Sprintf(format, args...)} }

// describe names a value in a message.
func describe(v value) string { return typeOf(v) + " (" + excerpt(v, 14) + ")" }

func excerpt(v value, most int) string {
	if s := toJSON(v); len(s) > most {
		return strings.ToValidUTF8(s[:most-3], "\ufffd") + "..."
	}
	return toJSON(v)
}

func toInt(n float64) int { return int(max(min(n, 1<<62), -1<<62)) }
