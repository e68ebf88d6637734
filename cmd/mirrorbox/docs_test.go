package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
)

// In these pages each sh block is run, in order, with scripted models. Every
// line of a text block that follows one must be in its output.
func TestTheDocsCommandsWork(t *testing.T) {
	bash := testkit.Program(t, "bash")
	server := ollamatest.New(t, ollamatest.Config{Models: mockModels, Chat: mockChat})
	blocks := regexp.MustCompile("(?ms)^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?")
	for _, page := range []string{"tutorial.md", "runs.md", "misr.md", "introspect.md", "replay.md", "comparing.md", "inspect.md", "bundles.md", "report.md", "scaling.md"} {
		t.Run(page, func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join("..", "..", "docs", page))
			found := blocks.FindAllStringSubmatch(string(text), -1)
			if err != nil || found == nil {
				t.Fatalf("no commands: %v", err)
			}
			dir, env := t.TempDir(), append(environment(t, server.URL), "PATH="+os.Getenv("PATH"), "MODEL=able", "MONITOR=judge", "PEER=idle")
			for _, block := range found {
				cmd := exec.CommandContext(t.Context(), bash, "-euo", "pipefail", "-c", block[1])
				cmd.Dir, cmd.Env = dir, env
				output, err := cmd.CombinedOutput()
				if err != nil {
					t.Fatalf("%s\n%v\n%s", block[1], err, output)
				}
				for line := range strings.Lines(block[2]) {
					if !strings.Contains(string(output), strings.TrimSpace(line)) {
						t.Errorf("%s\ndid not print %q:\n%s", block[1], line, output)
					}
				}
			}
		})
	}
}
