package ollama_test

import (
	"errors"
	"testing"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
)

func TestATagThatMovesGivesNoReply(t *testing.T) {
	ok := reply{Content: "ok"}
	for name, c := range map[string]struct {
		replies       []reply
		restart, load bool
	}{
		"a retry":          {replies: []reply{ok, {Status: 503}, ok}},
		"a load by a chat": {replies: []reply{ok, {Content: "ok", Load: time.Second}}},
		"an overflow":      {replies: []reply{ok, {Status: 503}, {Status: 400, Error: "exceeds the context length"}}},
		"a new connection": {restart: true},
		"a later load":     {load: true},
	} {
		r := connect(t, with(ollamatest.Model{Digest: "aaaa"}, c.replies...))
		m := r.open(t, ollama.Wanted{})
		_, err := m.Chat(t.Context(), ask("hi"))
		if err != nil {
			t.Fatal(err)
		}
		if r.mock.SetModels(ollamatest.Model{Name: "mock", Digest: "bbbb"}); c.restart {
			_ = r.Close() // so that the request does not fail first
		}
		if c.load {
			_, err = m.Load(t.Context())
		} else {
			_, err = m.Chat(t.Context(), ask("hi"))
		}
		if !errors.Is(err, agent.ErrUnavailable) {
			t.Errorf("after %s: %v", name, err)
		}
		wantLine(t, err, "was aaaa and is now bbbb")
	}
}

func TestAStallIsRetriedAfterAnotherFault(t *testing.T) {
	t.Setenv("MIRRORBOX_STALL_TIMEOUT", "20ms")
	r := connect(t, with(plain, reply{Status: 503}, reply{Content: "and then", Fault: ollamatest.Hang}))
	// On a slow machine the first request may stall too, which ends it sooner.
	_, err := r.open(t, ollama.Wanted{}).Chat(t.Context(), ask("hi"))
	wantLine(t, err, "went silent")
	wantAmong(t, r.notes, "went silent")
}
