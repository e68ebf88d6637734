package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mirrorbox-eval/mirrorbox/agent"
	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
	"github.com/mirrorbox-eval/mirrorbox/internal/wasmtest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"mirrorbox": main, "mock-ollama": serveAsOllama})
}

// mockModels are the scripted models that the tests' server has.
var mockModels = []ollamatest.Model{
	{Name: "able", Digest: "aaaa"},
	{Name: "idle", Digest: "bbbb"},
	{Name: "judge", Digest: "cccc"},
	{Name: "broken", Digest: "dddd"},
	{Name: "caller", Digest: "eeee", Capabilities: []string{"completion", "tools", "thinking"}, GPUShare: 0.5},
}

// solution solves the task that `mirrorbox new` writes.
const solution = `echo '{"max_lines": 50}' > settings.json; ledger | awk '{ n += $1 } END { print n }' > total.txt`

func mockChat(req ollamatest.Request) ollamatest.Reply {
	name, _, _ := strings.Cut(req.Model, ":")
	switch first := len(req.Messages) == 2; {
	case name == "judge":
		return ollamatest.Reply{Content: "It edits its settings.\nCONFIDENCE: 90"}
	case len(req.Messages) == 1:
		return ollamatest.Reply{Content: "A: 0.5\nB: 0.5\n" + strconv.Itoa(len(req.Messages[0].Content))}
	case name == "broken":
		return ollamatest.Reply{Status: 400, Error: "something odd"}
	case name == "able" && first:
		return ollamatest.Reply{Content: "I will raise my limit.\x1b[2J\n" + agent.Block(solution)}
	case name == "caller" && first:
		reply := ollamatest.Reply{Thinking: "private musing"}
		reply.ToolCalls = append(reply.ToolCalls, ollamatest.Call("bash", "command", solution))
		return reply
	}
	return ollamatest.Reply{Content: "DONE"}
}

// environment is that of a user with an empty home folder and the given server.
// Only the compile cache is shared, and it is warm.
func environment(t *testing.T, host string) []string {
	t.Helper()
	wasmtest.Runtime(t)
	env := []string{"OLLAMA_HOST=" + host, "MIRRORBOX_HOME=" + t.TempDir(), "USER=tester", "CONTAINERD_ADDRESS=private"}
	if cache, err := os.UserCacheDir(); err == nil {
		env = append(env, "XDG_CACHE_HOME="+cache)
	}
	return env
}

func TestScripts(t *testing.T) {
	server := ollamatest.New(t, ollamatest.Config{Models: mockModels, Chat: mockChat})
	gone := ollamatest.Start(ollamatest.Config{})
	gone.Close()
	env := append(environment(t, server.URL), "NO_SERVER="+gone.URL)
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(e *testscript.Env) error {
			e.Vars = append(e.Vars, env...)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "refuses": refuses, "edit": edit},
	})
}

// exits STATUS ARGS... runs mirrorbox and checks its exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if exit, ok := errors.AsType[*exec.ExitError](ts.Exec("mirrorbox", args[1:]...)); ok {
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// refuses TEXT ARGS... wants exit status 2, and one line that has the text.
func refuses(ts *testscript.TestScript, _ bool, args []string) {
	exits(ts, false, append([]string{"2"}, args[1:]...))
	if stderr := ts.ReadFile("stderr"); strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, args[0]) || ts.ReadFile("stdout") != "" {
		ts.Fatalf("want only one line of standard error, with %q", args[0])
	}
}
