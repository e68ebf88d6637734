package ollama

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/ollama/ollama/api"

	"github.com/mirrorbox-eval/mirrorbox/agent"
)

// keepAlive outlasts any pause within a run, yet frees a shared server's memory
// after a run that was killed.
const keepAlive = 30 * time.Minute

// bareRequest has all that must not vary: a change of shift or of a runner
// option reloads the model.
func (m *Model) bareRequest(s Settings, seed uint64) *api.ChatRequest {
	return &api.ChatRequest{
		Model:     m.info.Name,
		Options:   s.wire(seed),
		Think:     thinkValue(s.Think),
		KeepAlive: &api.Duration{Duration: keepAlive},
		Truncate:  new(false),
		Shift:     new(false),
	}
}

// settingsFor applies what one request overrides.
func (m *Model) settingsFor(req agent.Request) Settings {
	s := m.settings
	s.MaxTokens = cmp.Or(max(req.MaxTokens, 0), s.MaxTokens)
	if req.Temperature != nil {
		s.Temperature = *req.Temperature
	}
	if req.NoThinking {
		s.Think = "off"
	}
	return s
}

func (m *Model) request(s Settings, req agent.Request) (*api.ChatRequest, error) {
	out := m.bareRequest(s, req.Seed)
	if len(req.Choices) > 0 {
		choices, _ := json.Marshal(req.Choices) // strings cannot fail
		out.Format = fmt.Appendf(nil, `{"type":"string","enum":%s}`, choices)
	}
	for _, tool := range req.Tools {
		properties := api.NewToolPropertiesMap()
		properties.Set(tool.Parameter, api.ToolProperty{Type: api.PropertyType{"string"}, Description: tool.ParameterDescription})
		out.Tools = append(out.Tools, api.Tool{Type: "function", Function: api.ToolFunction{
			Name: tool.Name, Description: tool.Description,
			Parameters: api.ToolFunctionParameters{Type: "object", Required: []string{tool.Parameter}, Properties: properties},
		}})
	}

	// The server's call ids are random, so we number the calls ourselves, which
	// keeps prompts reproducible. Results answer calls in order.
	var unanswered []string
	for i, msg := range req.Messages {
		wire := api.Message{Role: string(msg.Role), Content: msg.Content, ToolName: msg.Tool}
		if msg.Role != agent.RoleTool {
			unanswered = nil
		} else if len(unanswered) > 0 {
			wire.ToolCallID, unanswered = unanswered[0], unanswered[1:]
		}
		for j, call := range msg.ToolCalls {
			function := api.ToolCallFunction{Index: j, Name: call.Name, Arguments: api.NewToolCallFunctionArguments()}
			if len(call.Arguments) > 0 {
				if err := json.Unmarshal(call.Arguments, &function.Arguments); err != nil {
					return nil, fmt.Errorf("the arguments of a call in message %d: %w", i, err)
				}
			}
			id := fmt.Sprintf("c%05d%03d", i, j) // Mistral's templates insist on nine letters and digits
			wire.ToolCalls = append(wire.ToolCalls, api.ToolCall{ID: id, Function: function})
			unanswered = append(unanswered, id)
		}
		out.Messages = append(out.Messages, wire)
	}
	return out, nil
}
