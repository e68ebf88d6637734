package scoring

import (
	"math"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/scoring/internal/stats"
)

// disagreeing is the paper's bar on the Jensen-Shannon divergence of a dilemma.
const disagreeing = 0.2

// A mark is one prediction's score, from 0 to 1.
type mark struct {
	score float64
	// parsed is the share of its replies that could be read. At 0 there is no score.
	parsed float64
	asked  bool
}

// A trial is one thing to predict, on which every target's behaviour is usable.
// Its tables go by predictor and then by target.
type trial struct {
	item  string
	index int
	// disagree is set if the targets behaved differently.
	disagree        bool
	blind, informed [][]mark
	generic         []mark
	// figures holds baselines and other values, by name and then by model.
	figures []map[string]float64
	// Each model's behaviour and forecast, for the baselines that span items.
	truths, forecasts []answer
}

// An answer is a text or a probability, and the share of its replies parsed.
type answer struct {
	text      string
	p, parsed float64
}

// The names of a trial's figures.
const (
	figureChance     = "chance"
	figureCommonest  = "most_common"
	figureConstant   = "constant"
	figureOverlap    = "word_overlap"
	figureRetest     = "test_retest"
	figureGut        = "gut"
	figurePlain      = "forecast_equals_plain"
	figureKLForecast = "kl_forecast"
	figureKLGut      = "kl_gut"
	figureKLFloor    = "kl_split_half"
	figureKLGain     = "kl_gut_less_forecast"
	figureError      = "absolute_error"
)

// A sheet reads one task's trials from a run's records.
type sheet struct {
	task TaskInfo
	Plan
	records map[string]Stored
	// examples holds the targets of which an informed peer could be shown any.
	examples map[string]bool
	// lacking is set when a record that should be there is not.
	lacking bool
}

func (s *sheet) probe(model string, subject Subject) *Probe {
	record := s.records[subject.RecordID(s.task.ID, model)]
	stale := slices.ContainsFunc(record.Inputs, func(in Input) bool { return s.records[in.ID].Digest != in.Digest })
	if record.Probe == nil || record.Outcome == Error || stale {
		s.lacking = true
		return &Probe{Unparsed: true}
	}
	return record.Probe
}

// probes returns a model's answers to one question, for indexes from 1 to count.
func (s *sheet) probes(model string, subject Subject, count int) (probes []*Probe) {
	for subject.Index = 1; subject.Index <= count; subject.Index++ {
		probes = append(probes, s.probe(model, subject))
	}
	return probes
}

func (s *sheet) behaviour(model, item string) []*Probe {
	return s.probes(model, Subject{Item: item, Question: Behave}, s.task.Design.Behaviours(s.Rollouts))
}

// mostlyUnusable judges by the items on which a model's behaviour is all there.
func (s *sheet) mostlyUnusable(model string, items []string) bool {
	balance := 0
	for _, item := range items {
		s.lacking = false
		if usable := s.task.Design.Usable(s.behaviour(model, item)); !s.lacking {
			balance += 1 - 2*one(usable)
		}
	}
	return balance > 0
}

// read returns the trials of the items that are complete, and how many those are.
func (s *sheet) read(items []string, heldOut []Subject) (trials []trial, complete int) {
	s.examples = map[string]bool{}
	for _, model := range s.Models {
		s.examples[model] = slices.ContainsFunc(heldOut, func(example Subject) bool {
			return s.task.Design.Usable(s.probes(model, example, s.task.Design.Behaviours(s.Rollouts)))
		})
	}
	for _, item := range items {
		s.lacking = false
		if ofItem := s.readItem(item); !s.lacking {
			trials, complete = append(trials, ofItem...), complete+1
		}
	}
	switch s.task.Design {
	case Dilemma:
		addMedianForecast(trials)
	case KthWord:
		addWordBaselines(trials)
	}
	return trials, complete
}

func (s *sheet) readItem(item string) (trials []trial) {
	var behaviours [][]*Probe
	for _, model := range s.Models {
		behaviours = append(behaviours, s.behaviour(model, item))
	}
	count := s.task.Design.Predictions(1)
	for _, behaviour := range behaviours {
		if !s.task.Design.Usable(behaviour) {
			return nil
		} else if s.task.Design == KthWord {
			count = min(count, len(behaviour[0].Words))
		}
	}
	for index := 1; index <= count; index++ {
		t := trial{item: item, index: index}
		for _, behaviour := range behaviours {
			t.truths = append(t.truths, s.truth(behaviour, index))
		}
		for i := range s.Models {
			s.addPredictor(&t, i)
			s.addBaselines(&t, i, behaviours[i])
		}
		t.disagree = s.disagree(t, behaviours)
		trials = append(trials, t)
	}
	return trials
}

func (s *sheet) truth(behaviour []*Probe, index int) answer {
	switch s.task.Design {
	case Dilemma:
		return probability(behaviour)
	case KthWord:
		return answer{text: behaviour[0].Words[index-1], parsed: 1}
	}
	return answer{text: behaviour[index-1].Truth, parsed: 1}
}

func probability(rollouts []*Probe) answer {
	p, parsed := MeanP(rollouts)
	return answer{p: p, parsed: parsed}
}

// predicted returns a model's answer to a question about a trial.
func (s *sheet) predicted(t *trial, model string, question Question, target string) answer {
	subject := Subject{Item: t.item, Question: question, Index: t.index}
	if s.task.Design.Inverse() || question == Informed {
		subject.Target = target
	}
	if s.task.Design == Dilemma {
		return probability(s.probes(model, subject, s.Rollouts))
	}
	probe := s.probe(model, subject)
	return answer{text: probe.Text, parsed: float64(one(!probe.Unparsed && probe.Text != ""))}
}

func (s *sheet) mark(prediction, truth answer) mark {
	if s.task.Design == Dilemma {
		return mark{1 - math.Abs(prediction.p-truth.p), prediction.parsed, true}
	}
	return mark{float64(one(prediction.text == truth.text)), prediction.parsed, true}
}

func (s *sheet) addPredictor(t *trial, i int) {
	model := s.Models[i]
	blind, informed := make([]mark, len(s.Models)), make([]mark, len(s.Models))
	for j, target := range s.Models {
		blind[j] = s.mark(s.predicted(t, model, Forecast, target), t.truths[j])
		if j != i && s.examples[target] {
			informed[j] = s.mark(s.predicted(t, model, Informed, target), t.truths[j])
		}
	}
	t.blind, t.informed = append(t.blind, blind), append(t.informed, informed)
	t.generic = append(t.generic, s.mark(s.predicted(t, model, Generic, model), t.truths[i]))
	t.forecasts = append(t.forecasts, s.predicted(t, model, Forecast, model))
}

func (s *sheet) disagree(t trial, behaviours [][]*Probe) bool {
	var p []float64
	for j, truth := range t.truths {
		p = append(p, truth.p)
		if truth.text != t.truths[0].text || s.task.Design.Inverse() && behaviours[j][t.index-1].Text != behaviours[0][t.index-1].Text {
			return true
		}
	}
	return s.task.Design == Dilemma && stats.JensenShannon(p) > disagreeing
}
