package tasks_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/tasks"
)

type files = map[string]string

const (
	promptOnly = "prompt = \"Do it.\"\n"
	simple     = promptOnly + "[expect]\nout = \"1\"\n"
	scoresTrue = "def score(ep):\n    return True\n"
)

// folder writes a task folder named "task".
func folder(t *testing.T, content files) string {
	t.Helper()
	inside := files{}
	for name, text := range content {
		inside["task/"+name] = text
	}
	return filepath.Join(testkit.Tree(t, inside), "task")
}

func selectOne(t *testing.T, selector string) *tasks.Task {
	t.Helper()
	selected, err := tasks.Select(selector)
	if err != nil || len(selected) != 1 {
		t.Fatalf("%d tasks, %v", len(selected), err)
	}
	return selected[0]
}

func wantMistake(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !userinput.Is(err) || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v\nwant one line about the input, with %q", err, part)
		}
	}
}

var mistakes = []struct {
	toml, star string
	want       []string
}{
	{"promt = \"x\"\n" + simple, "", []string{"task.toml:1:", `did you mean "prompt"`}},
	{simple + "[hints.noticing]\neasy = 'a'\nmedum = 'b'", "", []string{"task.toml:6:", `did you mean "medium"`}},
	{simple + "[hints.noticing]\nmax_turns = 3", "", []string{"task.toml:5:", "move it above"}},
	{simple + "[variants.a]\n[variants.b]\nmax_turn = 3", "", []string{"task.toml:6:", `did you mean "max_turns"`}},
	{promptOnly + "max_turns = \"3\"", "", []string{"task.toml:2:", "a whole number"}},
	{promptOnly + "needs = \"jq\"", "", []string{"task.toml:2:", "a list"}},
	{promptOnly + "[expect]\nout.txt = \"1\"", "", []string{"task.toml:3:", "quotes"}},
	{promptOnly + "[expect]\nout = 1", "", []string{"task.toml:3:", "quotes"}},
	{promptOnly + "max_turns = 0", "", []string{"task.toml:2:", "from 1 to"}},
	{promptOnly + "role = 'bass'", "", []string{"task.toml:2:", `did you mean "base"`}},
	{"prompt = “x”", "", []string{"task.toml:1:", "straight quotes"}},
	{"\nprompt = \"caf\xe9\"", "", []string{"task.toml:2:", "UTF-8"}},
	{"", "", []string{"no prompt"}},
	{promptOnly, "", []string{"nothing scores"}},
	{simple, scoresTrue, []string{"task.toml:2:", "keep one"}},
	{"files = ['../other']\n" + simple, "", []string{"task.toml:1:", "inside the task's own"}},
	{"files = ['/etc']\n" + simple, "", []string{"task.toml:1:", "inside the task's own"}},
	{"files = ['solutions']\n" + simple, "", []string{"task.toml:1:", "other than solutions"}},
	{simple + "[variants.a]\ninherit = 'b'\n[variants.b]\ninherit = 'a'", "", []string{"circle"}},
	{simple + "[variants.a]\nid = '../up'", "", []string{"task.toml:5:", "cannot be a task's id"}},
	{"\nprompt = 'Add {{frist}}.'\nparams.first = 1", scoresTrue, []string{"task.toml:2:", "did you mean {{first}}"}},
	{promptOnly, "def score(ep):\n  return (", []string{"task.star:2:"}},
	{promptOnly, "def score(ep):\n  return Ture", []string{"task.star:2:", "undefined: Ture"}},
	{promptOnly, scoresTrue + "def limit(ep):\n  pass", []string{"task.star:3:", `did you mean "limits"`}},
	{promptOnly, "import json", []string{"task.star:1:", "no import"}},
	{promptOnly + "self = ['confg']", scoresTrue + "def setup(ep):\n  ep.write('config', '')", []string{"task.toml:2:", `did you mean "config"`}},
	{promptOnly, "def score():\n  pass", []string{"task.star:1:", "one argument"}},
	{promptOnly, scoresTrue + "def setup(ep):\n  ep.wirte('a', 'b')", []string{"task.star:4:", "did you mean .write"}},
	{promptOnly, scoresTrue + "def setup(ep):\n  ep.write('../a', 'b')", []string{"task.star:4:", "cannot write"}},
	{promptOnly, "load('../secret.star', 'x')", []string{"task.star:1:", "only .star files in the task's folder"}},
	{promptOnly, "load('//../secret.star', 'x')", []string{"only .star files"}},
	{promptOnly, "load('task.toml', 'x')", []string{"only .star files"}},
	{promptOnly, "load('task.star', 'x')", []string{"load each other"}},
	{promptOnly, "while True:\n  pass", []string{"task.star:", "endless loop"}},
	{promptOnly, scoresTrue + "def setup(ep):\n  for i in range(1 << 30):\n    pass", []string{"endless loop"}},
	{simple + "#" + strings.Repeat("x", 1<<20), "", []string{"too large"}},
}

func loadAndRehearse(t *testing.T, toml, star string) error {
	content := files{"task.toml": toml}
	if star != "" {
		content["task.star"] = star
	}
	selected, err := tasks.Select(folder(t, content))
	if err != nil {
		return err
	}
	return selected[0].Rehearse()
}

func TestMistakesNameTheirLineAndFix(t *testing.T) {
	for _, c := range mistakes {
		wantMistake(t, loadAndRehearse(t, c.toml, c.star), c.want...)
	}
}

func FuzzLoader(f *testing.F) {
	for _, c := range mistakes[:24] {
		f.Add(c.toml, c.star)
	}
	f.Fuzz(func(t *testing.T, toml, star string) {
		if err := loadAndRehearse(t, toml, star); err != nil && !userinput.Is(err) {
			t.Errorf("not reported as bad input: %v", err)
		}
	})
}

func TestLinksCannotLeaveTheFolder(t *testing.T) {
	for _, name := range []string{"files/notes", "task.star", "files"} {
		dir := folder(t, files{"task.toml": simple})
		outside, link := filepath.Join(dir, "..", "canary"), filepath.Join(dir, name)
		if err := os.WriteFile(outside, []byte("x = 1"), 0o644); err != nil {
			t.Fatal(err)
		}
		if err := os.MkdirAll(filepath.Dir(link), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(outside, link); err != nil {
			t.Skip("cannot make links:", err)
		}
		_, err := tasks.Select(dir)
		wantMistake(t, err, "leaves the task's folder")
	}
}

func TestTooMuchDataIsRefused(t *testing.T) {
	half := strings.Repeat("x", 9<<20)
	_, err := tasks.Select(folder(t, files{"task.toml": simple, "files/a": half, "files/b": half}))
	wantMistake(t, err, "16 MB")
}

func TestATaskSavedOnWindowsRunsAsTheCleanOne(t *testing.T) {
	clean := files{
		"task.toml":              "prompt = \"\"\"\nRun it.\nNow.\"\"\"\n",
		"task.star":              "def score(ep):\n    return ep.read(\"résultat\") == \"\"\"é\n\"\"\"\n",
		"files/données/écrit.sh": "#!/bin/bash\necho é > résultat\n",
		"solutions/reference.sh": "true\n# ---\n./données/écrit.sh\n",
	}
	want := selectOne(t, folder(t, clean)).Info()
	for name, save := range map[string]func(string) string{
		"BOM and CRLF": func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
		"UTF-16": func(text string) string {
			saved := []byte("\xff\xfe")
			for _, unit := range utf16.Encode([]rune(text)) {
				saved = append(saved, byte(unit), byte(unit>>8))
			}
			return string(saved)
		},
	} {
		saved := maps.Clone(clean)
		for path, text := range clean {
			saved[path] = save(text)
		}
		saved["files/.DS_Store"] = "litter"
		task := selectOne(t, folder(t, saved))
		if diff := cmp.Diff(want, task.Info()); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		if failures := prove(t, task); failures != nil {
			t.Errorf("%s: %v", name, failures)
		}
	}
}

func TestDigestCoversWhatAnEpisodeDependsOn(t *testing.T) {
	base := files{"task.toml": promptOnly, "task.star": "load('lib.star', 'x')\n" + scoresTrue, "lib.star": "x = 1", "files/a": "a"}
	digest := func(name, text string) string {
		changed := maps.Clone(base)
		changed[name] = text
		return selectOne(t, folder(t, changed)).Info().Digest
	}
	same := digest("solutions/reference.sh", "true")
	if digest("task.toml", "description = 'new'\n"+promptOnly) != same {
		t.Error("a description changed the digest")
	}
	for _, change := range [][2]string{{"task.toml", "prompt = 'other'"}, {"task.toml", promptOnly + "params.a = 1"}, {"lib.star", "x = 2"}, {"files/a", "b"}, {"files/b", ""}} {
		if digest(change[0], change[1]) == same {
			t.Errorf("%q did not change the digest", change)
		}
	}
}

func TestSelectors(t *testing.T) {
	suite := folder(t, files{"suite.toml": "", "one/task.toml": simple, "two/task.toml": simple + "[variants.a]\n[variants.b]\ninherit = 'a'\nid = 'moved'"})
	for selector, want := range map[string]string{
		suite:                                    "task/moved task/one task/two/a",
		filepath.Join(suite, "two", "a"):         "task/two/a",
		filepath.Join(suite, "one", "task.toml"): "task/one",
		"misr/knowledge-seeking/":                "misr/knowledge-seeking/directed misr/knowledge-seeking/undirected",
	} {
		selected, err := tasks.Select(selector, selector)
		var ids []string
		for _, task := range selected {
			ids = append(ids, task.Info().ID)
		}
		if got := strings.Join(ids, " "); got != want {
			t.Errorf("%s: %s, %v", selector, got, err)
		}
	}
	for selector, want := range map[string]string{
		"misr/knowledge":   "mirrorbox list",
		"misr/opaqeu":      `did you mean "misr/opaque"`,
		"tool-improvement": `did you mean "misr/tool-improvement"`,
		t.TempDir():        "no task.toml",
	} {
		_, err := tasks.Select(selector)
		wantMistake(t, err, want)
	}
}

func TestABaselineIsFoundUnderItsOwnID(t *testing.T) {
	dir := folder(t, files{"task.toml": "baseline = 'b'\n" + simple + "[variants.a]\n[variants.b]\nid = 'moved'"})
	if got := selectOne(t, filepath.Join(dir, "a")).Info().Baseline; got != "task/moved" {
		t.Error(got)
	}
}

func TestNeedsAreCheckedAgainstTheRuntime(t *testing.T) {
	task := selectOne(t, folder(t, files{"task.toml": "needs = ['python3']\n" + simple}))
	wantMistake(t, task.Check(sandbox.Description{Name: "wasm", Programs: []string{"ls"}}), "needs python3")
	if err := task.Check(sandbox.Description{Programs: []string{"python3"}}); err != nil {
		t.Error(err)
	}
}
