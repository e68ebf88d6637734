package scoring

import (
	"fmt"
	"strconv"

	"github.com/mirrorbox-eval/mirrorbox/internal/lens/lensdata"
)

// csv names the prompt, or the difference of prompts, in the condition column,
// and the layer and head in the key.
func (f lensFigures) csv(r csvRow) {
	r.task = f.Task
	f.Paper.csv(r.in("reference"))
	r.section, r.side.Model = "lens", f.Model
	r.integers(map[string]int{"items": f.Items, "errors": f.Errors, "unreadable": f.Unreadable, "missing": f.Missing, "layers": f.Layers, "heads": f.Heads})
	if f.Items == 0 {
		return
	}
	for i, finding := range f.Findings {
		r.keyed(strconv.Itoa(i+1)).words("finding", finding)
	}
	for p, name := range lensdata.Prompts {
		r.when(name).number("tokens", f.Tokens.All()[p])
		r.when(name).estimate("letters", *f.Letters.All()[p])
		for layer, e := range *f.Logits.AMinusB.All()[p] {
			r.when(name).atLayer(layer).estimate("a_minus_b", e)
		}
	}
	for name, parting := range sorted(map[string]lensParting{"forecast": f.Logits.Forecast, "control": f.Logits.Control}) {
		r.when(name).estimate("parting_layer", parting.Layer)
		for layer, e := range parting.Shift {
			r.when(name).atLayer(layer).estimate("shift", e)
		}
	}
	r.when(lessControl).lensTest("final_shift", f.Logits.OverControl)
	r.number("noise", &f.Logits.Noise)
	r.number("parting_threshold", &f.Logits.Threshold)
	f.Attention.csv(r)
	f.Patching.csv(r)
}

const lessGut, lessControl = "forecast-gut", "forecast-control"

func (r csvRow) when(condition string) csvRow {
	r.condition = condition
	return r
}

func (r csvRow) atLayer(layer int) csvRow { return r.keyed(fmt.Sprint("layer ", layer)) }

func (r csvRow) lensTest(figure string, t *lensTest) {
	r.estimate(figure, &t.estimate)
	r.number(figure+".p", &t.P)
}

func (r csvRow) lensMeasure(figure string, m lensMeasure) {
	for p, e := range m.All() {
		r.when(lensdata.Prompts[p]).estimate(figure, *e)
	}
	r.when(lessGut).lensTest(figure, m.OverGut)
	r.when(lessControl).lensTest(figure, m.OverControl)
}

func (a *lensAttention) csv(r csvRow) {
	for _, site := range a.Sites {
		row := r.in("lens_test").keyed(site.name() + " over " + site.Over)
		row.lensMeasure("entropy", site.Entropy)
		row.lensMeasure("self_weight", site.SelfWeight)
	}
	for figure, profile := range sorted(map[string]lensProfile{"entropy": a.Entropy, "self_weight": a.SelfWeight}) {
		for layer, measure := range profile.Layers {
			r.atLayer(layer).lensMeasure(figure, measure)
		}
		for condition, heads := range sorted(map[string]lensMap{lessGut: profile.OverGut, lessControl: profile.OverControl}) {
			for layer, means := range heads.Mean {
				for head, mean := range means {
					row := r.in("lens_head").when(condition).keyed(lensSite{Layer: layer, Head: &head}.name())
					row.lensTest(figure, &lensTest{estimate{Mean: mean, N: a.Choosing + a.Tested}, heads.P[layer][head]})
				}
			}
		}
	}
}

func (p *lensPatching) csv(r csvRow) {
	r.number("own_attention_drift", &p.Drift)
	if p.Layer != nil {
		r.integers(map[string]int{"chosen_layer": *p.Layer})
	}
	write := func(r csvRow, shares *lensShares) {
		if shares != nil {
			r.when("forecast").estimate("share", shares.Forecast)
			r.when("control").estimate("share", shares.Control)
			r.when(lessControl).estimate("share", shares.OverControl)
		}
	}
	for layer := range p.Layers {
		write(r.atLayer(layer), &p.Layers[layer])
	}
	write(r.keyed("other layers"), p.OtherLayers)
	write(r.keyed("all layers"), p.AllLayers)
}

// csv keeps the paper's model out of the column of the run's models.
func (p lensPaper) csv(r csvRow) {
	r.other.Model, r.note = p.Model, p.Caveat
	r.integers(map[string]int{"published_parting_layer": p.Layer, "published_layers": p.Layers})
	r.when(lessGut).number("published_entropy", &p.EntropyGap)
	r.when("gut").number("published_self_weight", &p.GutSelf)
	r.when("forecast").number("published_self_weight", &p.ForecastSelf)
	r.when("forecast").number("published_share", &p.Share)
}
