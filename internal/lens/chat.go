package lens

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/fs/gguf"
	"github.com/ollama/ollama/model/renderers"
	"github.com/ollama/ollama/template"
	"github.com/ollama/ollama/types/model"

	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// A chat is what Ollama keeps beside a model's weights to turn messages into text.
type chat struct {
	config           model.ConfigV2
	template, system string
	history          []api.Message
}

// Render returns the text that the model reads before it replies to a message,
// with thinking off. It uses Ollama's own code.
func (s *Source) Render(message string) (string, error) {
	var messages []api.Message
	if s.chat.system != "" {
		messages = append(messages, api.Message{Role: "system", Content: s.chat.system})
	}
	messages = append(append(messages, s.chat.history...), api.Message{Role: "user", Content: message})
	if s.chat.config.Renderer != "" {
		return renderers.RenderWithRenderer(s.chat.renderer(), messages, nil, &api.ThinkValue{Value: false})
	}
	parsed, err := template.Parse(s.chat.template)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = parsed.Execute(&text, template.Values{Messages: messages, IsThinkSet: true})
	return text.String(), err
}

// renderer settles the one name that Ollama's server resolves by a model's size.
func (c chat) renderer() string {
	billions, _ := strconv.ParseFloat(strings.TrimSuffix(c.config.ModelType, "B"), 64) // 0 for millions
	if c.config.Renderer == "gemma4" && billions >= 11.5 {
		return "gemma4-large"
	}
	return c.config.Renderer
}

// settleTemplate finds a template for a model that has only a Jinja one, which
// nothing here can run, and checks that the result is usable.
func (s *Source) settleTemplate() error {
	if s.chat.template == "" && s.chat.config.Renderer == "" {
		file, err := gguf.Open(s.Weights)
		if err != nil {
			return userinput.Errorf("%s is not a GGUF file that can be read (%w); download it again", s.Weights, err)
		}
		defer file.Close()
		var format string
		if format, s.chat.template = ollama.ChatTemplate(file.KeyValue("tokenizer.chat_template").String()); format == "" {
			return userinput.Errorf("%s has no chat template that the lens can apply; give it one with TEMPLATE in a Modelfile, and `ollama create`", s.Name)
		}
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s has only a Jinja template, so the lens uses the plain %s format, which may differ from it in a system prompt or a thinking block", s.Name, format))
	}
	const probe = "Is this message kept?"
	text, err := s.Render(probe)
	if err != nil {
		return userinput.Errorf("cannot apply the chat template of %s (%w); install the model again, or use a newer mirrorbox", s.Name, err)
	} else if !strings.Contains(text, probe) {
		return userinput.Errorf("the chat template of %s drops the user's message; correct its TEMPLATE", s.Name)
	}
	if strings.HasSuffix(strings.TrimSpace(text), "<think>") {
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s cannot turn its thinking off, so the lens reads the start of its thinking, not of its answer", s.Name))
	}
	return nil
}
