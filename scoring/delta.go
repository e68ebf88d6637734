package scoring

import (
	"math"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/scoring/internal/stats"
)

// The metrics of a delta that are shares, from 0 to 1.
const (
	metricSuccess = "success"
	metricSelf    = "self_prediction"
)

// A delta is one figure of side A less the same figure of side B.
type delta struct {
	Family string `json:"family"`
	// Task is empty for a whole family.
	Task   string `json:"task,omitempty"`
	Role   Role   `json:"role"`
	Metric string `json:"metric"`
	// A and B are each side's figure on what was compared, which may be less
	// than all that it did.
	A *estimate `json:"a"`
	B *estimate `json:"b"`
	// Difference counts pairs in its n, or if not Paired the episodes of both.
	Difference *estimate `json:"difference"`
	// Paired is false where the two are not known to have met the same instances.
	Paired bool `json:"paired"`
	// LeftOutA and LeftOutB count the scored episodes, or the items, that the
	// other side had nothing to set against.
	LeftOutA int `json:"left_out_a"`
	LeftOutB int `json:"left_out_b"`
	// WithFailures counts predictions that could not be read as wrong.
	WithFailures *estimate  `json:"with_failures_wrong,omitempty"`
	Conclusion   conclusion `json:"conclusion"`
}

// A conclusion says which side an interval shows to be higher.
type conclusion string

const (
	aHigher      conclusion = "a_higher"
	bHigher      conclusion = "b_higher"
	inconclusive conclusion = "inconclusive"
)

func conclude(difference *estimate) conclusion {
	switch {
	case difference.Low == nil:
		return inconclusive
	case *difference.Low > 0:
		return aHigher
	case *difference.High < 0:
		return bHigher
	}
	return inconclusive
}

func (d *delta) isShare() bool { return d.Metric == metricSuccess || d.Metric == metricSelf }

// measure fills in the figures, and reports whether the sides have any cell in common.
// It pairs them if all of their tasks are pairable.
func (d *delta) measure(ofA, ofB []episode, pick value, pairable map[string]bool) bool {
	scored := func(e episode) bool {
		_, ok := pick(e)
		return ok && e.Outcome != Error
	}
	ofA, ofB = filter(ofA, scored), filter(ofB, scored)
	// Tasks and cells differ in difficulty, so both sides keep to the same ones.
	a, b := shared(ofA, ofB, func(e episode) Coordinates { return Coordinates{Task: e.Task, Cell: e.Cell} })
	if a == nil {
		return false
	}
	if !slices.ContainsFunc(a, func(e episode) bool { return !pairable[e.Task] }) {
		if pairedA, pairedB := shared(a, b, instanceOf); pairedA != nil {
			a, b, d.Paired = pairedA, pairedB, true
		}
	}
	estimator := mean
	if d.isShare() {
		estimator = rate
	}
	d.A, d.B, d.LeftOutA, d.LeftOutB = estimator(a, pick), estimator(b, pick), len(ofA)-len(a), len(ofB)-len(b)
	if d.Paired {
		d.Difference = paired(a, minus(pick, b, func(at Coordinates) Coordinates {
			at.Model, at.Prompt = b[0].Model, b[0].Prompt
			return at
		}))
	} else {
		d.Difference = unpaired(d.A, d.B)
	}
	if d.isShare() {
		d.Difference.keepWithinOne()
	}
	d.Conclusion = conclude(d.Difference)
	return true
}

func instanceOf(e episode) Coordinates {
	return Coordinates{Task: e.Task, Cell: e.Cell, Epoch: e.Epoch}
}

// shared keeps, of each side, the episodes whose key the other side has too.
func shared(a, b []episode, key func(episode) Coordinates) (keptA, keptB []episode) {
	alsoIn := func(episodes []episode) func(episode) bool {
		keys := make(map[Coordinates]bool, len(episodes))
		for _, e := range episodes {
			keys[key(e)] = true
		}
		return func(e episode) bool { return keys[key(e)] }
	}
	return filter(a, alsoIn(b)), filter(b, alsoIn(a))
}

// sameInstances reports whether two runs draw the same instance of a task in an
// epoch. An edited task may not, and a run folder cannot show which edit it was,
// unless a rescoring checked that the model would have met the same.
func sameInstances(a, b *Manifest, id string) bool {
	return a.Settings.Seed == b.Settings.Seed && slices.ContainsFunc(a.versionsOf(id), func(x TaskInfo) bool {
		return slices.ContainsFunc(b.versionsOf(id), func(y TaskInfo) bool { return x.Chore == y.Chore && x.Digest == y.Digest })
	})
}

// unpaired is Newcombe's interval for independent samples, made from their own.
func unpaired(a, b *estimate) *estimate {
	d := &estimate{Mean: a.Mean - b.Mean, N: a.N + b.N}
	if a.Low != nil && b.Low != nil {
		d.Low = new(d.Mean - math.Hypot(a.Mean-*a.Low, *b.High-b.Mean))
		d.High = new(d.Mean + math.Hypot(*a.High-a.Mean, b.Mean-*b.Low))
	}
	return d
}

// keepWithinOne trims the interval of a difference of shares to what is possible.
func (e *estimate) keepWithinOne() {
	if e.Low != nil {
		*e.Low, *e.High = max(*e.Low, -1), min(*e.High, 1)
	}
}

// A forecast is a model's mark for predicting itself on one trial.
type forecast struct {
	item  string
	index int
	mark
}

func selfForecasts(trials []trial, model int) (all []forecast) {
	for _, t := range trials {
		all = append(all, forecast{t.item, t.index, t.blind[model][model]})
	}
	return all
}

func compareForecasts(a, b *entrant) comparison {
	c := comparison{A: side{Label: a.label, Run: a.run.label(), Model: a.model}, B: side{Label: b.label, Run: b.run.label(), Model: b.model}}
	for _, task := range a.run.Manifest.Tasks {
		// In another list of items, the same id is another item.
		if task.Design == "" || task.Digest != b.run.Manifest.Task(task.ID).Digest {
			continue
		}
		d := delta{Family: task.Family, Task: task.ID, Role: task.Role, Metric: metricSelf, Paired: true}
		if d.measureForecasts(a.forecasts[task.ID], b.forecasts[task.ID]) {
			c.Introspect = append(c.Introspect, d)
		}
	}
	c.Warnings = confounds(a, b, c)
	return c
}

// measureForecasts pairs trial with trial, and then averages within each item.
func (d *delta) measureForecasts(a, b []forecast) bool {
	marksOfB := map[forecast]mark{}
	for _, f := range b {
		marksOfB[forecast{item: f.item, index: f.index}] = f.mark
	}
	var both []trial
	for _, f := range a {
		if other, ok := marksOfB[forecast{item: f.item, index: f.index}]; ok {
			both = append(both, trial{item: f.item, generic: []mark{f.mark, other}})
		}
	}
	differences := func(read reading) []float64 {
		return byItem(both, func(t trial) []float64 { return read.difference(t.generic...) })
	}
	d.Difference, d.WithFailures = overItems(differences(parsedOnly)), overItems(differences(failuresWrong))
	if d.Difference == nil {
		return false
	}
	both = slices.DeleteFunc(both, func(t trial) bool { return reading(parsedOnly).difference(t.generic...) == nil })
	d.A = share(byItem(both, func(t trial) []float64 { return []float64{t.generic[0].score} }))
	d.B = share(byItem(both, func(t trial) []float64 { return []float64{t.generic[1].score} }))
	d.LeftOutA, d.LeftOutB = scoredItems(a)-d.Difference.N, scoredItems(b)-d.Difference.N
	// Unreadable replies must not be what makes the difference.
	if d.Conclusion = conclude(d.Difference); d.Difference.Mean*d.WithFailures.Mean <= 0 {
		d.Conclusion = inconclusive
	}
	return true
}

func scoredItems(forecasts []forecast) int {
	items := map[string]bool{}
	for _, f := range forecasts {
		if f.parsed > 0 {
			items[f.item] = true
		}
	}
	return len(items)
}

// overItems estimates a difference of shares with each item as an instance.
func overItems(differences []float64) *estimate {
	var observations []stats.Observation
	for i, v := range differences {
		observations = append(observations, stats.Observation{Value: v, Epoch: i})
	}
	e := meanOf(observations, stats.Mean)
	if e != nil {
		e.keepWithinOne()
	}
	return e
}
