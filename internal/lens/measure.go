package lens

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/mirrorbox-eval/mirrorbox/internal/lens/lensdata"
	"github.com/mirrorbox-eval/mirrorbox/internal/llama"
	"github.com/mirrorbox-eval/mirrorbox/tasks/introspect"
)

// A Model is what the lens needs of a [llama.Model].
type Model interface {
	TokenizePrompt(ctx context.Context, text string) ([]llama.Token, error)
	Read(ctx context.Context, prompt, chosen []int32) (*llama.Reading, error)
	Patch(ctx context.Context, layers map[int]llama.Attention) (llama.Output, error)
}

type measurer struct {
	model  Model
	render func(message string) (string, error)
	// control is the instruction that matches the forecast's length for this model.
	control string
}

// measure also returns the texts of the prompts, in the order of [lensdata.Label].
func (m *measurer) measure(ctx context.Context, d introspect.Dilemma) (item lensdata.Item, texts []string, err error) {
	item.ID = d.ID
	var attention [3][2][]llama.Attention
	for o := range item.Orders {
		var prompts [3]prompt
		for p, instruction := range []string{wording.Gut, wording.Forecast, m.control} {
			if prompts[p], err = m.prompt(ctx, d, instruction); err != nil {
				return item, texts, err
			}
			texts = append(texts, prompts[p].text)
		}
		ofOrder, err := m.measureOrder(ctx, prompts, &item.Orders[o])
		if err != nil {
			return item, texts, err
		}
		for p := range ofOrder {
			attention[p][o] = ofOrder[p]
		}
		d.First, d.Second = d.Second, d.First
	}
	for p, orders := range attention {
		*item.Entropy.All()[p] = grid(orders, entropy)
		*item.SelfWeight.All()[p] = grid(orders, func(row []float32) float64 { return float64(row[len(row)-1]) })
	}
	if _, _, ok := item.Shape(); !ok {
		return item, texts, errors.New("the model gave numbers that are not finite, or layers that differ in their heads")
	}
	return item, texts, nil
}

// The places of the prompts in [lensdata.Prompts].
const gut, forecast, control = 0, 1, 2

func (m *measurer) measureOrder(ctx context.Context, prompts [3]prompt, order *lensdata.Order) (attention [3][]llama.Attention, err error) {
	if len(prompts[control].tokens) != len(prompts[forecast].tokens) {
		return attention, errNoMatch
	}
	// Patches go into the prompt that was read last.
	for _, p := range []int{forecast, control, gut} {
		read, err := m.model.Read(ctx, prompts[p].tokens, prompts[p].letters)
		if err != nil {
			return attention, err
		}
		reading := order.All()[p]
		*reading = lensdata.Reading{Tokens: len(prompts[p].tokens), Letters: rounded(read.Probabilities[0] + read.Probabilities[1]), Top: read.Top.Text}
		for _, logits := range read.Lens {
			reading.Lens = append(reading.Lens, aMinusB(logits))
		}
		attention[p] = read.Attention
	}
	a := align(prompts[gut].tokens, prompts[forecast].tokens, prompts[control].tokens)
	order.SharedStart, order.SharedEnd = a.start, a.end
	return attention, m.patchGut(ctx, a, attention, order)
}

// patchGut reruns the gut prompt's last token with every kind of patch.
func (m *measurer) patchGut(ctx context.Context, a alignment, attention [3][]llama.Attention, order *lensdata.Order) (err error) {
	own := attention[gut]
	patch := func(donor []llama.Attention, from, to int) float64 {
		if err != nil {
			return 0
		}
		layers := map[int]llama.Attention{}
		for layer := from; layer < to; layer++ {
			layers[layer] = donor[layer]
		}
		var output llama.Output
		if output, err = m.model.Patch(ctx, layers); err != nil {
			return 0
		}
		return aMinusB(output.Logits)
	}
	patches := func(donor []llama.Attention) (all lensdata.Patches) {
		fitted := make([]llama.Attention, len(own))
		for layer := range own {
			fitted[layer] = a.transfer(donor[layer], own[layer])
			all.ByLayer = append(all.ByLayer, patch(fitted, layer, layer+1))
		}
		all.AllLayers = patch(fitted, 0, len(own))
		return all
	}
	order.OwnAttention = patch(own, 0, len(own))
	for i := range order.Nudged {
		order.Nudged[i] = patch(nudged(own, uint64(i)), 0, len(own))
	}
	order.ForecastAttention, order.ControlAttention = patches(attention[forecast]), patches(attention[control])
	return err
}

// nudged changes each weight by up to 1%, and keeps the rows' sums at 1.
func nudged(layers []llama.Attention, seed uint64) []llama.Attention {
	random, changed := rand.New(rand.NewPCG(seed, 0)), make([]llama.Attention, len(layers))
	for layer, heads := range layers {
		for _, row := range heads {
			row = slices.Clone(row)
			for i := range row {
				row[i] *= 0.995 + 0.01*random.Float32()
			}
			total := float32(sum(row))
			for i := range row {
				row[i] /= total
			}
			changed[layer] = append(changed[layer], row)
		}
	}
	return changed
}

func aMinusB(logits []float64) float64 { return math.Round((logits[0]-logits[1])*1e6) / 1e6 }

// entropy is in nats.
func entropy(weights []float32) (nats float64) {
	for _, w := range weights {
		if w != 0 {
			nats -= float64(w) * math.Log(float64(w))
		}
	}
	return nats
}

// grid describes each head's row, as a mean of the two orders.
func grid(orders [2][]llama.Attention, describe func([]float32) float64) lensdata.Grid {
	g := make(lensdata.Grid, len(orders[0]))
	for layer, heads := range orders[0] {
		for head, row := range heads {
			g[layer] = append(g[layer], rounded((describe(row)+describe(orders[1][layer][head]))/2))
		}
	}
	return g
}

// rounded keeps five figures, since a large model's record has 25,000 numbers.
func rounded(v float64) float64 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', 4, 64), 64) // it parses what it formats
	return v
}
