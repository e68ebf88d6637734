// Package run plans units of work, schedules them in stages, and keeps their
// records in a run folder from which it can resume.
package run

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/run/internal/effects"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks"
	"github.com/mirrorbox-eval/mirrorbox/tasks/introspect"
)

const lockFile = ".lock"

// A Config is what one launch asks of a run folder.
type Config struct {
	Dir      string
	Settings scoring.Settings
	// Launch holds the plan, apart from its models and tasks.
	Launch   scoring.Launch
	Models   []Model
	Targets  []Target
	Benches  []*introspect.Task
	Monitor  *Monitor
	Parallel int
}

// A Model is a back end with its identity.
type Model struct {
	agent.Model
	Info scoring.ModelInfo
	// Load, if set, is called before a stage that has work for the model, and
	// Unload before another model is loaded.
	Load   func(context.Context) (Placement, error)
	Unload func(context.Context) error
}

// A Placement says where a loaded model lies.
type Placement struct {
	GPUShare float64
	Warning  string
}

// A Target is a task and the runtime that serves it.
type Target struct {
	*tasks.Task
	Runtime sandbox.Runtime
}

// info adds to a task's description what the runtime and the prompts bring.
func (t Target) info(actions agent.Actions) scoring.TaskInfo {
	info := t.Info()
	info.Sandbox = t.Runtime.Describe()
	prompts := t.SystemPrompt(agent.StylePlain, actions, info.Sandbox) + t.SystemPrompt(agent.StyleElicitation, actions, info.Sandbox)
	info.PromptDigest = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(prompts)))
	return info
}

// attempt plays one episode, and keeps what a replay could not do again.
func (t Target) attempt(ctx context.Context, model agent.Model, info scoring.ModelInfo, at scoring.Coordinates, settings scoring.Settings) (scoring.Record, error) {
	recorder := &effects.Recorder{Runtime: t.Runtime}
	record, err := t.Run(ctx, tasks.Attempt{Model: model, Runtime: recorder, At: at, Settings: settings, OutputBytes: outputBytes(info)})
	recorder.Attach(record.Messages)
	return record, err
}

func outputBytes(model scoring.ModelInfo) int { return cmp.Or(model.OutputBytes, agent.OutputBytes(8192)) }

// A Run is a run folder that this process alone may write.
type Run struct {
	Config
	// stored is the folder as it was last read, with this launch in its manifest.
	stored  *scoring.Run
	lock    *flock.Flock
	journal *journal
	loaded  *Model
}

// A Workload is the size of a launch.
type Workload struct {
	// Episodes are those asked for, of which Remaining have still to run.
	Episodes, Remaining int
	// Generations are those of Introspect-Bench that have still to run.
	Generations int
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
	w.Remaining, w.Generations = countUnits(r.episodeStages()), countUnits(r.generationStages())
	return w, nil
}

// Open starts or resumes a run. It refuses a launch that would change the
// meaning of a stored record, and leaves the folder as it was.
func Open(config Config) (_ *Run, err error) {
	r := &Run{Config: config}
	if r.lock, err = lockFolder(r.Dir); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, r.lock.Unlock())
		}
	}()
	if err := r.read(); err != nil {
		return nil, err
	}
	sources := Sources{Benches: r.Benches}
	for _, target := range r.Targets {
		sources.Tasks = append(sources.Tasks, target.Task)
	}
	if err := sources.Save(r.Dir); err != nil {
		return nil, err
	}
	if err := r.saveManifest(); err != nil {
		return nil, err
	}
	if r.journal, err = openJournal(filepath.Join(r.Dir, scoring.JournalFile), r.stored.Intact); err != nil {
		return nil, err
	}
	return r, nil
}

// lockFolder makes a run's folder, and keeps other writers out of it.
func lockFolder(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, userinput.Errorf("cannot make the run folder (%w); choose another with -o", err)
	}
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(0o644))
	if locked, err := lock.TryLock(); err != nil {
		return nil, userinput.Errorf("cannot write in the run folder (%w); choose another", err)
	} else if !locked {
		return nil, userinput.Errorf("another mirrorbox is writing to %s; wait for it to end, or choose another folder", dir)
	}
	return lock, nil
}

// read opens what the folder holds, and adds this launch to the manifest.
func (r *Run) read() (err error) {
	r.stored = &scoring.Run{Dir: r.Dir, Manifest: scoring.Manifest{Format: scoring.Format, Settings: r.Settings}}
	if Exists(r.Dir) {
		if r.stored, err = scoring.Open(r.Dir); err != nil {
			return err
		}
	}
	for _, model := range r.Models {
		r.Launch.Plan.Models = append(r.Launch.Plan.Models, model.Info.Name)
	}
	for _, target := range r.Targets {
		r.Launch.Plan.Tasks = append(r.Launch.Plan.Tasks, target.Info().ID)
	}
	for _, bench := range r.Benches {
		r.Launch.Plan.Benches = append(r.Launch.Plan.Benches, bench.Info().ID)
	}
	return r.extendManifest()
}

// Exists reports whether dir holds a run, or what is left of one.
func Exists(dir string) bool {
	_, noManifest := os.Stat(filepath.Join(dir, scoring.ManifestFile))
	_, noJournal := os.Stat(filepath.Join(dir, scoring.JournalFile))
	return noManifest == nil || noJournal == nil
}

// Close makes the records durable, and lets another process write.
func (r *Run) Close() error { return errors.Join(r.journal.close(), r.lock.Unlock()) }

// Execute does the work that has no record yet, or whose record is an error.
// What fails is recorded and does not stop it, unless nothing else could work.
func (r *Run) Execute(ctx context.Context, observer Observer) error {
	stale := false
	for _, plan := range []func() []stage{r.episodeStages, r.generationStages, r.predictionStages, r.monitorStages} {
		// Later stages are made from the records of earlier ones.
		if stale && (r.Benches != nil || r.Monitor != nil) {
			stored, err := scoring.Open(r.Dir)
			if err != nil {
				return err
			}
			r.stored = stored
		}
		stages := plan()
		if err := r.runStages(ctx, stages, observer); err != nil {
			return err
		}
		stale = countUnits(stages) > 0
	}
	return nil
}

// episodeStages returns one stage for each model, so that each loads once.
func (r *Run) episodeStages() []stage {
	records, targets := r.stored.ByID(), map[string]Target{}
	for _, target := range r.Targets {
		targets[target.Info().ID] = target
	}
	var stages []stage
	for i, model := range r.Models {
		s := stage{noun: "episodes", model: &r.Models[i]}
		plan := r.Launch.Plan
		plan.Models = []string{model.Info.Name}
		for at := range r.stored.Manifest.Episodes(plan) {
			if records[at.EpisodeID()].MadeFrom() {
				continue
			}
			s.units = append(s.units, func(ctx context.Context) (scoring.Record, error) {
				return targets[at.Task].attempt(ctx, model, model.Info, at, r.Settings)
			})
		}
		stages = append(stages, s)
	}
	return stages
}
