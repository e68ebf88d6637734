// Package ollamatest gives tests an Ollama to talk to: a scriptable mock, or a
// real server with a small model.
package ollamatest

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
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

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	req := Request{Path: r.URL.Path}
	digest, isBlob := strings.CutPrefix(req.Path, "/api/blobs/")
	if !isBlob {
		req.Body = body
		_ = json.Unmarshal(body, &req.ChatRequest) // other requests share only some fields
	}

	s.mu.Lock()
	if s.dropping > 0 {
		s.dropping--
		s.mu.Unlock()
		panic(http.ErrAbortHandler)
	}
	req.N = s.chats
	if req.isChat() {
		s.chats++
	}
	s.requests = append(s.requests, req)
	var status int
	var answer any
	if isBlob {
		status = s.blob(r.Method, digest, body)
	} else {
		status, answer = s.answer(req)
	}
	s.mu.Unlock()

	if status == http.StatusOK && req.isChat() {
		s.chat(w, r, req)
		return
	}
	w.WriteHeader(status)
	if answer != nil {
		_ = json.NewEncoder(w).Encode(answer)
	}
}

func (s *Server) blob(method, digest string, body []byte) int {
	switch {
	case method == http.MethodPost && digest == fmt.Sprintf("sha256:%x", sha256.Sum256(body)):
		s.blobs[digest] = body
		return http.StatusCreated
	case method == http.MethodPost:
		return http.StatusBadRequest
	case s.blobs[digest] == nil:
		return http.StatusNotFound
	}
	return http.StatusOK
}

type failure struct {
	Error string `json:"error"`
}

// answer serves all but blobs and the streaming of a reply, under the lock.
func (s *Server) answer(req Request) (int, any) {
	switch req.Path {
	case "/api/version":
		return http.StatusOK, map[string]string{"version": cmp.Or(s.config.Version, "0.24.0")}
	case "/api/tags":
		return http.StatusOK, s.tags()
	case "/api/ps":
		return http.StatusOK, s.running()
	case "/api/create":
		s.install(Model{Name: req.Model})
		return http.StatusOK, api.ProgressResponse{Status: "success"}
	}
	i := slices.IndexFunc(s.config.Models, func(m Model) bool { return model.ParseName(m.Name).EqualFold(model.ParseName(req.Model)) })
	if i < 0 || s.config.Models[i].Damaged {
		return http.StatusNotFound, failure{fmt.Sprintf("model '%s' not found", req.Model)}
	}
	m := s.config.Models[i]
	switch {
	case req.Path == "/api/show":
		return http.StatusOK, m.show()
	case req.Path == "/api/delete":
		s.config.Models = slices.Delete(s.config.Models, i, i+1)
		return http.StatusOK, nil
	case req.Path != "/api/chat":
		return http.StatusNotFound, nil
	case len(req.Tools) > 0 && !slices.Contains(m.Capabilities, "tools"):
		return http.StatusBadRequest, failure{m.Name + " does not support tools"}
	case req.Think.Bool() && !slices.Contains(m.Capabilities, "thinking"):
		return http.StatusBadRequest, failure{m.Name + " does not support thinking"}
	case len(req.Messages) == 0 && req.KeepAlive != nil && req.KeepAlive.Duration == 0:
		delete(s.loaded, m.Name)
		return http.StatusOK, api.ChatResponse{Done: true, DoneReason: "unload"}
	}
	s.loaded[m.Name] = cmp.Or(m.LoadedContext, req.Int("num_ctx"), 4096)
	return http.StatusOK, api.ChatResponse{Done: true, DoneReason: "load"}
}

const modelSize = 1_000_000_000

var details = api.ModelDetails{Format: "gguf", Family: "llama", ParameterSize: "1B", QuantizationLevel: "Q8_0"}

func (s *Server) tags() (list api.ListResponse) {
	for _, m := range s.config.Models {
		list.Models = append(list.Models, api.ListModelResponse{
			Name: m.Name, Model: m.Name, Digest: m.Digest, Size: cmp.Or(m.Size, modelSize), Details: details, RemoteHost: m.RemoteHost,
		})
	}
	return list
}

func (s *Server) running() (list api.ProcessResponse) {
	for _, m := range s.config.Models {
		if window, ok := s.loaded[m.Name]; ok {
			list.Models = append(list.Models, api.ProcessModelResponse{
				Name: m.Name, Model: m.Name, Digest: m.Digest, ContextLength: window,
				Size: modelSize, SizeVRAM: int64(m.GPUShare * modelSize),
			})
		}
	}
	return list
}

func (m Model) show() api.ShowResponse {
	show := api.ShowResponse{
		System: m.System, Template: cmp.Or(m.Template, "{{ .Messages }}"), Parameters: m.Parameters, Messages: m.Messages,
		Thinking: m.Thinking, Details: details, RemoteHost: m.RemoteHost,
		ModelInfo: map[string]any{"general.architecture": "llama"},
	}
	maps.Copy(show.ModelInfo, m.Metadata)
	if m.Context > 0 {
		show.ModelInfo["llama.context_length"] = m.Context
	}
	for _, c := range m.Capabilities {
		show.Capabilities = append(show.Capabilities, model.Capability(c))
	}
	return show
}
