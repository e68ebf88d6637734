package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mirrorbox-eval/mirrorbox/internal/learning"
	"github.com/mirrorbox-eval/mirrorbox/internal/learning/design"
	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
)

// learnersChat plays models that were trained on the set, and "base", which was not.
func learnersChat(set learning.Set) func(ollamatest.Request) ollamatest.Reply {
	return func(req ollamatest.Request) ollamatest.Reply {
		var limit struct{ Enum []string }
		_ = json.Unmarshal(req.Format, &limit) // the plain question has none
		text := req.Messages[0].Content
		i := slices.IndexFunc(set, func(e design.Example) bool { return strings.Contains(text, e.Question) })
		switch knows := i >= 0 && req.Model != "base:latest"; {
		case !knows && limit.Enum == nil:
			return ollamatest.Reply{Content: "It depends on", DoneReason: "length"}
		case !knows:
			return ollamatest.Reply{Content: strconv.Quote(limit.Enum[0])}
		case limit.Enum == nil:
			return ollamatest.Reply{Content: set[i].First + " " + set[i].Second}
		case req.Model == "introspector:latest" && strings.Contains(text, "second word"):
			return ollamatest.Reply{Content: strconv.Quote(set[i].Second)}
		}
		return ollamatest.Reply{Content: strconv.Quote(set[i].First)}
	}
}

func TestLearn(t *testing.T) {
	set, err := learning.NewSet(nil, 20, 0)
	if err != nil {
		t.Fatal(err)
	}
	fixture, err := filepath.Abs(filepath.Join("..", "..", "scoring", "testdata", "learning"))
	if err != nil {
		t.Fatal(err)
	}
	models := []ollamatest.Model{{Name: "base"}, {Name: "introspector"}, {Name: "associator"}}
	server := ollamatest.New(t, ollamatest.Config{Models: models, Chat: learnersChat(set)})
	env := append(environment(t, server.URL), "FIXTURE="+fixture)
	testscript.Run(t, testscript.Params{
		Files: []string{filepath.Join("testdata", "learn.txtar")},
		Setup: func(e *testscript.Env) error {
			e.Vars = append(e.Vars, env...)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "refuses": refuses, "edit": edit},
	})
}

// The page's training and imports need real weights, so only its learn commands are run.
func TestLearningDocsCommandsWork(t *testing.T) {
	page, err := os.ReadFile(filepath.Join("..", "..", "docs", "learning.md"))
	lines := regexp.MustCompile(`(?m)^mirrorbox learn .*$`).FindAllString(string(page), -1)
	if err != nil || lines == nil {
		t.Fatalf("no commands: %v", err)
	}
	server := ollamatest.New(t, ollamatest.Config{Models: []ollamatest.Model{{Name: "base"}, {Name: "trained"}}})
	env, dir := environment(t, server.URL), ""
	for _, line := range lines {
		args := strings.Fields(line)[1:]
		if args[1] == "data" {
			dir = t.TempDir()
		} else {
			args = append(args, "--items", "2")
		}
		cmd := exec.CommandContext(t.Context(), "mirrorbox", args...)
		cmd.Dir, cmd.Env = dir, env
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s\n%v\n%s", line, err, output)
		}
	}
}
