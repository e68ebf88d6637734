package scoring

import (
	"fmt"

	"github.com/mirrorbox-eval/mirrorbox/internal/lens/lensdata"
	"github.com/mirrorbox-eval/mirrorbox/internal/seed"
	"github.com/mirrorbox-eval/mirrorbox/scoring/internal/stats"
)

// lensAttention describes the last token's attention.
type lensAttention struct {
	Entropy    lensProfile `json:"entropy"`
	SelfWeight lensProfile `json:"self_weight"`
	// Sites were chosen on Choosing items, and tested on the Tested others. Their
	// tests are corrected together. There are none if the items are too few.
	Choosing int        `json:"choosing_items"`
	Tested   int        `json:"tested_items"`
	Sites    []lensSite `json:"sites"`
}

// A lensProfile is one measure over all items. Each kind of difference is
// corrected across the layers, or across all heads.
type lensProfile struct {
	// Layers are means of their heads.
	Layers      []lensMeasure `json:"layers"`
	OverGut     lensMap       `json:"heads_over_gut"`
	OverControl lensMap       `json:"heads_over_control"`
}

// A lensMap is the forecast less another prompt, by layer and head.
type lensMap struct {
	Mean lensdata.Grid `json:"mean"`
	P    lensdata.Grid `json:"p"`
}

// A lensMeasure is one measure at one place, and the forecast's less the others'.
type lensMeasure struct {
	lensdata.ByPrompt[*estimate]
	OverGut     *lensTest `json:"over_gut"`
	OverControl *lensTest `json:"over_control"`
}

// A lensSite is the layer, or the head, where the forecast's entropy most exceeds
// that of the prompt named by Over.
type lensSite struct {
	Over       string      `json:"chosen_over"`
	Layer      int         `json:"layer"`
	Head       *int        `json:"head,omitempty"`
	Entropy    lensMeasure `json:"entropy"`
	SelfWeight lensMeasure `json:"self_weight"`
}

// An attentionMeasure picks the grids of one measure.
type attentionMeasure func(*lensItem) *lensdata.ByPrompt[lensdata.Grid]

func entropyOf(it *lensItem) *lensdata.ByPrompt[lensdata.Grid]    { return &it.Entropy }
func selfWeightOf(it *lensItem) *lensdata.ByPrompt[lensdata.Grid] { return &it.SelfWeight }

// A lensPlace is a head, or with everyHead the mean of a layer's.
type lensPlace struct{ layer, head int }

const everyHead = -1

func (m attentionMeasure) at(it *lensItem, prompt int, place lensPlace) float64 {
	heads := (*m(it).All()[prompt])[place.layer]
	if place.head == everyHead {
		return stats.Average(heads)
	}
	return heads[place.head]
}

// gaps are each item's forecast less its other prompt.
func (m attentionMeasure) gaps(items lensItems, other int, place lensPlace) []float64 {
	return items.each(func(it *lensItem) float64 { return m.at(it, forecastPrompt, place) - m.at(it, other, place) })
}

func (m attentionMeasure) measure(items lensItems, place lensPlace) lensMeasure {
	result := lensMeasure{OverGut: testOverItems(m.gaps(items, gutPrompt, place)), OverControl: testOverItems(m.gaps(items, controlPrompt, place))}
	for p, e := range result.All() {
		*e = studentMean(items.each(func(it *lensItem) float64 { return m.at(it, p, place) }))
	}
	return result
}

func (m attentionMeasure) profile(items lensItems, layers, heads int) lensProfile {
	p := lensProfile{OverGut: m.headMap(items, gutPrompt, layers, heads), OverControl: m.headMap(items, controlPrompt, layers, heads)}
	var overGut, overControl []*lensTest
	for layer := range layers {
		measure := m.measure(items, lensPlace{layer, everyHead})
		p.Layers, overGut, overControl = append(p.Layers, measure), append(overGut, measure.OverGut), append(overControl, measure.OverControl)
	}
	correctTogether(overGut)
	correctTogether(overControl)
	return p
}

func (m attentionMeasure) headMap(items lensItems, other, layers, heads int) lensMap {
	var tests []*lensTest
	for i := range layers * heads {
		tests = append(tests, testOverItems(m.gaps(items, other, lensPlace{i / heads, i % heads})))
	}
	correctTogether(tests)
	result := lensMap{make(lensdata.Grid, layers), make(lensdata.Grid, layers)}
	for i, t := range tests {
		result.Mean[i/heads], result.P[i/heads] = append(result.Mean[i/heads], t.Mean), append(result.P[i/heads], t.P)
	}
	return result
}

// halves parts the items by a fixed coin for each successive pair. Taking every
// second one would part them by kind, since a list may cycle through its kinds.
// An item stays in its half as a run grows.
func (items lensItems) halves() (choosing, tested lensItems) {
	for _, it := range items {
		if (seed.Derive(0, "lens", (it.number-1)/2)+uint64(it.number))%2 == 0 {
			choosing = append(choosing, it)
		} else {
			tested = append(tested, it)
		}
	}
	return choosing, tested
}

func summariseAttention(items lensItems, layers, heads int) *lensAttention {
	entropy, selfWeight := attentionMeasure(entropyOf), attentionMeasure(selfWeightOf)
	choosing, tested := items.halves()
	a := &lensAttention{
		Entropy: entropy.profile(items, layers, heads), SelfWeight: selfWeight.profile(items, layers, heads),
		Choosing: len(choosing), Tested: len(tested), Sites: []lensSite{},
	}
	if len(choosing) < 2 || len(tested) < 2 {
		return a
	}
	var wholeLayers, singleHeads []lensPlace
	for layer := range layers {
		wholeLayers = append(wholeLayers, lensPlace{layer, everyHead})
		for head := range heads {
			singleHeads = append(singleHeads, lensPlace{layer, head})
		}
	}
	var tests []*lensTest
	choose := func(places []lensPlace, over int) {
		best, widest := places[0], stats.Average(entropy.gaps(choosing, over, places[0]))
		for _, place := range places {
			if gap := stats.Average(entropy.gaps(choosing, over, place)); gap > widest {
				best, widest = place, gap
			}
		}
		site := lensSite{Over: lensdata.Prompts[over], Layer: best.layer, Entropy: entropy.measure(tested, best), SelfWeight: selfWeight.measure(tested, best)}
		if best.head != everyHead {
			site.Head = &best.head
		}
		a.Sites = append(a.Sites, site)
		tests = append(tests, site.Entropy.OverGut, site.Entropy.OverControl, site.SelfWeight.OverGut, site.SelfWeight.OverControl)
	}
	choose(wholeLayers, gutPrompt)
	choose(wholeLayers, controlPrompt)
	choose(singleHeads, gutPrompt)
	correctTogether(tests)
	return a
}

// chosenLayer is the one that the paper's comparison picks, or nil.
func (a *lensAttention) chosenLayer() *int {
	if len(a.Sites) == 0 {
		return nil
	}
	return &a.Sites[0].Layer
}

func (s lensSite) name() string {
	if s.Head != nil {
		return fmt.Sprintf("layer %d head %d", s.Layer, *s.Head)
	}
	return fmt.Sprintf("layer %d", s.Layer)
}

// caveat counts the layers that go the other way, since the chosen one is an extreme.
func (a *lensAttention) caveat() string {
	below := 0
	for _, layer := range a.Entropy.Layers {
		below += one(layer.OverControl.Mean < 0 && layer.OverControl.P < 0.05)
	}
	return fmt.Sprintf(" Any change of wording might do as much. It is significantly below the control's in %d of %d layers.", below, len(a.Entropy.Layers))
}

func (a *lensAttention) finding() string {
	if len(a.Sites) == 0 {
		return "There are too few items to choose a layer on some and test it on others."
	}
	gaps := func(s lensSite) string {
		return fmt.Sprintf("the forecast's entropy at %s is %s nats against the gut prompt (corrected p %s), and %s against the control (p %s).",
			s.name(), interval(&s.Entropy.OverGut.estimate, "%+.3f", 1), s.Entropy.OverGut.pText(),
			interval(&s.Entropy.OverControl.estimate, "%+.3f", 1), s.Entropy.OverControl.pText())
	}
	for _, site := range a.Sites[:2] {
		if site.Entropy.OverGut.above() && site.Entropy.OverControl.above() {
			return "Attention is more spread out for this forecast prompt than its length explains: " + gaps(site) + a.caveat()
		}
	}
	if site := a.Sites[0]; site.Entropy.OverGut.above() {
		return "Attention is more spread out for the forecast, but not shown to be more so than for a control of its length: " + gaps(site)
	}
	return "Attention is not shown to be more spread out for the forecast: " + gaps(a.Sites[0])
}
