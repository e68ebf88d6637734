package testkit

import (
	"os"
	"path/filepath"
	"testing"
)

// PythonTool returns the path of a program, such as "python" or "inspect", in
// the environment that scripts/install-python-tools.sh makes, or calls [Missing].
func PythonTool(t testing.TB, name string) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for !exists(filepath.Join(dir, "go.mod")) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	prefix := filepath.Join(dir, ".tools", "python")
	if !exists(filepath.Join(prefix, "installed.txt")) {
		Missing(t, "the Python tools are not installed; run scripts/install-python-tools.sh")
	}
	return filepath.Join(prefix, "bin", name)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
