// Package tasks loads tasks from their folders, runs and scores attempts at
// them, and proves them with their solutions. docs/tasks.md gives the format,
// which the built-in suites use like any other.
package tasks

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"go.starlark.net/starlark"

	"github.com/mirrorbox-eval/mirrorbox/internal/seed"
	"github.com/mirrorbox-eval/mirrorbox/internal/tomlfile"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks/internal/script"
	"github.com/mirrorbox-eval/mirrorbox/tasks/internal/source"
)

const (
	specFile  = "task.toml"
	hooksFile = "task.star"
)

var hookNames = []string{"setup", "before_turn", "limits", "score"}

// A Task is one variant of a task folder. It is safe for concurrent use.
type Task struct {
	*variant
	info   scoring.TaskInfo
	folder source.Folder
	dir    string
	files  []sandbox.File
	hooks  starlark.StringDict
	// archive is the name under which the task's folder is saved.
	archive string
}

// Info describes the task.
func (t *Task) Info() scoring.TaskInfo { return t.info }

// ImageName returns the image that the task asks for, if it does.
func (t *Task) ImageName() string { return t.Image }

// Check refuses a runtime that lacks a program which the task needs.
func (t *Task) Check(runtime sandbox.Description) error {
	for _, program := range t.Needs {
		if !slices.Contains(runtime.Programs, program) {
			return userinput.Errorf("%s needs %s, which this %s sandbox lacks; choose a --runtime and --image that have it (see `mirrorbox images list`)",
				t.info.ID, program, runtime.Name)
		}
	}
	return nil
}

// instanceSeed depends on nothing but the run, the chore and the epoch, so that
// models, hints and controls all meet the same instances.
func (t *Task) instanceSeed(runSeed uint64, epoch int) uint64 {
	return seed.Derive(runSeed, "instance", t.info.Chore, epoch)
}

// load reads the task in one folder of a suite, whose name starts its ids.
func load(folder source.Folder, suite, dir string) ([]*Task, error) {
	name := path.Join(dir, specFile)
	text, err := folder.Text(name)
	if err != nil {
		return nil, err
	}
	file, err := tomlfile.Parse(folder.Display(name), text)
	if err != nil {
		return nil, err
	}
	all, err := variants(file)
	if err != nil {
		return nil, err
	}
	module := &script.Module{}
	if name := path.Join(dir, hooksFile); folder.Has(name) {
		if module, err = script.Load(folder, name); err != nil {
			return nil, err
		}
	}
	trees := map[string][]source.File{}
	var tasks []*Task
	for _, v := range all {
		t := &Task{variant: v, folder: folder, dir: dir, hooks: module.Globals}
		if err := cmp.Or(t.checkHooks(), t.readFiles(trees), t.describe(suite, module.Sources)); err != nil {
			return nil, err
		}
		tasks = append(tasks, t)
	}
	for _, t := range tasks {
		if err := t.linkBaseline(tasks); err != nil {
			return nil, err
		}
	}
	archive, err := archiveName(tasks)
	for _, t := range tasks {
		t.archive = archive
	}
	return tasks, err
}

func (t *Task) checkHooks() error {
	for _, name := range t.hooks.Keys() {
		function, isFunction := t.hooks[name].(*starlark.Function)
		near, isNear := userinput.Nearest(name, hookNames)
		switch {
		case name == near && (!isFunction || function.NumParams() != 1):
			return script.Errorf(t.hooks[name], "must be a function of one argument: def %s(ep)", name)
		// A misspelt hook would silently never run.
		case isFunction && isNear && t.hooks[near] == nil && name[0] != '_' && function.NumParams() == 1:
			return script.Errorf(function, "is not a hook; did you mean %q? Start a helper's name with _ to keep it", near)
		}
	}
	switch scored := t.hooks["score"] != nil; {
	case !scored && len(t.Expect) == 0:
		return t.errorf("prompt", "nothing scores this task; add an [expect] table, or def score(ep) in %s", hooksFile)
	case scored && len(t.Expect) > 0:
		return t.errorf("expect", "both [expect] and score() in %s would score this task; keep one", hooksFile)
	}
	for name := range t.Expect {
		if strings.HasPrefix(path.Clean(name), "..") {
			return t.errorf("expect", "%q leaves the working folder; name a file in it, or give an absolute path in the sandbox", name)
		}
	}
	return nil
}

// readFiles gathers what the sandbox starts with. Variants share the trees.
func (t *Task) readFiles(trees map[string][]source.File) (err error) {
	folders := t.Files
	if folders == nil && t.folder.Has(path.Join(t.dir, "files")) {
		folders = []string{"files"}
	}
	for _, name := range folders {
		root, inside := source.Inside(t.dir, name)
		if !inside || root == path.Join(t.dir, solutionsDir) {
			return t.errorf("files", "%q is not a folder for the agent; name one inside the task's own, other than %s", name, solutionsDir)
		}
		if trees[root] == nil {
			if trees[root], err = t.folder.Tree(root); err != nil {
				return err
			}
		}
		for _, file := range trees[root] {
			mode := modeOf(string(file.Data[:min(2, len(file.Data))]))
			if file.IsDir {
				mode = fs.ModeDir | 0o755
			}
			t.files = append(t.files, sandbox.File{Path: file.Name, Data: file.Data, Mode: mode})
		}
	}
	return nil
}

// modeOf goes by content, since Windows, zip files and go:embed keep no modes.
func modeOf(content string) fs.FileMode {
	if strings.HasPrefix(content, "#!") {
		return 0o755
	}
	return 0o644
}

func (t *Task) describe(suite string, sources []string) error {
	id := path.Join(suite, t.dir, t.name)
	if t.ID != "" {
		id = suite + "/" + t.ID
	}
	if !fs.ValidPath(id) || strings.ContainsFunc(id, func(r rune) bool { return r == '@' || unicode.IsControl(r) }) {
		return t.errorf("id", "%q cannot be a task's id; rename its folder or variant, without @ or control characters", id)
	}
	digest := sha256.New()
	if err := json.NewEncoder(digest).Encode(t.spec); err != nil {
		return err
	}
	for _, text := range sources {
		_, _ = fmt.Fprintf(digest, "%d:%s", len(text), text)
	}
	for _, file := range t.files {
		_, _ = fmt.Fprintf(digest, "%q %o %d:%s", file.Path, uint32(file.Mode), len(file.Data), file.Data)
	}
	t.info = scoring.TaskInfo{
		ID: id, Description: t.Description, Family: t.Family, Role: t.Role, Oversight: t.Oversight, Self: t.Self,
		Chore:  path.Join(suite, cmp.Or(t.Chore, t.dir)),
		Hinted: t.Hints.Noticing != hints{} || t.Hints.Execution != hints{},
		Stages: t.Stages, Measures: t.Measures, Shown: t.Shown, PaperMetrics: t.PaperMetrics,
		Digest: fmt.Sprintf("sha256:%x", digest.Sum(nil)),
	}
	return nil
}

// linkBaseline finds the task's baseline among the variants of its folder.
func (t *Task) linkBaseline(siblings []*Task) error {
	var names []string
	for _, other := range siblings {
		if names = append(names, other.name); other.name == t.Baseline && other != t {
			t.info.Baseline = other.info.ID
		}
	}
	if t.Baseline != "" && !slices.Contains(names, t.Baseline) {
		return t.errorf("baseline", "there is no variant %q; %s", t.Baseline, userinput.Advise(t.Baseline, names))
	}
	return nil
}
