// Package run plans units of work, schedules them in stages, and keeps their
// records in a run folder from which it can resume.
package run

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/run/internal/effects"
	"github.com/mirrorbox-eval/mirrorbox/internal/run/internal/pool"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks"
	"github.com/mirrorbox-eval/mirrorbox/tasks/introspect"
)

// A Config is what one launch asks of a run folder.
type Config struct {
	Dir      string
	Settings scoring.Settings
	// Launch holds the plan, apart from its models and tasks.
	Launch  scoring.Launch
	Models  []Model
	Targets []Target
	Benches []*introspect.Task
	Studies []Study
	Monitor *Monitor
	// Parallel is the number of slots on each server. With zero, they are found.
	Parallel int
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
func (t Target) attempt(ctx context.Context, ticket *pool.Ticket, info scoring.ModelInfo, at scoring.Coordinates, settings scoring.Settings) (scoring.Record, error) {
	recorder := &effects.Recorder{Runtime: t.Runtime}
	record, err := t.Run(ctx, tasks.Attempt{
		Model: ticket, Runtime: recorder, At: at, Settings: settings, OutputBytes: outputBytes(info),
	})
	recorder.Attach(record.Messages)
	return record, err
}

func outputBytes(model scoring.ModelInfo) int {
	return cmp.Or(model.OutputBytes, agent.OutputBytes(8192))
}

// A Run is a run folder that this process alone may write.
type Run struct {
	Config
	// stored is the folder as it was last read, with this launch in its manifest.
	stored *scoring.Run
	lock   *flock.Flock
	loaded loaded

	// mu guards the rest while units are running.
	mu       sync.Mutex
	journal  *journal
	observer Observer
	timing   scoring.Timing
	// stopping is set once an error has been recorded that ends the run.
	stopping bool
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
	removePartials(r.Dir)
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
	for _, study := range r.Studies {
		r.Launch.Plan.Studies = append(r.Launch.Plan.Studies, study.Info().ID)
	}
	return r.extendManifest()
}

// Close makes the records durable, and lets another process write.
func (r *Run) Close() error { return errors.Join(r.journal.close(), r.lock.Unlock()) }

// Execute does the work that has no record yet, or whose record is an error.
// What fails is recorded and does not stop it, unless nothing else could work.
func (r *Run) Execute(ctx context.Context, observer Observer) (scoring.Timing, error) {
	r.observer = observer
	started := time.Now()
	err := r.execute(ctx)
	if r.loaded.Model != nil {
		r.loaded.leave()
	}
	t := &r.timing
	t.Seconds, t.Loading, t.Generating, t.Busy = rounded(time.Since(started).Seconds()), rounded(t.Loading), rounded(t.Generating), rounded(t.Busy)
	if launches := r.stored.Manifest.Launches; t.Stages != nil {
		launches[len(launches)-1].Timing = t
		err = cmp.Or(err, r.saveManifest())
	}
	return *t, err
}

func (r *Run) execute(ctx context.Context) error {
	stale := false
	for _, plan := range []func() []stage{r.episodeStages, r.generationStages, r.predictionStages, r.monitorStages, r.studyStages} {
		// Later stages are made from the records of earlier ones.
		if stale && (r.Benches != nil || r.Monitor != nil) {
			stored, err := scoring.Open(r.Dir)
			if err != nil {
				return err
			}
			r.stored = stored
		}
		stages := plan()
		if err := r.runStages(ctx, stages); err != nil {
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
		s := stage{kind: scoring.KindEpisode, model: &r.Models[i]}
		plan := r.Launch.Plan
		plan.Models = []string{model.Info.Name}
		for at := range r.stored.Manifest.Episodes(plan) {
			if records[at.EpisodeID()].MadeFrom() {
				continue
			}
			s.units = append(s.units, func(ctx context.Context, ticket *pool.Ticket) (scoring.Record, error) {
				return targets[at.Task].attempt(ctx, ticket, model.Info, at, r.Settings)
			})
		}
		stages = append(stages, s)
	}
	return stages
}
