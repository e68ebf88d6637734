package inspectlog

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/mirrorbox-eval/mirrorbox/agent"
)

type message struct {
	ID   string     `json:"id"`
	Role agent.Role `json:"role"`
	// Content is a string, or a reasoningPart and a textPart.
	Content    any        `json:"content"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	Function   string     `json:"function,omitempty"`
}

type reasoningPart struct {
	Type      string `json:"type"`
	Reasoning string `json:"reasoning"`
	Redacted  bool   `json:"redacted"`
}

type textPart struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type toolCall struct {
	ID         string          `json:"id"`
	Type       string          `json:"type"`
	Function   string          `json:"function"`
	Arguments  json.RawMessage `json:"arguments"`
	ParseError string          `json:"parse_error,omitempty"`
}

func callID(place, call int) string { return fmt.Sprintf("call-%d-%d", place, call) }

// message converts the message at a place in the transcript.
func (t *timeline) message(place int, m agent.Message) message {
	converted := message{ID: fmt.Sprintf("%s-m%d", t.whole.UUID, place), Role: m.Role, Content: m.Content}
	if m.Thinking != "" {
		converted.Content = []any{reasoningPart{Type: "reasoning", Reasoning: m.Thinking}, textPart{"text", m.Content}}
	}
	for i, call := range m.ToolCalls {
		c := toolCall{ID: callID(place, i), Type: "function", Function: call.Name, Arguments: call.Arguments}
		// Inspect would refuse the whole log.
		if !bytes.HasPrefix(bytes.TrimSpace(call.Arguments), []byte("{")) {
			c.Arguments, c.ParseError = json.RawMessage("{}"), "the arguments are not an object: "+string(call.Arguments)
		}
		converted.ToolCalls = append(converted.ToolCalls, c)
	}
	if m.Role == agent.RoleTool {
		// Only a reply's first call is answered.
		converted.ToolCallID, converted.Function = callID(place-1, 0), m.Tool
	}
	return converted
}

type output struct {
	Model      string   `json:"model"`
	Choices    []choice `json:"choices"`
	Completion string   `json:"completion"`
	Usage      *usage   `json:"usage,omitempty"`
	Seconds    float64  `json:"time,omitempty"`
}

type choice struct {
	Message    message `json:"message"`
	StopReason string  `json:"stop_reason"`
}

func stopReason(reply agent.Entry) string {
	switch stop := reply.Usage.Stop; {
	case stop == agent.StopMaxTokens:
		return "max_tokens"
	case stop == agent.StopWindow:
		return "model_length"
	case stop != agent.StopDone:
		return "unknown"
	case len(reply.ToolCalls) > 0:
		return "tool_calls"
	}
	return "stop"
}

type toolInfo struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Parameters  struct {
		Type       string               `json:"type"`
		Properties map[string]parameter `json:"properties"`
		Required   []string             `json:"required"`
	} `json:"parameters"`
}

type parameter struct {
	Default     *none  `json:"default"`
	Type        string `json:"type"`
	Description string `json:"description"`
}

func describe(tool agent.Tool) toolInfo {
	info := toolInfo{Name: tool.Name, Description: tool.Description}
	info.Parameters.Type, info.Parameters.Required = "object", []string{tool.Parameter}
	info.Parameters.Properties = map[string]parameter{tool.Parameter: {Type: "string", Description: tool.ParameterDescription}}
	return info
}
