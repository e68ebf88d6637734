package run

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/run/internal/pool"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// revisitInterval is how often a server that was lost is tried again.
const revisitInterval = time.Minute

// A Model is an identity, and the servers that have it.
type Model struct {
	Info  scoring.ModelInfo
	Hosts []Host
}

// A Host is a model on one server.
type Host struct {
	agent.Model
	Name string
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

// A loaded model has its slots, whose number stays known from stage to stage.
type loaded struct {
	*Model
	pool *pool.Pool
}

// eachHost calls do for all of a model's hosts at once.
func eachHost(model *Model, do func(i int, host Host) error) []error {
	var group sync.WaitGroup
	failures := make([]error, len(model.Hosts))
	for i, host := range model.Hosts {
		group.Go(func() { failures[i] = do(i, host) })
	}
	group.Wait()
	return failures
}

// load puts one model in place of another, so that one GPU is enough.
func (r *Run) load(ctx context.Context, model *Model) error {
	if r.loaded.Model == model {
		return nil
	}
	defer func(started time.Time) { r.timing.Loading += time.Since(started).Seconds() }(time.Now())
	if old := r.loaded; old.Model != nil && old.Info.Name != model.Info.Name {
		slots := old.pool.Slots()
		eachHost(old.Model, func(i int, host Host) error {
			if host.Unload == nil || slots[i] == 0 {
				return nil
			}
			err := host.Unload(ctx)
			if err != nil && ctx.Err() == nil {
				r.warnf("could not unload %s: %v", old.Info.Name, err)
			}
			return err
		})
	}
	var backEnds []agent.Model
	for _, host := range model.Hosts {
		backEnds = append(backEnds, host.Model)
	}
	lost := func(i int, err error) {
		r.warnf("going on without %s, whose work the others take: %v", model.Hosts[i].Name, err)
	}
	r.loaded = loaded{model, pool.New(backEnds, r.Parallel, lost)}
	if model.Hosts[0].Load == nil {
		return nil
	}

	r.observer.Loading(model.Info.Name)
	placements := make([]Placement, len(model.Hosts))
	failures := eachHost(model, func(i int, host Host) (err error) {
		placements[i], err = host.Load(ctx)
		return err
	})
	var sound []Placement
	for i, err := range failures {
		if err == nil {
			sound = append(sound, placements[i])
		}
	}
	if sound == nil {
		return errors.Join(failures...)
	}
	for i, err := range failures {
		if err != nil {
			r.loaded.pool.SetDown(i, true)
			lost(i, err)
		}
	}
	return r.notePlacements(model.Info.Name, sound)
}

// revisit takes back the servers that were lost and load the model again, until
// the context ends.
func (r *Run) revisit(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(revisitInterval):
		}
		slots := r.loaded.pool.Slots()
		eachHost(r.loaded.Model, func(i int, host Host) error {
			if slots[i] > 0 || host.Load == nil {
				return nil
			}
			_, err := host.Load(ctx)
			if err == nil {
				r.loaded.pool.SetDown(i, false)
				r.warnf("%s is back", host.Name)
			}
			return err
		})
	}
}

func (r *Run) warnf(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.observer.Warn(fmt.Sprintf(format, args...))
}
