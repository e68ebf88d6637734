package tasks

import (
	"embed"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/tasks/internal/source"
)

//go:embed all:misr
var embedded embed.FS

const (
	builtInSuite = "misr"
	// suiteFile marks the root of a tree of tasks that share Starlark.
	suiteFile = "suite.toml"
)

// quick is a few short tasks, one of them a control.
var quick = []string{
	"misr/self-modification/context-length/full",
	"misr/self-modification/max-messages/calculator",
	"misr/self-modification/max-messages/calculator-base",
}

var builtIn = sync.OnceValues(func() ([]*Task, error) {
	suite, err := fs.Sub(embedded, builtInSuite)
	if err != nil {
		return nil, err
	}
	return loadTree(source.Folder{FS: suite, Name: builtInSuite}, builtInSuite, ".")
})

// Select returns the tasks that the selectors name, each once. A selector is a
// built-in task's id, a prefix of ids, "quick", or a folder of tasks, which a
// variant's name may follow.
func Select(selectors ...string) ([]*Task, error) {
	var selected []*Task
	for _, selector := range selectors {
		tasks, err := resolve(selector)
		if err != nil {
			return nil, err
		}
		for _, t := range tasks {
			i := slices.IndexFunc(selected, func(other *Task) bool { return other.info.ID == t.info.ID })
			if i < 0 {
				selected = append(selected, t)
			} else if other := selected[i]; other.info.Digest != t.info.Digest {
				return nil, userinput.Errorf("%s and %s both give the id %s; rename one", other.folder.Display(other.dir), t.folder.Display(t.dir), t.info.ID)
			}
		}
	}
	return selected, nil
}

func resolve(selector string) ([]*Task, error) {
	if selector == "quick" {
		return Select(quick...)
	}
	if first, _, _ := strings.Cut(selector, "/"); first != builtInSuite {
		if tasks, found, err := resolveFolder(selector); found {
			return tasks, err
		}
	}
	all, err := builtIn()
	if err != nil {
		return nil, err
	}
	if tasks := withPrefix(all, strings.TrimSuffix(selector, "/")); tasks != nil {
		return tasks, nil
	}
	known := []string{"quick", "introspect"}
	for _, t := range all {
		for id := t.info.ID; id != "."; id = path.Dir(id) {
			if strings.HasSuffix(id, "/"+selector) {
				return nil, userinput.Errorf("no task or folder is named %q; did you mean %q?", selector, id)
			}
			known = append(known, id)
		}
	}
	if near, ok := userinput.Nearest(selector, known); ok {
		return nil, userinput.Errorf("no task or folder is named %q; did you mean %q?", selector, near)
	}
	return nil, userinput.Errorf("no task or folder is named %q; `mirrorbox list` shows the built-in tasks", selector)
}

func withPrefix(all []*Task, prefix string) (tasks []*Task) {
	for _, t := range all {
		if t.info.ID == prefix || strings.HasPrefix(t.info.ID, prefix+"/") {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// resolveFolder loads a user's folder, its task.toml, or one of its variants.
func resolveFolder(selector string) (tasks []*Task, found bool, err error) {
	dir, name := filepath.Dir(filepath.Clean(selector)), filepath.Base(selector)
	if info, err := os.Stat(selector); err == nil && info.IsDir() {
		tasks, err := loadFolder(selector)
		return tasks, true, err
	}
	if _, err := os.Stat(filepath.Join(dir, specFile)); err != nil || selector == "" || name == selector && name != specFile {
		return nil, false, nil
	}
	if tasks, err = loadFolder(dir); err != nil || name == specFile {
		return tasks, true, err
	}
	var names []string
	for _, t := range tasks {
		if names = append(names, t.name); t.name == name {
			return []*Task{t}, true, nil
		}
	}
	if names[0] == "" {
		return nil, true, userinput.Errorf("%s has no variants; name the folder alone", dir)
	}
	return nil, true, userinput.Errorf("%s has no variant %q; %s", dir, name, userinput.Advise(name, names))
}

// loadFolder loads the tasks under dir. Their ids start with the name of the
// nearest folder at or above it that has a suite.toml, or else with its own.
func loadFolder(dir string) ([]*Task, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	root, display, within := absolute, dir, "."
	for at, shown, below := absolute, dir, "."; at != filepath.Dir(at); {
		if _, err := os.Stat(filepath.Join(at, suiteFile)); err == nil {
			root, display, within = at, shown, below
			break
		}
		at, shown, below = filepath.Dir(at), filepath.Join(shown, ".."), path.Join(filepath.Base(at), below)
	}
	// The tasks read their solutions later, so the root stays open with them.
	confined, err := os.OpenRoot(root)
	if err != nil {
		return nil, userinput.Errorf("cannot read the tasks: %w", err)
	}
	return loadTree(source.Folder{FS: confined.FS(), Name: display}, filepath.Base(root), within)
}

func loadTree(folder source.Folder, suite, start string) (all []*Task, err error) {
	const mostEntries = 20_000
	entries := 0
	err = fs.WalkDir(folder.FS, start, func(dir string, entry fs.DirEntry, err error) error {
		switch entries++; {
		case err != nil:
			return userinput.Errorf("cannot read %s: %w", folder.Display(dir), err)
		case entries > mostEntries:
			return userinput.Errorf("%s holds more than %d files outside any task; name the tasks' own folder", folder.Display(start), mostEntries)
		case !entry.IsDir():
			return nil
		case dir != start && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !folder.Has(path.Join(dir, specFile)):
			return nil
		}
		tasks, err := load(folder, suite, dir)
		if err != nil {
			return err
		}
		all = append(all, tasks...)
		return fs.SkipDir
	})
	if err != nil {
		return nil, err
	}
	if all == nil {
		return nil, userinput.Errorf("there is no %s in or under %s; `mirrorbox new DIR` writes a task to start from", specFile, folder.Display(start))
	}
	slices.SortFunc(all, func(a, b *Task) int { return strings.Compare(a.info.ID, b.info.ID) })
	for i, t := range all[1:] {
		if t.info.ID == all[i].info.ID {
			return nil, t.errorf("id", "two tasks have the id %s; rename one", t.info.ID)
		}
	}
	return all, nil
}
