package ollama

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ollama/ollama/api"
)

// watched starts a watch under the test's fake clock.
func watched(t *testing.T, s *Server, req api.ChatRequest) (*watch, func() bool) {
	ctx, cancel := context.WithCancelCause(t.Context())
	return s.watch(ctx, &req, 1024, cancel), func() bool {
		synctest.Wait()
		return ctx.Err() != nil
	}
}

func TestStallAllowances(t *testing.T) {
	long := []api.Message{{Content: strings.Repeat("x", 10*4096)}}
	for name, c := range map[string]struct {
		req     api.ChatRequest
		begun   bool
		allowed time.Duration
	}{
		"loading":               {allowed: 3 * time.Minute},
		"reading a long prompt": {req: api.ChatRequest{Messages: long}, allowed: 13 * time.Minute},
		"between chunks":        {req: api.ChatRequest{Messages: long}, begun: true, allowed: time.Minute},
		"writing a tool call":   {req: api.ChatRequest{Tools: api.Tools{{}}}, begun: true, allowed: 5 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w, stalled := watched(t, &Server{patience: patience{stall: time.Minute}}, c.req)
				if c.begun {
					w.heard()
				}
				if time.Sleep(c.allowed - time.Second); stalled() {
					t.Error("stalled early")
				}
				if time.Sleep(time.Second); !stalled() {
					t.Error("did not stall")
				}
			})
		})
	}
}

func TestQueueingIsNotAStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &Server{patience: patience{stall: time.Minute}}
		ahead, _ := watched(t, s, api.ChatRequest{})
		_, stalled := watched(t, s, api.ChatRequest{})
		for range 200 {
			time.Sleep(30 * time.Second)
			ahead.heard()
		}
		if stalled() {
			t.Error("a request stalled while the one ahead of it was being answered")
		}
		if time.Sleep(3 * time.Minute); !stalled() {
			t.Error("a request did not stall on an idle server")
		}
	})
}
