package agent

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

// A Model answers a conversation. It is safe for concurrent use.
type Model interface {
	// Chat returns the next reply. Whatever the model itself does wrong is a
	// Reply with the matching Stop. An error is never the model's fault: it is
	// the context's, wraps [ErrContextOverflow] or [ErrUnavailable], or is
	// another failure of the back end.
	Chat(ctx context.Context, req Request) (Reply, error)
}

// Errors of a [Model].
var (
	// ErrContextOverflow says that the conversation does not fit the window.
	ErrContextOverflow = errors.New("the conversation is longer than the context window")
	// ErrUnavailable says that the back end stayed out of reach through all
	// retries, so that further requests are pointless.
	ErrUnavailable = errors.New("the model is unavailable")
)

// A Request asks for one reply.
type Request struct {
	Messages []Message
	// Tools are offered for native calls. The text protocol offers none.
	Tools []Tool
	Seed  uint64
	// Closing marks the request for an answer in words, after the last action.
	Closing bool
	// NoThinking turns thinking off for this reply, whatever the settings.
	NoThinking bool
	// Temperature, if set, replaces the model's setting for this reply.
	Temperature *float64
	// MaxTokens, if not zero, replaces the model's reply budget.
	MaxTokens int
	// Choices, if there are any, limit the reply to one of them, as a JSON string.
	Choices []string
}

// A Role says who wrote a message.
type Role string

// The roles.
const (
	RoleSystem    Role = "system"
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleTool      Role = "tool"
)

// A Message is one part of a conversation.
type Message struct {
	Role    Role   `json:"role"`
	Content string `json:"content"`
	// Thinking is recorded, and never sent back to the model.
	Thinking  string     `json:"thinking,omitempty"`
	ToolCalls []ToolCall `json:"tool_calls,omitempty"`
	// Tool names the tool that a message with RoleTool comes from.
	Tool string `json:"tool,omitempty"`
}

// A Tool is a function with one required string parameter.
type Tool struct {
	Name, Description               string
	Parameter, ParameterDescription string
}

// A ToolCall is a native call, as the model made it.
type ToolCall struct {
	Name string `json:"name"`
	// Arguments is a JSON object.
	Arguments json.RawMessage `json:"arguments"`
}

// A Reply is what a model generated.
type Reply struct {
	Content   string
	Thinking  string
	ToolCalls []ToolCall
	Usage
}

// Usage says how a reply ended and what it cost.
type Usage struct {
	Stop         Stop `json:"stop"`
	PromptTokens int  `json:"prompt_tokens,omitempty"`
	ReplyTokens  int  `json:"reply_tokens,omitempty"`
	// Busy is the time that the server spent computing, without queueing.
	Busy time.Duration `json:"busy_ns,omitempty"`
	// Retries counts the requests that failed before this one succeeded.
	Retries int `json:"retries,omitempty"`
}

// A Stop says why a reply ended.
type Stop string

// The ways in which a reply ends.
const (
	// StopDone is a reply that the model finished.
	StopDone Stop = "done"
	// StopMaxTokens is a reply cut off by our reply budget.
	StopMaxTokens Stop = "max_tokens"
	// StopWindow is a reply cut off because the context window filled.
	StopWindow Stop = "window"
	// StopRepeat is a reply that the server aborted for endless repetition.
	StopRepeat Stop = "repeat"
	// StopBadToolCall is a native call that the server could not parse.
	StopBadToolCall Stop = "bad_tool_call"
)
