package layout_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheTestsThatTheDocsNameExist(t *testing.T) {
	root, declared := os.DirFS("../.."), map[string]bool{}
	declaration := regexp.MustCompile(`(?m)^func ((?:Test|Fuzz)\w+)\(`)
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && entry.Name()[0] == '.' {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(name, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(root, name)
		for _, match := range declaration.FindAllSubmatch(source, -1) {
			declared[string(match[1])] = true
		}
		return err
	})
	page, noPage := fs.ReadFile(root, "docs/field-tests.md")
	named := regexp.MustCompile("`((?:Test|Fuzz)\\w+)`").FindAllSubmatch(page, -1)
	if err != nil || noPage != nil || len(named) == 0 {
		t.Fatalf("%d tests are named: %v, %v", len(named), err, noPage)
	}
	for _, match := range named {
		if !declared[string(match[1])] {
			t.Errorf("docs/field-tests.md names %s, which does not exist", match[1])
		}
	}
}
