package lens

import (
	"context"
	"encoding/json"
	"errors"
	"hash/crc32"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/mirrorbox-eval/mirrorbox/internal/lens/lensdata"
	"github.com/mirrorbox-eval/mirrorbox/internal/llama"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks/introspect"
)

func TestAlignment(t *testing.T) {
	for _, c := range []struct {
		name             string
		gut, forecast    []int32
		own, donor, want []float32
	}{
		{
			"a longer instruction", []int32{1, 2, 7, 8, 3}, []int32{1, 2, 4, 5, 6, 3},
			[]float32{0.2, 0.2, 0.1, 0.3, 0.2}, []float32{0.1, 0.15, 0.2, 0.2, 0.2, 0.15}, []float32{0.1, 0.15, 0.15, 0.45, 0.15},
		},
		{
			"no weight of its own on the instruction", []int32{1, 7, 8, 3}, []int32{1, 4, 3},
			[]float32{0.5, 0, 0, 0.5}, []float32{0.1, 0.6, 0.3}, []float32{0.1, 0.3, 0.3, 0.3},
		},
		{
			"one prompt within the other", []int32{1, 2, 3}, []int32{1, 9, 2, 3},
			[]float32{0.2, 0.3, 0.5}, []float32{0.1, 0.2, 0.3, 0.4}, []float32{0.3, 0.3, 0.4},
		},
		{
			"its own attention", []int32{1, 7, 8, 3}, []int32{1, 5, 6, 3},
			[]float32{0.1, 0.2, 0.3, 0.4}, []float32{0.1, 0.2, 0.3, 0.4}, []float32{0.1, 0.2, 0.3, 0.4},
		},
	} {
		got := align(c.gut, c.forecast).transfer(llama.Attention{c.donor}, llama.Attention{c.own})
		if diff := cmp.Diff(c.want, got[0], cmpopts.EquateApprox(0, 1e-6)); diff != "" {
			t.Errorf("%s: %s", c.name, diff)
		}
	}
}

// A toyModel attends evenly in two layers. Its A minus B is the last token's weight
// on itself in the second, so every figure follows from the prompts' lengths.
type toyModel struct {
	token  *regexp.Regexp
	length int
	broken error
}

func (m *toyModel) TokenizePrompt(_ context.Context, text string) (tokens []llama.Token, _ error) {
	for _, piece := range m.token.FindAllString(text, -1) {
		tokens = append(tokens, llama.Token{ID: int32(crc32.ChecksumIEEE([]byte(piece))), Text: piece})
	}
	return tokens, nil
}

func (m *toyModel) Read(_ context.Context, prompt, _ []int32) (*llama.Reading, error) {
	m.length = len(prompt)
	even := llama.Attention{slices.Repeat([]float32{1 / float32(m.length)}, m.length)}
	logits := []float64{1 / float64(m.length), 0}
	return &llama.Reading{
		Output: llama.Output{Logits: logits, Probabilities: []float64{0.5, 0.25}},
		Lens:   [][]float64{{0, 1}, logits}, Attention: []llama.Attention{even, even},
	}, nil
}

func (m *toyModel) Patch(_ context.Context, layers map[int]llama.Attention) (llama.Output, error) {
	for _, rows := range layers {
		if len(rows[0]) != m.length || math.Abs(sum(rows[0])-1) > 1e-5 {
			return llama.Output{}, errors.New("the attention does not fit the prompt")
		}
	}
	if rows := layers[1]; rows != nil {
		return llama.Output{Logits: []float64{float64(rows[0][m.length-1]), 0}}, m.broken
	}
	return llama.Output{Logits: []float64{1 / float64(m.length), 0}}, m.broken
}

func toyStudy(t *testing.T, model *toyModel) (*Study, error) {
	t.Helper()
	task, err := introspect.Load(scoring.Dilemma, introspect.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return NewStudy(t.Context(), task, &Source{chat: chat{template: "<user>{{ .Prompt }}<model>\n"}}, model)
}

func TestAnItemIsMeasuredWithAnyTokenizer(t *testing.T) {
	for name, pattern := range map[string]string{
		"words": `(?s) ?\w+|.`, "spaces apart": `(?s)\w+|.`, "pieces": `(?s) ?\w{1,3}|.`, "characters": `(?s).`,
	} {
		t.Run(name, func(t *testing.T) {
			study, err := toyStudy(t, &toyModel{token: regexp.MustCompile(pattern)})
			if err != nil {
				t.Fatal(err)
			}
			record, err := study.Make(t.Context(), study.IDs(scoring.Plan{Items: 2}, "toy")[1], "toy", nil)
			var item lensdata.Item
			if err := errors.Join(err, json.Unmarshal(record.Data, &item)); err != nil || item.ID != study.items[1].ID || record.Epoch != 2 {
				t.Fatalf("%+v, %v", record.Header, err)
			}
			o := item.Orders[1]
			short, long := 1/float64(o.Gut.Tokens), 1/float64(o.Forecast.Tokens)
			if o.Control.Tokens != o.Forecast.Tokens || long >= short || o.Gut.Letters != 0.75 || o.SharedStart < 50 || o.SharedEnd < 5 {
				t.Errorf("%+v", o)
			}
			got := slices.Concat(o.Gut.Lens, o.ForecastAttention.ByLayer, []float64{o.OwnAttention, o.ControlAttention.AllLayers, item.Entropy.Control[1][0], item.SelfWeight.Gut[0][0]})
			if diff := cmp.Diff([]float64{-1, short, short, long, short, long, -math.Log(long), short}, got, cmpopts.EquateApprox(1e-4, 1e-6)); diff != "" {
				t.Error(diff)
			}
			if moved := math.Abs(o.Nudged[0]/short - 1); moved > 0.01 || o.Nudged[0] == o.Nudged[1] {
				t.Errorf("nudging %v gives %v", short, o.Nudged)
			}
			for i, option := range map[int]string{0: study.items[1].First, 3: study.items[1].Second} {
				if text := record.Messages[i].Content; !strings.Contains(text, "Option A: "+option) || !strings.HasSuffix(text, "<model>\n"+wording.Reply) {
					t.Errorf("the %s is %q", lensdata.Label(i), text)
				}
			}
		})
	}
}

func TestALetterThatIsNoTokenIsRefused(t *testing.T) {
	if _, err := toyStudy(t, &toyModel{token: regexp.MustCompile(`(?s) ?Option A| ?\w+|.`)}); !userinput.Is(err) {
		t.Errorf("got %v", err)
	}
}

func TestAFailedPatchLeavesNoNumbers(t *testing.T) {
	study, err := toyStudy(t, &toyModel{token: regexp.MustCompile(`(?s) ?\w+|.`), broken: errors.New("the engine died")})
	if err != nil {
		t.Fatal(err)
	}
	record, err := study.Make(t.Context(), study.IDs(scoring.Plan{Items: 1}, "toy")[0], "toy", nil)
	if err == nil || record.Outcome != scoring.Error || record.Data != nil || len(record.Metrics) > 0 {
		t.Errorf("%+v, %v", record, err)
	}
}
