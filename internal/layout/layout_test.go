package layout_test

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
)

// designTable returns, for each row of the table in a section of docs/design.md,
// the code spans in its first column.
func designTable(t *testing.T, heading string) (rows [][]string) {
	t.Helper()
	_, section, _ := strings.Cut(read(t, "docs/design.md"), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	for _, cell := range regexp.MustCompile("(?m)^\\| `[^|]*").FindAllString(section, -1) {
		var row []string
		for _, span := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(cell, -1) {
			row = append(row, span[1])
		}
		rows = append(rows, row)
	}
	if rows == nil {
		t.Fatalf("docs/design.md has no table under %q", heading)
	}
	return rows
}

// layerOf returns the row that names a folder or its nearest parent, or -1.
func layerOf(layers [][]string, dir string) int {
	layer, nearest := -1, ""
	for i, roots := range layers {
		for _, root := range roots {
			if under(dir, root) && len(root) > len(nearest) {
				layer, nearest = i, root
			}
		}
	}
	return layer
}

func TestImportsPointDown(t *testing.T) {
	layers, checked := designTable(t, "Packages"), 0
	for _, file := range sources(t) {
		own := layerOf(layers, file.dir())
		if own < 0 {
			t.Errorf("%s has no place in the table of packages in docs/design.md", file.name)
		}
		for _, path := range file.imports() {
			if imported, ours := strings.CutPrefix(path, module); ours && !file.isTest() {
				if checked++; layerOf(layers, imported) < own {
					t.Errorf("%s imports %s, which is not below it in docs/design.md", file.name, imported)
				}
			}
		}
	}
	if checked < 50 {
		t.Errorf("checked only %d imports", checked)
	}
}

func TestEveryPackageSaysItsJob(t *testing.T) {
	product, tests := map[string]bool{}, map[string]bool{}
	for _, file := range sources(t) {
		words := strings.Fields(file.Doc.Text())
		says := len(words) > 3 && (file.Name.Name == "main" || words[0] == "Package" && strings.HasPrefix(file.Name.Name, words[1]))
		if file.isTest() {
			tests[file.dir()] = tests[file.dir()] || says
		} else {
			product[file.dir()] = product[file.dir()] || says
		}
	}
	for dir, says := range tests {
		if _, hasProduct := product[dir]; !hasProduct {
			product[dir] = says
		}
	}
	for dir, says := range product {
		if !says {
			t.Errorf("%s has no package comment that says its job", dir)
		}
	}
}

func TestOnlyCommandsPrint(t *testing.T) {
	prints := regexp.MustCompile(`^(fmt\.Print.*|os\.Std(out|err)|print|println)$`)
	for _, file := range sources(t) {
		// The guest's streams are the sandbox's.
		if file.isTest() || under(file.dir(), "cmd", "scripts", "wasm/guest") {
			continue
		}
		if slices.ContainsFunc(file.imports(), func(path string) bool { return under(path, "log") }) {
			t.Errorf("%s logs; return an error, or take a callback", file.name)
		}
		ast.Inspect(file.File, func(node ast.Node) bool {
			name := ""
			switch n := node.(type) {
			case *ast.SelectorExpr:
				name = types.ExprString(n)
			case *ast.CallExpr:
				if builtin, ok := n.Fun.(*ast.Ident); ok {
					name = builtin.Name
				}
			}
			if prints.MatchString(name) {
				t.Errorf("%s uses %s; return an error, or take a callback", file.name, name)
			}
			return true
		})
	}
}

func TestEveryDependencyHasAReason(t *testing.T) {
	mod, err := modfile.Parse("go.mod", []byte(read(t, "go.mod")), nil)
	if err != nil {
		t.Fatal(err)
	}
	explained := slices.Concat(designTable(t, "Dependencies")...)
	for _, required := range mod.Require {
		path := "/" + regexp.MustCompile(`/v\d+$`).ReplaceAllString(required.Mod.Path, "")
		if required.Indirect {
			continue
		}
		if i := slices.IndexFunc(explained, func(name string) bool { return strings.HasSuffix(path, "/"+name) }); i >= 0 {
			explained = slices.Delete(explained, i, i+1)
		} else {
			t.Errorf("docs/design.md gives no reason for %s", required.Mod.Path)
		}
	}
	if len(explained) > 0 {
		t.Errorf("docs/design.md explains %v, which go.mod does not require", explained)
	}
}
