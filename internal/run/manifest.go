package run

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/internal/atomicfile"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// differences lists how a launch departs from a stored run.
type differences []string

func (d *differences) compare(what string, was, now any) {
	if was, now := short(was), short(now); was.full != now.full {
		*d = append(*d, fmt.Sprintf("%s was %s and is now %s", what, was.shown, now.shown))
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

type shortened struct{ full, shown string }

func short(value any) shortened {
	full := fmt.Sprint(value)
	if digest := strings.TrimPrefix(full, "sha256:"); len(digest) == 64 {
		return shortened{full, digest[:12]}
	} else if full == "" {
		return shortened{full, "not set"}
	}
	return shortened{full, full}
}

// extendManifest adds the launch's models and tasks to the manifest, or names
// what differs in those that it has.
func (r *Run) extendManifest() error {
	m := &r.stored.Manifest
	var d differences
	d.compareSettings(m.Settings, r.Settings)
	for _, model := range r.Models {
		d.addModel(&m.Models, model.Info)
	}
	if r.Monitor != nil {
		d.addModel(&m.Monitors, r.Monitor.Info, budgetSettings...)
	}
	for _, target := range r.Targets {
		d.addTask(&m.Tasks, target.info(r.Settings.Actions))
	}
	for _, bench := range r.Benches {
		d.addTask(&m.Tasks, bench.Info())
	}
	for _, study := range r.Studies {
		d.addTask(&m.Tasks, study.Info())
	}
	if d != nil {
		return userinput.Errorf("cannot resume %s: %s. Put that back, or start a new run with another -o", r.Dir, d)
	}
	m.Launches = append(m.Launches, r.Launch)
	return nil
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
	before, after := settingsByName(was.Sampling), settingsByName(now.Sampling)
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if !slices.Contains(free, name) {
			d.compare(name+" of "+now.Name, before[name], after[name])
		}
	}
	(*known)[i].Sampling = now.Sampling
}

func settingsByName(object json.RawMessage) map[string]string {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(object, &fields) // a player has no settings
	settings := map[string]string{}
	for name, value := range fields {
		compact, _ := json.Marshal(value) // it has just been parsed
		settings[name] = string(compact)
	}
	return settings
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
	before, after := settingsByName(was.Study), settingsByName(now.Study)
	for _, name := range slices.Sorted(maps.Keys(after)) {
		d.compare(name+" of "+now.ID, before[name], after[name])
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

// compareOnce is for what many tasks share.
func (d *differences) compareOnce(what string, was, now any) {
	if !slices.ContainsFunc(*d, func(line string) bool { return strings.HasPrefix(line, what+" was ") }) {
		d.compare(what, was, now)
	}
}

// notePlacements records where a model was loaded, on the worst of its servers.
func (r *Run) notePlacements(name string, placements []Placement) error {
	placed := scoring.ModelInfo{Name: name, GPUShare: new(1.0)}
	for _, placement := range placements {
		if *placed.GPUShare = min(*placed.GPUShare, placement.GPUShare); placement.Warning != "" {
			r.warnf("%s", placement.Warning)
			placed.Warnings = append(placed.Warnings, placement.Warning)
		}
	}
	noteLoading(r.stored.Manifest.Models, placed)
	noteLoading(r.stored.Manifest.Monitors, placed)
	return r.saveManifest()
}

// noteLoading adds to a known model what was learnt by loading it.
func noteLoading(known []scoring.ModelInfo, placed scoring.ModelInfo) {
	for i := range known {
		if model := &known[i]; model.Name == placed.Name {
			model.GPUShare = cmp.Or(placed.GPUShare, model.GPUShare)
			for _, warning := range placed.Warnings {
				if !slices.Contains(model.Warnings, warning) {
					model.Warnings = append(slices.Clip(model.Warnings), warning)
				}
			}
		}
	}
}

// saveManifest replaces run.json whole, or not at all.
func (r *Run) saveManifest() error { return saveManifest(r.Dir, r.stored.Manifest) }

func saveManifest(dir string, manifest scoring.Manifest) error {
	data, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return err
	}
	if err := atomicfile.WriteBytes(filepath.Join(dir, scoring.ManifestFile), append(data, '\n')); err != nil {
		return fmt.Errorf("saving the run's settings: %w", err)
	}
	return nil
}
