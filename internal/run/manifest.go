package run

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/internal/atomicfile"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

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
