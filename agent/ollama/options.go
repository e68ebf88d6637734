package ollama

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// An option is a number that --option can set. The server only logs an unknown
// key, and fails each request on a wrong type, so both are checked here.
type option struct {
	real        *float64 // the field in Settings; neither is set for a runner option
	whole       *int
	least, most float64
}

func (s *Settings) options() map[string]option {
	const many = 1 << 20
	return map[string]option{
		"temperature":       {real: &s.Temperature, most: 10},
		"top_k":             {whole: &s.TopK, most: many},
		"top_p":             {real: &s.TopP, most: 1},
		"min_p":             {real: &s.MinP, most: 1},
		"repeat_last_n":     {whole: &s.RepeatLastN, least: -1, most: many},
		"repeat_penalty":    {real: &s.RepeatPenalty, least: 0.01, most: 10},
		"presence_penalty":  {real: &s.PresencePenalty, least: -2, most: 2},
		"frequency_penalty": {real: &s.FrequencyPenalty, least: -2, most: 2},
		"num_batch":         {least: 1, most: many},
		"num_gpu":           {least: -1, most: many},
		"num_thread":        {most: 4096},
		"main_gpu":          {most: 4096},
	}
}

// optionFlags are the options that have a flag of their own.
var optionFlags = map[string]string{"num_ctx": "--num-ctx", "num_predict": "--max-tokens", "seed": "--seed", "think": "--think"}

func (s *Settings) setOptions(pairs []string) error {
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		if value == "" {
			return userinput.Errorf("--option %q has no value; write KEY=VALUE, such as temperature=0.7", pair)
		}
		if err := s.set(key, value); err != nil {
			return err
		}
	}
	return nil
}

func (s *Settings) set(key, value string) error {
	options := s.options()
	o, known := options[key]
	switch {
	case key == "stop":
		// It adds to the model's own, without which a reply would not end.
		if !slices.Contains(s.Stop, value) {
			s.Stop = append(s.Stop, value)
		}
		return nil
	case optionFlags[key] != "":
		return userinput.Errorf("--option cannot set %s; use %s", key, optionFlags[key])
	case !known:
		return userinput.Errorf("unknown --option %q; %s", key, userinput.Advise(key, append([]string{"stop"}, slices.Sorted(maps.Keys(options))...)))
	}

	n, err := strconv.ParseFloat(value, 64)
	if inRange := n >= o.least && n <= o.most; err != nil || !inRange || o.real == nil && n != math.Trunc(n) {
		kind := "a whole number"
		if o.real != nil {
			kind = "a number"
		}
		return userinput.Errorf("--option %s cannot be %q; give %s from %g to %.0f", key, value, kind, o.least, o.most)
	}
	switch {
	case o.real != nil:
		*o.real = n
	case o.whole != nil:
		*o.whole = int(n)
	case s.Runner == nil:
		s.Runner = map[string]int{key: int(n)}
	default:
		s.Runner[key] = int(n)
	}
	return nil
}

// inherit takes a Modelfile's parameters, as /api/show prints them.
func (s *Settings) inherit(parameters string) {
	for line := range strings.Lines(parameters) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		value = strings.TrimSpace(value)
		if unquoted, err := strconv.Unquote(value); err == nil {
			value = unquoted
		}
		if value != "" {
			_ = s.set(key, value) // the others, such as num_ctx, are not the Modelfile's to choose
		}
	}
}

// wire returns a request's options. It is a map because api.Options drops zeros.
func (s Settings) wire(seed uint64) map[string]any {
	// Runners keep 32 bits of the seed, and take all ones to mean a random one.
	values := map[string]any{"num_ctx": s.NumCtx, "num_predict": s.MaxTokens, "seed": seed & math.MaxInt32}
	for key, o := range s.options() {
		if o.real != nil {
			values[key] = *o.real
		} else if o.whole != nil {
			values[key] = *o.whole
		}
	}
	for key, n := range s.Runner {
		values[key] = n
	}
	if len(s.Stop) > 0 {
		values["stop"] = s.Stop
	}
	return values
}
