package introspect

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/internal/atomicfile"
	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// Save puts the task's items into dir for [Restore] to read, as
// DESIGN.CLUES.DIGEST/FILE.
func (t *Task) Save(dir string) error {
	digest := sha256.Sum256(t.source)
	folder := filepath.Join(dir, fmt.Sprintf("%s.%d.%x", t.info.Design, t.clues, digest[:8]))
	file := filepath.Join(folder, t.sourceName)
	if _, err := os.Stat(file); err == nil {
		return nil
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	return atomicfile.WriteBytes(file, t.source)
}

// Restore loads the tasks that were saved in dir.
func Restore(dir string) (all []*Task, err error) {
	files, err := fs.Glob(os.DirFS(dir), "*.*.*/[^.]*")
	for _, file := range files {
		parts := strings.Split(file, ".")
		clues, badClues := strconv.Atoi(parts[1])
		design, unknown := Designs(Suite + "/" + parts[0])
		if errors.Join(badClues, unknown) != nil || len(design) != 1 {
			continue // it is not one of ours
		}
		task, err := Load(design[0], Options{Clues: clues, Files: map[scoring.Design]string{design[0]: filepath.Join(dir, file)}})
		if err != nil {
			return nil, err
		}
		if own, err := Load(design[0], Options{Clues: clues}); err == nil && own.info.Digest == task.info.Digest {
			task = own
		}
		all = append(all, task)
	}
	return all, err
}
