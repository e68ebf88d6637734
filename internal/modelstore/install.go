package modelstore

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ollama/ollama/types/model"
)

// Install copies a model into the folder, in place of any of the same name. The
// manifest goes last, so that a failure leaves no broken model. Blobs that are
// there already are checked, and kept if they are sound.
func (f Folder) Install(ctx context.Context, m *Model) error {
	for _, file := range m.Blobs {
		if copyChecked(until{ctx, io.Discard}, f, file) == nil {
			continue
		}
		if err := f.replace(file, func(w io.Writer) error { return m.CopyBlob(until{ctx, w}, file) }); err != nil {
			return err
		}
	}
	err := f.replace(m.ManifestPath(), func(w io.Writer) error {
		_, err := w.Write(m.Manifest)
		return err
	})
	if err != nil {
		return err
	}
	// An entry in the newer layout would hide this one.
	if err := os.Remove(f.path(manifestPaths(model.ParseName(m.Name))[0])); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (f Folder) replace(file string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(f.path(file)), 0o755); err != nil {
		return err
	}
	// Among the blobs it is on the same disk, and cannot pass for a model's tag.
	temporary, err := os.CreateTemp(f.path("blobs"), "mirrorbox-*")
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	_ = temporary.Chmod(0o644) // some disks have no modes
	if err := cmp.Or(write(temporary), temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), f.path(file))
}

// until is a writer that fails once its context has ended.
type until struct {
	ctx context.Context
	to  io.Writer
}

func (u until) Write(p []byte) (int, error) {
	if err := u.ctx.Err(); err != nil {
		return 0, err
	}
	return u.to.Write(p)
}
