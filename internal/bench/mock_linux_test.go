package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/agent"
)

// A mock is a model that plays a task's reference solution at once, through
// Ollama's own API and through its /v1. It shares the cores with the program
// under test, so its replies are made beforehand, and it keeps no request.
type mock struct {
	url string
	// native and openAI hold the reply for each turn.
	native, openAI [][]byte
	buffers        sync.Pool

	chats atomic.Int64
	first atomic.Pointer[time.Time]
}

// newMock serves the task in a folder. Each reply comes with this thinking.
func newMock(t testing.TB, task, thinking string) *mock {
	solution, err := os.ReadFile(filepath.Join(task, "solutions", "reference.sh"))
	if err != nil {
		t.Fatal(err)
	}
	var replies []string
	for command := range strings.SplitSeq(strings.TrimSpace(string(solution)), "\n# ---\n") {
		replies = append(replies, "I will take the next step.\n\n"+agent.Block(command))
	}
	m := &mock{buffers: sync.Pool{New: func() any { return new(bytes.Buffer) }}}
	for _, reply := range append(replies, "DONE") {
		m.native = append(m.native, fmt.Appendf(nil,
			`{"model":"mock","message":{"role":"assistant","content":%s,"thinking":%s},"done":false}`+"\n"+
				`{"model":"mock","message":{"role":"assistant","content":""},"done":true,"done_reason":"stop","prompt_eval_count":900,"eval_count":20}`+"\n",
			quoted(reply), quoted(thinking)))
		m.openAI = append(m.openAI, fmt.Appendf(nil,
			`{"id":"chat","object":"chat.completion","created":1,"model":"mock","choices":[{"index":0,"finish_reason":"stop",`+
				`"message":{"role":"assistant","content":%s}}],"usage":{"prompt_tokens":900,"completion_tokens":20,"total_tokens":920}}`,
			quoted(reply)))
	}

	routes := http.NewServeMux()
	const listing = `{"models":[{"name":"mock:latest","model":"mock:latest","digest":"0123456789abcdef","context_length":8192}]}`
	for path, answer := range map[string]string{
		"/api/version": `{"version":"0.24.0"}`, "/api/tags": listing, "/api/ps": listing,
		"/api/show": `{"template":"{{ .Messages }}","capabilities":["completion"],"model_info":{"general.architecture":"llama","llama.context_length":8192}}`,
	} {
		routes.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, answer) })
	}
	routes.Handle("/api/chat", m.chat(m.native))
	routes.Handle("/v1/chat/completions", m.chat(m.openAI))
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func quoted(text string) []byte {
	data, _ := json.Marshal(text) // a string always encodes
	return data
}

func (m *mock) chat(replies [][]byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		arrived := time.Now()
		body := m.buffers.Get().(*bytes.Buffer)
		defer m.buffers.Put(body)
		body.Reset()
		_, err := body.ReadFrom(r.Body)
		w.Header().Set("Content-Type", "application/json")
		// Within a JSON string a quote is escaped, so only roles can match.
		switch turn := bytes.Count(body.Bytes(), []byte(`"assistant"`)); {
		case err != nil || turn >= len(replies):
			w.WriteHeader(http.StatusBadRequest)
		case !bytes.Contains(body.Bytes(), []byte(`"user"`)):
			_, _ = io.WriteString(w, `{"done":true,"done_reason":"load"}`+"\n")
		default:
			m.first.CompareAndSwap(nil, &arrived)
			m.chats.Add(1)
			_, _ = w.Write(replies[turn])
		}
	}
}

// served checks that so many whole episodes were played since it was last
// called, and returns when the first prompt came.
func (m *mock) served(t testing.TB, episodes int) time.Time {
	t.Helper()
	if got, want := m.chats.Swap(0), int64(episodes*len(m.native)); got != want {
		t.Fatalf("the model was asked %d times, want %d", got, want)
	}
	return *m.first.Swap(nil)
}
