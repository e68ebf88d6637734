package run

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/run/internal/pool"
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

// A unit makes one record, with the model that its ticket gives it a turn at.
// With an error, the record is of that error.
type unit func(context.Context, *pool.Ticket) (scoring.Record, error)

// A stage is the work that one model does while it is loaded.
type stage struct {
	kind  scoring.Kind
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

func (r *Run) runStages(ctx context.Context, stages []stage) error {
	total := countUnits(stages)
	if total == 0 {
		return nil
	}
	r.mu.Lock() // a lost server may come back at any time
	r.observer.Begin(string(stages[0].kind)+"s", total)
	r.mu.Unlock()
	for _, s := range stages {
		if len(s.units) == 0 {
			continue
		}
		if err := r.load(ctx, s.model); err != nil {
			return err
		}
		timing := scoring.StageTiming{Model: s.model.Info.Name, Kind: s.kind}
		started, before := time.Now(), r.loaded.pool.Generating()
		err := r.runUnits(ctx, s.units, &timing)
		timing.Seconds, timing.Slots = rounded(time.Since(started).Seconds()), r.loaded.pool.Slots()
		r.timing.Stages = append(r.timing.Stages, timing)
		if r.timing.Generating += (r.loaded.pool.Generating() - before).Seconds(); err != nil {
			return err
		}
	}
	return nil
}

func rounded(seconds float64) float64 { return math.Round(seconds*1000) / 1000 }

// room is the number of units that may be under way: one for each slot, and a
// few that start or score their sandboxes meanwhile.
func (r *Run) room() (units int) {
	for _, slots := range r.loaded.pool.Slots() {
		units += slots
	}
	if r.Parallel == 1 && units == 1 {
		return 1 // whoever asks for that wants each record saved before the next begins
	}
	return units + min(runtime.GOMAXPROCS(0), 4)
}

func (r *Run) runUnits(parent context.Context, units []unit, timing *scoring.StageTiming) error {
	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)

	// The room grows as slots are found, which no unit has to end for.
	recheck := time.NewTicker(50 * time.Millisecond)
	defer recheck.Stop()
	ended, errorsInARow := make(chan struct{}), 0
	for running := 0; ; {
		for ; len(units) > 0 && ctx.Err() == nil && running < r.room(); running++ {
			do, ticket := units[0], r.loaded.pool.Ticket()
			units = units[1:]
			go func() {
				if err := r.runUnit(ctx, do, ticket, timing, &errorsInARow); err != nil {
					stop(err)
				}
				ended <- struct{}{}
			}()
		}
		if running == 0 {
			return context.Cause(ctx)
		}
		select {
		case <-ended:
			running--
		case <-recheck.C:
		}
	}
}

// runUnit makes and saves one record. An error ends the run.
func (r *Run) runUnit(ctx context.Context, do unit, ticket *pool.Ticket, timing *scoring.StageTiming, errorsInARow *int) error {
	started := time.Now()
	record, failure := do(ctx, ticket)
	ticket.Release()
	record.Started, record.Seconds = started.UTC().Truncate(time.Millisecond), rounded((time.Since(started) - ticket.Queued()).Seconds())
	r.mu.Lock()
	defer r.mu.Unlock()
	if failure != nil && (ctx.Err() != nil || r.stopping) {
		return nil // interrupted, so it is neither done nor an error
	}
	if err := r.journal.append(record); err != nil {
		return err
	}
	r.observer.Recorded(record)
	r.timing.Busy += record.Tally.Busy.Seconds()
	switch {
	case failure == nil:
		*errorsInARow = 0
		timing.Records++
	case errors.Is(failure, agent.ErrUnavailable):
		r.stopping = true
		return failure
	case !userinput.Is(failure): // one task's mistake spoils no other
		if *errorsInARow++; *errorsInARow >= mostErrors {
			r.stopping = true
			return fmt.Errorf("stopped after %d errors in a row, the last being: %w", *errorsInARow, failure)
		}
	}
	return nil
}
