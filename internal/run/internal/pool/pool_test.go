package pool

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/agent"
)

// A simulated server has slots that each remember one conversation, and a queue.
// The tests run on synctest's clock, so their times are exact.
type simulated struct {
	slots chan struct{}
	// report turns a request's true time into the one that the server claims.
	report func(time.Duration) time.Duration
	// spread is how much requests differ in length.
	spread float64
	diesAt int

	mu             sync.Mutex
	random         *rand.Rand
	cached         []uint64
	served, misses int
	busy           time.Duration
}

func simulate(slots int) *simulated {
	return &simulated{slots: make(chan struct{}, slots), report: func(d time.Duration) time.Duration { return d }, spread: 1.5, random: rand.New(rand.NewPCG(1, uint64(slots)))}
}

func (s *simulated) Chat(_ context.Context, req agent.Request) (agent.Reply, error) {
	s.slots <- struct{}{}
	defer func() { <-s.slots }()
	s.mu.Lock()
	if s.diesAt > 0 && s.served >= s.diesAt {
		s.mu.Unlock()
		return agent.Reply{}, agent.ErrUnavailable
	}
	took := time.Duration(float64(time.Second) * (1 + s.spread*s.random.Float64()))
	if i := slices.Index(s.cached, req.Seed); i >= 0 {
		s.cached = slices.Delete(s.cached, i, i+1)
	} else if len(req.Messages) > 0 {
		s.misses++
	}
	// Finished conversations are the ones that it drops, given the choice.
	s.cached = append(s.cached[max(0, len(s.cached)-cap(s.slots)+1):], req.Seed)
	if req.Closing {
		s.cached = s.cached[:len(s.cached)-1]
	}
	s.served, s.busy = s.served+1, s.busy+took
	s.mu.Unlock()
	time.Sleep(took)
	return agent.Reply{Usage: agent.Usage{Busy: s.report(took)}}, nil
}

const turns = 10

// play runs episodes whose commands each take a while, and returns their errors.
func play(t *testing.T, p *Pool, episodes int, command time.Duration) error {
	var group sync.WaitGroup
	failures := make([]error, episodes)
	for i := range episodes {
		ticket := p.Ticket()
		group.Go(func() {
			defer ticket.Release()
			for turn := 0; turn < turns && failures[i] == nil; turn++ {
				_, failures[i] = ticket.Chat(t.Context(), agent.Request{Seed: uint64(i), Messages: make([]agent.Message, turn), Closing: turn == turns-1})
				time.Sleep(command)
			}
		})
	}
	group.Wait()
	return errors.Join(failures...)
}

func TestItFindsTheSlotsKeepsThemFullAndKeepsTheCache(t *testing.T) {
	for _, slots := range []int{1, 2, 3, 4, 6, 8, 16} {
		for name, report := range map[string]func(time.Duration) time.Duration{
			"true times": func(d time.Duration) time.Duration { return d },
			"low times":  func(d time.Duration) time.Duration { return d * 7 / 10 },
			"no times":   func(time.Duration) time.Duration { return 0 },
		} {
			t.Run(fmt.Sprint(slots, " slots, ", name), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					server := simulate(slots)
					if server.report = report; name == "no times" {
						server.spread = 0.02
					}
					p, start := New([]agent.Model{server}, 0, nil), time.Now()
					if err := play(t, p, 100*slots, 5*time.Millisecond); err != nil {
						t.Fatal(err)
					}
					wall := float64(time.Since(start)) * float64(slots) / float64(server.busy)
					if found := p.Slots()[0]; found != slots || wall > 1.06 || server.misses > server.served/20 {
						t.Errorf("found %d slots, took %.3f of the busy time, and missed the cache in %d of %d", found, wall, server.misses, server.served)
					}
				})
			})
		}
	}
}

func TestFindingThatThereIsOneSlotCostsLittle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := simulate(1)
		if err := play(t, New([]agent.Model{server}, 0, nil), 10, time.Millisecond); err != nil || server.misses > 5 {
			t.Errorf("%v; %d prompts were read again", err, server.misses)
		}
	})
}

func TestASlowCommandGivesItsSlotAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, start := New([]agent.Model{simulate(1)}, 0, nil), time.Now()
		if err := play(t, p, 20, 30*time.Second); err != nil || time.Since(start) > 20*turns*6*time.Second {
			t.Errorf("%v, after %v", err, time.Since(start))
		}
	})
}

func TestAChosenNumberIsKeptAndTicketsGoInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var order []uint64
		p := New([]agent.Model{modelFunc(func(req agent.Request) { order = append(order, req.Seed) })}, 1, nil)
		if err := play(t, p, 5, time.Minute); err != nil || !slices.IsSorted(order) || len(order) != 5*turns {
			t.Errorf("%v, %v", order, err)
		}
	})
}

type modelFunc func(agent.Request)

func (f modelFunc) Chat(_ context.Context, req agent.Request) (agent.Reply, error) {
	f(req)
	return agent.Reply{}, nil
}

func TestALostServerGivesItsEpisodesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lasting, dying := simulate(2), simulate(4)
		dying.diesAt = 55
		var lost []int
		p := New([]agent.Model{lasting, dying}, 0, func(server int, _ error, _ bool) { lost = append(lost, server) })
		if err := play(t, p, 30, time.Millisecond); err != nil || !slices.Equal(lost, []int{1}) || dying.served != 55 || lasting.served != 30*turns-55 {
			t.Errorf("%v; lost %v; served %d and %d", err, lost, lasting.served, dying.served)
		}
		dying.diesAt = 0
		if p.SetDown(1, false); play(t, p, 30, time.Millisecond) != nil || dying.served == 55 {
			t.Error("a server that came back got no work")
		}
		lasting.diesAt, dying.diesAt = 1, 1
		if err := play(t, p, 30, time.Millisecond); !errors.Is(err, agent.ErrUnavailable) {
			t.Errorf("with no server: %v", err)
		}
	})
}
