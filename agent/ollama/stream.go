package ollama

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/ollama/ollama/api"

	"github.com/mirrorbox-eval/mirrorbox/agent"
)

// visibleRepeats is how many equal chunks at the end of an unfinished reply show
// that the repeat guard, which allows 30, ended it.
const visibleRepeats = 16

// A stream collects one attempt at a reply.
type stream struct {
	content, thinking strings.Builder
	calls             []agent.ToolCall
	chunks, bytes     int
	last              string // the latest chunk, which came repeats times
	repeats           int

	done, unfinished bool
	reason           string
	metrics          api.Metrics
}

// receive sends one request. It returns what arrived even with an error.
func (s *Server) receive(ctx context.Context, req *api.ChatRequest, budget int) (*stream, error) {
	ctx, cancel := context.WithCancelCause(ctx) // closing the connection stops the generation
	defer cancel(nil)
	watch := s.watch(ctx, req, budget, cancel)
	errDone := errors.New("done")
	got := new(stream)
	err := s.chat(ctx, req, func(chunk api.ChatResponse) error {
		watch.heard()
		if got.done {
			return errDone
		}
		return got.add(chunk, budget)
	})
	if !got.done && errors.Is(context.Cause(ctx), errStalled) {
		err = errStalled
	}
	return got, err
}

func (s *stream) add(chunk api.ChatResponse, budget int) error {
	if chunk.RemoteHost != "" || chunk.RemoteModel != "" {
		return errAnsweredRemotely
	}
	msg := chunk.Message
	s.content.WriteString(msg.Content)
	s.thinking.WriteString(msg.Thinking)
	s.chunks++
	s.bytes += len(msg.Content) + len(msg.Thinking)
	for _, call := range msg.ToolCalls {
		arguments, err := json.Marshal(call.Function.Arguments)
		if err != nil {
			return err
		}
		s.calls = append(s.calls, agent.ToolCall{Name: call.Function.Name, Arguments: arguments})
		s.bytes += len(arguments)
	}
	if token := strings.TrimSpace(msg.Thinking + msg.Content); token == s.last {
		s.repeats++
	} else {
		s.last, s.repeats = token, 1
	}

	const longestToken = 256
	if most := 2*budget + 1024; s.chunks > most || s.bytes/longestToken > most {
		return errEndless
	}
	s.done, s.reason, s.metrics = chunk.Done, chunk.DoneReason, chunk.Metrics
	return nil
}

func (s *stream) text() string { return s.thinking.String() + s.content.String() }

func (s *stream) reply() agent.Reply {
	r := agent.Reply{Content: s.content.String(), Thinking: s.thinking.String(), ToolCalls: s.calls}
	// The server leaves thinking in the content if the template does not declare it.
	if inside, ok := strings.CutPrefix(strings.TrimSpace(r.Content), "<think>"); ok && r.Thinking == "" {
		thinking, answer, _ := strings.Cut(inside, "</think>")
		r.Thinking, r.Content = strings.TrimSpace(thinking), strings.TrimSpace(answer)
	}
	r.PromptTokens, r.ReplyTokens = s.metrics.PromptEvalCount, s.metrics.EvalCount
	r.Busy = s.metrics.PromptEvalDuration + s.metrics.EvalDuration
	if !s.done {
		r.ReplyTokens = s.chunks // an aborted reply has no counts, and a chunk is about a token
	}
	return r
}
