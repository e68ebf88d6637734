package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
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

func TestOnlyThePartialsOfTheNamedFilesAreRemoved(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(WriteBytes(filepath.Join(dir, "f"), nil), WriteBytes(filepath.Join(dir, ".f.bak"), nil)); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]int{"other": 3, "f": 2} {
		// While it is being filled, the folder is as a kill would leave it.
		_ = Write(filepath.Join(dir, "f"), func(io.Writer) error {
			RemovePartials(dir, name)
			if entries, _ := os.ReadDir(dir); len(entries) != want && runtime.GOOS != "windows" {
				t.Errorf("removing the partials of %s left %v", name, entries)
			}
			return io.ErrShortWrite
		})
	}
}
