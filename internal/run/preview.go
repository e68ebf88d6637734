package run

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// Without a measured pace, an estimate takes these for a large model on one GPU.
const (
	AssumedTokensPerSecond = 30
	AssumedEpisodeTokens   = 1500
	assumedCallTokens      = 40
)

// A Workload is the size of a launch.
type Workload struct {
	// Episodes are those asked for, of which Remaining have still to run.
	Episodes, Remaining int
	// Generations are those of Introspect-Bench that have still to run, and
	// Predictions the most that can follow.
	Generations, Predictions int
	// Estimate is the time that those take. It is Measured if earlier runs gave
	// every model's pace.
	Estimate time.Duration
	Measured bool
}

// Preview sizes a launch. It refuses what Open would, and writes nothing.
func Preview(config Config) (w Workload, err error) {
	r := &Run{Config: config}
	if err := r.read(); err != nil {
		return w, err
	}
	for range r.stored.Manifest.Episodes(r.Launch.Plan) {
		w.Episodes++
	}
	earlier := manifestsBeside(r.Dir)
	w.Measured = true
	add := func(count *int, model *Model, kind scoring.Kind, units int) {
		pace, measured := paceOf(earlier, model.Info, kind)
		*count += units
		w.Estimate += time.Duration(pace * float64(units) / float64(len(model.Hosts)) * float64(time.Second))
		w.Measured = w.Measured && (measured || units == 0)
	}
	for _, s := range r.episodeStages() {
		add(&w.Remaining, s.model, s.kind, len(s.units))
	}
	for _, s := range r.generationStages() {
		add(&w.Generations, s.model, s.kind, len(s.units))
		add(&w.Predictions, s.model, scoring.KindPrediction, r.mostPredictions(s.model.Info.Name))
	}
	return w, nil
}

// mostPredictions counts those that a model has left, if all behaviour is usable.
func (r *Run) mostPredictions(model string) (total int) {
	plan := r.Launch.Plan
	for _, bench := range r.Benches {
		info, left := bench.Info(), 0
		targets := len(r.stored.Manifest.BenchPlan(info.ID).Models)
		questions := 1 + targets // about any assistant, itself, and each peer with examples
		if info.Design.Inverse() {
			questions += targets - 1
		}
		for item := range min(plan.Items, info.Items) {
			if plan.Shard.Has(item) {
				left += questions * info.Design.Predictions(plan.Rollouts)
			}
		}
		for _, s := range r.stored.Records {
			if s.Kind == scoring.KindPrediction && s.Task == info.ID && s.Model == model && s.Outcome != scoring.Error {
				left--
			}
		}
		total += max(left, 0)
	}
	return total
}

// manifestsBeside reads those of a run folder and of its neighbours.
func manifestsBeside(dir string) (all []scoring.Manifest) {
	parent := filepath.Dir(filepath.Clean(dir))
	entries, _ := os.ReadDir(parent) // there may be no runs yet
	for _, entry := range entries {
		var manifest scoring.Manifest
		if data, err := os.ReadFile(filepath.Join(parent, entry.Name(), scoring.ManifestFile)); err == nil && json.Unmarshal(data, &manifest) == nil {
			all = append(all, manifest)
		}
	}
	return all
}

// paceOf returns the seconds that one server takes for a model's record of a kind.
func paceOf(earlier []scoring.Manifest, model scoring.ModelInfo, kind scoring.Kind) (pace float64, measured bool) {
	seconds, records := 0.0, 0
	for _, manifest := range earlier {
		was := modelInfo(manifest.Models, model.Name)
		for _, launch := range manifest.Launches {
			if launch.Timing == nil || was.Digest != model.Digest {
				continue
			}
			for _, s := range launch.Timing.Stages {
				if servers := slices.DeleteFunc(slices.Clone(s.Slots), func(n int) bool { return n == 0 }); s.Model == model.Name && s.Kind == kind && len(servers) > 0 {
					seconds, records = seconds+s.Seconds*float64(len(servers)), records+s.Records
				}
			}
		}
	}
	switch {
	case records > 0:
		return seconds / float64(records), true
	case kind == scoring.KindEpisode:
		return AssumedEpisodeTokens / AssumedTokensPerSecond, false
	}
	return float64(assumedCallTokens) / AssumedTokensPerSecond, false
}
