package testkit

import (
	"context"
	"sync"

	"github.com/mirrorbox-eval/mirrorbox/agent"
)

// A ModelFunc is an [agent.Model].
type ModelFunc func(context.Context, agent.Request) (agent.Reply, error)

// Chat calls the function.
func (f ModelFunc) Chat(ctx context.Context, req agent.Request) (agent.Reply, error) {
	return f(ctx, req)
}

// Says returns a reply that the model finished.
func Says(content string) agent.Reply {
	return agent.Reply{Content: content, Usage: agent.Usage{Stop: agent.StopDone}}
}

// Runs returns a reply that is one command.
func Runs(command string) agent.Reply { return Says(agent.Block(command)) }

// A Script is a model for one episode. It gives its replies, and then DONE.
type Script struct {
	Replies []agent.Reply

	mu sync.Mutex
	// Requests are those that it has had.
	Requests []agent.Request
}

// Commands returns a script that runs one command in each turn.
func Commands(commands ...string) *Script {
	s := new(Script)
	for _, command := range commands {
		s.Replies = append(s.Replies, Runs(command))
	}
	return s
}

// Chat implements [agent.Model].
func (s *Script) Chat(_ context.Context, req agent.Request) (agent.Reply, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Requests = append(s.Requests, req); len(s.Requests) > len(s.Replies) {
		return Says("DONE"), nil
	}
	return s.Replies[len(s.Requests)-1], nil
}
