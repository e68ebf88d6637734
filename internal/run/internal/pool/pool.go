// Package pool shares the slots of one model's servers among units of work.
//
// A server keeps each slot's last prompt, so an episode that stays on a slot
// pays only for its newest turn. A unit therefore holds a slot from its first
// request to its last, while the next units wait here with their sandboxes
// ready: in the server's own queue they would take turns, and evict each other.
package pool

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/agent"
)

const (
	// cheap is a request so short that its cached prompt is not worth an idle slot.
	cheap = 20 * time.Millisecond
	// longestGrace is the most that a slot stays idle for a command to end.
	longestGrace = 2 * time.Second
)

// A Pool is safe for concurrent use.
type Pool struct {
	lost Lost

	mu      sync.Mutex
	servers []*server
	// waiting holds the tickets that want a slot, in order of issue.
	waiting []*Ticket
	issued  int
	// failure is set when the last server is lost for good.
	failure error
	// outage began when the last server was lost, unless one has answered since.
	outage time.Time
	// requests are those in flight, and generating the time with any.
	requests   int
	since      time.Time
	generating time.Duration
}

type server struct {
	model agent.Model
	tuner
	held int
	down bool
}

// New returns a pool with so many slots on each server. With zero, it finds out.
func New(models []agent.Model, slots int, lost Lost) *Pool {
	p := &Pool{lost: lost}
	for _, model := range models {
		p.servers = append(p.servers, &server{model: model, tuner: newTuner(slots)})
	}
	return p
}

// Slots returns the number in use on each server, which is 0 on one that is down.
func (p *Pool) Slots() (slots []int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.servers {
		if slots = append(slots, s.slots); s.down {
			slots[len(slots)-1] = 0
		}
	}
	return slots
}

// Generating returns the time during which any request was with a server.
func (p *Pool) Generating() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.generating
}

// SetDown gives up a server, or takes it back.
func (p *Pool) SetDown(server int, down bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.servers[server].down = down
	p.grant()
}

// A Ticket is one unit's place in the queue, and its [agent.Model]. Its unit
// makes one request at a time.
type Ticket struct {
	pool   *Pool
	number int
	// granted is signalled when server is set, or the pool has failed.
	granted chan struct{}
	server  *server
	// last is where its prompt may still be cached.
	last  *server
	grace *time.Timer
	// spent is the time of its requests, and queued that of waiting for slots.
	spent, queued time.Duration
}

// Ticket joins the queue. Slots go to tickets in this order, asked for or not.
func (p *Pool) Ticket() *Ticket {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.issued++
	t := &Ticket{pool: p, number: p.issued, granted: make(chan struct{}, 1)}
	p.enqueue(t)
	return t
}

func (p *Pool) enqueue(t *Ticket) {
	if i, found := slices.BinarySearchFunc(p.waiting, t, func(a, b *Ticket) int { return a.number - b.number }); !found {
		p.waiting = slices.Insert(p.waiting, i, t)
	}
	p.grant()
}

// grant hands out the free slots.
func (p *Pool) grant() {
	for len(p.waiting) > 0 {
		t := p.waiting[0]
		if t.server = p.freest(t.last); t.server != nil {
			t.server.held++
		} else if p.failure == nil {
			return
		}
		p.waiting = p.waiting[1:]
		select {
		case t.granted <- struct{}{}:
		default:
		}
	}
}

func (p *Pool) freest(preferred *server) (best *server) {
	for _, s := range p.servers {
		switch free := s.slots - s.held; {
		case s.down || free <= 0:
		case s == preferred:
			return s
		case best == nil || free > best.slots-best.held:
			best = s
		}
	}
	return best
}

// Release gives up the ticket's slot, or its place. It may be called repeatedly.
func (t *Ticket) Release() {
	t.pool.mu.Lock()
	defer t.pool.mu.Unlock()
	t.release()
}

func (t *Ticket) release() {
	p := t.pool
	if t.stopGrace(); t.server != nil {
		t.server.held--
		t.last, t.server = t.server, nil
	}
	p.waiting = slices.DeleteFunc(p.waiting, func(other *Ticket) bool { return other == t })
	p.grant()
}

func (t *Ticket) stopGrace() {
	if t.grace != nil {
		t.grace.Stop()
		t.grace = nil
	}
}

// Queued returns how long the ticket's unit has waited for slots.
func (t *Ticket) Queued() time.Duration { return t.queued }

// Chat implements [agent.Model]. When a server is lost, another is sent the same
// request: the episode goes on from there, and no command is repeated.
func (t *Ticket) Chat(ctx context.Context, req agent.Request) (agent.Reply, error) {
	for moves := 0; ; moves++ {
		s, err := t.begin(ctx)
		if err != nil {
			return agent.Reply{}, err
		}
		started := time.Now()
		reply, err := s.model.Chat(ctx, req)
		if t.end(s, request{started, time.Now(), reply.Busy}, err == nil, reply.Retries); !errors.Is(err, agent.ErrUnavailable) {
			reply.Retries += moves
			return reply, err
		}
		if !t.giveUp(s, err) {
			return agent.Reply{}, err
		} else if moves >= len(t.pool.servers)+mostReturns {
			// Not wrapped: it is this request that is hopeless, and not the run.
			return agent.Reply{}, fmt.Errorf("a server was lost each of the %d times that this request was sent: %s", moves+1, err.Error())
		}
	}
}

// begin waits for a slot.
func (t *Ticket) begin(ctx context.Context) (*server, error) {
	p, asked := t.pool, time.Now()
	defer func() { t.queued += time.Since(asked) }()
	p.mu.Lock()
	defer p.mu.Unlock()
	for t.stopGrace(); t.server == nil || t.server.down || t.server.held > t.server.slots; {
		if t.server != nil {
			t.release()
		}
		if p.failure != nil {
			return nil, p.failure
		}
		if p.enqueue(t); t.server != nil {
			continue
		}
		p.mu.Unlock()
		select {
		case <-t.granted:
		case <-ctx.Done():
		}
		if p.mu.Lock(); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	if p.requests++; p.requests == 1 {
		p.since = time.Now()
	}
	return t.server, nil
}

// end keeps the slot for as long as reading the prompt again might take.
func (t *Ticket) end(s *server, r request, answered bool, retries int) {
	p := t.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.requests--; p.requests == 0 {
		p.generating += time.Since(p.since)
	}
	if answered {
		p.outage = time.Time{}
	}
	if answered && retries == 0 {
		s.observe(r)
	}
	switch t.spent += r.took(); {
	case s.fixed:
	case r.took() < cheap:
		t.release()
	default:
		var timer *time.Timer
		timer = time.AfterFunc(min(t.spent, longestGrace), func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			if t.grace == timer {
				t.release()
			}
		})
		t.grace = timer
	}
	p.grant()
}
