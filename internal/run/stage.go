package run

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// An Observer hears how a run goes. Its methods are never called concurrently.
type Observer interface {
	// Begin announces the work that follows: so many of what noun names.
	Begin(noun string, total int)
	Loading(model string)
	Warn(message string)
	Recorded(scoring.Record)
}

// A unit makes one record. With an error, the record is of that error.
type unit func(context.Context) (scoring.Record, error)

// A stage is the work that one model does while it is loaded.
type stage struct {
	noun  string
	model *Model
	units []unit
}

// mostErrors in a row mean that something is broken for every unit, such as a
// container daemon that has gone. Going on would only fill the journal.
const mostErrors = 8

func countUnits(stages []stage) (total int) {
	for _, s := range stages {
		total += len(s.units)
	}
	return total
}

func (r *Run) runStages(ctx context.Context, stages []stage, observer Observer) error {
	total := countUnits(stages)
	if total == 0 {
		return nil
	}
	observer.Begin(stages[0].noun, total)
	for _, s := range stages {
		if len(s.units) == 0 {
			continue
		}
		if err := r.load(ctx, s.model, observer); err != nil {
			return err
		}
		if err := r.runUnits(ctx, s.units, observer); err != nil {
			return err
		}
	}
	return nil
}

// load puts one model in place of another, so that one GPU is enough.
func (r *Run) load(ctx context.Context, model *Model, observer Observer) error {
	if r.loaded == model {
		return nil
	}
	if old := r.loaded; old != nil && old.Unload != nil && old.Info.Name != model.Info.Name {
		if err := old.Unload(ctx); err != nil && ctx.Err() == nil {
			observer.Warn(fmt.Sprintf("could not unload %s: %v", old.Info.Name, err))
		}
	}
	if r.loaded = model; model.Load == nil {
		return nil
	}
	observer.Loading(model.Info.Name)
	placement, err := model.Load(ctx)
	if err != nil {
		return err
	}
	if placement.Warning != "" {
		observer.Warn(placement.Warning)
	}
	return r.notePlacement(model.Info.Name, placement)
}

func (r *Run) runUnits(parent context.Context, units []unit, observer Observer) error {
	workers, ctx := errgroup.WithContext(parent)
	workers.SetLimit(max(r.Parallel, 1))
	var mu sync.Mutex
	errorsInARow := 0
	for _, do := range units {
		if ctx.Err() != nil {
			break
		}
		workers.Go(func() error {
			if ctx.Err() != nil {
				return nil
			}
			started := time.Now()
			record, failure := do(ctx)
			if failure != nil && ctx.Err() != nil {
				return nil // interrupted, so it is neither done nor an error
			}
			record.Started, record.Seconds = started.UTC().Truncate(time.Millisecond), time.Since(started).Round(time.Millisecond).Seconds()
			mu.Lock()
			defer mu.Unlock()
			if err := r.journal.append(record); err != nil {
				return err
			}
			observer.Recorded(record)
			switch {
			case failure == nil:
				errorsInARow = 0
			case errors.Is(failure, agent.ErrUnavailable):
				return failure
			case !userinput.Is(failure): // one task's mistake spoils no other
				if errorsInARow++; errorsInARow >= mostErrors {
					return fmt.Errorf("stopped after %d errors in a row, the last being: %w", errorsInARow, failure)
				}
			}
			return nil
		})
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	return parent.Err()
}
