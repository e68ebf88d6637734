//go:build unix

package ollama_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
)

func TestAPrivateServerThatDiesIsStartedAgain(t *testing.T) {
	installed, dir := ollamatest.Real(t), t.TempDir()
	pids := filepath.Join(dir, "pids")
	program := writeProgram(t, dir, "echo $$ >>'"+pids+"'\nexec '"+installed.Program+"' \"$@\"\n")
	started := func() []string {
		text, _ := os.ReadFile(pids)
		return strings.Fields(string(text))
	}
	s, err := ollama.Connect(t.Context(), ollama.Options{Program: program, Store: installed.Store})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	m, err := s.Open(t.Context(), ollamatest.RealModel, ollama.Wanted{NumCtx: 512, MaxTokens: 2, Options: []string{"num_thread=1"}})
	if err != nil {
		t.Fatal(err)
	}
	before := started()
	pid, err := strconv.Atoi(before[len(before)-1])
	if err != nil || syscall.Kill(pid, syscall.SIGKILL) != nil {
		t.Fatalf("cannot end the server among %v", before)
	}
	if got, err := m.Chat(t.Context(), ask("hi")); err != nil || got.Retries == 0 || len(started()) <= len(before) {
		t.Errorf("%+v, %v, from the servers %v", got, err, started())
	}
}
