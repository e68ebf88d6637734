package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestAFailedWriteLeavesTheOldFileAndNothingElse(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "f")
	if err := WriteBytes(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	err := Write(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return io.ErrShortWrite
	})
	data, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(dir); !errors.Is(err, io.ErrShortWrite) || string(data) != "old" || len(entries) != 1 {
		t.Errorf("got %v, %.10q and %d files", err, data, len(entries))
	}
}
