// Package layout_test holds the project to the layers that docs/design.md gives.
package layout_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = `"github.com/mirrorbox-eval/mirrorbox/`

// layers go from the top down. The small packages of internal/ belong to none.
var layers = [][]string{{"cmd"}, {"internal/run"}, {"tasks"}, {"scoring"}, {"agent"}, {"runtime", "wasm"}, {"images"}}

func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(roots []string) bool {
		return slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(pkg+"/", root+"/") })
	})
}

func TestImportsPointDown(t *testing.T) {
	checked := 0
	err := fs.WalkDir(os.DirFS("../.."), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && entry.Name()[0] == '.' {
			return fs.SkipDir
		}
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			if imported, ours := strings.CutPrefix(strings.TrimSuffix(spec.Path.Value, `"`), module); ours && layerOf(imported) >= 0 {
				if checked++; layerOf(imported) < layerOf(path.Dir(name)) {
					t.Errorf("%s imports %s, which is above it", name, imported)
				}
			}
		}
		return nil
	})
	if err != nil || checked < 50 {
		t.Errorf("checked %d imports: %v", checked, err)
	}
}
