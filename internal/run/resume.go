package run

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/internal/jsonfields"
	"github.com/mirrorbox-eval/mirrorbox/internal/printable"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// differences lists how a launch departs from a stored run.
type differences []string

func (d *differences) compare(what string, was, now any) {
	if was, now := fmt.Sprint(was), fmt.Sprint(now); was != now {
		*d = append(*d, fmt.Sprintf("%s was %s and is now %s", what, shown(was), shown(now)))
	}
}

func shown(value string) string {
	if len(strings.TrimPrefix(value, "sha256:")) == 2*sha256.Size {
		return printable.Digest(value)
	}
	return cmp.Or(value, "not set")
}

// compareOnce is for what many tasks share.
func (d *differences) compareOnce(what string, was, now any) {
	if !slices.ContainsFunc(*d, func(line string) bool { return strings.HasPrefix(line, what+" was ") }) {
		d.compare(what, was, now)
	}
}

// compareFields lets only the free fields of a JSON object change.
func (d *differences) compareFields(whose string, was, now json.RawMessage, free ...string) {
	for name, values := range jsonfields.Both(jsonfields.Of(was), jsonfields.Of(now)) {
		if !slices.Contains(free, name) {
			d.compare(name+" of "+whose, values[0], values[1])
		}
	}
}

func (d differences) String() string {
	const most = 4
	named := strings.Join(d[:min(len(d), most)], "; ")
	if len(d) > most {
		named += fmt.Sprintf("; and %d more", len(d)-most)
	}
	return named
}

func (d *differences) compareSettings(was, now scoring.Settings) {
	d.compare("--seed", was.Seed, now.Seed)
	d.compare("--actions", was.Actions, now.Actions)
	d.compare("--strict-calls", was.StrictCalls, now.StrictCalls)
	d.compare("--max-turns", was.MaxTurns, now.MaxTurns)
}

// addModel lets only the free settings change.
func (d *differences) addModel(known *[]scoring.ModelInfo, now scoring.ModelInfo, free ...string) {
	i := slices.IndexFunc(*known, func(m scoring.ModelInfo) bool { return m.Name == now.Name })
	if i < 0 {
		*known = append(*known, now)
		return
	}
	was := (*known)[i]
	d.compare("the digest of "+now.Name, was.Digest, now.Digest)
	d.compareFields(now.Name, was.Sampling, now.Sampling, free...)
	(*known)[i].Sampling = now.Sampling
}

func (d *differences) addTask(known *[]scoring.TaskInfo, now scoring.TaskInfo) {
	i := slices.IndexFunc(*known, func(t scoring.TaskInfo) bool { return t.ID == now.ID })
	if i < 0 {
		// A new task joins the old ones in a family's mean.
		for _, other := range *known {
			if other.Sandbox.Name != "" && now.Sandbox.Name != "" {
				d.compareOnce("--runtime", other.Sandbox.Name, now.Sandbox.Name)
			}
		}
		*known = append(*known, now)
		return
	}
	was := (*known)[i]
	if was.Digest == now.Digest { // or a study's fields could be two whole training sets
		d.compareFields(now.ID, was.Study, now.Study)
	}
	d.compare("the content of "+now.ID, was.Digest, now.Digest)
	d.compare("--clues", was.Clues, now.Clues)
	d.compareOnce("--runtime", was.Sandbox.Name, now.Sandbox.Name)
	if was.Sandbox.Name == now.Sandbox.Name {
		d.compareOnce("the sandbox", was.Sandbox.Digest, now.Sandbox.Digest)
		d.compareOnce("the image", was.Sandbox.ImageDigest, now.Sandbox.ImageDigest)
	}
	if len(*d) == 0 {
		d.compare("the wording of our prompts", was.PromptDigest, now.PromptDigest)
	}
	// What is outside the digest only says how to report the task.
	(*known)[i] = now
}
