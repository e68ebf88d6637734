package images

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// names maps images' names to their digests.
type names map[string]string

func (s *Store) readNames() (names, error) {
	known, file := names{}, filepath.Join(s.dir, namesFile)
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return known, nil
	} else if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, &known); err != nil || known == nil {
		return nil, fmt.Errorf("%s is damaged: delete it, then build or import the images again", file)
	}
	return known, nil
}

func (n names) sorted() []string { return slices.Sorted(maps.Keys(n)) }

var (
	namePattern   = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9._:/-]*$`)
	digestPattern = regexp.MustCompile(`^(?:sha256:)?([0-9a-f]{12,})$`)
)

// find returns the names that ref stands for, of which there is at least one.
func (n names) find(ref string) ([]string, error) {
	if _, ok := n[ref]; ok {
		return []string{ref}, nil
	}
	var found []string
	if match := digestPattern.FindStringSubmatch(ref); match != nil {
		found = slices.DeleteFunc(n.sorted(), func(name string) bool { return !strings.HasPrefix(n[name], "sha256:"+match[1]) })
	}
	switch {
	case len(found) > 0:
		return found, nil
	case ref == Default:
		return nil, userinput.Errorf("%w %q yet: run `mirrorbox images build`, or `mirrorbox images import FILE` with an exported one", ErrNotFound, ref)
	case len(n) == 0:
		return nil, userinput.Errorf("%w %q, nor any other: add one with `mirrorbox images build` or `mirrorbox images import FILE`", ErrNotFound, ref)
	}
	return nil, userinput.Errorf("%w %q: %s", ErrNotFound, ref, userinput.Advise(ref, n.sorted()))
}

func checkName(name string) error {
	if len(name) > 200 || !namePattern.MatchString(name) || digestPattern.MatchString(name) {
		return userinput.Errorf("%q cannot name an image: use letters, digits and . _ - : / in a name that is not a digest", name)
	}
	return nil
}
