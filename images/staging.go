package images

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gofrs/flock"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
)

// A staging is a scratch folder in which images are put together and checked,
// so that they enter the store whole or not at all.
type staging struct {
	store  *Store
	dir    string
	lock   *flock.Flock
	images []*Image
}

// stage makes a staging, and deletes those of processes that were killed.
func (s *Store) stage(ctx context.Context) (*staging, error) {
	st := &staging{store: s}
	err := s.update(ctx, func(names) (err error) {
		parent := filepath.Join(s.dir, "staging")
		if err := os.MkdirAll(parent, 0o755); err != nil {
			return err
		}
		old, _ := os.ReadDir(parent) // tidying is no reason to fail
		for _, entry := range old {
			if dir := filepath.Join(parent, entry.Name()); !locked(filepath.Join(dir, inUseFile)) {
				_ = os.RemoveAll(dir)
			}
		}
		if st.dir, err = os.MkdirTemp(parent, ""); err != nil {
			return err
		}
		st.lock = flock.New(filepath.Join(st.dir, inUseFile))
		return st.lock.Lock()
	})
	if err != nil {
		return nil, fmt.Errorf("preparing the image store: %w", err)
	}
	return st, nil
}

func (st *staging) discard() {
	st.lock.Close()
	_ = os.RemoveAll(st.dir) // the next staging tries again
}

// add copies an image in, and checks every byte of the copy.
func (st *staging) add(ctx context.Context, name string, content v1.Image) error {
	dir := filepath.Join(st.dir, "image"+strconv.Itoa(len(st.images)))
	folder, err := layout.Write(dir, empty.Index)
	if err != nil {
		return err
	}
	if err := folder.AppendImage(content); err != nil {
		return err
	}
	img, err := load(dir, name)
	if err != nil {
		return err
	}
	if img.OS != Linux && img.OS != WASI {
		return fmt.Errorf("the image is for %q, not for %s or %s", img.OS, Linux, WASI)
	}
	st.images = append(st.images, img)
	return img.eachLayer(ctx, checkPaths)
}

// commit moves the images into the store, in place of any of the same names.
func (st *staging) commit(ctx context.Context) ([]*Image, error) {
	var stored []*Image
	err := st.store.update(ctx, func(known names) error {
		for _, staged := range st.images {
			if err := mergeInto(st.store.imageDir(staged.Digest), staged.dir); err != nil {
				return err
			}
			img, err := st.store.open(staged.Name, staged.Digest)
			if err != nil {
				return err
			}
			stored, known[img.Name] = append(stored, img), img.Digest
		}
		return nil
	})
	return stored, err
}

// mergeInto moves a layout to dir. If one is there already, its files are
// replaced, which mends any damage and leaves what a run has unpacked.
func mergeInto(dir, staged string) error {
	if _, err := os.Stat(dir); err != nil {
		return os.Rename(staged, dir)
	}
	if err := os.RemoveAll(filepath.Join(dir, "blobs")); err != nil {
		return err
	}
	for _, name := range []string{"blobs", "index.json", "oci-layout"} {
		if err := os.Rename(filepath.Join(staged, name), filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}
