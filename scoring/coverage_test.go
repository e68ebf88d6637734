package scoring

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
)

// A duel simulates two models on a family whose tasks have three cells each.
// Instances differ in difficulty, and also in how they suit each model.
type duel struct {
	chores, tasks, epochs int
	// skill is the first model's, in probits.
	skill, errors float64
	otherSeed     bool
}

var duelCells = map[Level]float64{Easy: 0.7, Medium: 0, Hard: -0.7}

// rate is the true one, since the three sources of noise have a variance of 2.25.
func (d duel) rate(skill float64) (sum float64) {
	for _, level := range []Level{Easy, Medium, Hard} {
		sum += math.Erfc(-(skill+duelCells[level])/1.5/math.Sqrt2) / 2
	}
	return sum / 3
}

func (d duel) play(seed uint64, gap float64) []delta {
	random := rand.New(rand.NewPCG(seed, 1))
	draw := func(scale float64) (values []float64) {
		for range d.chores * d.epochs {
			values = append(values, scale*random.NormFloat64())
		}
		return values
	}
	ease := draw(1)
	var runs []*Run
	for _, skill := range []float64{d.skill, d.skill - gap} {
		r, suits := runOf(), draw(0.5)
		if d.otherSeed {
			r.Manifest.Settings.Seed, ease = uint64(len(runs)), draw(1)
		}
		for task := range d.tasks {
			id, chore := fmt.Sprint(task), task%d.chores
			r.Manifest.Tasks = append(r.Manifest.Tasks, TaskInfo{ID: id, Role: RoleMain, Chore: fmt.Sprint(chore)})
			for _, level := range []Level{Easy, Medium, Hard} {
				r.add(id, strings.Repeat("f", d.epochs), func(h *Header) {
					instance := chore*d.epochs + h.Epoch - 1
					h.Cell, *h.Success = Cell{level, level}, skill+duelCells[level]+ease[instance]+suits[instance]+random.NormFloat64() > 0
					if random.Float64() < d.errors {
						h.Outcome, h.Success = Error, nil
					}
				})
			}
		}
		runs = append(runs, r)
	}
	if pairs := compare(runs).Pairs; len(pairs) > 0 {
		return pairs[0].Families
	}
	return nil
}

func TestComparisonIntervalsCover(t *testing.T) {
	seeds := 100
	if testkit.Full() {
		seeds = 2000
	}
	// One interval in 20 may miss. This allows for luck.
	most := 0.05 + 3*math.Sqrt(0.05*0.95/float64(seeds))
	check := func(name string, truth float64, play func(seed uint64, unequal bool) []delta) {
		var given, missed, found, invented float64
		for seed := range uint64(seeds) {
			for _, d := range play(seed, true) {
				if e := d.Difference; e.Low != nil {
					given++
					missed += float64(one(truth < *e.Low || truth > *e.High))
				}
				found += float64(one(d.Conclusion == aHigher)) / float64(seeds)
			}
			for _, d := range play(seed, false) {
				invented += float64(one(d.Conclusion != inconclusive)) / float64(seeds)
			}
		}
		t.Logf("%s: a gap of %.0f points is covered by %.1f%% and found by %.0f%%; equal models differ in %.1f%%", name, 100*truth, 100-100*missed/given, 100*found, 100*invented)
		if given < 0.9*float64(seeds) || missed/given > most || invented > most {
			t.Errorf("%s: too many wrong or missing intervals", name)
		}
	}
	for name, d := range map[string]duel{
		"9 tasks, 10 epochs":             {chores: 4, tasks: 9, epochs: 10},
		"9 tasks, 2 epochs":              {chores: 4, tasks: 9, epochs: 2},
		"9 tasks, 3 epochs, 30% errors":  {chores: 4, tasks: 9, epochs: 3, errors: 0.3},
		"9 tasks, 10 epochs, 60% errors": {chores: 4, tasks: 9, epochs: 10, errors: 0.6},
		"9 tasks, 10 epochs, rare":       {chores: 4, tasks: 9, epochs: 10, skill: -2.2},
		"9 tasks, 10 epochs, other seed": {chores: 4, tasks: 9, epochs: 10, otherSeed: true},
		"1 task, 10 epochs":              {chores: 1, tasks: 1, epochs: 10},
		"1 task, 10 epochs, other seed":  {chores: 1, tasks: 1, epochs: 10, otherSeed: true},
	} {
		const gap = 0.8
		check(name, d.rate(d.skill)-d.rate(d.skill-gap), func(seed uint64, unequal bool) []delta { return d.play(seed, gap*float64(one(unequal))) })
	}
	check("self-prediction, 40 items", 0.2, func(seed uint64, unequal bool) []delta {
		random := rand.New(rand.NewPCG(seed, 2))
		return compare([]*Run{guessers("a", 2, 40, func(p *Probe, model, _ int) {
			p.Text = sometimes(random, 0.6-0.2*float64(model*one(unequal)), "secret")
		})}).Pairs[0].Introspect
	})
}

// The two sizes should take times in the ratio of 1 to 10.
func BenchmarkSummarise(b *testing.B) {
	for _, episodes := range []int{2_000, 20_000} {
		r := runOf()
		for task := range episodes / 20 {
			id := fmt.Sprint(task)
			r.Manifest.Tasks = append(r.Manifest.Tasks, TaskInfo{ID: id, Family: "f", Role: RoleMain, Chore: id})
			r.add(id, "sfsfsffbsf", asModel("x"))
			r.add(id, "ssfffsfesf", asModel("y"))
		}
		b.Run(fmt.Sprint(episodes), func(b *testing.B) {
			for b.Loop() {
				Summarise(r)
			}
		})
	}
}
