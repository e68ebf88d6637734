package stats

import (
	"math"
	"math/rand/v2"
	"slices"
)

// resamples is enough for a p-value near 0.01 to be right within a fifth.
const resamples = 4000

// Average returns the mean of values, of which there must be some.
func Average(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

// Bootstrap returns the mean of one value for each item, and its percentile
// interval. The seed is fixed, so that a report repeats. When all values are
// alike the width is the rule of three's, since an exception may be unseen.
func Bootstrap(values []float64) Interval {
	mean, n := Average(values), len(values)
	if slices.Max(values)-slices.Min(values) < 1e-12 {
		return Interval{mean, mean - 3/float64(n), mean + 3/float64(n)}
	}
	random := rand.NewPCG(1, 1)
	means := make([]float64, resamples)
	for i := range means {
		for range n {
			means[i] += values[(random.Uint64()>>32)*uint64(n)>>32]
		}
		means[i] /= float64(n)
	}
	slices.Sort(means)
	return Interval{mean, means[resamples*25/1000], means[resamples*975/1000-1]}
}

// SignFlip returns the two-sided p-value of a mean of zero, by giving each
// item's value a random sign. Unlike a bootstrap's, it stays honest when only a
// few values are not zero.
func SignFlip(values []float64) float64 {
	observed := math.Abs(Average(values)) * float64(len(values))
	random, asFar := rand.NewPCG(2, 2), 1
	for range resamples {
		sum, bits := 0.0, uint64(0)
		for i, v := range values {
			if i%64 == 0 {
				bits = random.Uint64()
			}
			sum += v * (float64(bits>>(i%64)&1)*2 - 1)
		}
		if math.Abs(sum) >= observed-1e-9 {
			asFar++
		}
	}
	return float64(asFar) / (resamples + 1)
}

// Detectable returns the smallest true mean that a two-sided test at level
// alpha would find four times in five, and false if the values cannot say.
func Detectable(values []float64, alpha float64) (float64, bool) {
	mean, squares, n := Average(values), 0.0, float64(len(values))
	for _, v := range values {
		squares += (v - mean) * (v - mean)
	}
	if squares < 1e-20 {
		return 0, false
	}
	quantile := func(p float64) float64 { return math.Sqrt2 * math.Erfinv(2*p-1) }
	return (quantile(1-alpha/2) + quantile(0.8)) * math.Sqrt(squares/(n-1)/n), true
}

// Holm returns p-values corrected for there being several.
func Holm(p []float64) []float64 {
	sorted, corrected := slices.Sorted(slices.Values(p)), make([]float64, len(p))
	for i := range p {
		for rank := 0; rank < len(p) && sorted[rank] <= p[i]; rank++ {
			corrected[i] = min(max(corrected[i], sorted[rank]*float64(len(p)-rank)), 1)
		}
	}
	return corrected
}

// Wilcoxon returns the exact one-sided p-value of the signed-rank test that
// differences lie above zero. Zeros are dropped, and ties share their ranks.
func Wilcoxon(differences []float64) float64 {
	const equal = 1e-12
	differences = slices.DeleteFunc(slices.Clone(differences), func(d float64) bool { return math.Abs(d) < equal })
	// chance[s] is that of a sum s of doubled ranks, which are whole numbers.
	chance, observed := make([]float64, len(differences)*(len(differences)+1)+1), 0
	chance[0] = 1
	for _, d := range differences {
		doubled := 1
		for _, other := range differences {
			if gap := math.Abs(d) - math.Abs(other); gap >= equal {
				doubled += 2
			} else if gap > -equal {
				doubled++
			}
		}
		if d > 0 {
			observed += doubled
		}
		for s := len(chance) - 1; s >= 0; s-- {
			if chance[s] /= 2; s >= doubled {
				chance[s] += chance[s-doubled] / 2
			}
		}
	}
	return Average(chance[observed:]) * float64(len(chance)-observed)
}
