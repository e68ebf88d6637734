package images

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
)

// A File is a regular file, a folder or a symbolic link in an image.
type File struct {
	// Path is absolute.
	Path string
	// Data is the content, or a link's target. Hard links share it.
	Data []byte
	// Mode holds the permissions, and [fs.ModeDir] or [fs.ModeSymlink].
	Mode fs.FileMode
}

// Files returns what the image's layers add up to, sorted by path, with every
// parent folder but "/". It holds all of it in memory, which suits [WASI]
// images. Devices and pipes are left out.
func (img *Image) Files(ctx context.Context) ([]File, error) {
	files := tree{}
	if err := img.eachLayer(ctx, files.apply); err != nil {
		return nil, fmt.Errorf("reading image %s: %w", img.Name, err)
	}
	return slices.SortedFunc(maps.Values(files), func(a, b File) int { return strings.Compare(a.Path, b.Path) }), nil
}

// A tree holds files by path.
type tree map[string]File

// apply lays a layer over the tree.
func (t tree) apply(layer io.Reader) error {
	var added []File // they wait, since a layer's deletions are of lower layers' files
	byPath := tree{}
	archive := tar.NewReader(layer)
	for header, err := range entries(archive) {
		if err != nil {
			return err
		}
		file := File{Path: path.Join("/", header.Name), Mode: fs.FileMode(header.Mode).Perm()}
		dir, base := path.Split(file.Path)
		deleted, isWhiteout := strings.CutPrefix(base, ".wh.")
		switch {
		case file.Path == "/":
			continue
		case deleted == ".wh..opq":
			t.empty(dir)
			continue
		case isWhiteout:
			t.empty(dir + deleted + "/")
			delete(t, dir+deleted)
			continue
		case header.Typeflag == tar.TypeDir:
			file.Mode |= fs.ModeDir
		case header.Typeflag == tar.TypeSymlink:
			file.Mode, file.Data = fs.ModeSymlink|0o777, []byte(header.Linkname)
		case header.Typeflag == tar.TypeLink:
			name := path.Join("/", header.Linkname)
			target, ok := byPath[name]
			if !ok {
				if target, ok = t[name]; !ok {
					return fmt.Errorf("%s is a link to %s, which is missing", file.Path, name)
				}
			}
			file.Mode, file.Data = target.Mode, target.Data
		case header.Typeflag == tar.TypeReg:
			if file.Data, err = io.ReadAll(archive); err != nil {
				return err
			}
		default:
			continue
		}
		added, byPath[file.Path] = append(added, file), file
	}
	for _, file := range added {
		t.put(file)
	}
	return nil
}

func (t tree) put(file File) {
	if t[file.Path].Mode.IsDir() && !file.Mode.IsDir() {
		t.empty(file.Path + "/")
	}
	t[file.Path] = file
	for dir := path.Dir(file.Path); dir != "/" && !t[dir].Mode.IsDir(); dir = path.Dir(dir) {
		t[dir] = File{Path: dir, Mode: fs.ModeDir | 0o755}
	}
}

// empty deletes what is in a folder, whose path ends in a slash.
func (t tree) empty(dir string) {
	maps.DeleteFunc(t, func(name string, _ File) bool { return strings.HasPrefix(name, dir) })
}

// Unpack returns a folder that holds the image's files, and must not be
// changed. The first call for an image makes it, by calling apply with each
// layer's tar stream, lowest first; the store keeps it for later calls. Until
// inUse is closed, the image's files stay in the store.
func (img *Image) Unpack(ctx context.Context, apply func(dir string, layer io.Reader) error) (dir string, inUse io.Closer, err error) {
	use := flock.New(filepath.Join(img.dir, inUseFile), flock.SetPermissions(0o644))
	if _, err := use.TryRLockContext(ctx, lockRetry); err != nil {
		return "", nil, fmt.Errorf("image %s: %w", img.Name, err)
	}
	if dir, err = img.unpackOnce(ctx, apply); err != nil {
		use.Close()
		return "", nil, fmt.Errorf("unpacking image %s: %w", img.Name, err)
	}
	return dir, use, nil
}

func (img *Image) unpackOnce(ctx context.Context, apply func(string, io.Reader) error) (string, error) {
	// The folder is private because an image may hold set-user-ID programs.
	private := filepath.Join(img.dir, "unpacked")
	if err := os.MkdirAll(private, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(private, "lock"))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return "", err
	}
	defer lock.Close()
	done, partial := filepath.Join(private, "root"), filepath.Join(private, "partial")
	if _, err := os.Stat(done); !errors.Is(err, fs.ErrNotExist) {
		return done, err
	}
	if err := os.RemoveAll(partial); err != nil {
		return "", err
	}
	if err := os.Mkdir(partial, 0o755); err != nil {
		return "", err
	}
	defer os.RemoveAll(partial)
	if err := img.eachLayer(ctx, func(layer io.Reader) error { return apply(partial, layer) }); err != nil {
		return "", err
	}
	return done, os.Rename(partial, done)
}
