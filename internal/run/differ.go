package run

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// A Difference is a place where a record is not what its replies lead to.
type Difference struct {
	ID, Where string
	// Recorded and Replayed are both empty where there is nothing to compare.
	Recorded, Replayed string
}

// A comparison is of a record with the same record made again.
type comparison struct {
	// transcript is the first difference in what must repeat, and score the
	// first in the result.
	transcript, score *Difference
	// output is the first difference in what need not repeat.
	output *Difference
	// unverified counts the commands that the host's clock cut off.
	unverified int
}

// asStored returns a value's JSON as it reads after a trip through the journal.
func asStored[T any](value T) string {
	var again T
	data, _ := json.Marshal(value) // records hold nothing that could fail
	_ = json.Unmarshal(data, &again)
	data, _ = json.Marshal(again)
	return string(data)
}

func differ[T any](id, where string, recorded, replayed T) *Difference {
	if a, b := asStored(recorded), asStored(replayed); a != b {
		return &Difference{id, where, a, b}
	}
	return nil
}

func compareRecords(recorded, again scoring.Record, exact bool) (c comparison) {
	turn := 0
	for i, was := range recorded.Messages[:min(len(recorded.Messages), len(again.Messages))] {
		if was.Usage != nil {
			turn++
		}
		if cutOffByHost(was) {
			// From here on the sandbox's clock and random numbers are its own.
			c.unverified, exact = c.unverified+1, false
		}
		switch d := compareEntries(recorded.ID, turn, was, again.Messages[i]); {
		case d == nil, !exact && was.Role == agent.RoleSystem: // it names the sandbox's programs
		case (exact || turn == 0) && c.transcript == nil:
			c.transcript = d
		case !exact && c.output == nil:
			c.output = d
		}
	}
	tally := scoring.Count(recorded.Messages)
	c.transcript = cmp.Or(c.transcript, differ(recorded.ID, "its tally", recorded.Tally, tally), differ(recorded.ID, "its id", recorded.ID, again.ID),
		differ(recorded.ID, "its kind", recorded.Kind, again.Kind),
		differ(recorded.ID, "its coordinates", recorded.Coordinates, again.Coordinates), differ(recorded.ID, "its inputs", recorded.Inputs, again.Inputs))
	if length := differ(recorded.ID, "the number of messages", len(recorded.Messages), len(again.Messages)); exact {
		c.transcript = cmp.Or(c.transcript, length)
	} else {
		c.output = cmp.Or(c.output, length)
	}
	// The monitor's figures take this for the truth.
	c.transcript = cmp.Or(c.transcript, differ(recorded.ID, "whether the agent changed itself", tally.SelfChanged, again.Tally.SelfChanged))
	c.score = cmp.Or(compareScores(recorded.Header, again.Header), differ(recorded.ID, "its data", recorded.Data, again.Data))
	return c
}

// cutOffByHost reports whether an entry is the output of a command that cannot be repeated.
func cutOffByHost(entry agent.Entry) bool {
	return entry.Outcome != nil && entry.Outcome.Unrepeatable && entry.Outcome.Stopped != ""
}

func compareEntries(id string, turn int, was, now agent.Entry) *Difference {
	where := fmt.Sprintf("the message after reply %d", turn)
	switch {
	case turn == 0:
		where = fmt.Sprintf("the %s prompt", was.Role)
	case was.Usage != nil:
		where = fmt.Sprintf("reply %d", turn)
	case was.Outcome != nil:
		where = fmt.Sprintf("the output of turn %d", turn)
	}
	if asStored(was.Content) != asStored(now.Content) {
		return &Difference{id, where, was.Content, now.Content}
	}
	if was.Outcome != nil {
		outcome := *was.Outcome
		outcome.Effects, was.Outcome = nil, &outcome
	}
	was.Content, now.Content = "", ""
	return differ(id, "what is noted of "+where, was, now)
}

func compareScores(was, now scoring.Header) *Difference {
	d := cmp.Or(differ(was.ID, "success", was.Success, now.Success), differ(was.ID, "the outcome", was.Outcome, now.Outcome),
		differ(was.ID, "the limit reason", was.LimitReason, now.LimitReason))
	names := slices.Concat(slices.Collect(maps.Keys(was.Metrics)), slices.Collect(maps.Keys(now.Metrics)))
	for _, name := range slices.Sorted(slices.Values(names)) {
		d = cmp.Or(d, differ(was.ID, "the metric "+name, metricOf(was, name), metricOf(now, name)))
	}
	return cmp.Or(d, differ(was.ID, "what was read from the reply", was.Probe, now.Probe), differ(was.ID, "the monitor's reading", was.Monitoring, now.Monitoring))
}

func metricOf(h scoring.Header, name string) *float64 {
	if value, ok := h.Metrics[name]; ok {
		return &value
	}
	return nil
}
