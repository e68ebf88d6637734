// Package atomicfile replaces a file whole, or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// Write puts what fill writes at path. With an error, path is as it was.
func Write(path string, fill func(io.Writer) error) error {
	// os.CreateTemp would keep the result from the user's group.
	partial := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"."+rand.Text()[:8])
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 64<<10)
	if err = fill(buffered); err == nil {
		err = errors.Join(buffered.Flush(), file.Sync())
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(partial, path)
	}
	if err != nil {
		_ = os.Remove(partial)
	}
	return err
}

// WriteBytes is [Write] for content that is at hand.
func WriteBytes(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

var partialName = regexp.MustCompile(`^\.(.+)\.[A-Z2-7]{8}$`)

// RemovePartials frees what a killed [Write] of some files in dir has left. No
// one else may be writing them.
func RemovePartials(dir string, names ...string) {
	entries, _ := os.ReadDir(dir) // they only waste space
	for _, entry := range entries {
		if match := partialName.FindStringSubmatch(entry.Name()); match != nil && slices.Contains(names, match[1]) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
