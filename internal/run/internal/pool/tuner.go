package pool

import (
	"math"
	"time"
)

const (
	mostSlots = 64
	// filled is the share of the slots that must be at work for more to be tried.
	filled = 0.85
)

// A request is one that a server has answered. It says that it was busy for
// part of that time; the rest went on its queue and on the network.
type request struct {
	start, end time.Time
	busy       time.Duration
}

func (r request) took() time.Duration { return r.end.Sub(r.start) }

// timed reports whether the server's own time can be relied on.
func (r request) timed() bool { return r.busy >= cheap && r.busy <= r.took() }

// A tuner finds how many requests a server works on at once, which Ollama does
// not report. It sends none of its own: it doubles the run's until some queue.
type tuner struct {
	slots int
	// fixed is set if the user chose the number, and settled once it is known.
	fixed, settled bool
	// trial holds the requests that ended since the number last changed.
	trial []request
	since time.Time
	// stretch is the time that a request takes alone, for each unit of busy time.
	stretch float64
}

func newTuner(slots int) tuner {
	return tuner{slots: max(slots, 1), fixed: slots > 0, settled: slots > 0}
}

func (t *tuner) observe(r request) {
	if t.settled {
		return
	}
	if t.trial = append(t.trial, r); t.since.IsZero() {
		t.since = r.start
	}
	// Most servers have one slot, and each request of the trial loses its cached prompt there.
	if t.slots == 2 && mostAtOnce(t.trial) == 1 && turnsTaken(t.trial) >= 2 {
		t.slots, t.settled, t.trial = 1, true, nil
		return
	}
	// Requests that are still under way are unknown, so the period that is judged
	// ends before the longest of them is likely to have begun.
	until, done := r.end, 0
	var took, busy float64
	for _, other := range t.trial {
		if begun := r.end.Add(-other.took()); t.slots > 1 && begun.Before(until) {
			until = begun
		}
		// A server that reports no times is judged by latency alone.
		took, busy = took+float64(other.took()), busy+float64(max(other.busy, 1))
	}
	for _, other := range t.trial {
		if !other.end.After(until) {
			done++
		}
	}
	if done < 2*t.slots+2 || !until.After(t.since) {
		return
	}
	if t.slots == 1 {
		t.stretch = took / busy
	}
	present := t.meanAtOnce(until, request.took)
	working := max(float64(mostAtOnce(t.trial)), t.meanAtOnce(until, func(r request) time.Duration {
		return min(r.took(), time.Duration(t.stretch*float64(max(r.busy, 1))))
	}))
	switch {
	case working >= filled*float64(t.slots):
		t.slots *= 2
		t.settled = t.slots >= mostSlots
	case working < filled*present:
		t.slots, t.settled = max(1, int(math.Round(working))), true
	default: // the run had too little work to tell
	}
	t.trial, t.since = nil, r.end
}

// meanAtOnce returns the mean number of requests that were in the last part of
// their time, of the given length.
func (t *tuner) meanAtOnce(until time.Time, length func(request) time.Duration) float64 {
	period, total := until.Sub(t.since), time.Duration(0)
	for _, r := range t.trial {
		end := r.end.Sub(t.since)
		total += max(0, min(end, period)-max(end-length(r), 0))
	}
	return float64(total) / float64(period)
}

// mostAtOnce counts the requests that were surely computed at the same moment. It
// sees slots that the mean misses, where one request's prompt holds up the others.
func mostAtOnce(requests []request) (most int) {
	// A reply arrives a little after it is done, so only the middle of its time is sure.
	middle := func(r request) (from, to time.Time) { return r.end.Add(-r.busy * 4 / 5), r.end.Add(-r.busy / 5) }
	for _, r := range requests {
		moment, _ := middle(r)
		count := 0
		for _, other := range requests {
			if from, to := middle(other); other.timed() && !moment.Before(from) && moment.Before(to) {
				count++
			}
		}
		most = max(most, count)
	}
	return most
}

// turnsTaken counts the requests that waited through most of the one before, and
// began only when that ended.
func turnsTaken(requests []request) (turns int) {
	for i, r := range requests[1:] {
		before := requests[i]
		if r.timed() && before.timed() && r.start.Before(before.end.Add(-before.busy/2)) && r.end.Sub(before.end) >= r.busy*9/10 && r.took()-r.busy >= before.busy/2 {
			turns++
		}
	}
	return turns
}
