package shell

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/glob"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/shell/script"
)

func (c *call) compgen() int {
	prefix := append(slices.Clip(c.args), "")[0]
	var actions, names []string
	for action := range strings.FieldsSeq("alias builtin command directory export file keyword variable") {
		if c.has(action[0]) {
			actions = append(actions, action)
		}
	}
	if c.has('A') {
		actions = append(actions, c.flags['A'])
	}
	for _, action := range actions {
		more, ok := c.completions(action, prefix)
		if !ok {
			return c.unsupported("compgen -A " + action)
		}
		names = append(names, more...)
	}
	words := splitter{ifs: c.ifs(), emit: func(field []piece) { names = append(names, join(field, nil)) }}
	words.add(piece{c.text(script.ParseWord(c.flags['W'], c.line)), expanded})
	words.flush()
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, prefix) })
	if c.has('G') {
		names = append(names, c.files(c.flags['G'], glob.Period)...)
	}
	for _, name := range names {
		c.print(c.flags['P'] + name + c.flags['S'] + "\n")
	}
	return failed(len(names) == 0)
}

func (sh *shell) files(pattern string, flags glob.Flags) []string {
	g := globber{sh: sh, flags: flags}
	g.walk("", strings.Split(pattern, "/"))
	return g.found
}

func (sh *shell) completions(action, prefix string) (names []string, ok bool) {
	switch action {
	case "alias":
		names = slices.Sorted(maps.Keys(sh.aliases))
	case "builtin":
		names = slices.Sorted(maps.Keys(sh.builtins))
	case "function":
		names = slices.Sorted(maps.Keys(sh.functions))
	case "keyword":
		names = strings.Fields(keywords)
	case "variable", "export":
		names = slices.DeleteFunc(sh.names(), func(name string) bool {
			v := sh.find(name)
			return !v.set || action == "export" && !v.is(attrExport)
		})
	case "file", "directory":
		names = slices.DeleteFunc(sh.files(glob.Escape(prefix)+"*", 0), func(name string) bool {
			return action == "directory" && !sh.unaryTest("-d", name)
		})
	case "command":
		for _, action := range []string{"alias", "keyword", "function", "builtin"} {
			more, _ := sh.completions(action, prefix)
			names = append(names, more...)
		}
		for dir := range strings.SplitSeq(sh.get("PATH"), ":") {
			names = append(names, mapped(sh.files(glob.Escape(cmp.Or(dir, "."))+"/*", 0), path.Base)...)
		}
	default:
		return nil, false
	}
	return names, true
}
