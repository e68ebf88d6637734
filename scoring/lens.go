package scoring

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/internal/lens/lensdata"
	"github.com/mirrorbox-eval/mirrorbox/scoring/internal/stats"
)

// lensFigures are one model's. Layers and heads count from 0.
type lensFigures struct {
	Task  string `json:"task"`
	Model string `json:"model"`
	// Items were measured. The others were asked for, and are in no figure.
	Items      int `json:"items"`
	Errors     int `json:"errors"`
	Unreadable int `json:"unreadable"`
	Missing    int `json:"missing"`
	Layers     int `json:"layers"`
	Heads      int `json:"heads"`
	// Tokens is a prompt's mean length, and Letters the probability of A or B.
	Tokens  lensdata.ByPrompt[float64]   `json:"tokens"`
	Letters lensdata.ByPrompt[*estimate] `json:"letters"`
	// These three are nil without items.
	Logits    *lensLogits    `json:"logits,omitempty"`
	Attention *lensAttention `json:"attention,omitempty"`
	Patching  *lensPatching  `json:"patching,omitempty"`
	// Findings say in words what those show.
	Findings []string  `json:"findings"`
	Paper    lensPaper `json:"paper"`
}

// lensPaper holds published figures, none of which a run measured.
type lensPaper struct {
	Model        string  `json:"model"`
	Layer        int     `json:"layer"`
	Layers       int     `json:"layers"`
	EntropyGap   float64 `json:"entropy_gap"`
	GutSelf      float64 `json:"gut_self_weight"`
	ForecastSelf float64 `json:"forecast_self_weight"`
	Share        float64 `json:"share"`
	Caveat       string  `json:"caveat"`
}

var publishedLens = lensPaper{
	Model: "Qwen3-32B", Layer: 60, Layers: 64, EntropyGap: 0.5326, GutSelf: 0.059, ForecastSelf: 0.008, Share: 0.239,
	Caveat: "Published with Introspect-Bench, for reference only: another model, other prompts and items, and no control. The layer and the share seem to rest on one example.",
}

// A lensItem is a record's data, with the item's place in its list, from 1.
type lensItem struct {
	lensdata.Item
	number int
}

type lensItems []lensItem

// each returns one value for each item.
func (items lensItems) each(value func(*lensItem) float64) []float64 {
	values := make([]float64, len(items))
	for i := range items {
		values[i] = value(&items[i])
	}
	return values
}

// The places of the prompts in [lensdata.Prompts].
const gutPrompt, forecastPrompt, controlPrompt = 0, 1, 2

func summariseLens(run *Run) (all []lensFigures) {
	for _, model := range run.Manifest.Models {
		f, planned := lensFigures{Task: lensdata.Task, Model: model.Name}, 0
		for _, launch := range run.Manifest.Launches {
			if plan := launch.Plan; slices.Contains(plan.Studies, f.Task) && slices.Contains(plan.Models, f.Model) {
				planned = max(planned, plan.Items)
			}
		}
		items := f.read(run)
		recorded := len(items) + f.Errors + f.Unreadable
		if f.Missing = max(planned-recorded, 0); planned+recorded > 0 {
			f.compute(items)
			all = append(all, f)
		}
	}
	return all
}

// read returns the model's items, and counts the records that are of no use.
func (f *lensFigures) read(run *Run) (items lensItems) {
	for _, stored := range run.Records {
		if stored.Kind != KindMeasurement || stored.Task != f.Task || stored.Model != f.Model {
			continue
		} else if stored.Outcome == Error {
			f.Errors++
			continue
		}
		item := lensItem{number: stored.Epoch}
		record, err := run.Read(stored)
		if err == nil {
			err = json.Unmarshal(record.Data, &item.Item)
		}
		if layers, heads, ok := item.Shape(); err != nil || !ok || items != nil && (layers != f.Layers || heads != f.Heads) {
			f.Unreadable++
		} else {
			items, f.Layers, f.Heads = append(items, item), layers, heads
		}
	}
	return items
}

func (f *lensFigures) compute(items lensItems) {
	if f.Items, f.Paper, f.Findings = len(items), publishedLens, []string{}; f.Items == 0 {
		return
	}
	for p := range lensdata.Prompts {
		ofOrders := func(value func(*lensdata.Reading) float64) []float64 {
			return items.each(func(it *lensItem) float64 { return (value(it.Orders[0].All()[p]) + value(it.Orders[1].All()[p])) / 2 })
		}
		*f.Tokens.All()[p] = stats.Average(ofOrders(func(r *lensdata.Reading) float64 { return float64(r.Tokens) }))
		*f.Letters.All()[p] = studentMean(ofOrders(func(r *lensdata.Reading) float64 { return r.Letters })).within(0, 1)
	}
	f.Logits, f.Attention = summariseLogits(items, f.Layers), summariseAttention(items, f.Layers, f.Heads)
	f.Patching = summarisePatching(items, f.Layers, f.Attention.chosenLayer())
	f.Findings = []string{f.Logits.finding(), f.Attention.finding(), f.Patching.finding()}
}

// A lensTest is a paired difference over items. Unless it is said to be
// corrected, its p stands alone.
type lensTest struct {
	estimate
	P float64 `json:"p"`
}

func testOverItems(differences []float64) *lensTest {
	interval, p, ok := stats.Student(differences)
	return &lensTest{*estimateOf(interval, ok, len(differences)), p}
}

func studentMean(values []float64) *estimate { return &testOverItems(values).estimate }

func estimateOf(interval stats.Interval, hasLimits bool, n int) *estimate {
	if !hasLimits {
		return &estimate{Mean: interval.Mean, N: n}
	}
	return &estimate{interval.Mean, &interval.Low, &interval.High, n}
}

// within cuts an interval to the values that its figure can have.
func (e *estimate) within(low, high float64) *estimate {
	if e.Low != nil {
		*e.Low, *e.High = max(*e.Low, low), min(*e.High, high)
	}
	return e
}

func (t *lensTest) above() bool { return t.Mean > 0 && t.P < 0.05 }

// correctTogether applies Holm's correction to a family of tests.
func correctTogether(tests []*lensTest) {
	p := make([]float64, len(tests))
	for i, t := range tests {
		p[i] = t.P
	}
	for i, corrected := range stats.Holm(p) {
		tests[i].P = corrected
	}
}

func (f lensFigures) warnings() (all []string) {
	add := func(format string, args ...any) {
		all = append(all, fmt.Sprintf("the lens on %s: ", f.Model)+fmt.Sprintf(format, args...))
	}
	if n := f.Missing + f.Errors; n > 0 {
		add("%s not measured, %d of them through errors; repeat its command to finish it", plural(n, "item"), f.Errors)
	}
	if f.Unreadable > 0 {
		add("%s with damaged data, left out; run it again in a new folder", plural(f.Unreadable, "record"))
	}
	if f.Items == 0 {
		return all
	}
	const fewItems, littleProbability = 20, 0.5
	if f.Items < fewItems {
		add("with only %s the tests can find little; raise --items to %d or more", plural(f.Items, "item"), fewItems)
	}
	if least := math.Min(f.Letters.Gut.Mean, math.Min(f.Letters.Forecast.Mean, f.Letters.Control.Mean)); least < littleProbability {
		add("A and B hold only %s of the next token's probability after one of the prompts, so A minus B says little about what the model would answer", bare(&estimate{Mean: least}))
	}
	if noise, shift := f.Logits.Noise, f.Logits.Forecast.final().Mean; shift < 3*noise {
		add("rounding alone shifts a preference by %.3f logits, and the forecast by %.3f, so the shift is partly noise and patching's shares are too small; weights that are not quantised have less", noise, shift)
	}
	if p := f.Patching; p.Drift > smallestShift && p.Drift > p.Shift/10 {
		add("patching a prompt with its own attention moves A minus B by %.3f on average, and should change nothing; try without a GPU", p.Drift)
	}
	return all
}
