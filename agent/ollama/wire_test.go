package ollama

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"github.com/ollama/ollama/api"
)

func TestChatReadsAStreamAsTheOfficialClientDoes(t *testing.T) {
	const first = `{"message":{"role":"assistant","content":"a","thinking":"b"}}` + "\n"
	for name, rest := range map[string]string{
		"done":              `{"done":true,"done_reason":"length","eval_count":2,"eval_duration":5,"remote_host":"h"}`,
		"a call":            `{"message":{"tool_calls":[{"function":{"name":"bash","arguments":{"z":1,"a":"ls"}}}]}}`,
		"no end":            "",
		"an error":          `{"error":"the runner stopped"}`,
		"a nested error":    `{"error":{"code":400}}`,
		"an error and junk": `{"done":3,"error":"the runner stopped"}`,
		"half a line":       `{"message":{"content":"hal`,
		"an empty line":     "\n" + first,
		"a page":            "<html>",
		"a long line":       `{"message":{"content":"` + strings.Repeat("x", 100_000) + `"}}`,
		"an endless line":   strings.Repeat("x", longestLine+1),
	} {
		mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, first+rest) }))
		base, _ := url.Parse(mock.URL)
		s := &Server{conns: newTransport()}
		s.use(base, "a test")
		read := func(chat func(context.Context, *api.ChatRequest, api.ChatResponseFunc) error) (chunks []api.ChatResponse, failure string) {
			err := chat(t.Context(), &api.ChatRequest{}, func(chunk api.ChatResponse) error {
				chunks = append(chunks, chunk)
				return nil
			})
			return chunks, fmt.Sprint(err)
		}
		got, gotErr := read(s.chat)
		want, wantErr := read(s.client.Chat)
		if len(got) == 0 || !reflect.DeepEqual(got, want) || gotErr != wantErr {
			t.Errorf("%s: got %.80v and %q, want %.80v and %q", name, got, gotErr, want, wantErr)
		}
		mock.Close()
	}
}
