package tasks

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

func saveAndRestore(t *testing.T, selector string) (dir string) {
	t.Helper()
	selected, err := Select(selector)
	if err != nil {
		t.Fatal(err)
	}
	dir = t.TempDir()
	want, got := map[string]scoring.TaskInfo{}, map[string]scoring.TaskInfo{}
	for _, task := range selected {
		if want[task.info.ID] = task.info; task.Save(dir) != nil {
			t.Fatal(task.Save(dir))
		}
	}
	restored, err := Restore(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, task := range restored {
		if _, err := task.Solutions(); err != nil {
			t.Error(err)
		}
		got[task.info.ID] = task.info
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	return dir
}

func TestSavedTasksComeBackTheSame(t *testing.T) { saveAndRestore(t, "misr") }

func TestOnlyWhatATaskUsesIsSaved(t *testing.T) {
	folder := filepath.Join(testkit.Tree(t, map[string]string{
		"t/task.toml": "prompt = 'Go.'\nexpect.out = '1'", "t/files/a/b": "x\r\n", "t/solutions/reference.sh": "echo 1 >out", "t/notes.txt": "private",
	}), "t")
	if err := os.Mkdir(filepath.Join(folder, "files", "empty"), 0o755); err != nil {
		t.Fatal(err)
	}
	saved, _ := filepath.Glob(filepath.Join(saveAndRestore(t, folder), "*"))
	if data, err := os.ReadFile(saved[0]); err != nil || len(saved) != 1 || strings.Contains(string(data), "private") {
		t.Errorf("saved %q, %v", saved, err)
	}
}

func TestASavedTaskCannotUnpackToMoreThanItsSize(t *testing.T) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, content := range map[string]string{"t/task.toml": "prompt = 'Go.'", "t/task.star": "def score(ep): return True", "t/files/a": strings.Repeat("0", 1<<16)} {
		member, err := archive.Create(name)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = member.Write([]byte(content))
	}
	dir := t.TempDir()
	if err := errors.Join(archive.Close(), os.WriteFile(filepath.Join(dir, "t.zip"), packed.Bytes(), 0o644)); err != nil {
		t.Fatal(err)
	}
	if _, err := Restore(dir); err == nil || !strings.Contains(err.Error(), "more than its own size") {
		t.Errorf("got %v", err)
	}
}
