// Package pool shares the slots of one model's servers among units of work.
//
// A server keeps each slot's last prompt, so an episode that stays on a slot
// pays only for its newest turn. A unit therefore holds a slot from its first
// request to its last, while the next units wait here with their sandboxes
// ready: in the server's own queue they would take turns, and evict each other.
package pool

import (
	"slices"
	"sync"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/agent"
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
