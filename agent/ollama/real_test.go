package ollama_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
)

func TestRealOllama(t *testing.T) {
	const window = 256
	// One thread, because several spin against each other on a loaded machine.
	wanted := ollama.Wanted{NumCtx: window, MaxTokens: 4, Options: []string{"num_thread=1"}}
	m, err := ollamatest.Real(t).Open(t.Context(), ollamatest.RealModel, wanted)
	if err != nil {
		t.Fatal(err)
	}
	if info := m.Info(); info.Context != 8192 || len(info.Digest) != 64 || info.Can("tools") || len(m.Warnings()) > 0 {
		t.Errorf("info %+v, warnings %q", info, m.Warnings())
	}
	wantAmong(t, m.Settings().Stop, "<|im_end|>")
	if p, err := m.Load(t.Context()); err != nil || p.Bytes == 0 {
		t.Fatalf("Load = %+v, %v", p, err)
	}
	chat := func(text string) agent.Reply {
		t.Helper()
		got, err := m.Chat(t.Context(), ask(text))
		if err != nil {
			t.Fatal(err)
		}
		if cut := got.Stop == agent.StopMaxTokens && got.ReplyTokens == 4; !cut && got.Stop != agent.StopDone || got.Busy <= 0 {
			t.Errorf("reply %+v", got)
		}
		return got
	}

	// The counts are those of Hugging Face's tokenizer and the model's own
	// template. Ollama's conversion of the same weights makes 26 of the 21.
	const frame, command = 30, 21
	if got := chat("```bash\nls -la | grep \"x\" > /tmp/a.txt\n```").PromptTokens; got != frame+command {
		t.Errorf("the prompt has %d tokens, want %d", got, frame+command)
	}

	history := ask("The code word is heron.")
	history.Messages = append(history.Messages,
		agent.Message{Role: agent.RoleAssistant, Content: strings.Repeat("output ", window)},
		agent.Message{Role: agent.RoleUser, Content: "What is the code word?"})
	if got, err := m.Chat(t.Context(), history); !errors.Is(err, agent.ErrContextOverflow) {
		t.Errorf("a history longer than the window gave %+v, %v", got, err)
	}

	full := ask(strings.Repeat("7", window-frame-2)) // each digit is a token
	full.MaxTokens = 100
	if got, err := m.Chat(t.Context(), full); err != nil || got.ReplyTokens > 4 || got.Stop != agent.StopWindow && got.Stop != agent.StopDone {
		t.Errorf("a nearly full window gave %+v, %v", got, err)
	}
	if err := m.Unload(t.Context()); err != nil {
		t.Error(err)
	}
}
