package ollama

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/types/model"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// ModelInfo describes an installed model.
type ModelInfo struct {
	// Name is the server's spelling, with the tag.
	Name string `json:"name"`
	// Digest covers the weights, the template and the Modelfile's parameters.
	Digest        string `json:"digest"`
	Size          int64  `json:"size"`
	Family        string `json:"family"`
	ParameterSize string `json:"parameter_size"`
	Quantization  string `json:"quantization"`
	// Context is the trained window in tokens, or 0 if the model does not say.
	Context      int      `json:"context"`
	Capabilities []string `json:"capabilities"`
	// System and Messages come from the Modelfile. The server adds System to a
	// conversation that has none, and Messages to every conversation.
	System   string          `json:"system,omitempty"`
	Messages []agent.Message `json:"messages,omitempty"`
	// Problem, in a listing, says why the model cannot be used.
	Problem string `json:"problem,omitempty"`
}

// Can reports whether the model has a capability, such as "tools" or "thinking".
func (m ModelInfo) Can(capability string) bool { return slices.Contains(m.Capabilities, capability) }

func (m ModelInfo) chats() bool { return len(m.Capabilities) == 0 || m.Can("completion") }

// CheckName refuses a malformed name, and one that Ollama would send to its cloud.
func CheckName(name string) error {
	if isCloud(name) {
		return errRemote(name)
	}
	if !model.ParseName(name).IsValid() {
		return userinput.Errorf("%q is not a model name; write NAME or NAME:TAG, as `mirrorbox models` shows them", name)
	}
	return nil
}

func isCloud(name string) bool {
	parts := strings.Split(strings.ToLower(name), ":")
	return slices.ContainsFunc(parts[1:], func(tag string) bool {
		tag = strings.TrimSpace(tag)
		return tag == "cloud" || strings.HasSuffix(tag, "-cloud")
	})
}

func isRemote(entry api.ListModelResponse) bool {
	return isCloud(entry.Name) || entry.RemoteHost != "" || entry.RemoteModel != ""
}

func errRemote(name string) error {
	return userinput.Errorf("%q is a cloud or remote model, and prompts must not leave your machines; choose a local one from `mirrorbox models`", name)
}

// List returns the installed models in order of name.
func (s *Server) List(ctx context.Context) ([]ModelInfo, error) {
	entries, err := s.tags(ctx)
	if err != nil {
		return nil, err
	}
	models := make([]ModelInfo, len(entries))
	for i, entry := range entries {
		// One damaged model must not hide the others.
		if models[i], _, err = s.describe(ctx, entry); userinput.Is(err) {
			models[i].Problem = "it is a cloud or remote model"
		} else if err != nil {
			models[i].Problem = err.Error()
		} else if !models[i].chats() {
			models[i].Problem = "it is not a chat model"
		}
	}
	slices.SortFunc(models, func(a, b ModelInfo) int { return cmp.Compare(a.Name, b.Name) })
	return models, ctx.Err()
}

func (s *Server) tags(ctx context.Context) ([]api.ListModelResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	list, err := s.client.List(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the models at %s: %w", s.info.URL, brief{err})
	}
	return list.Models, nil
}

// lookUp finds a name in the listing, so that no request names a remote model.
func (s *Server) lookUp(ctx context.Context, name string) (api.ListModelResponse, error) {
	var none api.ListModelResponse
	if err := CheckName(name); err != nil {
		return none, err
	}
	entries, err := s.tags(ctx)
	if err != nil {
		return none, err
	}
	var known []string
	for _, entry := range entries {
		if sameName(entry.Name, name) {
			return entry, nil
		}
		if !isRemote(entry) {
			known = append(known, strings.TrimSuffix(entry.Name, ":latest"))
		}
	}
	const install = "`ollama pull` or `mirrorbox models import`"
	if len(known) == 0 {
		return none, userinput.Errorf("unknown model %q: the server at %s has none; install one with %s (copied models belong in the server's OLLAMA_MODELS, by default ~/.ollama/models, readable by its user)", name, s.info.URL, install)
	}
	slices.Sort(known)
	return none, userinput.Errorf("unknown model %q at %s; install it with %s, or %s", name, s.info.URL, install, userinput.Advise(strings.TrimSuffix(name, ":latest"), known))
}

func sameName(a, b string) bool { return model.ParseName(a).EqualFold(model.ParseName(b)) }

// describe completes an entry of the listing. With an error, it still returns
// what the listing says.
func (s *Server) describe(ctx context.Context, entry api.ListModelResponse) (ModelInfo, *api.ShowResponse, error) {
	info := ModelInfo{
		Name: entry.Name, Digest: entry.Digest, Size: entry.Size, Family: entry.Details.Family,
		ParameterSize: entry.Details.ParameterSize, Quantization: entry.Details.QuantizationLevel,
		Capabilities: []string{},
	}
	if isRemote(entry) {
		return info, nil, errRemote(entry.Name)
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	show, err := s.client.Show(ctx, &api.ShowRequest{Model: entry.Name})
	switch {
	case status(err) != 0:
		return info, nil, fmt.Errorf("the server cannot read model %s: %w; install it again, or if it was copied, check that all its blobs came and that the server's user can read them", entry.Name, brief{err})
	case err != nil:
		return info, nil, fmt.Errorf("asking %s about model %s: %w", s.info.URL, entry.Name, brief{err})
	case show.RemoteHost != "" || show.RemoteModel != "":
		return info, nil, errRemote(entry.Name)
	}
	architecture, _ := show.ModelInfo["general.architecture"].(string)
	trained, _ := show.ModelInfo[cmp.Or(architecture, info.Family)+".context_length"].(float64)
	info.Context = cmp.Or(int(trained), show.Details.ContextLength, entry.Details.ContextLength)
	for _, c := range show.Capabilities {
		info.Capabilities = append(info.Capabilities, string(c))
	}
	info.System = show.System
	for _, m := range show.Messages {
		info.Messages = append(info.Messages, agent.Message{Role: agent.Role(m.Role), Content: m.Content})
	}
	return info, show, nil
}
