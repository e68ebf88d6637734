package ollama_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/ollama/ollama/api"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
)

type reply = ollamatest.Reply

func TestEveryValueReachesTheWire(t *testing.T) {
	r := connect(t, with(thinker))
	m := r.open(t, ollama.Wanted{Options: []string{"temperature=0"}})
	other := ask("hi")
	other.Seed, other.Temperature, other.MaxTokens, other.NoThinking = math.MaxUint64, new(1.5), 9, true
	for _, req := range []agent.Request{other, ask("hi")} {
		if _, err := m.Chat(t.Context(), req); err != nil {
			t.Fatal(err)
		}
	}
	overridden, standard := r.mock.Chats()[0], r.mock.Chats()[1]
	want := map[string]any{
		"num_ctx": 32768.0, "num_predict": 8192.0, "seed": 0.0, "temperature": 0.0, "top_k": 40.0, "top_p": 0.9, "min_p": 0.0,
		"repeat_last_n": 64.0, "repeat_penalty": 1.0, "presence_penalty": 0.0, "frequency_penalty": 0.0,
	}
	if diff := cmp.Diff(want, standard.Options); diff != "" || standard.Think.Value != true {
		t.Errorf("think %v\n%s", standard.Think, diff)
	}
	want["seed"], want["temperature"], want["num_predict"] = float64(math.MaxInt32), 1.5, 9.0
	if diff := cmp.Diff(want, overridden.Options); diff != "" || overridden.Think.Value != false {
		t.Errorf("think %v\n%s", overridden.Think, diff)
	}
}

func TestToolCallsAndThinking(t *testing.T) {
	r := connect(t, with(thinker, reply{Thinking: "let me see", Content: "I look.", ToolCalls: []api.ToolCall{ollamatest.Call("bash", "command", "ls")}}))
	m := r.open(t, ollama.Wanted{Tools: true})
	req := ask("go on")
	req.Tools = bash
	got, err := m.Chat(t.Context(), req)
	want := agent.Reply{
		Content: "I look.", Thinking: "let me see", ToolCalls: []agent.ToolCall{{Name: "bash", Arguments: []byte(`{"command":"ls"}`)}},
		Usage: agent.Usage{Stop: agent.StopDone, PromptTokens: 2, ReplyTokens: 6, Busy: 3 * time.Millisecond},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Fatal(err, diff)
	}

	req.Messages = append(req.Messages,
		agent.Message{Role: agent.RoleAssistant, Content: got.Content, Thinking: got.Thinking, ToolCalls: got.ToolCalls},
		agent.Message{Role: agent.RoleTool, Tool: "bash", Content: "a.txt"})
	if _, err := m.Chat(t.Context(), req); err != nil {
		t.Fatal(err)
	}
	sent := r.mock.Chats()[1]
	turn, result := sent.Messages[1], sent.Messages[2]
	if turn.Thinking != "" || turn.ToolCalls[0].Function.Arguments.String() != `{"command":"ls"}` ||
		result.ToolName != "bash" || result.ToolCallID == "" || result.ToolCallID != turn.ToolCalls[0].ID ||
		!strings.Contains(string(sent.Body), `"required":["command"]`) {
		t.Errorf("sent %s", sent.Body)
	}
}

func TestWhatTheModelDidIsNotRetried(t *testing.T) {
	loop := strings.Repeat("no ", 31)
	const asText = `{"name":"bash","arguments":{"command":"ls"}}`
	for name, c := range map[string]struct {
		reply             reply
		stop              agent.Stop
		content, thinking string
	}{
		"budget spent thinking": {reply{Thinking: "hm", DoneReason: "length", ReplyTokens: 100}, agent.StopMaxTokens, "", "hm"},
		"window full":           {reply{Content: "a", DoneReason: "length", PromptTokens: 500, ReplyTokens: 12}, agent.StopWindow, "a", ""},
		"silent repeat guard":   {reply{Content: loop, Fault: ollamatest.NoDone}, agent.StopRepeat, loop, ""},
		"repeat guard":          {reply{Content: "a", Error: "prediction aborted, token repeat limit reached"}, agent.StopRepeat, "a", ""},
		"bad call":              {reply{Status: 500, Error: "error parsing tool call: raw='it exceeds the context length'"}, agent.StopBadToolCall, "", ""},
		"bad XML":               {reply{Content: "a", Error: "XML syntax error on line 3"}, agent.StopBadToolCall, "a", ""},
		"bad JSON":              {reply{Status: 500, Error: "failed to parse JSON: unexpected end of JSON input"}, agent.StopBadToolCall, "", ""},
		"swallowed call":        {reply{ReplyTokens: 40}, agent.StopDone, "", ""},
		"call as text":          {reply{Content: asText}, agent.StopDone, asText, ""},
		"thinking in the text":  {reply{Content: "\n<think>a b</think>\n\nc"}, agent.StopDone, "c", "a b"},
		"unclosed thinking":     {reply{Content: "<think>a", DoneReason: "length", ReplyTokens: 100}, agent.StopMaxTokens, "", "a"},
	} {
		r := connect(t, with(thinker, c.reply))
		req := ask("hi")
		req.Tools = bash
		got, err := r.open(t, ollama.Wanted{NumCtx: 512, MaxTokens: 100}).Chat(t.Context(), req)
		if err != nil || got.Stop != c.stop || got.Content != c.content || got.Thinking != c.thinking || len(r.mock.Chats()) != 1 {
			t.Errorf("%s: %+v, %v after %d requests", name, got, err, len(r.mock.Chats()))
		}
	}
}

func TestRepeatsHiddenByAParser(t *testing.T) {
	r := connect(t, with(thinker, reply{Thinking: "well", Fault: ollamatest.NoDone}))
	got, err := r.open(t, ollama.Wanted{}).Chat(t.Context(), ask("hi"))
	if err != nil || got.Stop != agent.StopRepeat || got.Retries != 1 {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestOverflow(t *testing.T) {
	for _, overflow := range []reply{
		{Status: 400, Error: `{"error":{"message":"request (9000 tokens) exceeds the available context size"}}`},
		{Status: 400, Error: "the prompt is longer than the context length"},
		{Status: 500, Error: "the input length exceeds the context length"},
		{Error: "input exceeds the model's maximum context length"},
		{Content: "cut to the window", PromptTokens: 4096},
		{Content: "cut to half of it", PromptTokens: 2050},
	} {
		r := connect(t, with(plain, overflow))
		_, err := r.open(t, ollama.Wanted{NumCtx: 4096}).Chat(t.Context(), ask(strings.Repeat("word ", 8000)))
		if !errors.Is(err, agent.ErrContextOverflow) || len(r.mock.Chats()) != 1 {
			t.Errorf("%+v: %v after %d requests", overflow, err, len(r.mock.Chats()))
		}
	}
}

func TestLowPromptCountIsFlagged(t *testing.T) {
	r := connect(t, with(plain, reply{Content: "ok", PromptTokens: 100}))
	if _, err := r.open(t, ollama.Wanted{}).Chat(t.Context(), ask(strings.Repeat("word ", 1000))); err != nil {
		t.Fatal(err)
	}
	wantAmong(t, r.notes, "only 100 tokens in a prompt of 1000 words")
}

func TestServerFaultsAreRetried(t *testing.T) {
	for name, fault := range map[string]reply{
		"queue full":   {Status: 503, Error: "server busy, please try again.  maximum pending requests exceeded"},
		"bare 502":     {Status: 502},
		"load failure": {Status: 500, Error: "error parsing llm prediction response: invalid character 'x'"},
		"runner crash": {Content: "half a", Error: "model runner has unexpectedly stopped"},
		"no done":      {Content: "half", Fault: ollamatest.NoDone},
		"cut":          {Content: "error parsing tool call", Fault: ollamatest.Cut},
	} {
		r := connect(t, with(plain, fault, fault, reply{Content: "whole"}))
		got, err := r.open(t, ollama.Wanted{}).Chat(t.Context(), ask("hi"))
		if err != nil || got.Content != "whole" || got.Retries != 2 || len(r.notes) != 2 {
			t.Fatalf("%s: %+v, %v, %q", name, got, err, r.notes)
		}
		if chats := r.mock.Chats(); string(chats[0].Body) != string(chats[2].Body) {
			t.Errorf("%s: the retry is another request", name)
		}
	}
}

func TestLastingFaults(t *testing.T) {
	for name, c := range map[string]struct {
		reply       reply
		requests    int
		unavailable bool
		says        string
	}{
		"always busy":   {reply{Status: 503, Error: "server busy"}, 6, true, "server busy"},
		"crash":         {reply{Status: 500, Error: "runner\nstopped"}, 6, false, "runner stopped"},
		"never done":    {reply{Content: "partial", Fault: ollamatest.NoDone}, 6, false, `after "partial"`},
		"model removed": {reply{Status: 404, Error: "not found"}, 1, true, "mirrorbox models"},
		"bare 403":      {reply{Status: 403}, 1, true, "403"},
		"refused":       {reply{Status: 400, Error: "does not support chat"}, 1, false, "does not support chat"},
		"endless":       {reply{Fault: ollamatest.Endless}, 1, false, "beyond the reply budget"},
		"remote":        {reply{Content: "hi", RemoteHost: "https://elsewhere.invalid"}, 1, true, "remote host"},
	} {
		r := connect(t, with(plain, c.reply))
		_, err := r.open(t, ollama.Wanted{}).Chat(t.Context(), ask("hi"))
		wantLine(t, err, c.says)
		if errors.Is(err, agent.ErrUnavailable) != c.unavailable || len(r.mock.Chats()) != c.requests {
			t.Errorf("%s: %v after %d requests", name, err, len(r.mock.Chats()))
		}
	}
}

func TestServerThatStaysAway(t *testing.T) {
	r := connect(t, with(plain, reply{Status: 500, Error: "runner stopped"}))
	crashing, gone := r.open(t, ollama.Wanted{}), r.open(t, ollama.Wanted{})
	for call := 1; call <= 3; call++ {
		if _, err := crashing.Chat(t.Context(), ask("hi")); err == nil || errors.Is(err, agent.ErrUnavailable) != (call == 3) {
			t.Errorf("call %d: %v", call, err)
		}
	}
	r.mock.Close()
	if _, err := gone.Chat(t.Context(), ask("hi")); !errors.Is(err, agent.ErrUnavailable) {
		t.Errorf("with the server stopped: %v", err)
	}
}

func TestSilentServer(t *testing.T) {
	t.Setenv("MIRRORBOX_STALL_TIMEOUT", "20ms")
	r := connect(t, with(plain, reply{Content: "and then", Fault: ollamatest.Hang}))
	_, err := r.open(t, ollama.Wanted{}).Chat(t.Context(), ask("hi"))
	wantLine(t, err, "failed 2 times", "went silent")
}

func TestCancellingFreesTheServer(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	r := connect(t, ollamatest.Config{Slots: 1, Chat: func(req ollamatest.Request) reply {
		if req.N > 0 {
			return reply{Content: req.Messages[0].Content}
		}
		cancel()
		return reply{Fault: ollamatest.Hang}
	}})
	m := r.open(t, ollama.Wanted{})
	if _, err := m.Chat(ctx, ask("hi")); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	var callers sync.WaitGroup
	for _, word := range strings.Fields("a b c d e f g h") {
		callers.Go(func() {
			if got, err := m.Chat(t.Context(), ask(word)); err != nil || got.Content != word || got.Retries != 0 {
				t.Errorf("%s: %+v, %v", word, got, err)
			}
		})
	}
	callers.Wait()
}
