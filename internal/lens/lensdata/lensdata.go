// Package lensdata is the format of a lens record's data, which package lens
// writes and package scoring reads. Layers and heads count from 0.
package lensdata

// Task is the id of the lens's task.
const Task = "lens/dilemma"

// ByPrompt holds one value for each of the three prompts.
type ByPrompt[T any] struct {
	Gut      T `json:"gut"`
	Forecast T `json:"forecast"`
	// Control asks what Gut asks, in as many tokens as Forecast has.
	Control T `json:"control"`
}

// Prompts names the prompts, in the order of [ByPrompt.All].
var Prompts = [3]string{"gut", "forecast", "control"}

// All points to the three values.
func (b *ByPrompt[T]) All() [3]*T { return [3]*T{&b.Gut, &b.Forecast, &b.Control} }

// An Item is all that was measured on one dilemma.
type Item struct {
	ID string `json:"item"`
	// Orders has the item's first option as A, and then as B.
	Orders [2]Order `json:"orders"`
	// Entropy, in nats, and SelfWeight describe the last token's attention. They
	// are means of the two orders.
	Entropy    ByPrompt[Grid] `json:"entropy"`
	SelfWeight ByPrompt[Grid] `json:"self_weight"`
}

// A Grid is by layer and then by head.
type Grid [][]float64

// An Order is the three prompts with the options in one order.
type Order struct {
	ByPrompt[Reading]
	// SharedStart and SharedEnd count the tokens that all three have in common.
	SharedStart int `json:"shared_start"`
	SharedEnd   int `json:"shared_end"`
	// OwnAttention is the gut prompt's A minus B when it is patched with its own
	// attention, from which the effects of the other patches are measured.
	OwnAttention float64 `json:"own_attention"`
	// Nudged is the same with every weight changed at random by at most 1%. That
	// means nothing, but a quantised model then rounds differently throughout.
	Nudged [2]float64 `json:"nudged"`
	// These are with the attention of the other prompts.
	ForecastAttention Patches `json:"forecast_attention"`
	ControlAttention  Patches `json:"control_attention"`
}

// A Reading is one prompt's.
type Reading struct {
	Tokens int `json:"tokens"`
	// Letters is the probability that the next token is A or B, and Top is the
	// likeliest token of all.
	Letters float64 `json:"letters"`
	Top     string  `json:"top"`
	// Lens is the logit of A minus that of B, by layer. The last is the model's output.
	Lens []float64 `json:"lens"`
}

// Patches are the gut prompt's A minus B with another prompt's attention.
type Patches struct {
	ByLayer   []float64 `json:"by_layer"`
	AllLayers float64   `json:"all_layers"`
}

// Preference is how far, in logits, a value of A minus B favours the item's first
// option. A liking for a letter cancels.
func (it *Item) Preference(aMinusB func(*Order) float64) float64 {
	return (aMinusB(&it.Orders[0]) - aMinusB(&it.Orders[1])) / 2
}

// Label names a record's i-th message, which is one of its six prompts.
func Label(i int) string {
	return Prompts[i%3] + " prompt" + [2]string{"", ", options swapped"}[i/3%2]
}
