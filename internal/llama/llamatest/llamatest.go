// Package llamatest finds the real library and a real model for tests.
package llamatest

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/modelstore"
	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
)

// Library returns a value for llama.Options.Library or MIRRORBOX_LLAMA, or
// calls [testkit.Missing].
func Library(t testing.TB) string {
	t.Helper()
	path := cmp.Or(os.Getenv("MIRRORBOX_LLAMA"), filepath.Join(Root(t), ".tools", "llama", "lib"))
	if _, err := os.Stat(path); err != nil {
		testkit.Missing(t, "llama.cpp is not installed; run scripts/install-llama.sh")
	}
	return path
}

// GGUF returns the path of the weights of [ollamatest.RealModel].
func GGUF(t testing.TB) string {
	t.Helper()
	server := ollamatest.Real(t)
	_ = server.Close()
	model, err := modelstore.Find(modelstore.Folder(server.Store), ollamatest.RealModel)
	if err != nil {
		t.Fatal(err)
	}
	var largest string
	var size int64
	for _, blob := range model.Blobs {
		path := filepath.Join(server.Store, filepath.FromSlash(blob))
		if info, err := os.Stat(path); err == nil && info.Size() > size {
			largest, size = path, info.Size()
		}
	}
	return largest
}

// startFolder is noted early because tests may change folder.
var startFolder, _ = os.Getwd()

// Root returns the checkout's folder.
func Root(t testing.TB) string {
	t.Helper()
	for dir := startFolder; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatalf("%s is not in a checkout", startFolder)
	return ""
}
