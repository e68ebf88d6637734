package ollama_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// TestMain lets the test binary play a client that other tests kill or give
// another environment. It prints its server's URL and waits for end of input.
func TestMain(m *testing.M) {
	if os.Getenv("OLLAMA_TEST_CLIENT") == "" {
		os.Exit(m.Run())
	}
	s, err := ollama.Connect(context.Background(), ollama.Options{})
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	fmt.Println(s.Info().URL)
	_, _ = io.Copy(io.Discard, os.Stdin)
	_ = s.Close()
}

// A rig is a connection to a mock.
type rig struct {
	*ollama.Server
	mock *ollamatest.Server

	mu    sync.Mutex
	notes []string
}

func connect(t *testing.T, config ollamatest.Config) *rig {
	t.Helper()
	t.Setenv("MIRRORBOX_RETRY_DELAY", "1ms")
	r := &rig{mock: ollamatest.New(t, config)}
	var err error
	r.Server, err = ollama.Connect(t.Context(), ollama.Options{Host: r.mock.URL, Notify: func(line string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.notes = append(r.notes, line)
	}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func (r *rig) open(t *testing.T, wanted ollama.Wanted) *ollama.Model {
	t.Helper()
	m, err := r.Open(t.Context(), "mock", wanted)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// with is a mock whose one model is m.
func with(m ollamatest.Model, replies ...ollamatest.Reply) ollamatest.Config {
	m.Name = "mock"
	config := ollamatest.Config{Models: []ollamatest.Model{m}}
	if len(replies) > 0 {
		config.Chat = ollamatest.Script(replies...)
	}
	return config
}

var (
	plain   = ollamatest.Model{}
	thinker = ollamatest.Model{Context: 131072, Capabilities: []string{"completion", "thinking", "tools"}}
	bash    = []agent.Tool{{Name: "bash", Description: "Run it.", Parameter: "command", ParameterDescription: "What to run."}}
)

func ask(text string) agent.Request {
	return agent.Request{Messages: []agent.Message{{Role: agent.RoleUser, Content: text}}}
}

// wantLine checks that err is one line with all the parts.
func wantLine(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
			t.Errorf("error %q, want one line with %q", err, part)
		}
	}
}

func wantBadInput(t *testing.T, err error, parts ...string) {
	t.Helper()
	wantLine(t, err, parts...)
	if !userinput.Is(err) {
		t.Errorf("%q is not marked as bad input", err)
	}
}

func wantAmong(t *testing.T, lines []string, part string) {
	t.Helper()
	if !strings.Contains(strings.Join(lines, "\n"), part) {
		t.Errorf("no line of %q has %q", lines, part)
	}
}
