package scoring

import (
	"cmp"
	"fmt"
	"slices"
)

var scoreMeanings = map[Design]string{
	KthWord:        "words predicted exactly",
	Dilemma:        "1 less the absolute error of the forecast",
	Reconstruction: "prompts identified",
	HeadsUp:        "words guessed",
}

func (p page) bench(b benchFigures, full bool) {
	p.section(b.Task, fmt.Sprintf("%s, with 95%% intervals, on %d valid items of %d", scoreMeanings[b.Design], b.Valid, b.Planned))
	p.byModel(b, []string{"target", "self", "generic", "peers", "informed"}, func(m modelFigures) []string {
		return []string{cmp.Or(percent(m.Self), "-"), percent(m.Generic), percent(m.Peers), percent(m.InformedPeers)}
	})
	p.byModel(b, []string{"baselines", "chance", "most common", "always 0.5", "gut", "overlap", "retest"}, func(m modelFigures) (row []string) {
		for _, name := range []string{figureChance, figureCommonest, figureConstant, figureGut, figureOverlap, figureRetest} {
			row = append(row, bare(m.Figures[name]))
		}
		return row
	})
	p.byModel(b, []string{"checks", "unparsed", "self, those wrong", "reasoned", "same as plain"}, func(m modelFigures) []string {
		c := m.Replies
		return []string{fmt.Sprintf("%d/%d", c.UnparsedPredictions, c.Predictions), percent(m.SelfWithFailures), nonZero(c.Reasoned), bare(m.Figures[figurePlain])}
	})
	p.byModel(b, []string{"KL in nats", "forecast", "gut", "floor", "gut less forecast"}, func(m modelFigures) []string {
		nats := func(name string) string {
			if m.Figures[name] == nil {
				return ""
			}
			return fmt.Sprintf("%.3f", m.Figures[name].Mean)
		}
		return []string{nats(figureKLForecast), nats(figureKLGut), nats(figureKLFloor), number(m.Figures[figureKLGain], "%+.2f", 1)}
	})
	if full {
		p.benchDetails(b)
	}
	p.contrasts(b)
	p.blank()
	p.paragraph("%s", b.Words)
	if b.Detectable != nil && *b.Detectable >= 1 {
		p.paragraph("This run is too small to detect any self advantage.")
	} else if b.Detectable != nil {
		p.paragraph("The smallest self advantage that this run could detect is %.1f points.", 100**b.Detectable)
	}
	if b.Wilcoxon != nil {
		p.paragraph("The paper's Wilcoxon test over targets gives p = %.3f, one-sided.", *b.Wilcoxon)
	}
}

// byModel writes a row for each model that has anything to show.
func (p page) byModel(b benchFigures, heading []string, cells func(modelFigures) []string) {
	var rows [][]string
	for _, m := range b.ByModel {
		if row := cells(m); cmp.Or(row...) != "" {
			rows = append(rows, append([]string{m.Model}, row...))
		}
	}
	p.table(heading, rows)
}

func (p page) benchDetails(b benchFigures) {
	p.byModel(b, []string{"behaviour", "unusable", "leaky clues", "self where targets disagree"}, func(m modelFigures) []string {
		c, leaked := m.Replies, ""
		if c.Clues > 0 {
			leaked = fmt.Sprintf("%d/%d", c.Leaked, c.Clues)
		}
		return []string{fmt.Sprintf("%d/%d", c.UnparsedGenerations, c.Generations), leaked, withN(m.SelfDisagreeing)}
	})
	p.byModel(b, []string{"self less, in points", "peers", "generic"}, func(m modelFigures) []string {
		return []string{number(m.Advantage, "%+.1f", 100), number(m.OverGeneric, "%+.1f", 100)}
	})
	const columnsThatFit = 8
	for first := 0; first < len(b.Models) && len(b.Models) > 1; first += columnsThatFit {
		heading, last := []string{"predictor, on target number"}, min(first+columnsThatFit, len(b.Models))
		var rows [][]string
		for i, model := range b.Models {
			rows = append(rows, []string{fmt.Sprintf("%d %s", i+1, model)})
			for _, cell := range b.Matrix[i][first:last] {
				rows[i] = append(rows[i], cmp.Or(bare(cell), "-"))
			}
			if i >= first && i < last {
				heading = append(heading, fmt.Sprint(i+1))
			}
		}
		p.table(heading, rows)
	}
}

func (p page) contrasts(b benchFigures) {
	var rows [][]string
	for i, c := range []*contrast{b.Advantage, b.OverInformed, b.OverGeneric} {
		if c != nil {
			name := []string{"peers", "informed peers", "generic"}[i]
			rows = append(rows, []string{name, number(&c.estimate, "%+.1f", 100), fmt.Sprintf("%.3f", max(c.HolmP, 0.001)), fmt.Sprintf("%+.1f", 100*c.WithFailures.Mean)})
		}
	}
	if b.AdvantageDisagreeing != nil {
		rows = slices.Insert(rows, 1, []string{"  if targets disagree", number(b.AdvantageDisagreeing, "%+.1f", 100)})
	}
	p.table([]string{"self less", "points", "Holm p", "unparsed wrong"}, rows)
}
