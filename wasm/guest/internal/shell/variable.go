package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/arith"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/escape"
)

// attrs are a variable's attributes, in the order of attrLetters.
type attrs uint16

const (
	attrIndexed attrs = 1 << iota
	attrAssociative
	attrInteger
	attrNameref
	attrReadonly
	attrTrace
	attrExport
	attrLower
	attrUpper
	// attrDynamic marks a variable that the shell computes, such as RANDOM.
	attrDynamic

	attrArray   = attrIndexed | attrAssociative
	attrLetters = "aAinrtxlu"
)

// A variable is a scalar or an array. Its reading methods accept nil.
type variable struct {
	attrs attrs
	// set is false for a variable that was only declared.
	set  bool
	text string
	// elements ascend by index.
	elements []element
	entries  map[string]element
	// inserted counts the keys that entries has ever had.
	inserted int64
	// grown, if it is not nil, holds text and has room to append to it.
	grown *strings.Builder
	owner *byte
}

// An element's index is, in an associative array, its order of insertion.
type element struct {
	index int64
	value string
}

func (v *variable) is(any attrs) bool { return v != nil && v.attrs&any != 0 }

func (v *variable) letters() (letters string) {
	for i := range len(attrLetters) {
		if v.is(1 << i) {
			letters += attrLetters[i : i+1]
		}
	}
	return letters
}

func (v *variable) setText(text string) { v.text, v.set, v.grown = text, true, nil }

// appendText keeps a loop of += from taking quadratic time.
func (v *variable) appendText(more string) {
	if v.grown == nil {
		v.grown = new(strings.Builder)
		v.grown.WriteString(v.text)
	}
	v.grown.WriteString(more)
	v.text, v.set = v.grown.String(), true
}

// position returns where an index is, or would be, among the elements.
func (v *variable) position(index int64) (int, bool) {
	if index >= 0 && index < int64(len(v.elements)) && v.elements[index].index == index {
		return int(index), true
	}
	return slices.BinarySearchFunc(v.elements, index, func(e element, index int64) int { return cmp.Compare(e.index, index) })
}

// next returns the index after the last.
func (v *variable) next() int64 {
	if v.is(attrIndexed) && len(v.elements) > 0 {
		return v.elements[len(v.elements)-1].index + 1
	}
	return int64(v.count())
}

func (v *variable) count() int {
	switch {
	case v == nil || !v.set:
		return 0
	case v.is(attrArray):
		return len(v.elements) + len(v.entries)
	}
	return 1
}

func key(at arith.Location) string { return cmp.Or(at.Key, "0") }

// at returns the value at a location, and whether there is one.
func (v *variable) at(at arith.Location) (string, bool) {
	switch {
	case v == nil:
	case v.is(attrAssociative):
		e, ok := v.entries[key(at)]
		return e.value, ok && (at.Key != "" || !at.Element)
	case v.is(attrIndexed):
		if i, ok := v.position(at.Index); ok {
			return v.elements[i].value, true
		}
	case at.Index == 0:
		return v.text, v.set
	}
	return "", false
}

// makeArray turns a scalar into an array of one kind or the other.
func (v *variable) makeArray(kind attrs) {
	if v.is(attrArray) {
		return
	}
	if v.attrs |= kind; v.set {
		v.put(arith.Location{}, v.text)
	}
}

func (v *variable) put(at arith.Location, value string) {
	if at.Element {
		v.makeArray(attrIndexed)
	}
	switch v.set = true; {
	case v.is(attrAssociative):
		e, ok := v.entries[key(at)]
		if !ok {
			v.inserted++
			e.index = v.inserted
		}
		put(&v.entries, key(at), element{e.index, value})
	case v.is(attrIndexed):
		if i, ok := v.position(at.Index); ok {
			v.elements[i].value = value
		} else {
			v.elements = slices.Insert(v.elements, i, element{at.Index, value})
		}
	default:
		v.setText(value)
	}
}

func (v *variable) remove(at arith.Location) {
	delete(v.entries, at.Key)
	if i, ok := v.position(at.Index); ok {
		v.elements = slices.Delete(v.elements, i, i+1)
	}
}

func (v *variable) keys() (keys []string) {
	switch {
	case v.is(attrAssociative):
		return hashOrder(v.entries)
	case v.is(attrIndexed):
		for _, e := range v.elements {
			keys = append(keys, strconv.FormatInt(e.index, 10))
		}
	case v.count() > 0:
		keys = []string{"0"}
	}
	return keys
}

func (v *variable) values() []string {
	values := make([]string, 0, v.count())
	switch {
	case v.is(attrAssociative):
		for _, key := range v.keys() {
			values = append(values, v.entries[key].value)
		}
	case v.is(attrIndexed):
		for _, e := range v.elements {
			values = append(values, e.value)
		}
	case v.count() > 0:
		values = append(values, v.text)
	}
	return values
}

// hashOrder lists keys as bash's hash table does, since scripts print them
// unsorted: by the bucket of their FNV-1 hash, and the newest first in each.
func hashOrder(entries map[string]element) []string {
	buckets := uint32(1024)
	for uint32(len(entries)) > 2*buckets {
		buckets *= 4
	}
	type placed struct {
		key    string
		bucket uint32
		age    int64
	}
	all := make([]placed, 0, len(entries))
	for key, e := range entries {
		hash := uint32(2166136261)
		for i := range len(key) {
			hash = hash*16777619 ^ uint32(int8(key[i]))
		}
		all = append(all, placed{key, hash % buckets, -e.index})
	}
	slices.SortFunc(all, func(a, b placed) int { return cmp.Or(cmp.Compare(a.bucket, b.bucket), cmp.Compare(a.age, b.age)) })
	keys := make([]string, len(all))
	for i, p := range all {
		keys[i] = p.key
	}
	return keys
}

// pairs returns keys and values in turn. Keys are quoted only if they need it.
func (v *variable) pairs(quote func(string) string) (pairs []string) {
	values := v.values()
	for i, key := range v.keys() {
		if escape.Needed(key) || key == "@" {
			key = quote(key)
		}
		pairs = append(pairs, key, quote(values[i]))
	}
	return pairs
}

// listEnd is the blank with which bash ends an associative array's listing.
func (v *variable) listEnd() string {
	if len(v.entries) > 0 {
		return " "
	}
	return ""
}

// list returns an array's value as source.
func (v *variable) list() string {
	var items []string
	for pair := range slices.Chunk(v.pairs(escape.Double), 2) {
		items = append(items, "["+pair[0]+"]="+pair[1])
	}
	return "(" + strings.Join(items, " ") + v.listEnd() + ")"
}

// declaration returns the command that would make the variable again.
func (v *variable) declaration(name string) string {
	text := "declare -" + cmp.Or(v.letters(), "-") + " " + name
	switch {
	case !v.set:
		return text
	case v.is(attrArray):
		return text + "=" + v.list()
	}
	return text + "=" + escape.Double(v.text)
}
