package lensdata

import (
	"math"
	"slices"
)

// Shape returns the item's numbers of layers and heads. It reports false unless
// every part agrees on them, and holds numbers that a model could give.
func (it *Item) Shape() (layers, heads int, ok bool) {
	if layers = len(it.Entropy.Gut); layers == 0 || len(it.Entropy.Gut[0]) == 0 {
		return 0, 0, false
	}
	heads, ok = len(it.Entropy.Gut[0]), true
	check := func(length int, values ...float64) {
		const largest = 1e6 // and NaN is not below it
		ok = ok && len(values) == length && !slices.ContainsFunc(values, func(v float64) bool { return !(math.Abs(v) < largest) })
	}
	for p := range Prompts {
		for _, grid := range []Grid{*it.Entropy.All()[p], *it.SelfWeight.All()[p]} {
			ok = ok && len(grid) == layers
			for _, row := range grid {
				check(heads, row...)
			}
		}
	}
	for _, order := range it.Orders {
		for _, reading := range order.All() {
			check(layers, reading.Lens...)
			check(1, reading.Letters)
		}
		check(layers, order.ForecastAttention.ByLayer...)
		check(layers, order.ControlAttention.ByLayer...)
		check(2, order.Nudged[:]...)
		check(3, order.OwnAttention, order.ForecastAttention.AllLayers, order.ControlAttention.AllLayers)
	}
	return layers, heads, ok
}
