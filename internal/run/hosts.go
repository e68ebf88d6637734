package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/run/internal/pool"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// revisitInterval is how often a server that was lost to err is tried again.
func revisitInterval(err error) time.Duration { return cmp.Or(pool.Patience(err)/60, time.Minute) }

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
	// leave ends the attempts to take lost servers back.
	leave func()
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
	if r.loaded.Model != nil {
		r.loaded.leave()
	}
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
	var revisiting sync.WaitGroup
	whileLoaded, cancel := context.WithCancel(ctx)
	lost := func(i int, err error, last bool) {
		if last {
			r.warnOfWait(err)
		} else {
			r.warnf("going on without %s, whose work the others take: %v", model.Hosts[i].Name, err)
		}
		revisiting.Go(func() { r.revisit(whileLoaded, i, revisitInterval(err)) })
	}
	r.loaded = loaded{model, pool.New(backEnds, r.Parallel, lost), func() {
		cancel()
		revisiting.Wait()
	}}
	if model.Hosts[0].Load == nil {
		return nil
	}

	r.observer.Loading(model.Info.Name)
	sound, failures := r.loadOnAny(ctx, model)
	if sound == nil || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), errors.Join(failures...))
	}
	for i, err := range failures {
		if err != nil {
			r.loaded.pool.SetDown(i, true)
			lost(i, err, false)
		}
	}
	return r.notePlacements(model.Info.Name, sound)
}

// loadOnAny loads a model on all its hosts, and waits for one if all are away.
func (r *Run) loadOnAny(ctx context.Context, model *Model) (sound []Placement, failures []error) {
	for started, warned := time.Now(), false; ; warned = true {
		placements := make([]Placement, len(model.Hosts))
		failures = eachHost(model, func(i int, host Host) (err error) {
			placements[i], err = host.Load(ctx)
			return err
		})
		for i, err := range failures {
			if err == nil {
				sound = append(sound, placements[i])
			}
		}
		err := errors.Join(failures...)
		if sound != nil || time.Since(started) >= pool.Patience(err) {
			return sound, failures
		} else if !warned {
			r.warnOfWait(err)
		}
		if !pause(ctx, revisitInterval(err)) {
			return nil, failures
		}
	}
}

// revisit takes a lost server back once it loads the model again.
func (r *Run) revisit(ctx context.Context, i int, interval time.Duration) {
	for host, warned := r.loaded.Hosts[i], false; host.Load != nil && pause(ctx, interval); {
		switch _, err := host.Load(ctx); {
		case err == nil:
			r.warnf("%s is back", host.Name)
			r.loaded.pool.SetDown(i, false)
			return
		case pool.Patience(err) == 0 && !warned && ctx.Err() == nil:
			r.warnf("%s is still of no use: %v", host.Name, err)
			warned = true
		}
	}
}

// pause reports whether the context outlasted it.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}

func (r *Run) warnOfWait(err error) {
	r.warnf("waiting up to %v for a server to come back: %v", pool.Patience(err), err)
}

func (r *Run) warnf(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.observer.Warn(fmt.Sprintf(format, args...))
}
