// Package jsonfields compares JSON objects whose fields only their writer knows,
// such as a back end's sampling settings.
package jsonfields

import (
	"encoding/json"
	"iter"
	"maps"
	"slices"
)

// Of returns each field's value as compact JSON. What is no object has no fields.
func Of(object json.RawMessage) map[string]string {
	var raw map[string]json.RawMessage
	_ = json.Unmarshal(object, &raw) // a player has no settings
	fields := map[string]string{}
	for name, value := range raw {
		compact, _ := json.Marshal(value) // it has just been parsed
		fields[name] = string(compact)
	}
	return fields
}

// Both yields, in order, each name that either has, with its two values.
func Both(a, b map[string]string) iter.Seq2[string, [2]string] {
	names := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(names)
	names = slices.Compact(names)
	return func(yield func(string, [2]string) bool) {
		for _, name := range names {
			if !yield(name, [2]string{a[name], b[name]}) {
				return
			}
		}
	}
}
