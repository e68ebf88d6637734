package scoring

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/lens/lensdata"
)

// A lensWorld is a simulated model, with effects planted at one layer.
type lensWorld struct {
	// shift is the spread of the forecast's shift, of which patching gives share.
	shift, share float64
	// byLength is entropy that both long prompts gain, and byForecast that one head gains besides.
	byLength, byForecast float64
	// rounding is noise that every run of the model draws anew.
	rounding float64
}

const simLayers, simHeads, plantedLayer, plantedHead = 8, 3, 5, 2

func (w lensWorld) item(random *rand.Rand, number int) lensItem {
	it, noise := lensItem{number: number}, func(size float64) float64 { return size * random.NormFloat64() }
	own := noise(0.5)
	for p := range lensdata.Prompts {
		entropy, self := make(lensdata.Grid, simLayers), make(lensdata.Grid, simLayers)
		for layer := range simLayers {
			for range simHeads {
				entropy[layer], self[layer] = append(entropy[layer], 3+own+noise(0.1)), append(self[layer], 0.05+noise(0.005))
			}
		}
		for head := range simHeads {
			entropy[plantedLayer][head] += w.byLength * float64(one(p != gutPrompt))
		}
		entropy[plantedLayer][plantedHead] += w.byForecast * float64(one(p == forecastPrompt))
		*it.Entropy.All()[p], *it.SelfWeight.All()[p] = entropy, self
	}
	preference, shift := noise(2), noise(w.shift)
	for o, side := range []float64{1, -1} {
		order := &it.Orders[o]
		for p, reading := range order.All() {
			reading.Tokens, reading.Letters = 100+20*one(p != gutPrompt), 0.9
			for layer := range simLayers {
				// Each prompt has its own strong liking for a letter, which must cancel.
				value := float64(3*p) + side*(preference+shift*float64(one(p == forecastPrompt && layer >= plantedLayer)))
				reading.Lens = append(reading.Lens, value+noise(0.02+w.rounding))
			}
		}
		rerun := func() float64 { return side*preference + noise(0.02+w.rounding) }
		order.OwnAttention, order.Nudged = order.Gut.Lens[simLayers-1], [2]float64{rerun(), rerun()}
		for layer := range simLayers {
			effect := side * w.share * shift * float64(one(layer == plantedLayer))
			order.ForecastAttention.ByLayer = append(order.ForecastAttention.ByLayer, rerun()+1+effect)
			order.ControlAttention.ByLayer = append(order.ControlAttention.ByLayer, rerun())
		}
		order.ForecastAttention.AllLayers, order.ControlAttention.AllLayers = order.OwnAttention+side*shift, order.OwnAttention
	}
	return it
}

func (w lensWorld) items(seed uint64, n int) (items lensItems) {
	random := rand.New(rand.NewPCG(seed, 7))
	for i := range n {
		items = append(items, w.item(random, i+1))
	}
	return items
}

func (w lensWorld) figures(n int) lensFigures {
	f := lensFigures{Layers: simLayers, Heads: simHeads}
	f.compute(w.items(1, n))
	return f
}

func wantNear(t *testing.T, what string, e *estimate, want, tolerance float64) {
	t.Helper()
	if e == nil || e.Low == nil || math.Abs(e.Mean-want) > tolerance {
		t.Errorf("%s is %+v, want %v with an interval", what, e, want)
	}
}

func wantFindings(t *testing.T, f lensFigures, wanted ...string) {
	t.Helper()
	for i, want := range wanted {
		if !strings.Contains(f.Findings[i], want) {
			t.Errorf("%q lacks %q", f.Findings[i], want)
		}
	}
}

func TestTheLensFindsPlantedEffects(t *testing.T) {
	f := lensWorld{shift: 1, share: 0.24, byLength: 0.2, byForecast: 0.9}.figures(60)
	wantNear(t, "the parting layer", f.Logits.Forecast.Layer, plantedLayer, 0)
	wantNear(t, "the liking for A", f.Logits.AMinusB.Forecast[0], 3, 0.02)
	wantNear(t, "the shift", f.Logits.Forecast.final(), math.Sqrt(2/math.Pi), 0.2)
	if f.Logits.Control.Layer != nil || !f.Logits.OverControl.above() {
		t.Errorf("the control parts: %+v", f.Logits.Control.Layer)
	}
	layer, head := f.Attention.Sites[0], f.Attention.Sites[2]
	if layer.Layer != plantedLayer || head.Layer != plantedLayer || *head.Head != plantedHead || layer.Entropy.OverGut.N != 30 {
		t.Errorf("chose %s and %s, and tested on %d", layer.name(), head.name(), layer.Entropy.OverGut.N)
	}
	wantNear(t, "the gap over gut", &layer.Entropy.OverGut.estimate, 0.5, 0.05)
	wantNear(t, "the gap over the control", &layer.Entropy.OverControl.estimate, 0.3, 0.05)
	wantNear(t, "the head's gap", &head.Entropy.OverControl.estimate, 0.9, 0.08)
	if m := f.Attention.Entropy.OverControl; m.P[plantedLayer][plantedHead] > 1e-6 || m.P[plantedHead][0] < 0.05 {
		t.Errorf("the map's p-values are %v", m.P)
	}
	wantNear(t, "the share", f.Patching.Layers[plantedLayer].Forecast, 0.24, 0.02)
	wantNear(t, "the control's share", f.Patching.Layers[plantedLayer].Control, 0, 0.02)
	wantNear(t, "the other layers' share", f.Patching.OtherLayers.Forecast, 0, 0.01)
	wantNear(t, "all layers' share", f.Patching.AllLayers.Forecast, 1, 0.02)
	wantFindings(t, f, "at layer 5", "than its length explains", "at layer 5 gives 2")
	wantFindings(t, f, "That is more than", "below the control's in 0 of 8 layers")
	if warnings := f.warnings(); warnings != nil {
		t.Error(warnings)
	}
}

func TestTheLensDoesNotTakeLengthForIntrospection(t *testing.T) {
	wantFindings(t, lensWorld{byLength: 0.5}.figures(60), "do not part", "not shown to be more so than for a control")
}

func TestTheLensRarelyFindsWhatIsNotThere(t *testing.T) {
	const trials = 400
	var anySite, parted, shared int
	for trial := range uint64(trials) {
		found := false
		for _, s := range summariseAttention(lensWorld{}.items(trial, 16), simLayers, simHeads).Sites {
			found = found || min(s.Entropy.OverGut.P, s.Entropy.OverControl.P, s.SelfWeight.OverGut.P, s.SelfWeight.OverControl.P) < 0.05
		}
		anySite += one(found)
		parted += one(summariseLogits(lensWorld{rounding: 0.3}.items(trial, 16), simLayers).Forecast.Layer != nil)
		share := summarisePatching(lensWorld{rounding: 0.3}.items(trial, 16), 1, nil).Layers[0].Forecast
		shared += one(*share.Low > 0 || *share.High < 0)
	}
	t.Logf("of %d: some site's test %d, a parting %d, a share %d", trials, anySite, parted, shared)
	if most := trials * 8 / 100; anySite > most || shared > most || parted > 0 || anySite == 0 || shared == 0 {
		t.Fail()
	}
}

func TestTheLensDoesNotTakeRoundingForAShift(t *testing.T) {
	f := lensWorld{rounding: 0.3}.figures(300)
	wantFindings(t, f, "do not part")
	wantNear(t, "the share of noise", f.Patching.Layers[0].Forecast, 0, 0.2)
	if all := strings.Join(f.warnings(), "\n"); !strings.Contains(all, "partly noise") {
		t.Errorf("the warnings are %q", all)
	}
}

func TestTheLensTestsOnItemsThatDidNotChoose(t *testing.T) {
	items := lensWorld{}.items(1, 40)
	choosing, _ := items.halves()
	odd := 0
	for _, it := range choosing {
		it.Entropy.Forecast[3][0] += 5
		odd += it.number % 2
	}
	site := summariseAttention(items, simLayers, simHeads).Sites[0]
	if site.Layer != 3 || math.Abs(site.Entropy.OverGut.Mean) > 0.1 || len(choosing) != 20 || odd == 0 || odd == 20 {
		t.Errorf("%d items, %d of them odd, chose %s, with a gap of %v", len(choosing), odd, site.name(), site.Entropy.OverGut.Mean)
	}
}

func TestTheLensGivesNoShareOfNoShiftAndWarns(t *testing.T) {
	items := lensWorld{}.items(1, 3)
	for i := range items {
		for o := range items[i].Orders {
			order := &items[i].Orders[o]
			order.Nudged = [2]float64{order.OwnAttention, order.OwnAttention}
			order.Forecast.Lens, order.Forecast.Letters, order.OwnAttention = order.Gut.Lens, 0.02, order.OwnAttention+0.1
		}
	}
	f := lensFigures{Layers: simLayers, Heads: simHeads}
	f.compute(items)
	wantFindings(t, f, "cannot tell", "too few items", "no shift")
	for _, want := range []string{"only 3 items", "only 2% of the next token", "own attention"} {
		if all := strings.Join(f.warnings(), "\n"); !strings.Contains(all, want) {
			t.Errorf("no warning has %q:\n%s", want, all)
		}
	}
}
