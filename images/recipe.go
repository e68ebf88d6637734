package images

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/internal/textfile"
	"github.com/mirrorbox-eval/mirrorbox/internal/tomlfile"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

//go:embed default.toml
var defaultRecipe string

// A Recipe says how to build an image: from at most one of Base and Debian,
// with Files on top.
type Recipe struct {
	Name string `toml:"name"`
	// OS is [Linux] or [WASI]. If empty it is the base's, or Linux.
	OS string `toml:"os"`
	// Base is an image in the store, or REGISTRY/NAME@sha256:DIGEST to pull.
	Base   string  `toml:"base"`
	Debian *Debian `toml:"debian"`
	Files  []Copy  `toml:"files"`
}

// Debian describes a Debian system for mmdebstrap to install.
type Debian struct {
	// Suite is a release's name, such as "bookworm".
	Suite string `toml:"suite"`
	// Packages come on top of the essential ones.
	Packages []string `toml:"packages"`
	// Exclude holds patterns of paths that packages do not get to install.
	Exclude []string `toml:"exclude"`
	// Sources are lines of a sources.list, in place of this machine's own.
	Sources []string `toml:"sources"`
}

// A Copy puts a file or a folder of the host in the image, owned by root.
type Copy struct {
	// From is relative to the recipe's file, if it is not absolute.
	From string `toml:"from"`
	// To is the absolute path that From has in the image.
	To string `toml:"to"`
}

// LoadRecipe reads a TOML file, or the built-in recipe if file is [Default].
// A recipe with no name takes the file's.
func LoadRecipe(file string) (Recipe, error) {
	text := defaultRecipe
	if file != Default {
		data, err := os.ReadFile(file)
		if err != nil {
			return Recipe{}, userinput.Errorf("%w: give the path of a TOML recipe, or %q", err, Default)
		}
		if text, err = textfile.Decode(file, data); err != nil {
			return Recipe{}, err
		}
	}
	recipe := Recipe{Name: strings.TrimSuffix(filepath.Base(file), ".toml")}
	parsed, err := tomlfile.Parse(file, text)
	if err != nil {
		return Recipe{}, err
	}
	if err := cmp.Or(parsed.Decode(&recipe), parsed.RefuseUnknown(recipe, "")); err != nil {
		return Recipe{}, err
	}
	if err := recipe.check(); err != nil {
		return Recipe{}, userinput.Errorf("%s: %w", file, err)
	}
	for i, c := range recipe.Files {
		if !filepath.IsAbs(c.From) {
			recipe.Files[i].From = filepath.Join(filepath.Dir(file), c.From)
		}
	}
	return recipe, nil
}

var debianName = regexp.MustCompile(`^[a-z0-9][a-zA-Z0-9+.:=~-]*$`)

func (r Recipe) check() error {
	systems := []string{Linux, WASI}
	switch {
	case r.OS != "" && !slices.Contains(systems, r.OS):
		return fmt.Errorf("unknown os %q: %s", r.OS, userinput.Advise(r.OS, systems))
	case r.Base != "" && r.Debian != nil:
		return errors.New("base and [debian] are two ways to start an image: keep one")
	case r.Base == "" && r.Debian == nil && len(r.Files) == 0:
		return errors.New("the image would be empty: give base, [debian] or [[files]]")
	case r.Debian != nil && r.OS == WASI:
		return errors.New("[debian] makes a Linux image: remove it, or os")
	case r.Debian != nil && !debianName.MatchString(r.Debian.Suite):
		return errors.New(`[debian] needs a release's name, such as suite = "bookworm"`)
	}
	if r.Debian != nil {
		for _, name := range r.Debian.Packages {
			if !debianName.MatchString(name) {
				return fmt.Errorf("%q is not the name of a Debian package: give one name in each string", name)
			}
		}
	}
	for i, c := range r.Files {
		if c.From == "" || !path.IsAbs(c.To) {
			return fmt.Errorf("entry %d of [[files]] needs from, a path on this machine, and to, an absolute path in the image", i+1)
		}
	}
	return checkName(r.Name)
}
