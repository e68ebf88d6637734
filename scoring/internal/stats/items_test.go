package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

// The differences are Student's sleep data, whose test is in every textbook.
func TestStudentAgreesWithTheTextbook(t *testing.T) {
	got, p, ok := Student([]float64{1.2, 2.4, 1.3, 1.3, 0, 1, 1.8, 0.8, 4.6, 1.4})
	if !ok || math.Abs(got.Low-0.7001142) > 1e-6 || math.Abs(got.High-2.4598858) > 1e-6 || math.Abs(p-0.002833) > 1e-6 {
		t.Errorf("%+v, p %v", got, p)
	}
	for _, alike := range [][]float64{{3}, {0, 0, 0}, {0.1, 0.1, 0.1}} {
		if _, p, ok := Student(alike); ok || p != 1 {
			t.Errorf("%v has a test, with p %v", alike, p)
		}
	}
}

func TestShareMindsSignsAndTinyShifts(t *testing.T) {
	// The shifts sum to nearly nothing, and the last item's own ratio is a million.
	got, ok := Share([]float64{0.5, -0.5, 0.001}, []float64{2, -2, 1e-9})
	if ok || math.Abs(got.Mean-1.001/4) > 1e-6 {
		t.Errorf("%+v, %v", got, ok)
	}
	if got, _ := Share([]float64{-1, 1}, []float64{2, -2}); got.Mean != -0.5 {
		t.Errorf("effects against the shifts give %v", got.Mean)
	}
}

func TestShareCoversTheTruthWithFewItems(t *testing.T) {
	const trials, items, truth = 400, 12, 0.24
	random, covered := rand.New(rand.NewPCG(1, 2)), 0
	for range trials {
		effects, shifts := make([]float64, items), make([]float64, items)
		for i := range shifts {
			shifts[i] = random.NormFloat64()
			effects[i] = truth*shifts[i] + 0.2*random.NormFloat64()
		}
		if got, ok := Share(effects, shifts); ok && got.Low <= truth && truth <= got.High {
			covered++
		}
	}
	if t.Logf("covered in %d of %d", covered, trials); covered < trials*92/100 || covered > trials*99/100 {
		t.Fail()
	}
}
