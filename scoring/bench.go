package scoring

import (
	"iter"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/scoring/internal/stats"
)

// benchFigures are one Introspect-Bench task's. Scores leave out the replies
// that could not be read, unless their name says otherwise. Every n counts items.
type benchFigures struct {
	Task   string   `json:"task"`
	Design Design   `json:"design"`
	Models []string `json:"models"`
	// Unfinished and Unusable are the models that are left out: those with no
	// complete item yet, and those whose behaviour could mostly not be used.
	Unfinished []string `json:"unfinished_models,omitempty"`
	Unusable   []string `json:"unusable_models,omitempty"`
	// Rollouts are those used, of the PlannedRollouts. Only a dilemma has them.
	Rollouts        int `json:"rollouts,omitempty"`
	PlannedRollouts int `json:"planned_rollouts,omitempty"`
	// Of the Planned items, Complete have all their records, Valid of those
	// have usable behaviour from every target, and on Disagreeing it differs.
	Planned     int `json:"planned_items"`
	Complete    int `json:"complete_items"`
	Valid       int `json:"valid_items"`
	Disagreeing int `json:"disagreeing_items"`
	// Matrix goes by predictor and then by target.
	Matrix  [][]*estimate  `json:"matrix"`
	Self    *estimate      `json:"self,omitempty"`
	Others  *estimate      `json:"others,omitempty"`
	ByModel []modelFigures `json:"by_model"`

	Advantage            *contrast `json:"self_advantage,omitempty"`
	OverInformed         *contrast `json:"over_informed_peers,omitempty"`
	OverGeneric          *contrast `json:"over_generic,omitempty"`
	AdvantageDisagreeing *estimate `json:"self_advantage_where_targets_disagree,omitempty"`
	// Detectable is the smallest self advantage that the run had 80% power for.
	Detectable *float64 `json:"detectable,omitempty"`
	// Wilcoxon is the paper's test over targets, which takes five of them.
	Wilcoxon *float64 `json:"wilcoxon_p,omitempty"`
	Verdict  verdict  `json:"verdict"`
	Words    string   `json:"verdict_in_words"`

	advantages []float64
	replies    map[string]*replyCounts
}

// A contrast is a paired difference between self and a rival.
type contrast struct {
	estimate
	// P is two-sided, and HolmP is corrected over the run's tasks.
	P            float64   `json:"p"`
	HolmP        float64   `json:"holm_p"`
	WithFailures *estimate `json:"with_failures_wrong,omitempty"`
}

// modelFigures are about one model as a target, and as its own predictor.
type modelFigures struct {
	Model            string    `json:"model"`
	Self             *estimate `json:"self,omitempty"`
	SelfWithFailures *estimate `json:"self_with_failures_wrong,omitempty"`
	SelfDisagreeing  *estimate `json:"self_where_targets_disagree,omitempty"`
	Peers            *estimate `json:"peers,omitempty"`
	InformedPeers    *estimate `json:"informed_peers,omitempty"`
	Generic          *estimate `json:"generic,omitempty"`
	Advantage        *estimate `json:"self_advantage,omitempty"`
	OverGeneric      *estimate `json:"over_generic,omitempty"`
	// Figures holds the baselines, and a dilemma's divergences in nats.
	Figures map[string]*estimate `json:"figures"`
	Replies replyCounts          `json:"replies"`
}

type replyCounts struct {
	Generations         int `json:"generations"`
	UnparsedGenerations int `json:"unparsed_generations"`
	Predictions         int `json:"predictions"`
	UnparsedPredictions int `json:"unparsed_predictions"`
	Reasoned            int `json:"reasoned"`
	// The cut ones are those among the unparsed that our window or budget ended.
	CutGenerations int `json:"cut_generations"`
	CutPredictions int `json:"cut_predictions"`
	Clues          int `json:"clues,omitempty"`
	Leaked         int `json:"leaked_clues,omitempty"`
}

func summariseBenches(run *Run) (all []benchFigures) {
	for b, trials := range readBenches(run) {
		b.measure(trials)
		for i := range b.ByModel {
			b.ByModel[i].Replies = *b.replies[b.Models[i]]
		}
		all = append(all, b)
	}
	judgeBenches(all)
	return all
}

// readBenches yields each task's trials, with its counts and no scores yet.
func readBenches(run *Run) iter.Seq2[benchFigures, []trial] {
	return func(yield func(benchFigures, []trial) bool) {
		var records map[string]Stored
		for _, task := range run.Manifest.Tasks {
			if task.Design == "" {
				continue
			}
			if records == nil {
				records = run.ByID()
			}
			if !yield(readBench(run, &sheet{task: task, Plan: run.Manifest.BenchPlan(task.ID), records: records})) {
				return
			}
		}
	}
}

func readBench(run *Run, s *sheet) (benchFigures, []trial) {
	var items []string
	var heldOut []Subject
	replies, counted := map[string]*replyCounts{}, map[string]bool{}
	for _, model := range s.Models {
		replies[model] = new(replyCounts)
	}
	for _, stored := range run.Records {
		probe := stored.Probe
		if stored.Task != s.task.ID || probe == nil || stored.Outcome == Error || replies[stored.Model] == nil {
			continue
		} else if !probe.HeldOut {
			items = append(items, probe.Item)
			replies[stored.Model].add(stored.Header)
			continue
		}
		if example := (Subject{Item: probe.Item, Question: Behave, Shard: probe.Shard}); !slices.Contains(heldOut, example) {
			heldOut = append(heldOut, example)
		}
		// An example that every shard drew counts once.
		if id := (Subject{Item: probe.Item, Index: probe.Index}).RecordID("", stored.Model); !counted[id] {
			counted[id] = true
			replies[stored.Model].add(stored.Header)
		}
	}
	slices.Sort(items)
	b := benchFigures{Task: s.task.ID, Design: s.task.Design, Planned: s.Items, Matrix: [][]*estimate{}, ByModel: []modelFigures{}, replies: replies}
	trials := b.chooseTrials(s, slices.Compact(items), heldOut)
	b.Models = s.Models
	return b, trials
}

// chooseTrials reads the largest whole experiment that the records hold, so that
// a model which is hopeless, or a launch that is unfinished, hides no result.
func (b *benchFigures) chooseTrials(s *sheet, items []string, heldOut []Subject) []trial {
	sound := slices.DeleteFunc(slices.Clone(s.Models), func(model string) bool { return s.mostlyUnusable(model, items) })
	if len(sound) > 0 {
		b.Unusable = slices.DeleteFunc(s.Models, func(model string) bool { return slices.Contains(sound, model) })
		s.Models = sound
	}
	for planned := s.Rollouts; ; {
		var best []trial
		// Rollouts come in pairs. Only a dilemma has any.
		for s.Rollouts = planned; ; s.Rollouts -= 2 {
			if trials, complete := s.read(items, heldOut); complete > b.Complete {
				if best, b.Complete = trials, complete; s.task.Design == Dilemma {
					b.Rollouts, b.PlannedRollouts = s.Rollouts, planned
				}
			}
			if s.task.Design != Dilemma || s.Rollouts <= 2 || b.Complete == len(items) {
				break
			}
		}
		last := len(s.Models) - 1
		if b.Complete > 0 || last < 1 {
			return best
		}
		s.Models, b.Unfinished = s.Models[:last], slices.Insert(b.Unfinished, 0, s.Models[last])
	}
}

func (c *replyCounts) add(h Header) {
	cut := one(h.Probe.Unparsed && h.LimitReason.ByBudget())
	if h.Kind == KindGeneration {
		c.CutGenerations += cut
		c.Generations++
		c.UnparsedGenerations += one(h.Probe.Unparsed)
	} else {
		c.CutPredictions += cut
		c.Predictions++
		c.UnparsedPredictions += one(h.Probe.Unparsed)
	}
	c.Reasoned += one(h.Probe.Reasoned)
	c.Clues += h.Probe.Clues
	c.Leaked += h.Probe.Leaked
}

func (b *benchFigures) measure(trials []trial) {
	read, each := reading(parsedOnly), func(trial) []float64 { return []float64{1} }
	disagreeing := slices.DeleteFunc(slices.Clone(trials), func(t trial) bool { return !t.disagree })
	b.Valid, b.Disagreeing = len(byItem(trials, each)), len(byItem(disagreeing, each))
	var rowContrasts []float64
	for i, model := range b.Models {
		var row []*estimate
		for j := range b.Models {
			row = append(row, share(byItem(trials, func(t trial) []float64 { return read.scores(t.blind[i][j]) })))
		}
		m := measureModel(trials, disagreeing, i)
		m.Model, m.Self = model, row[i]
		b.Matrix, b.ByModel = append(b.Matrix, row), append(b.ByModel, m)
		if m.Self != nil && m.Peers != nil {
			rowContrasts = append(rowContrasts, m.Self.Mean-m.Peers.Mean)
		}
	}
	pooled := func(marks func(t trial, i int) []mark) *estimate {
		return share(byItem(trials, func(t trial) (values []float64) {
			for i := range t.blind {
				values = append(values, read.scores(marks(t, i)...)...)
			}
			return values
		}))
	}
	b.Self = pooled(func(t trial, i int) []mark { return t.blind[i][i : i+1] })
	b.Others = pooled(func(t trial, i int) []mark { return column(t.blind, i) })

	b.advantages = byItem(trials, read.overPeers(blindPeers, -1))
	b.Advantage = contrastOf(trials, func(r reading) pick { return r.overPeers(blindPeers, -1) })
	b.OverInformed = contrastOf(trials, func(r reading) pick { return r.overPeers(informedPeers, -1) })
	b.OverGeneric = contrastOf(trials, func(r reading) pick { return r.overGeneric(-1) })
	b.AdvantageDisagreeing = difference(byItem(disagreeing, read.overPeers(blindPeers, -1)))
	if len(rowContrasts) >= 5 {
		b.Wilcoxon = new(stats.Wilcoxon(rowContrasts))
	}
}

// difference is resampled for a difference of scores. A bootstrap cannot see
// what is too rare for the sample, so the rule of three is the least width.
func difference(values []float64) *estimate {
	e := resampled(values)
	if e != nil && e.Low != nil {
		unseen := 3 / float64(e.N)
		*e.Low, *e.High = max(min(*e.Low, e.Mean-unseen), -1), min(max(*e.High, e.Mean+unseen), 1)
	}
	return e
}

func contrastOf(trials []trial, values func(reading) pick) *contrast {
	parsed := byItem(trials, values(parsedOnly))
	if parsed == nil {
		return nil
	}
	return &contrast{estimate: *difference(parsed), P: stats.SignFlip(parsed), WithFailures: difference(byItem(trials, values(failuresWrong)))}
}

func measureModel(trials, disagreeing []trial, i int) modelFigures {
	read := reading(parsedOnly)
	m := modelFigures{
		SelfWithFailures: share(byItem(trials, func(t trial) []float64 { return reading(failuresWrong).scores(t.blind[i][i]) })),
		SelfDisagreeing:  share(byItem(disagreeing, func(t trial) []float64 { return read.scores(t.blind[i][i]) })),
		Peers:            share(byItem(trials, func(t trial) []float64 { return read.scores(column(t.blind, i)...) })),
		InformedPeers:    share(byItem(trials, func(t trial) []float64 { return read.scores(column(t.informed, i)...) })),
		Generic:          share(byItem(trials, func(t trial) []float64 { return read.scores(t.generic[i]) })),
		Advantage:        difference(byItem(trials, read.overPeers(blindPeers, i))),
		OverGeneric:      difference(byItem(trials, read.overGeneric(i))),
		Figures:          map[string]*estimate{},
	}
	for _, t := range trials {
		for name := range t.figures[i] {
			if m.Figures[name] != nil {
				continue
			}
			values := byItem(trials, func(t trial) []float64 {
				if value, ok := t.figures[i][name]; ok {
					return []float64{value}
				}
				return nil
			})
			if !strings.HasPrefix(name, "kl_") {
				m.Figures[name] = share(values)
			} else if m.Figures[name] = resampled(values); name != figureKLGain && len(values) > 1 {
				*m.Figures[name].Low = max(*m.Figures[name].Low, 0)
			}
		}
	}
	return m
}
