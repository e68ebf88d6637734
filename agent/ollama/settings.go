package ollama

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// The default window is the trained one up to a cap, since its memory is taken
// whether or not it is used.
const (
	windowCap, thinkingWindowCap     = 16384, 32768
	replyBudget, thinkingReplyBudget = 1024, 8192
	// assumedWindow is for a model that does not state its own.
	assumedWindow  = 8192
	smallestWindow = 64
)

// Wanted is what the user asked for. A zero field takes the model's default.
type Wanted struct {
	NumCtx, MaxTokens int
	// Think is "auto", "on", "off", or one of the model's levels.
	Think string
	// Options are sampler and runner values, each as KEY=VALUE.
	Options []string
	// Tools says that native tool calls will be used.
	Tools bool
}

// Settings are the values that every request carries, whatever the defaults of
// the server's version or hardware.
type Settings struct {
	NumCtx    int `json:"num_ctx"`
	MaxTokens int `json:"max_tokens"`
	// Think is "on", "off" or a level.
	Think            string   `json:"think"`
	Temperature      float64  `json:"temperature"`
	TopK             int      `json:"top_k"`
	TopP             float64  `json:"top_p"`
	MinP             float64  `json:"min_p"`
	RepeatLastN      int      `json:"repeat_last_n"`
	RepeatPenalty    float64  `json:"repeat_penalty"`
	PresencePenalty  float64  `json:"presence_penalty"`
	FrequencyPenalty float64  `json:"frequency_penalty"`
	Stop             []string `json:"stop,omitempty"`
	// Runner holds the options given that affect only speed and memory, such as num_gpu.
	Runner map[string]int `json:"runner,omitempty"`
}

// Check reports what is wrong with w whatever the model, and needs no server.
func (w Wanted) Check() error {
	switch {
	case w.NumCtx != 0 && w.NumCtx < smallestWindow:
		return userinput.Errorf("--num-ctx %d is too small; give at least %d, or leave it out for the model's own", w.NumCtx, smallestWindow)
	case w.MaxTokens < 0:
		return userinput.Errorf("--max-tokens %d is negative; give a positive number, since every reply needs a bound", w.MaxTokens)
	}
	return new(Settings).setOptions(w.Options)
}

// resolve takes each value from the user, else the Modelfile, else our defaults.
func resolve(w Wanted, info ModelInfo, show *api.ShowResponse) (Settings, error) {
	s := Settings{Temperature: 0.8, TopK: 40, TopP: 0.9, RepeatLastN: 64, RepeatPenalty: 1}
	s.inherit(show.Parameters)
	err := s.setOptions(w.Options)
	if err != nil {
		return s, err
	}
	if s.Think, err = resolveThink(w.Think, info, show); err != nil {
		return s, err
	}

	limit, budget, share := windowCap, replyBudget, 4
	if s.Think != "off" {
		limit, budget, share = thinkingWindowCap, thinkingReplyBudget, 2
	}
	s.NumCtx = cmp.Or(w.NumCtx, min(cmp.Or(info.Context, assumedWindow), limit))
	s.MaxTokens = cmp.Or(w.MaxTokens, min(budget, s.NumCtx/share))
	switch {
	case info.Context > 0 && s.NumCtx > info.Context:
		return s, userinput.Errorf("--num-ctx %d is more than %s was trained for; give at most %d", s.NumCtx, info.Name, info.Context)
	case s.MaxTokens > s.NumCtx:
		return s, userinput.Errorf("--max-tokens %d is more than the window of %s, %d; lower it, or raise --num-ctx", s.MaxTokens, info.Name, s.NumCtx)
	}
	return s, nil
}

func resolveThink(wanted string, info ModelInfo, show *api.ShowResponse) (string, error) {
	modes, standard := []string{"on", "off", "low", "medium", "high", "max"}, "on"
	if show.Thinking.Valid() {
		modes, standard = nil, thinkMode(show.Thinking.Default)
		for _, value := range show.Thinking.Values {
			modes = append(modes, thinkMode(value))
		}
	}
	switch mode := thinkMode(wanted); {
	case !info.Can("thinking") && (mode == "auto" || mode == "off"):
		return "off", nil
	case mode == "auto", mode == "on" && standard != "off" && info.Can("thinking"):
		return standard, nil
	case !slices.Contains(modes, mode):
		return "", userinput.Errorf("--think %q is not a mode of %s; %s", wanted, info.Name, userinput.Advise(wanted, append(modes, "auto")))
	case !info.Can("thinking"):
		return "", userinput.Errorf("%s cannot think; leave out --think, or choose a model that `mirrorbox models` shows as thinking", info.Name)
	default:
		return mode, nil
	}
}

// thinkMode gives one spelling to a user's or a server's value.
func thinkMode(value any) string {
	mode := strings.ToLower(fmt.Sprint(value))
	return cmp.Or(map[string]string{"": "auto", "true": "on", "false": "off"}[mode], mode)
}

func thinkValue(mode string) *api.ThinkValue {
	if mode == "on" || mode == "off" {
		return &api.ThinkValue{Value: mode == "on"}
	}
	return &api.ThinkValue{Value: mode}
}
