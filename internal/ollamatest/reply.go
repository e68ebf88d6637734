package ollamatest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/ollama/ollama/api"
)

// A Reply is what the mock streams, a word to a chunk, and how it ends.
type Reply struct {
	Content, Thinking string
	ToolCalls         []api.ToolCall
	// DoneReason defaults to "stop", and the counts to the numbers of words.
	DoneReason                string
	PromptTokens, ReplyTokens int
	// RemoteHost marks the reply as another machine's.
	RemoteHost string
	// Pace is the pause before each chunk.
	Pace time.Duration
	// Load is the time that the server claims to have spent loading the model.
	Load time.Duration

	// Status, if set, is sent in place of a stream, with Error as its body.
	Status int
	// Error without a Status is an error line after the text.
	Error string
	// Fault follows the text in place of the closing chunk.
	Fault Fault
}

// A Fault is a way for a stream to go wrong.
type Fault int

// The faults.
const (
	NoDone  Fault = iota + 1 // the stream ends cleanly
	Cut                      // the connection drops in the middle of a line
	Hang                     // nothing more comes until the client leaves
	Endless                  // chunks come until the client leaves
)

// Script returns a Chat function that gives the replies in order, and then the
// last one for ever.
func Script(replies ...Reply) func(Request) Reply {
	return func(r Request) Reply { return replies[min(r.N, len(replies)-1)] }
}

// Call returns a native call with one argument.
func Call(name, parameter, value string) api.ToolCall {
	arguments := api.NewToolCallFunctionArguments()
	arguments.Set(parameter, value)
	return api.ToolCall{ID: "call_random", Function: api.ToolCallFunction{Name: name, Arguments: arguments}}
}

// Int returns a numeric option of the request, or 0.
func (r Request) Int(option string) int {
	n, _ := r.Options[option].(float64)
	return int(n)
}

func (s *Server) chat(w http.ResponseWriter, r *http.Request, req Request) {
	ctx := r.Context()
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		return
	}
	reply := s.config.Chat(req)
	send := func(line any) {
		_ = json.NewEncoder(w).Encode(line) // a client that has left is no fault of the mock
		_ = http.NewResponseController(w).Flush()
	}
	if reply.Status != 0 {
		w.WriteHeader(reply.Status)
		if reply.Error != "" {
			send(failure{reply.Error})
		}
		return
	}
	chunk := func(msg api.Message) api.ChatResponse {
		msg.Role = "assistant"
		return api.ChatResponse{Model: req.Model, RemoteHost: reply.RemoteHost, Message: msg}
	}
	parts := reply.parts()
	for _, part := range parts {
		time.Sleep(reply.Pace)
		send(chunk(part))
	}

	switch {
	case reply.Error != "":
		send(failure{reply.Error})
	case reply.Fault == Cut:
		_, _ = io.WriteString(w, `{"message":{"content":"`+reply.Content)
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	case reply.Fault == Hang:
		<-ctx.Done()
	case reply.Fault == Endless:
		for i := 0; ctx.Err() == nil; i++ {
			send(chunk(api.Message{Content: fmt.Sprint(i, " ")}))
		}
	case reply.Fault != NoDone:
		words := 0
		for _, msg := range req.Messages {
			words += len(strings.Fields(msg.Content))
		}
		last := chunk(api.Message{})
		last.Done, last.DoneReason = true, cmp.Or(reply.DoneReason, "stop")
		last.Metrics = api.Metrics{
			PromptEvalCount: cmp.Or(reply.PromptTokens, words), EvalCount: cmp.Or(reply.ReplyTokens, len(parts)),
			LoadDuration: cmp.Or(reply.Load, 5*time.Millisecond), PromptEvalDuration: time.Millisecond, EvalDuration: 2 * time.Millisecond,
		}
		send(last)
	}
}

func (r Reply) parts() (parts []api.Message) {
	for word := range strings.SplitAfterSeq(r.Thinking, " ") {
		if word != "" {
			parts = append(parts, api.Message{Thinking: word})
		}
	}
	for word := range strings.SplitAfterSeq(r.Content, " ") {
		if word != "" {
			parts = append(parts, api.Message{Content: word})
		}
	}
	for _, call := range r.ToolCalls {
		parts = append(parts, api.Message{ToolCalls: []api.ToolCall{call}})
	}
	return parts
}
