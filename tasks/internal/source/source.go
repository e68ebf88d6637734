// Package source reads the files of a task, which is untrusted input: nothing
// outside its folder, nothing but plain files, and nothing too large.
package source

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/internal/textfile"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// The limits on one task's files.
const (
	maxSourceBytes = 1 << 20
	maxTreeBytes   = 16 << 20
	maxTreeFiles   = 2000
)

// A Folder is a tree of tasks that no path can leave.
type Folder struct {
	FS fs.FS
	// Name is what messages call the tree's root.
	Name string
	// Seen, if not nil, collects every file that is read, and every folder of a
	// Tree under its name and a slash.
	Seen map[string][]byte
}

// Display returns a file's name as a message gives it.
func (f Folder) Display(name string) string {
	return filepath.Join(f.Name, filepath.FromSlash(name))
}

// Has reports whether there is anything at name, even a broken link.
func (f Folder) Has(name string) bool {
	_, err := fs.Lstat(f.FS, name)
	return err == nil
}

// Text reads a task's own source, which must be text.
func (f Folder) Text(name string) (string, error) {
	data, err := f.read(name, maxSourceBytes, "a task's source may have 1 MB; move data into files/")
	if err != nil {
		return "", err
	}
	return textfile.Decode(f.Display(name), data)
}

func (f Folder) read(name string, limit int64, tooLarge string) ([]byte, error) {
	info, err := fs.Stat(f.FS, name)
	switch {
	case err != nil:
		return nil, f.explain(name, err)
	case !info.Mode().IsRegular():
		return nil, userinput.Errorf("%s is not a plain file; replace it with one", f.Display(name))
	case info.Size() > limit:
		return nil, userinput.Errorf("%s is too large: %s", f.Display(name), tooLarge)
	}
	data, err := fs.ReadFile(f.FS, name)
	if err != nil {
		return nil, f.explain(name, err)
	}
	f.see(name, data)
	return data, nil
}

func (f Folder) see(name string, data []byte) {
	if f.Seen != nil {
		f.Seen[name] = data
	}
}

func (f Folder) explain(name string, err error) error {
	if info, lerr := fs.Lstat(f.FS, name); lerr == nil && info.Mode()&fs.ModeSymlink != 0 {
		return userinput.Errorf("%s is a link that is broken or leaves the task's folder; copy the file in", f.Display(name))
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return userinput.Errorf("cannot read %s: %w", f.Display(name), err)
}

// A File is one of a tree's files or folders, named from the tree's root.
type File struct {
	Name  string
	Data  []byte
	IsDir bool
}

// Tree reads everything under a folder, without the litter of file managers.
func (f Folder) Tree(root string) (files []File, err error) {
	room := int64(maxTreeBytes)
	err = fs.WalkDir(f.FS, root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			f.see(name+"/", nil)
		}
		switch {
		case err != nil:
			return f.explain(name, err)
		case name == root && !entry.IsDir():
			return userinput.Errorf("%s is not a folder; make it one", f.Display(name))
		case name == root || isLitter(entry.Name()):
			return nil
		case len(files) == maxTreeFiles:
			return userinput.Errorf("%s has more than %d files; put large data in an image", f.Display(root), maxTreeFiles)
		}
		file := File{Name: strings.TrimPrefix(name, root+"/"), IsDir: entry.IsDir()}
		if !file.IsDir {
			file.Data, err = f.read(name, room, "a task's files may have 16 MB in all; put large data in an image")
			room, file.Data = room-int64(len(file.Data)), textfile.Normalise(file.Data)
		}
		files = append(files, file)
		return err
	})
	return files, err
}

func isLitter(name string) bool {
	return name == ".DS_Store" || name == "Thumbs.db" || name == "desktop.ini" || strings.HasPrefix(name, "._")
}

// Inside joins a relative name to a folder, and reports whether it stays there.
func Inside(dir, name string) (string, bool) {
	name = path.Clean(name)
	return path.Join(dir, name), fs.ValidPath(name) && name != "." && !strings.ContainsAny(name, `\:`)
}
