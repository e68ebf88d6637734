package pool

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// mostReturns bounds how often one request is sent to a server that has come
// back, since the request may be what brings it down.
const mostReturns = 3

// Lost hears of a server that is given up while the work goes on: on the others,
// or, if it was the last, once [Pool.SetDown] takes one back.
type Lost func(server int, err error, last bool)

type patient interface {
	error
	Patience() time.Duration
}

// Patience returns how long a server that failed with err is worth waiting for.
func Patience(err error) time.Duration {
	if outage, ok := errors.AsType[patient](err); ok {
		return outage.Patience()
	}
	return 0
}

func (p *Pool) anyUp() bool {
	return slices.ContainsFunc(p.servers, func(s *server) bool { return !s.down })
}

// giveUp marks a server as down, and reports whether there is hope of another.
func (t *Ticket) giveUp(s *server, err error) bool {
	p := t.pool
	p.mu.Lock()
	news := !s.down
	s.down = true
	last := !p.anyUp()
	if news && last {
		p.await(err)
	}
	hope := p.failure == nil
	t.release()
	p.mu.Unlock()
	if news && hope {
		p.lost(slices.Index(p.servers, s), err, last)
	}
	return hope
}

// await fails the pool unless a server is taken back in time. One that comes back
// and answers nothing earns no more time.
func (p *Pool) await(err error) {
	if p.outage.IsZero() {
		p.outage = time.Now()
	}
	began, patience := p.outage, Patience(err)
	left := patience - time.Since(began)
	if left <= 0 {
		p.failure = err
		return
	}
	time.AfterFunc(left, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.outage.Equal(began) && !p.anyUp() && p.failure == nil {
			p.failure = fmt.Errorf("after waiting %v: %w", patience, err)
			p.grant()
		}
	})
}
