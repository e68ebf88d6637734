// Package tomlfile decodes TOML strictly, with errors that give the file, the
// line and a suggestion.
package tomlfile

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// A File is parsed TOML. It is not safe for concurrent decoding.
type File struct {
	name, text string
	root       toml.Primitive
	meta       toml.MetaData
}

// Parse parses text, which messages call name.
func Parse(name, text string) (*File, error) {
	f := &File{name: name, text: text}
	var err error
	if f.meta, err = toml.Decode(text, &f.root); err != nil {
		return nil, f.explain(err)
	}
	return f, nil
}

// Decode decodes the whole file into a struct.
func (f *File) Decode(target any) error { return f.DecodePart(f.root, target) }

// DecodePart decodes a table whose decoding was put off.
func (f *File) DecodePart(part toml.Primitive, target any) error {
	if err := f.meta.PrimitiveDecode(part, target); err != nil {
		return f.explain(err)
	}
	return nil
}

// Has reports whether the file sets a key.
func (f *File) Has(key ...string) bool { return f.meta.IsDefined(key...) }

// Errorf is an error at the line that sets a key.
func (f *File) Errorf(key []string, format string, args ...any) error {
	return userinput.Errorf("%s:%d: %s", f.name, f.line(key), fmt.Sprintf(format, args...))
}

// RefuseUnknown fails on the first key that no decoding has used. The schema is
// a value of the file's struct type. Each table under the key nested, if there
// is one, has that type too.
func (f *File) RefuseUnknown(schema any, nested string) error {
	unknown := f.meta.Undecoded()
	if len(unknown) == 0 {
		return nil
	}
	key, top := []string(unknown[0]), reflect.TypeOf(schema)
	within := key
	if len(key) > 2 && key[0] == nested {
		within = key[2:]
	}
	table := top
	for {
		field, known := fields(table)[within[0]]
		if !known || len(within) == 1 || field.Kind() != reflect.Struct {
			break
		}
		table, within = field, within[1:]
	}
	if _, belongsAbove := fields(top)[within[0]]; belongsAbove && table != top {
		return f.Errorf(key, "%s does not belong in this table; move it above the table's [heading]", within[0])
	}
	var names []string
	for name := range fields(table) {
		names = append(names, name)
	}
	slices.Sort(names)
	return f.Errorf(key, "unknown key %q; %s", within[0], userinput.Advise(within[0], names))
}

func fields(table reflect.Type) map[string]reflect.Type {
	byName := map[string]reflect.Type{}
	for field := range table.Fields() {
		kind := field.Type
		if kind.Kind() == reflect.Slice || kind.Kind() == reflect.Pointer {
			kind = kind.Elem()
		}
		if name := field.Tag.Get("toml"); name != "" {
			byName[name] = kind
		}
	}
	return byName
}

// line finds the line that sets as much of a key as any does. The library keeps
// its positions to itself.
func (f *File) line(key []string) int {
	best, longest := 1, 0
	var table []string
	quoted := false
	for i, line := range strings.Split(f.text, "\n") {
		inString := quoted
		quoted = quoted != ((strings.Count(line, `"""`)+strings.Count(line, "'''"))%2 == 1)
		var here []string
		if line = strings.TrimSpace(line); inString {
			continue
		} else if heading, _, closed := strings.Cut(strings.TrimLeft(line, "["), "]"); closed && line[0] == '[' {
			table = splitKey(heading)
			here = table
		} else if name, _, assigns := strings.Cut(line, "="); assigns {
			here = slices.Concat(table, splitKey(name))
		}
		shared := 0
		for shared < min(len(key), len(here)) && key[shared] == here[shared] {
			shared++
		}
		if shared > longest {
			best, longest = i+1, shared
		}
	}
	return best
}

func splitKey(text string) (parts []string) {
	for _, part := range regexp.MustCompile(`"[^"]*"|'[^']*'|[^.\s]+`).FindAllString(text, -1) {
		parts = append(parts, strings.Trim(part, `"'`))
	}
	return parts
}

func (f *File) explain(err error) error {
	if parse, ok := errors.AsType[toml.ParseError](err); ok {
		advice := ""
		if lines := strings.Split(f.text, "\n"); parse.Position.Line >= 1 && parse.Position.Line <= len(lines) {
			advice = syntaxAdvice(parse.Message, lines[parse.Position.Line-1])
		}
		return userinput.Errorf("%s:%d: %s%s", f.name, parse.Position.Line, parse.Message, advice)
	}
	mismatch := regexp.MustCompile(`^toml: (?:line (\d+) )?\(last key "(.*?)"\): (.*)`).FindStringSubmatch(err.Error())
	if mismatch == nil {
		return userinput.Errorf("%s: %w", f.name, err)
	}
	want := "a [table]"
	for kind, example := range map[string]string{"string": "text in quotes", "integer": "a whole number, without quotes", "slice": `a list, such as ["a"]`, "boolean": "true or false"} {
		if strings.HasSuffix(mismatch[3], "destination has type "+kind) {
			want = example
		}
	}
	return f.Errorf(splitKey(mismatch[2]), "%s has the wrong type; make it %s", mismatch[2], want)
}

func syntaxAdvice(message, line string) string {
	switch {
	case strings.ContainsAny(line, "“”‘’"):
		return `; use straight quotes (")`
	case strings.Contains(message, "escape"):
		return `; write a backslash as \\, or put the text in 'single quotes'`
	case strings.Contains(message, "newlines"):
		return `; close the quotes, or use """ for several lines`
	case strings.Contains(message, "expected value"):
		return "; put text in quotes"
	}
	return ""
}
