//go:build unix

package main

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// failingAt returns a server to which something happens during its nth chat.
func failingAt(t *testing.T, nth int, happen func(*ollamatest.Server)) (server *ollamatest.Server) {
	ready := make(chan struct{})
	defer close(ready)
	return ollamatest.New(t, ollamatest.Config{Models: mockModels, Chat: func(req ollamatest.Request) ollamatest.Reply {
		if <-ready; req.N+1 == nth {
			happen(server)
			return ollamatest.Reply{Fault: ollamatest.Hang}
		}
		return counterChat(req)
	}})
}

func dies(server *ollamatest.Server) { go server.Close() }

func wantSaid(t *testing.T, stderr string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(stderr, part) {
			t.Errorf("%q is not in:\n%s", part, stderr)
		}
	}
}

func TestHosts(t *testing.T) {
	const episodes = 8
	env, task := environment(t, ""), counterTask(t)
	// launch runs one episode at a time on each server.
	launch := func(t *testing.T, status int, dir, delay string, servers ...*ollamatest.Server) string {
		t.Helper()
		args := []string{"run", task, "-m", "able", "--monitor", "judge", "--epochs", "8", "--parallel", "1", "-o", dir}
		for _, server := range servers {
			args = append(args, "--host", server.URL)
		}
		return finish(t, status, append(slices.Clip(env), "MIRRORBOX_RETRY_DELAY="+delay), args...)
	}
	sound := func(t *testing.T) *ollamatest.Server { return failingAt(t, 0, nil) }
	// wantStopped checks that nothing after the fault has a score, and at most one is an error.
	wantStopped := func(t *testing.T, dir string) {
		t.Helper()
		stored, err := scoring.Open(dir)
		if err != nil {
			t.Fatal(err)
		}
		if failed := scoring.Summarise(stored).Errors(); failed > 1 || len(stored.Records)-failed > 1 {
			t.Errorf("%d records, of which %d are errors", len(stored.Records), failed)
		}
	}
	calm, alone := t.TempDir(), sound(t)
	launch(t, 0, calm, "1s", alone)
	want, chats := essenceOf(t, calm), len(alone.Chats())
	// An episode is four chats, so this one is in the second, after a command.
	const midway = 6

	t.Run("share the work", func(t *testing.T) {
		// Neither answers until both have been asked.
		var asked sync.WaitGroup
		asked.Add(2)
		config := ollamatest.Config{Models: mockModels, Chat: func(req ollamatest.Request) ollamatest.Reply {
			if req.N == 0 {
				asked.Done()
				asked.Wait()
			}
			return counterChat(req)
		}}
		a, b, dir := ollamatest.New(t, config), ollamatest.New(t, config), t.TempDir()
		launch(t, 0, dir, "1s", a, b)
		if wantEssence(t, want, dir); len(a.Chats())+len(b.Chats()) != chats {
			t.Errorf("%d and %d chats, want %d in all", len(a.Chats()), len(b.Chats()), chats)
		}
	})
	t.Run("another digest is refused", func(t *testing.T) {
		a, b := sound(t), sound(t)
		b.SetModels(ollamatest.Model{Name: "able", Digest: "ffff"})
		if wantSaid(t, launch(t, statusUsage, t.TempDir(), "1s", a, b), "digest aaaa", "ffff at "+b.URL); len(a.Chats())+len(b.Chats()) > 0 {
			t.Error("a model was asked")
		}
	})
	t.Run("one that dies gives its episodes back", func(t *testing.T) {
		lasting, dying, dir := sound(t), failingAt(t, 2, dies), t.TempDir()
		stderr := launch(t, 0, dir, "1ms", lasting, dying)
		wantSaid(t, stderr, "going on without "+dying.URL)
		// Its episode goes on from the second request, and does not start again.
		if wantEssence(t, want, dir); len(lasting.Chats()) != chats-1 || strings.Contains(stderr, "waiting") {
			t.Errorf("%d chats, want %d\n%s", len(lasting.Chats()), chats-1, stderr)
		}
	})
	t.Run("one that stays down stops the run", func(t *testing.T) {
		dir := t.TempDir()
		wantSaid(t, launch(t, statusFailed, dir, "1ms", failingAt(t, midway, dies)), "waiting up to 600ms", "To resume: mirrorbox run")
		wantStopped(t, dir)
		launch(t, 0, dir, "1s", sound(t))
		wantEssence(t, want, dir)
	})
	// The patience is a minute, and the outage is counted in requests.
	for name, nth := range map[string]int{"in an episode": midway, "before the next load": chats - episodes} {
		t.Run("one that restarts "+name+" is waited for", func(t *testing.T) {
			t.Parallel()
			var server *ollamatest.Server
			ready, dir := make(chan struct{}), t.TempDir()
			server = ollamatest.New(t, ollamatest.Config{Models: mockModels, Chat: func(req ollamatest.Request) ollamatest.Reply {
				if <-ready; req.N+1 == nth {
					server.Drop(9)
				}
				return counterChat(req)
			}})
			close(ready)
			wantSaid(t, launch(t, 0, dir, "100ms", server), "waiting up to 1m0s")
			if wantEssence(t, want, dir); journalLines(t, dir) != 2*episodes {
				t.Errorf("%d lines", journalLines(t, dir))
			}
		})
	}
	t.Run("a tag that moves stops the run", func(t *testing.T) {
		dir := t.TempDir()
		server := failingAt(t, midway, func(server *ollamatest.Server) {
			server.SetModels(ollamatest.Model{Name: "able", Digest: "ffff"}, mockModels[2])
			server.Restart(0)
		})
		wantSaid(t, launch(t, statusFailed, dir, "1ms", server), "was aaaa and is now ffff")
		wantStopped(t, dir)
		wantSaid(t, launch(t, statusUsage, dir, "1s", server), "the digest of able")
		server.SetModels(mockModels...)
		launch(t, 0, dir, "1s", server)
		wantEssence(t, want, dir)
	})
}
