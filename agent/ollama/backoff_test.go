package ollama_test

import (
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
)

func TestABusyServerIsGivenLongerEachTime(t *testing.T) {
	busy := reply{Status: 503, Error: "server busy"}
	r := connect(t, with(plain, busy, busy, busy, reply{Content: "ok"}))
	got, err := r.open(t, ollama.Wanted{}).Chat(t.Context(), ask("hi"))
	if err != nil || got.Retries != 3 {
		t.Fatalf("%+v, %v", got, err)
	}
	for _, delay := range []string{"in 1ms", "in 2ms", "in 4ms"} {
		wantAmong(t, r.notes, delay)
	}
}
