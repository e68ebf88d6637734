package stats

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

// Student returns the mean of one value for each item, its t interval, and the
// two-sided p-value of a mean of zero. On differences it is the paired t-test.
// If the values do not vary it reports false, with the mean alone and a p of 1.
func Student(values []float64) (interval Interval, p float64, ok bool) {
	mean, squares, n := Average(values), 0.0, float64(len(values))
	for _, v := range values {
		squares += (v - mean) * (v - mean)
	}
	if squares <= 1e-24*n*mean*mean || squares < 1e-200 { // only rounding is left
		return Interval{mean, mean, mean}, 1, false
	}
	freedom, spread := n-1, math.Sqrt(squares/(n-1)/n)
	t, half := mean/spread, studentQuantile(freedom)*spread
	return Interval{mean, mean - half, mean + half}, mathext.RegIncBeta(freedom/2, 0.5, freedom/(freedom+t*t)), true
}

// FewestToResample is the number of items below which a bootstrap means little.
const FewestToResample = 8

// Resample returns a statistic of n items, which it names by their places, and
// its bootstrap interval. The percentiles are widened to Student's t, since the
// plain ones are too close together for few items. The seed is fixed.
func Resample(n int, statistic func(items []int) float64) (Interval, bool) {
	items := make([]int, n)
	for i := range items {
		items[i] = i
	}
	whole := statistic(items)
	if n < FewestToResample {
		return Interval{whole, whole, whole}, false
	}
	random, drawn := rand.NewPCG(3, 3), make([]float64, resamples/2)
	for d := range drawn {
		for i := range items {
			items[i] = int((random.Uint64() >> 32) * uint64(n) >> 32)
		}
		drawn[d] = statistic(items)
	}
	slices.Sort(drawn)
	tail := math.Erfc(studentQuantile(float64(n-1))*math.Sqrt(float64(n)/float64(n-1))/math.Sqrt2) / 2
	cut := int(tail * float64(len(drawn)))
	return Interval{whole, min(drawn[cut], whole), max(drawn[len(drawn)-1-cut], whole)}, true
}

// Share returns how much of the items' shifts their effects make up: the sum of
// the effects, each signed by whether it goes the way of its item's shift, over
// the sum of the shifts' sizes. So opposite shifts do not cancel, and an item
// with next to no shift has no ratio of its own to blow up. Some shift must not
// be zero.
func Share(effects, shifts []float64) (Interval, bool) {
	along := make([]float64, len(effects))
	for i := range along {
		along[i] = effects[i] * Sign(shifts[i])
	}
	return Resample(len(shifts), func(items []int) float64 {
		var explained, total float64
		for _, i := range items {
			explained, total = explained+along[i], total+math.Abs(shifts[i])
		}
		if total == 0 {
			return 0
		}
		return explained / total
	})
}

// Sign returns -1, 0 or 1.
func Sign(v float64) float64 {
	if v == 0 {
		return 0
	}
	return math.Copysign(1, v)
}
