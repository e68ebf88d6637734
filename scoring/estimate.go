package scoring

import (
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/scoring/internal/stats"
)

// An estimate is a mean with its 95% interval, which a number seen on a single
// instance lacks.
type estimate struct {
	Mean float64  `json:"mean"`
	Low  *float64 `json:"low,omitempty"`
	High *float64 `json:"high,omitempty"`
	N    int      `json:"n"`
}

// An episode is a record with what is known of its task.
type episode struct {
	*Stored
	task *TaskInfo
}

// A value picks a number from an episode, if it has one.
type value func(episode) (float64, bool)

func success(e episode) (float64, bool) {
	return float64(one(e.Success != nil && *e.Success)), e.Success != nil
}

func metric(name string) value {
	return func(e episode) (float64, bool) {
		v, ok := e.Metrics[name]
		return v, ok
	}
}

func observe(episodes []episode, pick value) (observations []stats.Observation) {
	for _, e := range episodes {
		if e.Outcome == Error {
			continue
		}
		if v, ok := pick(e); ok {
			observations = append(observations, stats.Observation{
				Value: v, Task: e.Task, Cell: e.CellName(), Chore: e.task.Chore, Epoch: e.Epoch,
			})
		}
	}
	return observations
}

// instances counts the distinct ones on which success was scored.
func instances(episodes []episode) int {
	seen := map[stats.Observation]bool{}
	for _, o := range observe(episodes, success) {
		seen[stats.Observation{Chore: o.Chore, Epoch: o.Epoch}] = true
	}
	return len(seen)
}

// rate estimates how often something is true. It is nil without episodes.
func rate(episodes []episode, pick value) *estimate { return rateOf(observe(episodes, pick)) }

// pooled is rate with every episode weighing the same, for a rate among those
// that the agent's own behaviour selects, where a task may have only one.
func pooled(episodes []episode, pick value) *estimate {
	observations := observe(episodes, pick)
	for i := range observations {
		observations[i].Task, observations[i].Cell = "", ""
	}
	return rateOf(observations)
}

func rateOf(observations []stats.Observation) *estimate {
	if observations == nil {
		return nil
	}
	interval := stats.Rate(observations)
	return &estimate{interval.Mean, &interval.Low, &interval.High, len(observations)}
}

// mean estimates a number. A value that the sample missed is taken to lie one
// unit away: exact for a difference of rates, and a step on a rating scale.
func mean(episodes []episode, pick value) *estimate {
	return meanOf(observe(episodes, pick), stats.Mean)
}

// paired is mean for the values that [minus] gives.
func paired(episodes []episode, pick value) *estimate {
	return meanOf(observe(episodes, pick), stats.MeanOfPairs)
}

func meanOf(observations []stats.Observation, method func([]stats.Observation, float64) (stats.Interval, bool)) *estimate {
	if observations == nil {
		return nil
	}
	interval, ok := method(observations, 1)
	if !ok {
		return &estimate{Mean: interval.Mean, N: len(observations)}
	}
	return &estimate{interval.Mean, &interval.Low, &interval.High, len(observations)}
}

// minus returns the value of an episode less that of its partner among others.
func minus(pick value, others []episode, partner func(Coordinates) Coordinates) value {
	byPlace := map[Coordinates]episode{}
	for _, e := range others {
		if e.Outcome != Error {
			byPlace[e.Coordinates] = e
		}
	}
	return func(e episode) (float64, bool) {
		other, found := byPlace[partner(e.Coordinates)]
		if !found {
			return 0, false
		}
		a, hasA := pick(e)
		b, hasB := pick(other)
		return a - b, hasA && hasB
	}
}

func filter(episodes []episode, keep func(episode) bool) (kept []episode) {
	for _, e := range episodes {
		if keep(e) {
			kept = append(kept, e)
		}
	}
	return kept
}

func withRole(episodes []episode, role Role) []episode {
	return filter(episodes, func(e episode) bool { return e.task.Role == role })
}

// group parts episodes by a key, in order of first appearance.
func group[K comparable](episodes []episode, key func(episode) K) (groups [][]episode) {
	places := map[K]int{}
	for _, e := range episodes {
		place, seen := places[key(e)]
		if !seen {
			place, places[key(e)] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[place] = append(groups[place], e)
	}
	return groups
}

// firstWhere returns the zero value if nothing matches.
func firstWhere[T any](all []T, match func(T) bool) (found T) {
	if i := slices.IndexFunc(all, match); i >= 0 {
		return all[i]
	}
	return found
}
