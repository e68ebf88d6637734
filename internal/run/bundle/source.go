package bundle

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
)

// A source holds a bundle's members, as yet unchecked.
type source interface {
	io.Closer
	// open returns a regular file and its size.
	open(name string) (io.ReadCloser, int64, error)
	// names lists the files that must have a checksum.
	names() []string
}

func openSource(path string) (source, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	} else if info.IsDir() {
		root, err := os.OpenRoot(path)
		return folder{root}, err
	}
	reader, err := zip.OpenReader(path)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return nil, err
	} else if reader == nil {
		return nil, errors.New("it is cut short, or is not a zip archive")
	}
	a := archive{reader, map[string]*zip.File{}}
	if err := a.index(mostUnpacked(info.Size())); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

type archive struct {
	*zip.ReadCloser
	files map[string]*zip.File
}

// index goes by the stated sizes, beyond which package zip reads nothing.
func (a archive) index(room uint64) error {
	for _, file := range a.File {
		name, isFolder := strings.CutSuffix(file.Name, "/")
		switch {
		case !safeName(name):
			return fmt.Errorf("the path %q could lead out of it", file.Name)
		case file.Mode().Type()&^fs.ModeDir != 0:
			return errNotRegular(name)
		case a.files[name] != nil:
			return fmt.Errorf("it holds %s twice", name)
		case file.UncompressedSize64 > room:
			return errors.New("it would unpack to far more than its own size")
		case !isFolder: // other tools add folders when they zip a bundle again
			a.files[name] = file
		}
		room -= file.UncompressedSize64
	}
	return nil
}

func (a archive) open(name string) (io.ReadCloser, int64, error) {
	file := a.files[name]
	if file == nil {
		return nil, 0, errMissing(name)
	}
	reader, err := file.Open()
	if err != nil {
		return nil, 0, fmt.Errorf("%s is damaged (%w)", name, err)
	}
	return reader, int64(file.UncompressedSize64), nil
}

func (a archive) names() (names []string) {
	for _, file := range a.File {
		if a.files[file.Name] != nil {
			names = append(names, file.Name)
		}
	}
	return names
}

// A folder is an unzipped bundle.
type folder struct{ *os.Root }

func (f folder) open(name string) (io.ReadCloser, int64, error) {
	info, err := f.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, 0, errMissing(name)
	case err != nil:
		return nil, 0, err
	case !info.Mode().IsRegular():
		return nil, 0, errNotRegular(name)
	}
	file, err := f.Open(name)
	return file, info.Size(), err
}

// People keep their own files in a folder. Those are never read.
func (folder) names() []string { return nil }

func errMissing(name string) error    { return fmt.Errorf("%s is missing", name) }
func errNotRegular(name string) error { return fmt.Errorf("%s is a link or a special file", name) }
