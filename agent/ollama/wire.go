package ollama

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/envconfig"
)

// longestLine is api.Client's own limit on a chunk.
const longestLine = 8_000_000

// chat does what [api.Client.Chat] does, with the same errors. That allocates
// the longest line for every call, which took more time than all the rest of a turn.
func (s *Server) chat(ctx context.Context, req *api.ChatRequest, each api.ChatResponseFunc) error {
	if envconfig.UseAuth() {
		return s.client.Chat(ctx, req, each) // only it can sign a request
	}
	body, err := json.Marshal(req)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.chatURL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/x-ndjson")
	response, err := s.conns.client().Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	lines := bufio.NewScanner(response.Body)
	lines.Buffer(nil, longestLine)
	for lines.Scan() {
		chunk, err := decodeChunk(lines.Bytes())
		if err != nil {
			return err
		}
		if err := each(chunk); err != nil {
			return err
		}
	}
	return lines.Err()
}

// decodeChunk makes an error of a line that reports one, and of one that is no JSON object.
func decodeChunk(line []byte) (api.ChatResponse, error) {
	type failure struct {
		Error string `json:"error"`
	}
	// api.Message's own decoder goes over its text twice more, only to lower the role's case.
	type message api.Message
	var chunk struct {
		api.ChatResponse
		failure
		Message message `json:"message"`
	}
	err := json.Unmarshal(line, &chunk)
	if err != nil && json.Unmarshal(line, &chunk.failure) != nil {
		err = errors.New(string(line))
	} else if chunk.Error != "" {
		err = errors.New(chunk.Error)
	}
	chunk.ChatResponse.Message = api.Message(chunk.Message)
	return chunk.ChatResponse, err
}
