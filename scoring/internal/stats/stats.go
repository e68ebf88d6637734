// Package stats estimates means and their 95% intervals from observations
// that come in fixed groups and share random instances.
package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// z is the normal quantile for a two-sided 95% interval.
const z = 1.959963984540054

// An Observation is one episode's value.
type Observation struct {
	Value float64
	// Task and Cell are fixed by design. Tasks weigh alike, as do the cells of
	// a task, however many observations each has.
	Task, Cell string
	// Chore and Epoch name the instance, which is what was drawn at random.
	Chore string
	Epoch int
}

// An Interval is an estimate and its 95% limits.
type Interval struct{ Mean, Low, High float64 }

// Wilson returns the score interval for a rate seen over n trials.
func Wilson(rate, n float64) Interval {
	centre := (rate + z*z/(2*n)) / (1 + z*z/n)
	half := z * math.Sqrt(rate*(1-rate)/n+z*z/(4*n*n)) / (1 + z*z/n)
	return Interval{rate, min(max(centre-half, 0), rate), max(min(centre+half, 1), rate)}
}

// Rate estimates the mean of values from 0 to 1: a Wilson interval, at the
// number of independent trials that would vary as much as these do. For one
// cell that is its own n. Where the data cannot show how much the episodes of
// an instance agree, each instance counts as one trial.
func Rate(observations []Observation) Interval {
	s := summarise(observations)
	n := s.instances
	if s.variance > 0 && s.repeated {
		n = min(max(s.mean*(1-s.mean)/s.variance, s.instances), s.trials)
	}
	return Wilson(min(max(s.mean, 0), 1), n)
}

// Mean estimates the mean of numbers, by Student's t over instances. Unseen is
// how far from the others a value could be that the sample happened to miss:
// it keeps the interval from having no width when all values are alike. It
// reports false if there are too few instances for an interval.
func Mean(observations []Observation, unseen float64) (Interval, bool) {
	return summarise(observations).student(unseen)
}

// MeanOfPairs is [Mean] for differences, of which errors on either side can
// leave a cell with far fewer than its chore has instances. So few lie closer to
// their own mean than the chore's count allows for: each cell is corrected by
// its own count, and a lone value is measured from the mean of all. Where no
// pair is missing, the two agree.
func MeanOfPairs(observations []Observation, unseen float64) (Interval, bool) {
	s := summarise(observations)
	s.variance = s.varianceByCell
	return s.student(unseen)
}

func (s summary) student(unseen float64) (Interval, bool) {
	if s.freedom == 0 {
		return Interval{s.mean, s.mean, s.mean}, false
	}
	// Bonett and Price's adjustment: one more instance at each extreme.
	shift := unseen / (s.instances + 2)
	half := studentQuantile(s.freedom) * math.Sqrt(s.variance+2*shift*shift)
	return Interval{s.mean, s.mean - half, s.mean + half}, true
}

func studentQuantile(freedom float64) float64 {
	x := mathext.InvRegIncBeta(freedom/2, 0.5, 0.05)
	return math.Sqrt(freedom * (1 - x) / x)
}

type summary struct {
	mean float64
	// variance is that of the mean when each chore's instances are resampled
	// whole. It is the bootstrap's limit, so it needs no random numbers.
	variance float64
	// varianceByCell is the same, corrected as [MeanOfPairs] says.
	varianceByCell float64
	// trials and instances are Kish's effective counts, allowing for weights.
	trials, instances float64
	freedom           float64
	// repeated is set if every chore has at least two instances.
	repeated bool
}

// total accumulates by key, in order of first use, so that sums repeat exactly.
type total[K comparable] struct {
	keys       []K
	sum, count map[K]float64
}

func (t *total[K]) add(key K, value float64) {
	if t.sum == nil {
		t.sum, t.count = map[K]float64{}, map[K]float64{}
	}
	if t.count[key] == 0 {
		t.keys = append(t.keys, key)
	}
	t.sum[key] += value
	t.count[key]++
}

func summarise(observations []Observation) (s summary) {
	type cell struct{ task, cell string }
	type instance struct {
		chore string
		epoch int
	}
	var cells total[cell]
	for _, o := range observations {
		cells.add(cell{o.Task, o.Cell}, o.Value)
	}
	var tasks total[string]
	for _, c := range cells.keys {
		tasks.add(c.task, cells.sum[c]/cells.count[c])
	}
	for _, task := range tasks.keys {
		s.mean += tasks.sum[task] / tasks.count[task]
	}
	s.mean /= float64(len(tasks.keys))

	var weights, residuals, corrected total[instance]
	for _, o := range observations {
		c := cell{o.Task, o.Cell}
		weight := 1 / (float64(len(tasks.keys)) * tasks.count[o.Task] * cells.count[c])
		s.trials += weight * weight
		weights.add(instance{o.Chore, o.Epoch}, weight)
		residuals.add(instance{o.Chore, o.Epoch}, weight*(o.Value-cells.sum[c]/cells.count[c]))
		residual := o.Value - s.mean
		if n := cells.count[c]; n > 1 {
			residual = (o.Value - cells.sum[c]/n) * math.Sqrt(n/(n-1))
		}
		corrected.add(instance{o.Chore, o.Epoch}, weight*residual)
	}
	var chores total[string]
	for _, i := range weights.keys {
		s.instances += weights.sum[i] * weights.sum[i]
		s.varianceByCell += corrected.sum[i] * corrected.sum[i]
		chores.add(i.chore, residuals.sum[i]*residuals.sum[i])
	}
	s.trials, s.instances, s.repeated = 1/s.trials, 1/s.instances, true
	for _, chore := range chores.keys {
		k := chores.count[chore]
		if k < 2 {
			s.repeated = false
			continue
		}
		s.variance += chores.sum[chore] * k / (k - 1)
		s.freedom += k - 1
	}
	if s.variance < 1e-20 { // rounding, where every cell is constant
		s.variance = 0
	}
	return s
}
