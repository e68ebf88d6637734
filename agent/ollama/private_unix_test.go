//go:build unix

package ollama_test

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
)

func writeProgram(t *testing.T, dir, script string) string {
	t.Helper()
	path := filepath.Join(dir, "ollama")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

// tracedOllama wraps the real program in dir. The server, and a stand-in for a
// runner that ignores SIGTERM, hold a FIFO open: the channel delivers their
// environment once both have ended.
func tracedOllama(t *testing.T, dir string) <-chan string {
	fifo := filepath.Join(dir, "alive")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("OLLAMA_MODELS", t.TempDir())
	writeProgram(t, dir, "PATH='"+os.Getenv("PATH")+"'\nexec 9>'"+fifo+"'\nenv >&9\n(trap '' TERM; exec sleep 900) &\nexec '"+ollamatest.Program(t)+"' \"$@\"\n")
	ended := make(chan string, 1)
	go func() {
		env, _ := os.ReadFile(fifo)
		ended <- string(env)
	}()
	return ended
}

func TestPrivateServerFromPath(t *testing.T) {
	dir := t.TempDir()
	ended := tracedOllama(t, dir)
	stopped := stoppedServer(t)
	isolate(t, stopped)
	t.Setenv("PATH", dir)
	t.Setenv("HTTPS_PROXY", stopped)
	s, err := ollama.Connect(t.Context(), ollama.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if models, err := s.List(t.Context()); err != nil || len(models) != 0 || !s.Info().Private {
		t.Errorf("server %+v has %v, %v", s.Info(), models, err)
	}
	_ = s.Close()
	env := <-ended
	for _, setting := range []string{"OLLAMA_NO_CLOUD=1", "OLLAMA_NOPRUNE=1", "OLLAMA_HOST=127.0.0.1:"} {
		if !strings.Contains(env, setting) {
			t.Errorf("the server was started without %s", setting)
		}
	}
	if strings.Contains(env, "HTTPS_PROXY=") {
		t.Error("the server was given a proxy")
	}
}

func TestPrivateServerEndsAfterSIGKILL(t *testing.T) {
	dir := t.TempDir()
	ended := tracedOllama(t, dir)
	client := exec.Command(os.Args[0])
	client.Env = append(os.Environ(), "OLLAMA_TEST_CLIENT=1", "OLLAMA_HOST=", "MIRRORBOX_OLLAMA="+filepath.Join(dir, "ollama"))
	input, _ := client.StdinPipe()
	defer input.Close()
	output, _ := client.StdoutPipe()
	if err := client.Start(); err != nil {
		t.Fatal(err)
	}
	url, err := bufio.NewReader(output).ReadString('\n')
	_ = client.Process.Kill()
	_, _ = io.Copy(io.Discard, output)
	_ = client.Wait()
	if err != nil || !strings.HasPrefix(url, "http://127.0.0.1:") {
		t.Fatalf("the client said %q, %v", url, err)
	}
	// An orphan would block this until the test times out.
	if env := <-ended; !strings.Contains(env, "OLLAMA_HOST="+strings.TrimPrefix(url, "http://")) {
		t.Errorf("the server that ended is not the one at %s", url)
	}
}

func TestPrivateServerThatFails(t *testing.T) {
	standard := ollamatest.New(t, ollamatest.Config{})
	isolate(t, standard.URL)
	t.Setenv("MIRRORBOX_OLLAMA", writeProgram(t, t.TempDir(), "echo starting; echo 'Error: no room' >&2; exit 1"))
	_, err := ollama.Connect(t.Context(), ollama.Options{})
	wantLine(t, err, "did not start: Error: no room", "--host")
	if len(standard.Requests()) > 0 {
		t.Error("the default address was tried")
	}
}
