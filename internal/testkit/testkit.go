// Package testkit holds what the tests of several packages share.
package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Missing ends a test that needs a real part which this machine lacks. In CI
// that is a failure; elsewhere the test is skipped, and says why.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("missing in CI: "+format, args...)
	}
	// Without -v, go test hides a skip, so `make test` collects them in a file.
	if log, err := os.OpenFile(os.Getenv("MIRRORBOX_SKIPS"), os.O_APPEND|os.O_WRONLY, 0); err == nil {
		_, _ = fmt.Fprintf(log, "some tests were skipped: "+format+"\n", args...)
		_ = log.Close()
	}
	t.Skipf("skipped: "+format, args...)
}

// Program returns the path of a program on PATH, or calls [Missing].
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "%s is not installed", name)
	}
	return path
}

// Full reports whether the slow checks of `make test-full` are wanted.
func Full() bool { return os.Getenv("MIRRORBOX_TEST_FULL") != "" }

// Tree writes files, named by slash-separated paths, into a new folder.
func Tree(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
