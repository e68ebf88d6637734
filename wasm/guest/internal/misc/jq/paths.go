package jq

import (
	"math"
	"slices"
)

// longestArray bounds the nulls that one assignment can add.
const longestArray = 1 << 22

// index is v[key], where a key that is an object stands for a slice.
func index(v, key value) (value, error) {
	switch key := key.(type) {
	case string:
		if o, ok := v.(*object); ok {
			return o.get(key), nil
		} else if v != nil {
			return nil, errorf("Cannot index %s with string \"%s\"", typeOf(v), key)
		}
		return nil, nil
	case float64:
		if a, ok := v.([]value); ok || v == nil {
			if i := position(key, len(a)); i >= 0 && i < len(a) && key == math.Trunc(key) {
				return a[i], nil
			}
			return nil, nil
		}
	case *object:
		switch v := v.(type) {
		case nil:
			return nil, nil
		case []value:
			from, to, err := bounds(key, len(v), "array")
			return v[from:to:to], err
		case string:
			runes := []rune(v)
			from, to, err := bounds(key, len(runes), "string")
			return string(runes[from:to]), err
		}
	case []value:
		if a, ok := v.([]value); ok {
			return occurrences(a, key), nil
		}
	}
	return nil, errorf("Cannot index %s with %s", typeOf(v), typeOf(key))
}

func position(n float64, length int) int {
	if i := toInt(n); i >= 0 {
		return i
	}
	return toInt(n) + length
}

func bounds(slice *object, length int, of string) (from, to int, err error) {
	ends := [2]float64{0, float64(length)}
	for i, name := range [...]string{"start", "end"} {
		switch n := slice.get(name).(type) {
		case nil:
		case float64:
			if n < 0 {
				n += float64(length)
			}
			if !math.IsNaN(n) {
				ends[i] = max(min(n, float64(length)), 0)
			}
		default:
			return 0, 0, errorf("Start and end indices of an %s slice must be numbers", of)
		}
	}
	return int(ends[0]), max(int(ends[0]), int(math.Ceil(ends[1]))), nil
}

func occurrences(a, part []value) []value {
	found := []value{}
	for i := 0; len(part) > 0 && i+len(part) <= len(a); i++ {
		if slices.EqualFunc(a[i:i+len(part)], part, equal) {
			found = append(found, float64(i))
		}
	}
	return found
}

func getPath(v value, path []value) (_ value, err error) {
	for _, key := range path {
		if v, err = index(v, key); err != nil {
			return nil, err
		}
	}
	return v, nil
}

func setPath(v value, path []value, leaf value) (value, error) {
	if len(path) == 0 {
		return leaf, nil
	} else if len(path) > deepestCall {
		return nil, errorf("Path too deep")
	}
	child, err := index(v, path[0])
	if err == nil {
		child, err = setPath(child, path[1:], leaf)
	}
	if err != nil {
		return nil, err
	}
	return setKey(v, path[0], child)
}

// setKey takes a key with which v can be indexed.
func setKey(v, key, child value) (value, error) {
	a, _ := v.([]value)
	switch key := key.(type) {
	case string:
		if o, ok := v.(*object); ok {
			return o.clone().put(key, child), nil
		}
		return newObject(key, child), nil
	case float64:
		i := position(key, len(a))
		if i < 0 {
			return nil, errorf("Out of bounds negative array index")
		} else if i > max(longestArray, len(a)) {
			return nil, errorf("Array index too large")
		}
		changed := make([]value, max(len(a), i+1))
		copy(changed, a)
		changed[i] = child
		return changed, nil
	case *object:
		if typeOf(v) == "string" {
			break
		}
		middle, ok := child.([]value)
		if !ok {
			return nil, errorf("A slice of an array can only be assigned another array")
		}
		from, to, err := bounds(key, len(a), "array")
		return slices.Concat(a[:from], middle, a[to:]), err
	}
	return nil, errorf("Cannot update field at object index of %s", typeOf(v))
}

// deletePaths removes all the paths at once, so that none shifts another.
func deletePaths(v value, paths [][]value) (value, error) {
	if v == nil || slices.ContainsFunc(paths, func(path []value) bool { return len(path) == 0 }) {
		return nil, nil
	}
	paths = slices.SortedFunc(slices.Values(paths), func(a, b []value) int { return compare(a[0], b[0]) })
	var doomed []value
	for len(paths) > 0 {
		key, whole := paths[0][0], false
		var tails [][]value
		for ; len(paths) > 0 && (tails == nil || equal(paths[0][0], key)); paths = paths[1:] {
			tails, whole = append(tails, paths[0][1:]), whole || len(paths[0]) == 1
		}
		child, err := index(v, key)
		if err == nil && whole {
			doomed = append(doomed, key)
		} else if err == nil && child != nil {
			if child, err = deletePaths(child, tails); err == nil {
				v, err = setKey(v, key, child)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return deleteKeys(v, doomed)
}

func deleteKeys(v value, keys []value) (value, error) {
	if len(keys) == 0 {
		return v, nil
	}
	members, err := elements(v)
	if err != nil {
		return nil, errorf("Cannot delete fields from %s", typeOf(v))
	}
	o, isObject := v.(*object)
	gone := make([]bool, len(members))
	for _, key := range keys {
		from, to := 0, 0
		switch key := key.(type) {
		case string:
			from = o.find(key)
			to = from + 1
		case float64:
			from = position(key, len(members))
			to = from + 1
		case *object:
			from, to, _ = bounds(key, len(members), "array")
		}
		for i := max(from, 0); i < min(to, len(gone)); i++ {
			gone[i] = true
		}
	}
	kept := newObject()
	for i, member := range members {
		if gone[i] {
			continue
		}
		if kept.values = append(kept.values, member); isObject {
			kept.table.names = append(kept.table.names, o.keys()[i])
		}
	}
	if isObject {
		return kept, nil
	}
	return kept.values, nil
}
