package jq

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// A native is a built-in function that decides how its arguments run.
type native func(sc *scope, args []filter, in item, emit sink) error

// A plain function takes one value for each argument, and has one result.
type plain func(in value, args []value) (value, error)

var natives = sync.OnceValue(func() map[string]native {
	all := controlFunctions()
	maps.Copy(all, machineFunctions())
	for _, group := range []map[string]plain{collectionFunctions(), textFunctions(), mathFunctions()} {
		for name, f := range group {
			all[name] = withValues(func(_ *scope, in item, args []value, emit sink) error {
				return emit.result(f(in.value, args))
			})
		}
	}
	return all
})

// withValues runs do for every combination of the arguments' outputs.
func withValues(do func(sc *scope, in item, args []value, emit sink) error) native {
	return func(sc *scope, args []filter, in item, emit sink) error {
		values := make([]value, len(args))
		var fill func(i int) error
		fill = func(i int) error {
			if i < 0 {
				return do(sc, in, values, emit)
			}
			return args[i].each(sc, in.value, func(v value) error {
				values[i] = v
				return fill(i - 1)
			})
		}
		return fill(len(args) - 1)
	}
}

// lacking lists the functions of jq 1.6 that are not here.
const lacking = " get_jq_origin/0 get_prog_origin/0 get_search_list/0 modulemeta/0 j0/0 j1/0 jn/2 y0/0 y1/0 yn/2 lgamma_r/0 "

// builtin returns a call to a built-in function, or nil if there is none.
func (m *machine) builtin(name string, args []filter) filter {
	if f := natives()[name]; f != nil {
		return func(sc *scope, in item, emit sink) error { return f(sc, args, in, emit) }
	}
	source, ok := derived()[name]
	if !ok {
		return nil
	}
	f := m.library[name]
	if f == nil {
		f = new(function)
		m.library[name] = f
		ps := &parser{lexer: lexer{source: source}, m: m}
		ps.advance()
		_, parsed := ps.definition()
		*f = *parsed
	}
	closures := closuresOf(args)
	home := &scope{machine: m, name: name, function: f}
	home.home = home
	return func(sc *scope, in item, emit sink) error { return f.call(home, sc, closures, in, emit) }
}

// builtinNames lists the functions that a program may call.
func builtinNames() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(natives())), maps.Keys(derived()))
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return name[0] == '_' })
}

// derived gives the source of each function that is written in jq, by name and
// arity. One is compiled only if a program calls it.
var derived = sync.OnceValue(func() map[string]string {
	sources := map[string]string{}
	for line := range strings.Lines(derivedSource) {
		head, _, _ := strings.Cut(line, ":")
		name, _, _ := strings.Cut(head, "(")
		arity := strings.Count(head, "(") + strings.Count(head, ";")
		sources[name+"/"+string(rune('0'+arity))] = line
	}
	return sources
})

const derivedSource = `map(f): [.[] | f];
map_values(f): .[] |= f;
with_entries(f): [to_entries[] | f] | from_entries;
del(f): delpaths([path(f)]);
error(message): message | error;
in(container): . as $key | container | has($key);
inside(whole): . as $part | whole | contains($part);
values: select(type != "null");
nulls: select(type == "null");
booleans: select(type == "boolean");
numbers: select(type == "number");
strings: select(type == "string");
arrays: select(type == "array");
objects: select(type == "object");
iterables: select(. >= []);
scalars: select(. < []);
scalars_or_empty: select(. < [] or length == 0);
finites: select(isfinite);
normals: select(isnormal);
isfinite: type == "number" and (isinfinite | not);
recurse: recurse(.[]?);
recurse_down: recurse(.[]?);
recurse(next; keep): recurse(next | select(keep));
repeat(f): range(infinite) as $_ | f;
while(going; next): select(going) | recurse(next | select(going));
until(done; next): recurse(select(done | not) | next) | select(done);
paths: path(.[]? | ..);
paths(keep): path(.[]? | .. | select(keep));
leaf_paths: paths(scalars);
first: .[0];
last: .[-1];
nth($n): .[$n];
first(f): limit(1; f);
last(f): [f][-1];
nth($n; f): if $n >= 0 then [limit($n + 1; f)][-1] else error("nth doesn't support negative indices") end;
isempty(f): [first(f)] == [];
any: any(.[]; .);
any(test): any(.[]; test);
any(f; test): [first(f | select(test))] != [];
all: all(.[]; .);
all(test): all(.[]; test);
all(f; test): [first(f | select(test | not))] == [];
IN(f): . as $x | any(f; . == $x);
IN(f; g): any(f; IN(g));
INDEX(key): INDEX(.[]; key);
INDEX(f; key): [f | {key: (key | tostring), value: .}] | from_entries;
JOIN($table; key): [JOIN($table; .[]; key)];
JOIN($table; f; key): f | [., $table[key]];
JOIN($table; f; key; merge): JOIN($table; f; key) | merge;
range($to): _range(0; $to; 1);
range($from; $to): _range($from; $to; 1);
range($from; $to; $step): _range($from; $to; $step);
sort: _sort_by(.);
sort_by(f): _sort_by(map([f]));
group_by(f): _group_by(map([f]));
unique: unique_by(.);
unique_by(f): group_by(f) | map(first);
min: _min_by(.);
max: _max_by(.);
min_by(f): _min_by(map([f]));
max_by(f): _max_by(map([f]));
flatten: flatten(infinite);
reverse: [.[range(length - 1; -1; -1)]];
index($part): indices($part)[0];
rindex($part): indices($part)[-1];
transpose: . as $rows | [range(map(length) | max // 0) as $column | $rows | map(.[$column])];
combinations: if length > 0 then first[] as $head | .[1:] | combinations | [$head] + . else [] end;
combinations($n): [range($n) as $_ | .] | combinations;
walk(f): if . >= {} then with_entries(.value = last(.value | walk(f))) elif . >= [] then map(walk(f)) else . end | f;
tostream: _events([]);
_events($at): if . < [] or length == 0 then [$at, .] else keys_unsorted as $all | ($all[] as $k | .[$k] | _events($at + [$k])), [$at + $all[-1:]] end;
fromstream(f): foreach f as $e ([]; if .[1] then [] else . end | [(.[0] | if $e | has(1) then setpath($e[0]; $e[1]) else . end), ($e[0] | length) + ($e | length) == 2]; select(.[1])[0]);
truncate_stream(f): . as $depth | null | f | select(.[0] | length > $depth) | .[0] |= .[$depth:];
match(re): re as $r | if $r >= [] then match($r[0]; $r[1]) else match($r; null) end;
match($re; $flags): _matches($re; $flags)[];
test(re): [match(re)] != [];
test($re; $flags): _matches($re; $flags) != [];
_named: [.captures[] | select(.name) | {key: .name, value: .string}] | from_entries;
capture(re): match(re) | _named;
capture(re; flags): match(re; flags) | _named;
scan(re): match(re; "g") | if .captures == [] then .string else .captures | map(.string) end;
_around($found): . as $s | [0, ($found[] | .offset, .offset + .length), null] | [range(0; length; 2) as $i | $s[.[$i]:.[$i + 1]]];
split($re; $flags): _around(_matches($re; "g" + $flags));
splits(re): split(re; null)[];
splits(re; flags): split(re; flags)[];
sub(re; by): sub(re; by; "");
sub($re; by; $flags): _matches($re; $flags) as $found | _around($found) as $kept | [[$kept[0]], (range($found | length) as $i | [$found[$i] | _named | by], [$kept[$i + 1]])] | if all(length == 1) then map(first) else reverse | combinations | reverse end | add;
gsub(re; by): sub(re; by; "g");
gsub(re; by; $flags): sub(re; by; "g" + $flags);
todate: todateiso8601;
fromdate: fromdateiso8601;
todateiso8601: strftime("%FT%TZ");
fromdateiso8601: strptime("%Y-%m-%dT%H:%M:%SZ") | mktime;
halt_error: halt_error(5);
`
