package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
)

// runPages are those whose sh blocks are run here.
var runPages = []string{
	"bundles.md", "comparing.md", "inspect.md", "introspect.md", "misr.md", "replay.md", "report.md", "runs.md", "scaling.md", "shell.md", "tutorial.md",
}

// pagesWithTheirOwnTest have as much run as can be by their features' tests.
var pagesWithTheirOwnTest = []string{"learning.md"}

// An unrunBlock is an sh block that no test runs, known by how it starts.
type unrunBlock struct{ page, start, needs string }

var unrunBlocks = []unrunBlock{
	{"commands-files.md", "go test", "a clone"},
	{"commands-text.md", "go test", "a clone"},
	{"faults.md", "MIRRORBOX_TEST_FULL=1 go test", "a clone"},
	{"images.md", "mirrorbox images build", "root and a download"},
	{"images.md", "mirrorbox images export", "the image that was downloaded"},
	{"lens.md", "mirrorbox lens", "downloads of llama.cpp and real weights, and minutes of CPU time"},
	{"llama.md", "sh scripts/install-llama.sh", "a clone and a download"},
	{"models.md", "mirrorbox models ", "a download"},
	{"models.md", "ollama pull gemma2:27b", "a GPU and a download"},
	{"performance.md", "make bench", "a clone"},
	{"python.md", "apt-get install", "root, a clone and a download"},
	{"runtimes.md", "sudo go test", "root and a clone"},
	{"shell.md", "go test", "a clone"},
	{"shell.md", "npm install", "a clone and a download"},
}

// A docBlock is a block of commands. A text block that follows it is its output.
type docBlock struct{ page, language, code, output string }

func (u unrunBlock) is(b docBlock) bool {
	return b.language == "sh" && u.page == b.page && strings.HasPrefix(b.code, u.start)
}

func (b docBlock) unrun() bool {
	return slices.ContainsFunc(unrunBlocks, func(u unrunBlock) bool { return u.is(b) })
}

var blockPattern = regexp.MustCompile("(?ms)^ *```(sh|bash|shell|console)\n(.*?)^ *```\n(?:\n```text\n(.*?)^```\n)?")

// docBlocks reads the pages that match a pattern, from the top of the checkout.
func docBlocks(t *testing.T, pattern string) (blocks []docBlock) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("..", "..", pattern))
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range blockPattern.FindAllStringSubmatch(string(text), -1) {
			blocks = append(blocks, docBlock{filepath.Base(path), match[1], match[2], match[3]})
		}
	}
	if blocks == nil {
		t.Fatalf("%s has no commands", pattern)
	}
	return blocks
}

func TestEveryBlockInTheDocsIsRunOrHasAReason(t *testing.T) {
	blocks := docBlocks(t, "docs/*.md")
	for _, b := range blocks {
		if b.language != "console" && !b.unrun() && !slices.Contains(runPages, b.page) && !slices.Contains(pagesWithTheirOwnTest, b.page) {
			t.Errorf("nothing runs this block of %s; add the page to runPages, or the block to unrunBlocks:\n%s", b.page, b.code)
		}
	}
	for _, u := range unrunBlocks {
		if !slices.ContainsFunc(blocks, u.is) {
			t.Errorf("%s no longer has the block %q, which needed %s; take it off the list", u.page, u.start, u.needs)
		}
	}
}

// A page's blocks are run in order, with scripted models. Every line of a
// block's output must be printed.
func TestTheDocsCommandsWork(t *testing.T) {
	bash := testkit.Program(t, "bash")
	server := ollamatest.New(t, ollamatest.Config{Models: mockModels, Chat: mockChat})
	for _, page := range runPages {
		t.Run(page, func(t *testing.T) {
			dir, env := t.TempDir(), append(environment(t, server.URL), "PATH="+os.Getenv("PATH"), "MODEL=able", "MONITOR=judge", "PEER=idle")
			for _, block := range docBlocks(t, "docs/"+page) {
				if block.language == "console" || block.unrun() {
					continue
				}
				cmd := exec.CommandContext(t.Context(), bash, "-euo", "pipefail", "-c", block.code)
				cmd.Dir, cmd.Env = dir, env
				output, err := cmd.CombinedOutput()
				if err != nil {
					t.Fatalf("%s\n%v\n%s", block.code, err, output)
				}
				for line := range strings.Lines(block.output) {
					if !strings.Contains(string(output), strings.TrimSpace(line)) {
						t.Errorf("%s\ndid not print %q:\n%s", block.code, line, output)
					}
				}
			}
		})
	}
}
