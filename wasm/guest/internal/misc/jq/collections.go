package jq

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

func collectionFunctions() map[string]plain {
	return map[string]plain{
		"type/0":   func(in value, _ []value) (value, error) { return typeOf(in), nil },
		"length/0": length, "keys/0": sortedKeys, "keys_unsorted/0": keys, "has/1": has, "contains/1": contains,
		"add/0": add, "flatten/1": flatten, "to_entries/0": toEntries, "from_entries/0": fromEntries,
		"indices/1": indices, "bsearch/1": bsearch, "setpath/2": setPathTo, "delpaths/1": deleteAll,
		"_sort_by/1": sortBy, "_group_by/1": groupBy, "_min_by/1": extreme(false), "_max_by/1": extreme(true),
	}
}

func length(in value, _ []value) (value, error) {
	switch v := in.(type) {
	case bool:
		return nil, errorf("%s has no length", describe(in))
	case float64:
		return math.Abs(v), nil
	case string:
		return float64(utf8.RuneCountInString(v)), nil
	case nil:
		return 0.0, nil
	}
	members, err := elements(in)
	return float64(len(members)), err
}

func keys(in value, _ []value) (value, error) {
	switch v := in.(type) {
	case *object:
		return list(v.keys()), nil
	case []value:
		positions := make([]value, len(v))
		for i := range v {
			positions[i] = float64(i)
		}
		return positions, nil
	}
	return nil, errorf("%s has no keys", describe(in))
}

func sortedKeys(in value, _ []value) (value, error) {
	if o, ok := in.(*object); ok {
		return list(o.sortedKeys()), nil
	}
	return keys(in, nil)
}

func has(in value, args []value) (value, error) {
	switch key := args[0]; {
	case in == nil:
		return false, nil
	case typeOf(in) == "object" && typeOf(key) == "string":
		return in.(*object).find(key.(string)) >= 0, nil
	case typeOf(in) == "array" && typeOf(key) == "number":
		return key.(float64) >= 0 && toInt(key.(float64)) < len(in.([]value)), nil
	}
	return nil, errorf("Cannot check whether %s has a %s key", typeOf(in), typeOf(args[0]))
}

func contains(in value, args []value) (value, error) {
	if rank(in) != rank(args[0]) {
		return nil, errorf("%s and %s cannot have their containment checked", describe(in), describe(args[0]))
	}
	return includes(in, args[0]), nil
}

func includes(whole, part value) bool {
	if rank(whole) != rank(part) {
		return false
	}
	switch whole := whole.(type) {
	case string:
		return strings.Contains(whole, part.(string))
	case []value:
		return !slices.ContainsFunc(part.([]value), func(wanted value) bool {
			return !slices.ContainsFunc(whole, func(v value) bool { return includes(v, wanted) })
		})
	case *object:
		return !slices.ContainsFunc(part.(*object).keys(), func(key string) bool {
			return whole.find(key) < 0 || !includes(whole.get(key), part.(*object).get(key))
		})
	}
	return equal(whole, part)
}

func add(in value, _ []value) (value, error) {
	members, err := elements(in)
	if err != nil {
		return nil, err
	}
	return sum(members)
}

func sum(members []value) (total value, err error) {
	// Joining halves copies far less than joining one at a time. Numbers are
	// added in order, since their rounding depends on it.
	const few = 16
	if len(members) > few && rank(members[0]) > rank(0.0) &&
		!slices.ContainsFunc(members, func(v value) bool { return rank(v) != rank(members[0]) }) {
		first, _ := sum(members[:len(members)/2])
		second, _ := sum(members[len(members)/2:])
		return operate("+", first, second)
	}
	for i := 0; i < len(members) && err == nil; i++ {
		total, err = operate("+", total, members[i])
	}
	return total, err
}

func flatten(in value, args []value) (value, error) {
	depth, ok := args[0].(float64)
	if !ok || depth < 0 {
		return nil, errorf("flatten depth must not be negative")
	}
	members, err := elements(in)
	return appendFlat(nil, members, depth), err
}

func appendFlat(flat, members []value, depth float64) []value {
	for _, member := range members {
		if inner, ok := member.([]value); ok && depth > 0 {
			flat = appendFlat(flat, inner, depth-1)
		} else {
			flat = append(flat, member)
		}
	}
	return flat
}

func toEntries(in value, _ []value) (value, error) {
	names, err := keys(in, nil)
	if err != nil {
		return nil, err
	}
	members, err := elements(in)
	entries := make([]value, len(members))
	for i, name := range names.([]value) {
		entries[i] = newObject("key", name, "value", members[i])
	}
	return entries, err
}

func fromEntries(in value, _ []value) (value, error) {
	entries, err := elements(in)
	o := newObject()
	for _, entry := range entries {
		var key value
		for _, name := range [...]string{"key", "Key", "name", "Name"} {
			if key, err = index(entry, name); err != nil {
				return nil, err
			} else if truthy(key) {
				break
			}
		}
		name, ok := key.(string)
		if !ok {
			return nil, errorf("Cannot use %s as object key", describe(key))
		}
		if entry := entry.(*object); entry.find("value") >= 0 {
			o.put(name, entry.get("value"))
		} else {
			o.put(name, entry.get("Value"))
		}
	}
	return o, err
}

func indices(in value, args []value) (value, error) {
	s, inIsString := in.(string)
	switch part, ok := args[0].(string); {
	case ok && inIsString:
		found := []value{}
		for from := 0; part != "" && strings.Contains(s[from:], part); from += len(part) {
			from += strings.Index(s[from:], part)
			found = append(found, float64(from))
		}
		return found, nil
	case typeOf(in) == "array" && typeOf(args[0]) != "array":
		return index(in, []value{args[0]})
	}
	return index(in, args[0])
}

func bsearch(in value, args []value) (value, error) {
	members, err := elements(in)
	at, found := slices.BinarySearchFunc(members, args[0], compare)
	if !found {
		at = -1 - at
	}
	return float64(at), err
}

func setPathTo(in value, args []value) (value, error) {
	path, err := asPath(args[0])
	if err != nil {
		return nil, err
	}
	return setPath(in, path, args[1])
}

func deleteAll(in value, args []value) (_ value, err error) {
	given, ok := args[0].([]value)
	if !ok {
		return nil, errorf("Paths must be specified as an array")
	}
	paths := make([][]value, len(given))
	for i, path := range given {
		if paths[i], err = asPath(path); err != nil {
			return nil, err
		}
	}
	return deletePaths(in, paths)
}

type keyed struct{ key, value value }

// inOrder sorts an array by the keys at the same places in another.
func inOrder(in, sortKeys value) ([]keyed, error) {
	members, ok := in.([]value)
	if !ok && equal(in, sortKeys) {
		return nil, errorf("%s cannot be sorted, as it is not an array", describe(in))
	} else if !ok {
		return nil, errorf("%s and %s cannot be sorted, as they are not both arrays", describe(in), describe(sortKeys))
	}
	pairs := make([]keyed, len(members))
	for i, key := range sortKeys.([]value) {
		pairs[i] = keyed{key, members[i]}
	}
	slices.SortStableFunc(pairs, func(a, b keyed) int { return compare(a.key, b.key) })
	return pairs, nil
}

func sortBy(in value, args []value) (value, error) {
	pairs, err := inOrder(in, args[0])
	sorted := make([]value, len(pairs))
	for i, pair := range pairs {
		sorted[i] = pair.value
	}
	return sorted, err
}

func groupBy(in value, args []value) (value, error) {
	pairs, err := inOrder(in, args[0])
	var groups [][]value
	for i, pair := range pairs {
		if i == 0 || !equal(pair.key, pairs[i-1].key) {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], pair.value)
	}
	return list(groups), err
}

func extreme(greatest bool) plain {
	return func(in value, args []value) (value, error) {
		pairs, err := inOrder(in, args[0])
		switch {
		case err != nil:
			return nil, errorf("%s and %s cannot be iterated over", describe(in), describe(args[0]))
		case len(pairs) == 0:
			return nil, nil
		case greatest:
			return pairs[len(pairs)-1].value, nil
		}
		return pairs[0].value, nil
	}
}
