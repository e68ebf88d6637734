// Package ollamatest gives tests an Ollama to talk to: a scriptable mock, or a
// real server with a small model.
package ollamatest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/types/model"
)

// Config scripts a mock. The zero value has one model, "mock", that says "ok".
type Config struct {
	Version string
	// Models are installed. Nil means the default; an empty slice means none.
	Models []Model
	// Chat answers each request that has messages. Calls may be concurrent.
	Chat func(Request) Reply
	// Slots, if not zero, is how many chats are served at once. The rest wait.
	Slots int
}

// A Model is one that the mock has. Only the name is needed.
type Model struct {
	Name, Digest string
	Size         int64
	// Context is the trained window: 8192 if zero, unstated if negative.
	Context int
	// Capabilities default to completion alone.
	Capabilities                 []string
	System, Template, Parameters string
	Messages                     []api.Message
	Thinking                     *model.Thinking
	// Metadata is added to what /api/show reports of the weights.
	Metadata map[string]any
	// RemoteHost makes it a stub for a model elsewhere.
	RemoteHost string
	// Damaged makes it a listed model with a blob missing.
	Damaged bool
	// LoadedContext, if not zero, is the window that it gets whatever was asked.
	LoadedContext int
	GPUShare      float64
}

// A Request is one that the mock received.
type Request struct {
	Path string
	// Body is as sent, except for blobs. ChatRequest is what it decodes to.
	Body []byte
	api.ChatRequest
	// N counts the chats with messages before this one.
	N int
}

// A Server is a running mock.
type Server struct {
	URL string

	config Config
	http   *httptest.Server
	slots  chan struct{}

	mu       sync.Mutex
	requests []Request
	chats    int
	dropping int            // the requests that are yet to be dropped
	loaded   map[string]int // the window of each loaded model
	blobs    map[string][]byte
}

// New starts a mock that ends with the test.
func New(t testing.TB, config Config) *Server {
	s := Start(config)
	t.Cleanup(s.Close)
	return s
}

// Start starts a mock on a free loopback port.
func Start(config Config) *Server {
	if config.Models == nil {
		config.Models = []Model{{Name: "mock"}}
	}
	if config.Chat == nil {
		config.Chat = Script(Reply{Content: "ok"})
	}
	s := &Server{config: config, loaded: map[string]int{}, blobs: map[string][]byte{}, slots: make(chan struct{}, cmp.Or(config.Slots, 1<<20))}
	s.SetModels(config.Models...)
	s.http = httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = s.http.URL
	return s
}

// Close cuts every connection and stops the mock. It may be called repeatedly.
func (s *Server) Close() {
	_ = s.http.Listener.Close()
	s.http.CloseClientConnections()
	s.http.Close()
}

// Drop closes the connections of so many further requests, unanswered.
func (s *Server) Drop(requests int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dropping = requests
}

// Restart cuts every connection, forgets what is loaded, and drops so many more
// requests. It keeps its port, which another program could take.
func (s *Server) Restart(dropped int) {
	s.mu.Lock()
	s.dropping = dropped
	clear(s.loaded)
	s.mu.Unlock()
	s.http.CloseClientConnections()
}

// SetModels replaces the installed models.
func (s *Server) SetModels(models ...Model) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.config.Models = nil
	for _, m := range models {
		s.install(m)
	}
}

func (s *Server) install(m Model) {
	m.Name = model.ParseName(m.Name).DisplayShortest()
	m.Digest = cmp.Or(m.Digest, fmt.Sprintf("%x", sha256.Sum256([]byte(m.Name))))
	m.Context = cmp.Or(m.Context, 8192)
	if m.Capabilities == nil {
		m.Capabilities = []string{"completion"}
	}
	s.config.Models = append(slices.DeleteFunc(s.config.Models, func(old Model) bool { return old.Name == m.Name }), m)
}

// Requests returns all that the mock has received, in order.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Chats returns the chat requests that had messages.
func (s *Server) Chats() []Request {
	return slices.DeleteFunc(s.Requests(), func(r Request) bool { return !r.isChat() })
}

// Blob returns an uploaded file.
func (s *Server) Blob(digest string) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.blobs[digest]
}

func (r Request) isChat() bool { return r.Path == "/api/chat" && len(r.Messages) > 0 }
