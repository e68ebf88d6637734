package ollama

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ollama/ollama/api"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// A Model is an installed model with fixed settings. It is an [agent.Model].
type Model struct {
	server   *Server
	info     ModelInfo
	settings Settings
	warnings []string

	confirmed      atomic.Pointer[confirmation]
	failures       atomic.Int32 // calls in a row that used up their retries
	givenUp        atomic.Bool
	warnedOfCounts sync.Once
}

// Open resolves a model and its settings. It loads nothing, and never pulls.
func (s *Server) Open(ctx context.Context, name string, wanted Wanted) (*Model, error) {
	if err := wanted.Check(); err != nil {
		return nil, err
	}
	entry, err := s.lookUp(ctx, name)
	if err != nil {
		return nil, err
	}
	info, show, err := s.describe(ctx, entry)
	switch {
	case err != nil:
		return nil, err
	case !info.chats():
		return nil, userinput.Errorf("%s cannot chat (it can do: %s); choose a chat model from `mirrorbox models`", info.Name, strings.Join(info.Capabilities, ", "))
	case wanted.Tools && !info.Can("tools"):
		return nil, userinput.Errorf("%s has no native tool calls; use --actions text, which every model can", info.Name)
	}
	settings, err := resolve(wanted, info, show)
	if err != nil {
		return nil, err
	}
	return &Model{server: s, info: info, settings: settings, warnings: warnings(info, settings, show)}, nil
}

// Info describes the model.
func (m *Model) Info() ModelInfo { return m.info }

// Settings returns the values that every request carries.
func (m *Model) Settings() Settings {
	s := m.settings
	s.Stop, s.Runner = slices.Clone(s.Stop), maps.Clone(s.Runner)
	return s
}

// Warnings returns a line for each thing about the model or its settings that
// could distort a result.
func (m *Model) Warnings() []string { return slices.Clone(m.warnings) }

func warnings(info ModelInfo, s Settings, show *api.ShowResponse) []string {
	var lines []string
	warn := func(applies bool, format string, args ...any) {
		if applies {
			lines = append(lines, info.Name+": "+fmt.Sprintf(format, args...))
		}
	}
	_, ownTemplate := show.ModelInfo["tokenizer.chat_template"]
	bare := strings.TrimSpace(show.Template) == "{{ .Prompt }}" && !ownTemplate && show.Renderer == "" &&
		!strings.Contains(show.Modelfile, "\nRENDERER ") && !info.Can("tools")
	warn(bare, "it has no chat template, so it may see the turns run together; `mirrorbox models import` adds one")
	warn(guessesTokens(show), guessedTokens)
	warn(s.Temperature == 0 || s.TopK == 1, "decoding is greedy, so seeds change nothing and repeats of one prompt are not independent samples")
	warn(info.System != "", "its Modelfile has a SYSTEM prompt, which is added to any conversation without one")
	warn(len(info.Messages) > 0, "its Modelfile has MESSAGE turns, which precede every conversation")
	warn(strings.Contains(show.Template, "currentDate"), "its template inserts today's date, so its prompts differ from day to day")
	warn(info.Context == 0, "it does not state its context length, so %d is used; --num-ctx changes that", s.NumCtx)
	warn(s.Think != "off" && s.MaxTokens < replyBudget, "thinking may use up the reply budget of %d tokens; raise --max-tokens, or use --think off", s.MaxTokens)
	return lines
}

const guessedTokens = "Ollama does not know how this model splits text and will guess, which can lower its scores; import a GGUF file made by a recent llama.cpp"

func guessesTokens(show *api.ShowResponse) bool {
	pre := show.ModelInfo["tokenizer.ggml.pre"]
	return show.ModelInfo["tokenizer.ggml.model"] == "gpt2" && (pre == nil || pre == "default")
}

// Placement says where a loaded model is. It is zero if the server does not say.
type Placement struct {
	// Bytes is the memory that the model takes, of which GPUBytes is on GPUs.
	Bytes    int64 `json:"bytes"`
	GPUBytes int64 `json:"gpu_bytes"`
}

// GPUShare is the part of the model that is on a GPU, from 0 to 1.
func (p Placement) GPUShare() float64 { return min(1, float64(p.GPUBytes)/float64(max(p.Bytes, 1))) }

// Warning returns a line for a model that is split between GPU and CPU, else "".
func (p Placement) Warning() string {
	if p.GPUBytes == 0 || p.GPUBytes >= p.Bytes {
		return ""
	}
	return fmt.Sprintf("only %d%% of the model is on the GPU, which makes it several times slower; free some GPU memory, lower --num-ctx, or use a smaller quantisation", int(100*p.GPUShare()))
}

// Load brings the model into memory as [Model.Chat] will use it, and checks that
// it still has its digest and was given the window that was asked for.
func (m *Model) Load(ctx context.Context) (Placement, error) {
	if _, err := m.Chat(ctx, agent.Request{}); err != nil {
		return Placement{}, fmt.Errorf("loading %s: %w", m.info.Name, err)
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	running, err := m.server.client.ListRunning(ctx)
	if err != nil {
		return Placement{}, m.server.outage(err, fmt.Errorf("asking %s what is loaded: %w", m.server.info.URL, brief{err}))
	}
	for _, r := range running.Models {
		if r.Digest != m.info.Digest && !sameName(r.Name, m.info.Name) {
			continue
		}
		if r.ContextLength > 0 && r.ContextLength < m.settings.NumCtx {
			return Placement{}, fmt.Errorf("the server loaded %s with a window of %d tokens, not %d; use --num-ctx %[2]d, or free some memory", m.info.Name, r.ContextLength, m.settings.NumCtx)
		}
		return Placement{Bytes: r.Size, GPUBytes: r.SizeVRAM}, nil
	}
	// Another tag of the same weights may own the runner.
	m.server.notify(m.info.Name + " is not listed as loaded, so its window and its share on the GPU are unchecked")
	return Placement{}, nil
}

// Unload frees the model's memory for the next one.
func (m *Model) Unload(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	req := m.bareRequest(m.settings, 0)
	req.KeepAlive = &api.Duration{}
	if err := m.server.chat(ctx, req, func(api.ChatResponse) error { return nil }); err != nil {
		return fmt.Errorf("unloading %s: %w", m.info.Name, brief{err})
	}
	return nil
}
