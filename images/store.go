package images

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/mirrorbox-eval/mirrorbox/internal/atomicfile"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// Default names the built-in recipe, and the image that it builds.
const Default = "default"

// ErrNotFound means that a store has no such image.
var ErrNotFound = errors.New("no image")

const (
	namesFile   = "names.json"
	inUseFile   = "in-use.lock"
	trashSuffix = ".deleted"
	lockRetry   = 50 * time.Millisecond
)

// A Store is a folder of images. Several processes may use it at once.
type Store struct {
	// It holds namesFile, and under sha256/ one OCI layout for each image.
	dir string
}

// NewStore returns the store in dir, which the first image creates.
func NewStore(dir string) *Store {
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	return &Store{dir}
}

// UserStore returns the store in the folder "images" of $MIRRORBOX_HOME, or
// else of mirrorbox's folder among the user's data.
func UserStore() (*Store, error) {
	if home := os.Getenv("MIRRORBOX_HOME"); home != "" {
		return NewStore(filepath.Join(home, "images")), nil
	}
	data, err := userDataDir()
	if err != nil {
		return nil, userinput.Errorf("there is no folder to keep images in (%w): set MIRRORBOX_HOME", err)
	}
	return NewStore(filepath.Join(data, "mirrorbox", "images")), nil
}

func userDataDir() (string, error) {
	switch runtime.GOOS {
	case "windows":
		return os.UserCacheDir() // LocalAppData, which does not roam
	case "darwin":
		return os.UserConfigDir() // Application Support
	}
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}

// Get returns the image that ref names: a name, or a digest of which the first
// 12 digits are enough. It fails with [ErrNotFound].
func (s *Store) Get(ref string) (*Image, error) {
	known, err := s.readNames()
	if err != nil {
		return nil, err
	}
	found, err := known.find(ref)
	if err != nil {
		return nil, err
	}
	return s.open(found[0], known[found[0]])
}

// List returns the images, sorted by name.
func (s *Store) List() ([]*Image, error) {
	known, err := s.readNames()
	if err != nil {
		return nil, err
	}
	list := []*Image{}
	for _, name := range known.sorted() {
		img, err := s.open(name, known[name])
		if err != nil {
			return nil, err
		}
		list = append(list, img)
	}
	return list, nil
}

// Remove removes a name, or all the names of a digest, and with its last name
// the image. Files that a run is using stay until the store next changes.
func (s *Store) Remove(ctx context.Context, ref string) error {
	var trash string
	err := s.update(ctx, func(known names) error {
		found, err := known.find(ref)
		for _, name := range found {
			trash = s.imageDir(known[name]) + trashSuffix
			delete(known, name)
		}
		return err
	})
	if _, left := os.Stat(trash); err == nil && left == nil {
		return fmt.Errorf("image %s is gone, but for the files that root unpacked: run `sudo rm -r %s`", ref, trash)
	}
	return err
}

func (s *Store) open(name, digest string) (*Image, error) {
	img, err := load(s.imageDir(digest), name)
	if err != nil {
		return nil, fmt.Errorf("image %s is damaged (%w): build or import it again", name, err)
	}
	return img, nil
}

func (s *Store) imageDir(digest string) string {
	return filepath.Join(s.dir, "sha256", filepath.Base(strings.TrimPrefix(digest, "sha256:")))
}

// update changes the names under the store's lock, and deletes the images
// that are left without one.
func (s *Store) update(ctx context.Context, change func(names) error) error {
	if err := os.MkdirAll(filepath.Join(s.dir, "sha256"), 0o755); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(s.dir, "lock"))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return err
	}
	defer lock.Close()
	known, err := s.readNames()
	if err != nil {
		return err
	}
	if err := change(known); err != nil {
		return err
	}
	data, err := json.MarshalIndent(known, "", "  ")
	if err != nil {
		return err
	}
	atomicfile.RemovePartials(s.dir, namesFile)
	if err := atomicfile.WriteBytes(filepath.Join(s.dir, namesFile), append(data, '\n')); err != nil {
		return err
	}
	s.deleteUnnamed(known)
	return nil
}

// deleteUnnamed does what it can. Only [Store.Remove] minds what is left.
func (s *Store) deleteUnnamed(known names) {
	stored, _ := os.ReadDir(filepath.Join(s.dir, "sha256"))
	named := slices.Collect(maps.Values(known))
	for _, entry := range stored {
		dir := s.imageDir(entry.Name())
		switch {
		case strings.HasSuffix(dir, trashSuffix):
			_ = os.RemoveAll(dir)
		case !slices.Contains(named, "sha256:"+entry.Name()) && !locked(filepath.Join(dir, inUseFile)):
			// A deletion that stops halfway must not leave what looks like an image.
			_ = os.Rename(dir, dir+trashSuffix)
			_ = os.RemoveAll(dir + trashSuffix)
		}
	}
}

// locked reports whether a live process holds the lock on a file, or might.
func locked(file string) bool {
	lock := flock.New(file)
	defer lock.Close()
	got, err := lock.TryLock()
	return err == nil && !got || errors.Is(err, fs.ErrPermission)
}
