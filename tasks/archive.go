package tasks

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/internal/atomicfile"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/tasks/internal/source"
)

// archiveName identifies the variants of one folder, with all that describes them.
func archiveName(variants []*Task) (string, error) {
	digest := sha256.New()
	for _, t := range variants {
		if err := json.NewEncoder(digest).Encode(t.info); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%x.zip", digest.Sum(nil)[:8]), nil
}

// Save puts the task's source into dir, unless it is there, for [Restore] to
// read. It is a zip file, which a search for tasks cannot mistake for one of
// them, and holds only the files that the task's folder uses.
func (t *Task) Save(dir string) error {
	target := filepath.Join(dir, t.archive)
	if _, err := os.Stat(target); err == nil {
		return nil
	}
	suite, _, _ := strings.Cut(t.info.ID, "/")
	folder := t.folder
	folder.Seen = map[string][]byte{}
	again, err := load(folder, suite, t.dir)
	if err != nil || again[0].archive != t.archive {
		return userinput.Errorf("%s changed while it was being read; try again", t.folder.Display(t.dir))
	}
	for _, variant := range again {
		_, _ = variant.Solutions() // a task runs without them
	}
	// With this file, the unzipped folder gives the same ids.
	folder.Seen[suiteFile] = nil

	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(folder.Seen)) {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: suite + "/" + name, Method: zip.Store})
		if err != nil {
			return err
		}
		if _, err := member.Write(folder.Seen[name]); err != nil {
			return err
		}
	}
	if err := errors.Join(archive.Close(), os.MkdirAll(dir, 0o755)); err != nil {
		return err
	}
	return atomicfile.WriteBytes(target, packed.Bytes())
}

// Restore loads the tasks that were saved in dir, with all their variants. Tasks
// that were saved in several versions come once for each.
func Restore(dir string) (all []*Task, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if path.Ext(entry.Name()) != ".zip" || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		tasks, err := restore(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, userinput.Errorf("cannot load the saved task %s (%w); restore it from a copy, or remove it and name the task's own folder", entry.Name(), err)
		}
		all = append(all, tasks...)
	}
	return all, nil
}

func restore(file string) ([]*Task, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	} else if len(archive.File) == 0 {
		return nil, errors.New("it is empty")
	}
	// Save compresses nothing, and package zip reads no more than a member states.
	room := uint64(len(data))
	for _, member := range archive.File {
		if member.UncompressedSize64 > room {
			return nil, errors.New("it would unpack to more than its own size")
		}
		room -= member.UncompressedSize64
	}
	suite, _, _ := strings.Cut(archive.File[0].Name, "/")
	root, err := fs.Sub(archive, suite)
	if err != nil {
		return nil, err
	}
	return loadTree(source.Folder{FS: root, Name: suite}, suite, ".")
}
