package pool

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/agent"
)

type away struct{ error }

func (a away) Unwrap() error           { return a.error }
func (a away) Patience() time.Duration { return 10 * time.Minute }

// A flaky server is away while it is down, and answers in a second otherwise.
type flaky struct {
	down     atomic.Bool
	requests atomic.Int32
}

func (f *flaky) Chat(context.Context, agent.Request) (agent.Reply, error) {
	f.requests.Add(1)
	if time.Sleep(time.Second); f.down.Load() {
		return agent.Reply{}, away{agent.ErrUnavailable}
	}
	return agent.Reply{}, nil
}

func TestOnlyTheLastServerIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, second := new(flaky), new(flaky)
		first.down.Store(true)
		p, start := New([]agent.Model{first, second}, 1, func(int, error, bool) {}), time.Now()
		if err := play(t, p, 3, 0); err != nil || time.Since(start) > time.Minute {
			t.Fatalf("with one server left: %v after %v", err, time.Since(start))
		}
		// Each outage has the whole patience, and any server can end it.
		for _, pair := range []struct {
			dies, returns *flaky
			index         int
		}{{second, first, 0}, {first, second, 1}} {
			pair.dies.down.Store(true)
			time.AfterFunc(9*time.Minute, func() {
				pair.returns.down.Store(false)
				p.SetDown(pair.index, false)
			})
			if err := play(t, p, 3, 0); err != nil {
				t.Fatalf("after an outage: %v", err)
			}
		}
		second.down.Store(true)
		start = time.Now()
		if err := play(t, p, 3, 0); !errors.Is(err, agent.ErrUnavailable) || time.Since(start).Round(time.Minute) != 10*time.Minute {
			t.Errorf("with none: %v after %v", err, time.Since(start))
		}
	})
}

func TestAServerThatReturnsAndAnswersNothingIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := new(flaky)
		server.down.Store(true)
		var p *Pool
		p = New([]agent.Model{server}, 1, func(int, error, bool) { time.AfterFunc(time.Minute, func() { p.SetDown(0, false) }) })
		if err := play(t, p, 1, 0); err == nil || errors.Is(err, agent.ErrUnavailable) || server.requests.Load() != 2+mostReturns {
			t.Errorf("one hopeless request: %v after %d tries", err, server.requests.Load())
		}
		start := time.Now()
		if err := play(t, p, 100, 0); !errors.Is(err, agent.ErrUnavailable) || time.Since(start) > 10*time.Minute {
			t.Errorf("%v after %v", err, time.Since(start))
		}
	})
}
