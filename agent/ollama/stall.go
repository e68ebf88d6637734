package ollama

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/ollama/ollama/api"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// patience says how long to bear with a server.
type patience struct {
	retry time.Duration // before the first retry; it doubles
	stall time.Duration // between two chunks of a reply
}

func patienceFromEnvironment() (patience, error) {
	p := patience{retry: time.Second, stall: 5 * time.Minute}
	for name, field := range map[string]*time.Duration{"MIRRORBOX_RETRY_DELAY": &p.retry, "MIRRORBOX_STALL_TIMEOUT": &p.stall} {
		if text := os.Getenv(name); text != "" {
			d, err := time.ParseDuration(text)
			if err != nil || d <= 0 || d > 24*time.Hour {
				return p, userinput.Errorf("%s cannot be %q; give a duration of up to 24h, such as 30s or 10m", name, text)
			}
			*field = d
		}
	}
	return p, nil
}

// activity is what a server is doing for all of our requests together.
type activity struct {
	sync.Mutex
	heard   time.Time     // the latest chunk of any reply
	longest time.Duration // the longest silence that any request was allowed
}

// A watch ends a request on which the server has stalled.
//
// Ollama queues requests without limit or sign. So until its first chunk a
// request is not charged for time in which another makes progress, and is
// allowed as long as the slowest request that may be ahead of it.
type watch struct {
	shared  *activity // its lock guards the fields below too
	since   time.Time
	begun   bool
	between time.Duration
}

func (s *Server) watch(ctx context.Context, req *api.ChatRequest, budget int, cancel context.CancelCauseFunc) *watch {
	// In one stall period even a large model on a CPU gets through this much.
	const promptBytes, replyTokens = 4096, 256
	w := &watch{shared: &s.activity, since: time.Now(), between: s.patience.stall}
	if len(req.Tools) > 0 { // a call is held back until it is whole
		w.between *= time.Duration(1 + budget/replyTokens)
	}
	size := 0
	for _, msg := range req.Messages {
		size += len(msg.Content)
	}
	loadAndRead := s.patience.stall * time.Duration(2+size/promptBytes)
	w.shared.Lock()
	w.shared.longest = max(w.shared.longest, loadAndRead+w.between)
	w.shared.Unlock()

	go func() {
		for left := w.left(); left > 0; left = w.left() {
			select {
			case <-ctx.Done():
				return
			case <-time.After(min(left, w.between)):
			}
		}
		cancel(errStalled)
	}()
	return w
}

func (w *watch) heard() {
	w.shared.Lock()
	defer w.shared.Unlock()
	w.since, w.begun = time.Now(), true
	w.shared.heard = w.since
}

// left is the time until the request counts as stalled.
func (w *watch) left() time.Duration {
	w.shared.Lock()
	defer w.shared.Unlock()
	if w.begun {
		return w.between - time.Since(w.since)
	}
	return w.shared.longest - min(time.Since(w.since), time.Since(w.shared.heard))
}
