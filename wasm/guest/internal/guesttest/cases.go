// Package guesttest checks the guest's programs against GNU bash. It runs them
// natively, on the sandbox's own file system and on a fake clock. Import it
// from an external test package:
//
//	func TestCases(t *testing.T) { guesttest.Cases(t, "testdata/*.txt") }
//
// A case is a "## name" line and a script, which runs after fixture.sh (in
// this folder), and so in /home/agent/w. Its standard output and exit status
// must equal those in the .golden file beside it. `go test -record` brings
// that file up to date from the real bash, for new and changed cases; it needs
// root, to make the namespaces in which bash is the sandbox's user.
//
// A case that has a line "# differs: REASON" is known to differ, and fails
// once it agrees. One case is run with -run 'TestCases/FILE/NAME'.
//
// For differential tests, compare [Run] with [Bash], or call [Agree].
package guesttest

import (
	"crypto/sha256"
	_ "embed"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Fixture is the script that makes the files on which every case works.
//
//go:embed fixture.sh
var Fixture string

var record = flag.Bool("record", false, "record new and changed cases from the real bash")

// A Case is a script and what the real bash made of it.
type Case struct {
	// Name starts with that of the case's file.
	Name string
	// Script includes the fixture.
	Script string
	// Differs is the reason for a known difference.
	Differs string
	Want    Outcome
}

// Agrees reports whether got is what was recorded. The recordings are in a UTF-8
// locale, whose messages have curly quotes where the guest has the C locale's.
func (c Case) Agrees(got Outcome) bool {
	straight := strings.NewReplacer("‘", "'", "’", "'").Replace
	return (got.Stdout == c.Want.Stdout || got.Stdout == straight(c.Want.Stdout)) && got.Status == c.Want.Status
}

// Check fails the test unless got is as the case says: the same, or different.
func (c Case) Check(t testing.TB, got Outcome) {
	t.Helper()
	switch agrees := c.Agrees(got); {
	case agrees && c.Differs != "":
		t.Errorf("%s now agrees with bash: remove its \"# differs\" line", c.Name)
	case !agrees && c.Differs == "":
		t.Errorf("%s\n%s", c.Name, difference(strings.TrimPrefix(c.Script, Fixture), c.Want, got))
	}
}

func difference(script string, want, got Outcome) string {
	text := strings.TrimSpace(script) + "\n"
	if want.Status != got.Status {
		text += fmt.Sprintf("status: bash %d, guest %d\n", want.Status, got.Status)
	}
	if want.Stdout != got.Stdout {
		text += "stdout (-bash +guest):\n" + cmp.Diff(strings.Split(want.Stdout, "\n"), strings.Split(got.Stdout, "\n"))
	}
	if got.Stderr != "" {
		text += fmt.Sprintf("guest's stderr: %.2000s", got.Stderr)
	}
	return text
}

// Cases runs the cases in the files that match a pattern, as subtests.
func Cases(t *testing.T, pattern string) {
	t.Helper()
	for _, c := range Load(t, pattern) {
		t.Run(c.Name, func(t *testing.T) { c.Check(t, Run(t, c.Script)) })
	}
}

// Load reads the cases in the files that match a pattern.
func Load(t testing.TB, pattern string) []Case {
	t.Helper()
	files, err := filepath.Glob(pattern)
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases match %s", pattern)
	}
	var all []Case
	for _, file := range files {
		all = append(all, loadFile(t, file)...)
	}
	return all
}

func loadFile(t testing.TB, file string) []Case {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	stem := strings.TrimSuffix(file, filepath.Ext(file))
	recorded := readRecording(t, stem+".golden")
	var cases []Case
	var recording strings.Builder
	for name, body := range sections(string(text)) {
		c := Case{Name: filepath.Base(stem) + "/" + name, Script: Fixture + body}
		if _, reason, ok := strings.Cut("\n"+body, "\n# differs:"); ok {
			reason, _, _ = strings.Cut(reason, "\n")
			if c.Differs = strings.TrimSpace(reason); c.Differs == "" {
				t.Errorf("%s: \"# differs:\" needs a reason", c.Name)
			}
		}
		digest := fmt.Sprintf("%.6x", sha256.Sum256([]byte(c.Script)))
		var ok bool
		if c.Want, ok = recorded[digest]; !ok && !*record {
			t.Errorf("%s is new or has changed: run go test -record", c.Name)
			continue
		} else if !ok {
			c.Want = isolatedBash(t, c.Script)
		}
		fmt.Fprintf(&recording, "## %s\nscript %s status %d\n", name, digest, c.Want.Status)
		for line := range strings.Lines(c.Want.Stdout) {
			fmt.Fprintf(&recording, "%q\n", line)
		}
		cases = append(cases, c)
	}
	if *record {
		const header = "# Recorded from GNU bash by go test -record. Do not edit.\n"
		if err := os.WriteFile(stem+".golden", []byte(header+recording.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return cases
}

// sections yields the name and the body of each "## " heading.
func sections(text string) func(func(name, body string) bool) {
	return func(yield func(name, body string) bool) {
		for _, part := range strings.Split("\n"+strings.TrimSuffix(text, "\n"), "\n## ")[1:] {
			if name, body, _ := strings.Cut(part+"\n", "\n"); !yield(name, body) {
				return
			}
		}
	}
}

// readRecording returns outcomes by the digest of their script.
func readRecording(t testing.TB, file string) map[string]Outcome {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil && !os.IsNotExist(err) {
		t.Fatal(err)
	}
	outcomes := map[string]Outcome{}
	for name, body := range sections(string(text)) {
		var digest string
		var want Outcome
		head, lines, _ := strings.Cut(body, "\n")
		if _, err := fmt.Sscanf(head, "script %s status %d", &digest, &want.Status); err != nil {
			t.Fatalf("%s: %s: %v", file, name, err)
		}
		var stdout strings.Builder
		for quoted := range strings.Lines(lines) {
			line, err := strconv.Unquote(strings.TrimSpace(quoted))
			if err != nil {
				t.Fatalf("%s: %s: %v", file, name, err)
			}
			stdout.WriteString(line)
		}
		want.Stdout = stdout.String()
		outcomes[digest] = want
	}
	return outcomes
}

// Agree fails the test unless a script, with no fixture, gives the same output
// and status in the guest and under the real bash.
func Agree(t *testing.T, script string) {
	t.Helper()
	c := Case{Name: "differs from bash:", Script: script, Want: Bash(t, script)}
	c.Check(t, Run(t, script))
}
