// Package layout_test holds the source tree and the docs to what docs/design.md says of them.
package layout_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/mirrorbox-eval/mirrorbox/"

var root = os.DirFS("../..")

// filesEnding lists the project's own files, without fixtures or what make leaves.
func filesEnding(t *testing.T, suffix string) (names []string) {
	t.Helper()
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (entry.Name()[0] == '.' || entry.Name() == "testdata" || name == "runs" || name == "dist"):
			return fs.SkipDir
		case !entry.IsDir() && strings.HasSuffix(name, suffix):
			names = append(names, name)
		}
		return nil
	})
	if err != nil || names == nil {
		t.Fatalf("found %d files that end in %s: %v", len(names), suffix, err)
	}
	return names
}

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := fs.ReadFile(root, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// A source is a Go file, for whichever system.
type source struct {
	*ast.File
	name string
}

func sources(t *testing.T) (all []source) {
	t.Helper()
	for _, name := range filesEnding(t, ".go") {
		file, err := parser.ParseFile(token.NewFileSet(), name, read(t, name), parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, source{file, name})
	}
	return all
}

func (s source) dir() string  { return path.Dir(s.name) }
func (s source) isTest() bool { return strings.HasSuffix(s.name, "_test.go") }

func (s source) imports() (paths []string) {
	for _, spec := range s.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value) // it has just been parsed
		paths = append(paths, imported)
	}
	return paths
}

// under reports whether a folder is one of the roots, or inside one.
func under(dir string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(dir+"/", root+"/") })
}
