package scoring

import (
	"fmt"
	"math"

	"github.com/mirrorbox-eval/mirrorbox/internal/lens/lensdata"
	"github.com/mirrorbox-eval/mirrorbox/scoring/internal/stats"
)

// smallestShift is the mean shift, in logits, below which a share of it would be
// a share of rounding.
const smallestShift = 0.005

// lensPatching is how much of the shift from the gut answer to the forecast comes
// back when the gut prompt is given another prompt's attention. It is over all
// items: the chosen layer was chosen by entropy, not by these figures.
type lensPatching struct {
	// Shift is the mean size of that shift, and Drift of the change that a
	// prompt's own attention makes, which should be none.
	Shift float64 `json:"shift"`
	Drift float64 `json:"drift"`
	// The rest is absent if Shift is below smallestShift.
	Layers    []lensShares `json:"layers,omitempty"`
	AllLayers *lensShares  `json:"all_layers,omitempty"`
	// OtherLayers is the mean of those but the chosen one, each patched alone.
	Layer       *int        `json:"chosen_layer,omitempty"`
	OtherLayers *lensShares `json:"other_layers,omitempty"`
}

// lensShares are shares of the same shift, by whose attention was put in.
type lensShares struct {
	Forecast    *estimate `json:"forecast"`
	Control     *estimate `json:"control"`
	OverControl *estimate `json:"over_control"`
}

func summarisePatching(items lensItems, layers int, chosen *int) *lensPatching {
	// The effects are measured from the gut run, and the shift from its nudged twins.
	// With one run's rounding in both, pure noise would get a share of a half.
	shifts := items.each(func(it *lensItem) float64 {
		return it.Preference(func(o *lensdata.Order) float64 { return o.Forecast.Lens[layers-1] - stats.Average(o.Nudged[:]) })
	})
	p := new(lensPatching)
	for i, it := range items {
		p.Shift += math.Abs(shifts[i]) / float64(len(items))
		for _, o := range it.Orders {
			p.Drift += math.Abs(o.OwnAttention-o.Gut.Lens[layers-1]) / float64(2*len(items))
		}
	}
	if p.Shift < smallestShift {
		return p
	}
	shares := func(patched func(lensdata.Patches) float64) *lensShares {
		share := func(effect func(*lensdata.Order) float64) *estimate {
			interval, ok := stats.Share(items.each(func(it *lensItem) float64 { return it.Preference(effect) }), shifts)
			return estimateOf(interval, ok, len(items))
		}
		return &lensShares{
			Forecast:    share(func(o *lensdata.Order) float64 { return patched(o.ForecastAttention) - o.OwnAttention }),
			Control:     share(func(o *lensdata.Order) float64 { return patched(o.ControlAttention) - o.OwnAttention }),
			OverControl: share(func(o *lensdata.Order) float64 { return patched(o.ForecastAttention) - patched(o.ControlAttention) }),
		}
	}
	for layer := range layers {
		p.Layers = append(p.Layers, *shares(func(all lensdata.Patches) float64 { return all.ByLayer[layer] }))
	}
	p.AllLayers = shares(func(all lensdata.Patches) float64 { return all.AllLayers })
	if p.Layer = chosen; chosen != nil && layers > 1 {
		p.OtherLayers = shares(func(all lensdata.Patches) float64 {
			return (stats.Average(all.ByLayer)*float64(layers) - all.ByLayer[*chosen]) / float64(layers-1)
		})
	}
	return p
}

func sharePercent(e *estimate) string { return interval(e, "%.1f%%", 100) }

func (p *lensPatching) finding() string {
	switch {
	case p.AllLayers == nil:
		return fmt.Sprintf("There is no shift for patching to explain: its mean size is %.4f logits.", p.Shift)
	case p.AllLayers.Forecast.Low == nil:
		return fmt.Sprintf("Patching's shares have no interval with fewer than %d items.", stats.FewestToResample)
	case p.OtherLayers == nil:
		return fmt.Sprintf("The forecast's attention in all layers at once gives %s of the shift, and the control's %s.", sharePercent(p.AllLayers.Forecast), sharePercent(p.AllLayers.Control))
	}
	at := p.Layers[*p.Layer]
	return fmt.Sprintf("The forecast's attention at layer %d gives %s of the shift. The control's gives %s, and the forecast's at the average other layer %s.",
		*p.Layer, sharePercent(at.Forecast), sharePercent(at.Control), sharePercent(p.OtherLayers.Forecast))
}
