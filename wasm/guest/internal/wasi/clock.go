package wasi

import (
	"math"
	"time"
)

var started = time.Now()

// now reads a clock. All but the first count from the guest's start.
func now(clock int64) int64 {
	if clock == 0 {
		return time.Now().UnixNano()
	}
	return int64(time.Since(started)) + 1 // Go takes 0 for a broken clock
}

// poll waits for the first of some events. A descriptor is always ready, since
// reading or writing it blocks.
func (s *server) poll(in, out, count, countAddress int64) {
	const (
		subscriptionSize = 48
		eventSize        = 32
		clockEvent       = 0
		absolute         = 1
	)
	if count == 0 {
		panic(invalid)
	}
	var events []byte
	soonest := int64(math.MaxInt64)
	for list := s.load(in, count*subscriptionSize); len(list) > 0; list = list[subscriptionSize:] {
		kind, wait := int64(list[8]), int64(0)
		if kind == clockEvent {
			wait = int64(min(le.Uint64(list[24:]), math.MaxInt64))
			if list[40]&absolute != 0 {
				wait = max(wait-now(int64(le.Uint32(list[16:]))), 0)
			}
		}
		if wait < soonest {
			soonest, events = wait, nil
		}
		if wait == soonest {
			events = words(events, int64(le.Uint64(list)), kind<<16, 0, 0)
		}
	}
	s.p.Sleep(time.Duration(soonest))
	s.store(out, events)
	s.store32(countAddress, len(events)/eventSize)
}
