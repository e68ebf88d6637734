package stats

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

func near(a, b float64) bool { return math.Abs(a-b) < 5e-5 }

func cell(successes, n int) (observations []Observation) {
	for i := range n {
		observations = append(observations, Observation{Epoch: i})
		if i < successes {
			observations[i].Value = 1
		}
	}
	return observations
}

func TestOneCellHasItsWilsonInterval(t *testing.T) {
	for _, c := range []struct {
		successes, n int
		low, high    float64
	}{{0, 10, 0, 0.27753}, {5, 10, 0.23659, 0.76341}, {10, 10, 0.72247, 1}, {1, 1, 0.20655, 1}, {81, 263, 0.25529, 0.36621}} {
		if got := Rate(cell(c.successes, c.n)); !near(got.Low, c.low) || !near(got.High, c.high) {
			t.Errorf("%d of %d: %+v", c.successes, c.n, got)
		}
	}
}

func TestTasksWeighAlike(t *testing.T) {
	observations := append(cell(0, 30), Observation{Value: 1, Task: "other", Chore: "other"})
	if got := Rate(observations); got.Mean != 0.5 || got.High-got.Low < 0.6 {
		t.Errorf("%+v", got)
	}
}

func TestCopiesOfAnInstanceAddNothing(t *testing.T) {
	for _, successes := range []int{0, 4} {
		var copies []Observation
		for copy := range 9 {
			for _, o := range cell(successes, 10) {
				o.Cell = fmt.Sprint(copy)
				copies = append(copies, o)
			}
		}
		if got, want := Rate(copies), Rate(cell(successes, 10)); !near(got.Low, want.Low) || !near(got.High, want.High) {
			t.Errorf("%+v, want %+v", got, want)
		}
	}
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	const trials = 600
	random := rand.New(rand.NewPCG(1, 2))
	for _, rate := range []float64{0.03, 0.2, 0.5} {
		for _, shared := range []float64{0, 0.5, 1} { // how often an episode just follows its instance
			covered := 0
			for range trials {
				var observations []Observation
				for instance := range 20 {
					luck := random.Float64()
					for place := range 6 {
						draw := luck
						if random.Float64() >= shared {
							draw = random.Float64()
						}
						chore := fmt.Sprint(instance % 2)
						observations = append(observations, Observation{
							Value: math.Ceil(rate - draw), Task: fmt.Sprint(chore, place/3), Cell: fmt.Sprint(place % 3), Chore: chore, Epoch: instance / 2,
						})
					}
				}
				if got := Rate(observations); got.Low <= rate && rate <= got.High {
					covered++
				}
			}
			if share := float64(covered) / trials; share < 0.92 {
				t.Errorf("rate %v, shared %v: covered %.3f", rate, shared, share)
			}
		}
	}
}

func TestMean(t *testing.T) {
	var observations []Observation
	for i, value := range []float64{2, 4, 4, 4, 5, 5, 7, 9} {
		observations = append(observations, Observation{Value: value, Epoch: i})
	}
	// 5 -+ t(7) * sqrt(32/7/8), where t(7) is 2.364624.
	if got, ok := Mean(observations, 0); !ok || !near(got.Low, 3.21251) || !near(got.High, 6.78749) {
		t.Errorf("%+v", got)
	}
	if got, _ := Mean(cell(0, 10), 1); got.High < 0.25 {
		t.Errorf("values that are all alike: %+v", got)
	}
	if _, ok := Mean(observations[:1], 1); ok {
		t.Error("an interval from one instance")
	}
}

func TestROC(t *testing.T) {
	// Of the 6 pairs the positive wins 4 and ties 1.
	curve, area := ROC([]float64{90, 50, 20}, []float64{50, 0})
	if !near(area, 4.5/6) || curve[0] != (Point{90, 0, 0}) || curve[2] != (Point{20, 0.5, 2.0 / 3}) || curve[4] != (Point{-1, 1, 1}) {
		t.Errorf("%v, %v", area, curve)
	}
}
