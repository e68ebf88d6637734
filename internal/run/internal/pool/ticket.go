package pool

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/agent"
)

const (
	// cheap is a request so short that its cached prompt is not worth an idle slot.
	cheap = 20 * time.Millisecond
	// longestGrace is the most that a slot stays idle for a command to end.
	longestGrace = 2 * time.Second
)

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
