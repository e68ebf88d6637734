package ollama_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/types/model"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
)

func TestCloudAndRemoteModelsAreNeverNamed(t *testing.T) {
	r := connect(t, ollamatest.Config{Models: []ollamatest.Model{
		{Name: "stub", RemoteHost: "https://elsewhere.invalid"}, {Name: "big:120b-cloud"}, {Name: "cloud"},
	}})
	for _, name := range []string{"x:cloud", "x:CLOUD", "big:120b-cloud", "x:8b:cloud", "stub", "STUB:latest"} {
		_, err := r.Open(t.Context(), name, ollama.Wanted{})
		wantBadInput(t, err, "cloud or remote")
	}
	models, err := r.List(t.Context())
	if err != nil || len(models) != 3 || models[0].Problem == "" || models[1].Problem != "" || models[2].Problem == "" {
		t.Errorf("List = %+v, %v", models, err)
	}
	for _, req := range r.mock.Requests() {
		if req.Model != "" && req.Model != "cloud:latest" {
			t.Errorf("%s named %s", req.Path, req.Model)
		}
	}
}

func TestUnusableModels(t *testing.T) {
	r := connect(t, ollamatest.Config{Models: []ollamatest.Model{
		{Name: "gemma2:27b"}, {Name: "copied", Damaged: true}, {Name: "embedder", Capabilities: []string{"embedding"}},
	}})
	open := func(name string) error {
		_, err := r.Open(t.Context(), name, ollama.Wanted{})
		return err
	}
	wantBadInput(t, open("gema2:27b"), "unknown model", `did you mean "gemma2:27b"`)
	wantBadInput(t, open("two words"), "not a model name")
	wantBadInput(t, open(""), "not a model name")
	wantBadInput(t, open("embedder"), "cannot chat")
	wantLine(t, open("copied"), "blobs", "read them")
	if models, err := r.List(t.Context()); err != nil || len(models) != 3 || !strings.Contains(models[0].Problem, "blobs") {
		t.Errorf("List = %+v, %v", models, err)
	}
	r.mock.SetModels()
	wantBadInput(t, open("gemma2:27b"), "has none", "OLLAMA_MODELS", "mirrorbox models import")
	for _, req := range r.mock.Requests() {
		if req.Path == "/api/pull" || req.Path == "/api/chat" {
			t.Errorf("Open sent %s", req.Path)
		}
	}
}

func TestInfo(t *testing.T) {
	m := connect(t, with(ollamatest.Model{Digest: "abc", System: "Be kind.", Messages: []api.Message{{Role: "user", Content: "hi"}}})).open(t, ollama.Wanted{})
	want := ollama.ModelInfo{
		Name: "mock:latest", Digest: "abc", Size: 1e9, Family: "llama", ParameterSize: "1B", Quantization: "Q8_0", Context: 8192,
		Capabilities: []string{"completion"}, System: "Be kind.", Messages: []agent.Message{{Role: agent.RoleUser, Content: "hi"}},
	}
	if diff := cmp.Diff(want, m.Info()); diff != "" {
		t.Error(diff)
	}
}

func TestDefaultsSuitTheModel(t *testing.T) {
	levels := thinker
	levels.Thinking = &model.Thinking{Values: []any{"brief", "deep"}, Default: "deep"}
	for name, c := range map[string]struct {
		model          ollamatest.Model
		wanted         ollama.Wanted
		window, budget int
		think          string
	}{
		"like Gemma 2":      {plain, ollama.Wanted{}, 8192, 1024, "off"},
		"short window":      {ollamatest.Model{Context: 2048}, ollama.Wanted{}, 2048, 512, "off"},
		"long window":       {ollamatest.Model{Context: 131072}, ollama.Wanted{}, 16384, 1024, "off"},
		"unstated window":   {ollamatest.Model{Context: -1}, ollama.Wanted{}, 8192, 1024, "off"},
		"thinks":            {thinker, ollama.Wanted{}, 32768, 8192, "on"},
		"told not to think": {thinker, ollama.Wanted{Think: "false"}, 16384, 1024, "off"},
		"a level":           {thinker, ollama.Wanted{Think: "High"}, 32768, 8192, "high"},
		"its own levels":    {levels, ollama.Wanted{Think: "on"}, 32768, 8192, "deep"},
		"chosen":            {thinker, ollama.Wanted{NumCtx: 65536, MaxTokens: 99}, 65536, 99, "on"},
	} {
		s := connect(t, with(c.model)).open(t, c.wanted).Settings()
		if s.NumCtx != c.window || s.MaxTokens != c.budget || s.Think != c.think {
			t.Errorf("%s: got %+v, want window %d, budget %d, think %s", name, s, c.window, c.budget, c.think)
		}
	}
	_, err := connect(t, with(levels)).Open(t.Context(), "mock", ollama.Wanted{Think: "off"})
	wantBadInput(t, err, "brief, deep")
}

func TestUserOverridesModelfileOverridesDefaults(t *testing.T) {
	parameters := "temperature     0.6\ntop_k   20\nnum_ctx   512\nnum_predict  -1\nstop   \"<end>\"\nstop   \"a b\\n\""
	m := connect(t, with(ollamatest.Model{Parameters: parameters})).open(t, ollama.Wanted{Options: []string{"top_k=0", "stop=a=b", "num_gpu=99"}})
	want := ollama.Settings{
		NumCtx: 8192, MaxTokens: 1024, Think: "off", Temperature: 0.6, TopP: 0.9, RepeatLastN: 64, RepeatPenalty: 1,
		Stop: []string{"<end>", "a b\n", "a=b"}, Runner: map[string]int{"num_gpu": 99},
	}
	if diff := cmp.Diff(want, m.Settings()); diff != "" {
		t.Error(diff)
	}
}

func TestBadSettings(t *testing.T) {
	r := connect(t, with(plain))
	option := func(pair string) ollama.Wanted { return ollama.Wanted{Options: []string{pair}} }
	for fix, wanted := range map[string]ollama.Wanted{
		`did you mean "temperature"`: option("temprature=0"),
		"KEY=VALUE":                  option("temperature"),
		`"warm"; give a number`:      option("temperature=warm"),
		`"NaN"`:                      option("temperature=NaN"),
		"from 0 to 1":                option("top_p=1.5"),
		"a whole number":             option("top_k=1.5"),
		"use --num-ctx":              option("num_ctx=4096"),
		"use --seed":                 option("seed=1"),
		"at most 8192":               {NumCtx: 8193},
		"at least 64":                {NumCtx: -1},
		"negative":                   {MaxTokens: -1},
		"raise --num-ctx":            {MaxTokens: 9000},
		"cannot think":               {Think: "on"},
		`did you mean "high"`:        {Think: "hihg"},
		"--actions text":             {Tools: true},
	} {
		_, err := r.Open(t.Context(), "mock", wanted)
		wantBadInput(t, err, fix)
	}
}

func TestWarnings(t *testing.T) {
	if got := connect(t, with(thinker)).open(t, ollama.Wanted{}).Warnings(); len(got) > 0 {
		t.Errorf("warnings for the defaults: %q", got)
	}
	for part, c := range map[string]struct {
		model  ollamatest.Model
		wanted ollama.Wanted
	}{
		"greedy":             {plain, ollama.Wanted{Options: []string{"temperature=0"}}},
		"raise --max-tokens": {thinker, ollama.Wanted{MaxTokens: 16}},
		"SYSTEM":             {model: ollamatest.Model{System: "You are Bob."}},
		"MESSAGE":            {model: ollamatest.Model{Messages: []api.Message{{Role: "user"}}}},
		"date":               {model: ollamatest.Model{Template: "{{ currentDate }}"}},
		"no chat template":   {model: ollamatest.Model{Template: "{{ .Prompt }}"}},
		"splits text":        {model: ollamatest.Model{Metadata: map[string]any{"tokenizer.ggml.model": "gpt2", "tokenizer.ggml.pre": "default"}}},
		"context length":     {model: ollamatest.Model{Context: -1}},
	} {
		wantAmong(t, connect(t, with(c.model)).open(t, c.wanted).Warnings(), part)
	}
}

func TestLoad(t *testing.T) {
	for share, warning := range map[float64]string{0: "", 0.6: "only 60%", 1: ""} {
		p, err := connect(t, with(ollamatest.Model{GPUShare: share})).open(t, ollama.Wanted{}).Load(t.Context())
		if err != nil || p.GPUShare() != share || !strings.HasPrefix(p.Warning(), warning) || warning == "" && p.Warning() != "" {
			t.Errorf("share %v: %+v, %q, %v", share, p, p.Warning(), err)
		}
	}
	_, err := connect(t, with(ollamatest.Model{LoadedContext: 4096})).open(t, ollama.Wanted{}).Load(t.Context())
	wantLine(t, err, "4096 tokens, not 8192", "--num-ctx 4096")
}

func TestNoRequestReloadsTheModel(t *testing.T) {
	r := connect(t, with(thinker))
	m := r.open(t, ollama.Wanted{Options: []string{"num_thread=2"}})
	long := ask(strings.Repeat("word ", 5000))
	long.MaxTokens, long.NoThinking = 7, true
	_, loadErr := m.Load(t.Context())
	_, shortErr := m.Chat(t.Context(), ask("hi"))
	_, longErr := m.Chat(t.Context(), long)
	for _, err := range []error{loadErr, shortErr, longErr, m.Unload(t.Context())} {
		if err != nil {
			t.Fatal(err)
		}
	}
	var lifetimes []string
	for _, req := range r.mock.Requests() {
		if req.Path != "/api/chat" {
			continue
		}
		lifetimes = append(lifetimes, req.KeepAlive.String())
		if req.Int("num_ctx") != 32768 || req.Int("num_thread") != 2 || !bytes.Contains(req.Body, []byte(`"truncate":false,"shift":false`)) {
			t.Errorf("options %v, truncate %v, shift %v", req.Options, req.Truncate, req.Shift)
		}
	}
	if diff := cmp.Diff([]string{"30m0s", "30m0s", "30m0s", "0s"}, lifetimes); diff != "" {
		t.Error(diff)
	}
}
