package proc

import (
	"math/bits"
	"sync/atomic"
	"time"
)

// A Signal is a Linux signal number.
type Signal int

// The signals that the guest itself sends or treats apart.
const (
	SIGHUP   Signal = 1
	SIGINT   Signal = 2
	SIGABRT  Signal = 6
	SIGKILL  Signal = 9
	SIGPIPE  Signal = 13
	SIGTERM  Signal = 15
	SIGCHLD  Signal = 17
	SIGCONT  Signal = 18
	SIGURG   Signal = 23
	SIGWINCH Signal = 28
)

// harmless are the signals that do nothing unless they are caught.
const harmless = 1<<SIGCHLD | 1<<SIGCONT | 1<<SIGURG | 1<<SIGWINCH

type signals struct {
	pending atomic.Uint64
	arrived chan struct{}
	// The rest belongs to the process's own goroutine.
	ignored  uint64
	handlers map[Signal]func()
	fatal    Signal
	steps    uint
}

// Signal sends the process a signal from 1 to 63.
func (p *Proc) Signal(sig Signal) {
	p.signals.pending.Or(1 << sig)
	select {
	case p.signals.arrived <- struct{}{}:
	default:
	}
}

// Catch has handler called, on the process's own goroutine, in place of a
// signal's default action. A nil handler restores the default.
func (p *Proc) Catch(sig Signal, handler func()) {
	if p.signals.handlers == nil {
		p.signals.handlers = map[Signal]func(){}
	}
	p.signals.ignored &^= 1 << sig
	p.signals.handlers[sig] = handler
}

// Ignore has the process and its future children ignore a signal.
func (p *Proc) Ignore(sig Signal) {
	p.Catch(sig, nil)
	p.signals.ignored |= 1 << sig
}

// deliver acts on the pending signals.
func (p *Proc) deliver() {
	for pending := p.signals.pending.Load(); pending != 0; pending = p.signals.pending.Load() {
		if pending&(1<<SIGKILL) != 0 {
			// It stays pending, so that a deferred call cannot block.
			panic(exit{128 + int(SIGKILL), SIGKILL})
		}
		sig := Signal(bits.TrailingZeros64(pending))
		p.signals.pending.And(^(uint64(1) << sig))
		if handler := p.signals.handlers[sig]; handler != nil {
			handler()
		} else if (p.signals.ignored|harmless)&(1<<sig) == 0 {
			panic(exit{128 + int(sig), sig})
		}
	}
}

// Yield takes signals, and now and then lets other processes run. It is cheap
// enough for an inner loop.
func (p *Proc) Yield() {
	if p.signals.steps++; p.signals.steps%256 == 0 {
		p.System.pause()
	}
	p.deliver()
}

// Await blocks until ready delivers or is closed, taking signals meanwhile.
func (p *Proc) Await(ready <-chan struct{}) {
	p.Flush()
	p.block(ready)
}

func (p *Proc) block(ready <-chan struct{}) {
	for {
		p.deliver()
		select {
		case <-ready:
			p.deliver()
			return
		case <-p.signals.arrived:
		}
	}
}

// Sleep waits on the sandbox's clock.
func (p *Proc) Sleep(d time.Duration) {
	over := make(chan struct{})
	timer := time.AfterFunc(d, func() { close(over) })
	defer timer.Stop()
	p.Await(over)
}
