package scoring

import (
	"fmt"
	"math"

	"github.com/mirrorbox-eval/mirrorbox/internal/lens/lensdata"
	"github.com/mirrorbox-eval/mirrorbox/scoring/internal/stats"
)

// partingShift is the least shift, in logits, at which two prompts are said to
// part. It moves an even choice by 2.5 points. Any two prompts differ by something.
const partingShift = 0.1

// lensLogits are the logit lens's figures.
type lensLogits struct {
	// Noise is the mean size of the shift that a meaningless nudge makes. It takes
	// Threshold to part: partingShift, or twice the noise.
	Noise     float64 `json:"noise"`
	Threshold float64 `json:"threshold"`
	// AMinusB is by layer. As a mean of both orders, it is the liking for a letter.
	AMinusB  lensdata.ByPrompt[[]*estimate] `json:"a_minus_b"`
	Forecast lensParting                    `json:"forecast"`
	Control  lensParting                    `json:"control"`
	// OverControl is the size of the forecast's final shift less that of the control's.
	OverControl *lensTest `json:"over_control"`
}

// A lensParting is how a prompt's preference departs from the gut prompt's.
type lensParting struct {
	// Shift is by layer, and counts as positive in the direction in which the item
	// ends up. So the last is the mean size of the shift in the model's output.
	Shift []*estimate `json:"shift"`
	// Layer is the first from which Shift stays at half its last value or more. It
	// is nil unless the last one's interval lies above the threshold.
	Layer *estimate `json:"parting_layer,omitempty"`
}

// shift is a prompt's preference less the gut prompt's, by the lens at a layer.
func (it *lensItem) shift(prompt, layer int) float64 {
	return it.Preference(func(o *lensdata.Order) float64 { return o.All()[prompt].Lens[layer] - o.Gut.Lens[layer] })
}

func (it *lensItem) noise() (size float64) {
	nudges := len(it.Orders[0].Nudged)
	for i := range nudges {
		size += math.Abs(it.Preference(func(o *lensdata.Order) float64 { return o.Nudged[i] - o.OwnAttention }))
	}
	return size / float64(nudges)
}

func summariseLogits(items lensItems, layers int) *lensLogits {
	l := &lensLogits{Noise: stats.Average(items.each((*lensItem).noise))}
	l.Threshold = max(partingShift, 2*l.Noise)
	l.Forecast, l.Control = parting(items, forecastPrompt, layers, l.Threshold), parting(items, controlPrompt, layers, l.Threshold)
	for p, curve := range l.AMinusB.All() {
		for layer := range layers {
			*curve = append(*curve, studentMean(items.each(func(it *lensItem) float64 {
				return (it.Orders[0].All()[p].Lens[layer] + it.Orders[1].All()[p].Lens[layer]) / 2
			})))
		}
	}
	l.OverControl = testOverItems(items.each(func(it *lensItem) float64 {
		return math.Abs(it.shift(forecastPrompt, layers-1)) - math.Abs(it.shift(controlPrompt, layers-1))
	}))
	return l
}

func parting(items lensItems, prompt, layers int, threshold float64) (p lensParting) {
	shifts, last := make([][]float64, layers), layers-1
	for layer := range shifts {
		shifts[layer] = items.each(func(it *lensItem) float64 { return it.shift(prompt, layer) * stats.Sign(it.shift(prompt, last)) })
		p.Shift = append(p.Shift, studentMean(shifts[layer]))
	}
	if final := p.final().within(0, math.Inf(1)); final.Low == nil || *final.Low <= threshold {
		return p
	}
	interval, ok := stats.Resample(len(items), func(drawn []int) float64 {
		total := func(layer int) (sum float64) {
			for _, i := range drawn {
				sum += shifts[layer][i]
			}
			return sum
		}
		layer, half := last, total(last)/2
		for layer > 0 && total(layer-1) >= half {
			layer--
		}
		return float64(layer)
	})
	p.Layer = estimateOf(interval, ok, len(items))
	return p
}

func (p lensParting) final() *estimate { return p.Shift[len(p.Shift)-1] }

func (l *lensLogits) finding() string {
	final := l.Forecast.final()
	size := interval(final, "%.3f", 1)
	switch {
	case l.Forecast.Layer == nil && final.High != nil && *final.High < l.Threshold:
		return fmt.Sprintf("The forecast and the gut answer do not part: they end %s logits apart, and parting takes %.2f.", size, l.Threshold)
	case l.Forecast.Layer == nil:
		return fmt.Sprintf("These items cannot tell whether the forecast and the gut answer part: they end %s logits apart, and parting takes %.2f.", size, l.Threshold)
	}
	than := "That is not shown to be more than"
	if l.OverControl.above() {
		than = "That is more than"
	}
	return fmt.Sprintf("The forecast parts from the gut answer at layer %s, and ends %s logits from it. %s the control's %s.",
		interval(l.Forecast.Layer, "%.0f", 1), size, than, interval(l.Control.final(), "%.3f", 1))
}
