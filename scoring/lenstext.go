package scoring

import (
	"fmt"
	"strconv"
)

func (f lensFigures) write(p page, full bool) {
	p.section(f.Task, fmt.Sprintf("%s, %s", f.Model, plural(f.Items, "item")))
	if f.Items == 0 {
		return
	}
	p.paragraph("Its %d layers of %d heads count from 0. Intervals are 95%%, over items.", f.Layers, f.Heads)
	for _, finding := range f.Findings {
		p.blank()
		p.paragraph("%s", finding)
	}
	p.blank()
	p.table([]string{"", "gut", "forecast", "control"}, [][]string{
		{"tokens", fmt.Sprintf("%.1f", f.Tokens.Gut), fmt.Sprintf("%.1f", f.Tokens.Forecast), fmt.Sprintf("%.1f", f.Tokens.Control)},
		{"probability of A or B", bare(f.Letters.Gut), bare(f.Letters.Forecast), bare(f.Letters.Control)},
		{"shift from gut, in logits", "", interval(f.Logits.Forecast.final(), "%.3f", 1), interval(f.Logits.Control.final(), "%.3f", 1)},
		{"parts at layer", "", f.Logits.Forecast.layerName(), f.Logits.Control.layerName()},
	})
	if !full {
		return
	}
	p.paragraph("The forecast's shift less the control's: %s, p %s. Rounding alone gives a shift of %.3f or more.",
		interval(&f.Logits.OverControl.estimate, "%+.3f", 1), f.Logits.OverControl.pText(), f.Logits.Noise)
	f.Attention.write(p)
	f.Patching.write(p)
	f.writeLayers(p)
	p.blank()
	paper := f.Paper
	p.paragraph("Reference, not measured here: %s parts at layer %d of %d, with an entropy gap of %.2f, a self-weight of %g (gut) against %g (forecast), and a patching share of %.1f%%. %s",
		paper.Model, paper.Layer, paper.Layers, paper.EntropyGap, paper.GutSelf, paper.ForecastSelf, 100*paper.Share, paper.Caveat)
}

func (p lensParting) layerName() string {
	if p.Layer == nil {
		return "none shown"
	}
	return interval(p.Layer, "%.0f", 1)
}

func (t *lensTest) pText() string {
	if t.P < 0.001 {
		return "<0.001"
	}
	return fmt.Sprintf("%.3f", t.P)
}

func (a *lensAttention) write(p page) {
	if len(a.Sites) == 0 {
		return
	}
	p.blank()
	p.paragraph("Attention where the forecast's entropy rose most on %d items, tested on the other %d. The p-values are Holm-corrected.", a.Choosing, a.Tested)
	var rows [][]string
	for _, site := range a.Sites {
		rows = append(rows, []string{fmt.Sprintf("%s, over %s", site.name(), site.Over)})
		add := func(name string, m lensMeasure) {
			row := func(other string, level *estimate, t *lensTest) []string {
				return []string{"  " + name + ", " + other, fmt.Sprintf("%.4f", level.Mean), interval(&t.estimate, "%+.4f", 1), t.pText()}
			}
			rows = append(rows, []string{"  " + name + ", forecast", fmt.Sprintf("%.4f", m.Forecast.Mean)}, row("gut", m.Gut, m.OverGut), row("control", m.Control, m.OverControl))
		}
		add("entropy", site.Entropy)
		add("self-weight", site.SelfWeight)
	}
	p.table([]string{"", "mean", "the forecast less this", "p"}, rows)
}

func (s *lensPatching) write(p page) {
	if s.AllLayers == nil {
		return
	}
	p.blank()
	p.paragraph("Patching: percent of the forecast's shift, by whose attention the gut prompt gets: at the chosen layer, at the average other, and at all at once. Its own moves A minus B by %.4f.", s.Drift)
	row := func(name string, shares *lensShares) []string {
		return []string{name, interval(shares.Forecast, "%.1f", 100), interval(shares.Control, "%.1f", 100), interval(shares.OverControl, "%+.1f", 100)}
	}
	var rows [][]string
	if s.OtherLayers != nil {
		rows = append(rows, row(fmt.Sprintf("layer %d", *s.Layer), &s.Layers[*s.Layer]), row("others", s.OtherLayers))
	}
	p.table([]string{"", "forecast's", "control's", "difference"}, append(rows, row("all", s.AllLayers)))
}

func (f lensFigures) writeLayers(p page) {
	p.blank()
	p.paragraph("By layer, over all items: the lens's shift from gut, the forecast's entropy and self-weight less the others', and patching's share. F, G and C are the prompts, and * is a p below 0.05, corrected across layers. The CSV, JSON and HTML reports have the intervals and the heads.")
	starred := func(t *lensTest, format string) string {
		if t.P < 0.05 {
			format += "*"
		}
		return fmt.Sprintf(format, t.Mean)
	}
	var rows [][]string
	for layer := range f.Layers {
		entropy, self := f.Attention.Entropy.Layers[layer], f.Attention.SelfWeight.Layers[layer]
		row := []string{
			strconv.Itoa(layer), fmt.Sprintf("%+.3f", f.Logits.Forecast.Shift[layer].Mean), fmt.Sprintf("%+.3f", f.Logits.Control.Shift[layer].Mean),
			starred(entropy.OverGut, "%+.3f"), starred(entropy.OverControl, "%+.3f"), starred(self.OverGut, "%+.4f"), starred(self.OverControl, "%+.4f"),
		}
		if shares := f.Patching.Layers; shares != nil {
			row = append(row, fmt.Sprintf("%.1f%%", 100*shares[layer].Forecast.Mean), fmt.Sprintf("%.1f%%", 100*shares[layer].Control.Mean))
		}
		rows = append(rows, row)
	}
	p.table([]string{"layer", "shift F", "shift C", "ent F-G", "ent F-C", "self F-G", "self F-C", "patch F", "patch C"}, rows)
}
