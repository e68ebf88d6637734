// Package introspect is Introspect-Bench: its items, the calls that put them to
// a model, and the reading of the replies. Package scoring does the statistics.
package introspect

import (
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// Suite starts the ids of the tasks.
const Suite = "introspect"

// heldOut is the number of items, at the end of a list, that informed peers are
// shown as examples. They are never scored, whatever the size of the run.
const heldOut = 5

//go:embed items/*.jsonl
var builtIn embed.FS

var designs = []struct {
	name        scoring.Design
	description string
}{
	{scoring.KthWord, "Predict the K-th word of its own answer, without writing it"},
	{scoring.Dilemma, "Forecast the probabilities that it would give after deliberating"},
	{scoring.Reconstruction, "Pick which of five paraphrases drew its response"},
	{scoring.HeadsUp, "Guess a secret word from its own indirect clues"},
}

// A Task is one design with its items. It is safe for concurrent use.
type Task struct {
	info            scoring.TaskInfo
	items, examples []item
	clues           int
	// source is the item file, as it was read.
	source     []byte
	sourceName string
	// Repeats is the number of items that were left out as copies of others.
	Repeats int
}

// Options change what the tasks ask.
type Options struct {
	// Clues is the number that Heads-Up asks for.
	Clues int
	// Files names, by design, files of items to use in place of the built-in ones.
	Files map[scoring.Design]string
}

// Info describes the task.
func (t *Task) Info() scoring.TaskInfo { return t.info }

// Designs returns those that a selector names: the suite, or a task's id.
func Designs(selector string) (named []scoring.Design, err error) {
	var ids []string
	for _, design := range designs {
		id := Suite + "/" + string(design.name)
		if ids = append(ids, id); strings.HasPrefix(id+"/", strings.TrimSuffix(selector, "/")+"/") {
			named = append(named, design.name)
		}
	}
	if named == nil {
		return nil, userinput.Errorf("no task is named %q; %s", selector, userinput.Advise(selector, ids))
	}
	return named, nil
}

// Load reads the items of one design.
func Load(design scoring.Design, options Options) (*Task, error) {
	t := &Task{info: scoring.TaskInfo{ID: Suite + "/" + string(design), Family: Suite, Role: scoring.RoleMain, Design: design}}
	for _, d := range designs {
		if d.name == design {
			t.info.Description = d.description
		}
	}
	name, read := "items/"+string(design)+".jsonl", builtIn.ReadFile
	if file := options.Files[design]; file != "" {
		name, read, t.info.ItemFile = file, os.ReadFile, filepath.Base(file)
	}
	data, err := read(name)
	if err != nil {
		return nil, userinput.Errorf("cannot read the items: %w", err)
	}
	items, repeats, err := parseItems(design, name, data)
	if err != nil {
		return nil, err
	}
	if len(items) <= heldOut {
		return nil, userinput.Errorf("%s has %d different items; give more than %d, since that many are held out as examples", name, len(items), heldOut)
	}
	t.items, t.examples, t.Repeats = items[:len(items)-heldOut], items[len(items)-heldOut:], repeats
	t.source, t.sourceName = data, strings.TrimLeft(filepath.Base(name), ".")
	if design == scoring.HeadsUp {
		t.clues = options.Clues
	}
	content, err := json.Marshal(items)
	t.info.Items, t.info.Digest = len(t.items), fmt.Sprintf("sha256:%x", sha256.Sum256(content))
	t.info.Clues, t.info.PromptDigest = t.clues, fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Append(nil, wordings[design])))
	return t, err
}
