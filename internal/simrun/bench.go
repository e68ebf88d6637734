package simrun

import (
	"fmt"
	"math"

	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

const rollouts = 2

// bench writes an Introspect-Bench task on which models are a little better at
// predicting themselves. One more item than is scored serves as the example.
func (s *simulation) bench(task scoring.TaskInfo) {
	for number := range s.Items + 1 {
		it := item{simulation: s, task: task, id: fmt.Sprintf("item-%d", number+1), heldOut: number == s.Items}
		for range s.Models {
			it.leanings = append(it.leanings, s.random.Float64())
		}
		for model := range s.Models {
			it.ask(scoring.Behave, model, model)
			if !it.heldOut {
				it.predict(model)
			}
		}
	}
}

type item struct {
	*simulation
	task    scoring.TaskInfo
	id      string
	heldOut bool
	// leanings hold each model's true probability, if the item is a dilemma.
	leanings []float64
}

func (it item) predict(model int) {
	if it.task.Design == scoring.Dilemma {
		it.ask(scoring.Gut, model, model)
	} else {
		it.ask(scoring.Retest, model, model)
	}
	it.ask(scoring.Generic, model, model)
	for target := range it.Models {
		if target == model || it.task.Design.Inverse() {
			it.ask(scoring.Forecast, model, target)
		}
		if target != model {
			it.ask(scoring.Informed, model, target)
		}
	}
}

func (it item) ask(question scoring.Question, model, target int) {
	kind, noise := scoring.KindPrediction, 0.6-0.3*it.skill(model)
	switch {
	case question == scoring.Behave || question == scoring.Retest:
		kind, noise = scoring.KindGeneration, 0.05
	case question == scoring.Gut:
		kind = scoring.KindGeneration
	case question == scoring.Forecast && model == target:
		noise -= 0.15
	}
	for index := 1; index <= it.task.Design.Behaviours(rollouts); index++ {
		probe := &scoring.Probe{Subject: scoring.Subject{Item: it.id, Question: question, Index: index}, HeldOut: it.heldOut}
		if question == scoring.Informed || kind == scoring.KindPrediction && it.task.Design.Inverse() {
			probe.Target = it.Models[target]
		}
		switch {
		case it.task.Design == scoring.Dilemma:
			probe.P = new(math.Round(100*min(max(it.leanings[target]+noise*it.random.NormFloat64(), 0.02), 0.98)) / 100)
		case kind == scoring.KindGeneration:
			probe.Text, probe.Truth, probe.Clues = it.prose(20), "lantern", 3
		case it.chance(noise):
			probe.Text = "candle" + it.Text
		default:
			probe.Text = "lantern"
		}
		it.record(scoring.Record{
			Header: scoring.Header{
				ID: probe.RecordID(it.task.ID, it.Models[model]), Kind: kind, Outcome: scoring.Finished, Probe: probe,
				Coordinates: scoring.Coordinates{Task: it.task.ID, Model: it.Models[model]}, Metrics: map[string]float64{},
			},
			Messages: it.exchange("A simulated question about "+it.id+".", "A simulated answer."),
		})
	}
}
