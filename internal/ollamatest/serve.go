package ollamatest

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/types/model"
)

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
