package stats

import (
	"math"
	"slices"
	"testing"
)

// The expected values are SciPy 1.17.1's, from the function named beside each.
func TestAgreesWithSciPy(t *testing.T) {
	var values []float64
	for i := range 60 {
		values = append(values, float64(i*37%17-6)/10)
	}
	interval := Bootstrap(values)
	detectable, _ := Detectable(values, 0.0125)
	for _, c := range []struct {
		scipy                string
		got, want, tolerance float64
	}{
		{"wilcoxon", Wilcoxon([]float64{1, 2, 3, -4, 5, -6, 7, 8, 9, 10, 11}), 0.02099609375, 1e-12},
		{"wilcoxon, with ties and a zero", Wilcoxon([]float64{.1, .2, .2, -.2, 0, .4, .5, -.1}), 0.1015625, 1e-12},
		{"wilcoxon, all positive", Wilcoxon([]float64{.3, .1, .2, .5, .4}), 0.03125, 1e-12},
		{"entropy", KL(0.8, 0.4), 0.3347952867143343, 1e-12},
		{"entropy, of 0.99 from 0.01", KL(1, 0), 4.5032174531318985, 1e-12},
		{"jensenshannon, squared", JensenShannon([]float64{0.9, 0.2}), 0.2753961152487704, 1e-12},
		{"entropy, mean of three", JensenShannon([]float64{1, 0.5, 0}), 0.46209812037329684, 1e-12},
		{"norm.ppf and sem", detectable, 0.2133677458049857, 1e-9},
		// These resample, so they agree within the noise of 4,000 draws.
		{"bootstrap, low", interval.Low, 0.05167, 0.006},
		{"bootstrap, high", interval.High, 0.29833, 0.006},
		{"permutation_test", SignFlip(values[:14]), 0.372314453125, 0.02},
	} {
		if math.Abs(c.got-c.want) > c.tolerance {
			t.Errorf("%s: got %v, want %v", c.scipy, c.got, c.want)
		}
	}
}

func TestHolm(t *testing.T) {
	if got := Holm([]float64{0.01, 0.04, 0.03, 0.005, 0.6}); !slices.EqualFunc(got, []float64{0.04, 0.09, 0.09, 0.025, 0.6}, near) {
		t.Error(got)
	}
}

func TestAFewLuckyItemsAreNoEvidence(t *testing.T) {
	values := make([]float64, 200)
	if got := Bootstrap(values); got.High <= 0 || got.Low >= 0 {
		t.Errorf("all alike: %+v", got)
	}
	copy(values, []float64{1, 1, 1, 1})
	if p := SignFlip(values); math.Abs(p-0.125) > 0.02 {
		t.Errorf("four wins and no losses: p = %v", p)
	}
}
