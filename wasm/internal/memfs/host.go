package memfs

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

var specialBits = [...]struct {
	host fs.FileMode
	own  vfs.Mode
}{{fs.ModeSetuid, 0o4000}, {fs.ModeSetgid, 0o2000}, {fs.ModeSticky, 0o1000}}

func ownMode(m fs.FileMode) vfs.Mode {
	mode := vfs.Mode(m.Perm())
	for _, bit := range specialBits {
		if m&bit.host != 0 {
			mode |= bit.own
		}
	}
	switch {
	case m&fs.ModeSymlink != 0:
		return vfs.Symlink | 0o777
	case m.IsDir():
		return vfs.Dir | mode
	}
	return vfs.Regular | mode
}

func hostMode(m vfs.Mode) fs.FileMode {
	mode := fs.FileMode(m).Perm()
	for _, bit := range specialBits {
		if m&bit.own != 0 {
			mode |= bit.host
		}
	}
	switch {
	case m.IsSymlink():
		mode |= fs.ModeSymlink
	case m.IsDir():
		mode |= fs.ModeDir
	}
	return mode
}

func absolute(name string) string {
	if path.IsAbs(name) {
		return name
	}
	return sandbox.Home + "/" + name
}

// Put is [sandbox.Sandbox.WriteFile]. It keeps file.Data, which must not
// change afterwards. A folder put on a folder keeps what that holds.
func (f *FS) Put(file sandbox.File) error { return f.put(file, 0, false) }

// PutStock adds a file to the base tree: neither Changes nor the quota has it.
func (f *FS) PutStock(file sandbox.File) error { return f.put(file, 0, true) }

// PutDevice makes a device that anyone can read and write.
func (f *FS) PutDevice(path string, device Device) error {
	return f.put(sandbox.File{Path: path, Root: true}, device, true)
}

func (f *FS) put(file sandbox.File, device Device, stock bool) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	full, mode := path.Clean(absolute(file.Path)), ownMode(file.Mode)
	if device != 0 {
		mode = vfs.Device | 0o666
	}
	names := strings.Split(full, "/")[1:]
	name := names[len(names)-1]
	switch {
	case len(full) > longestPath || slices.ContainsFunc(names, func(s string) bool { return len(s) > longestName }):
		return &fs.PathError{Op: "write", Path: file.Path, Err: vfs.ENAMETOOLONG}
	case name == "" || file.Path == "" || strings.IndexByte(full, 0) >= 0:
		return &fs.PathError{Op: "write", Path: file.Path, Err: fs.ErrInvalid}
	}
	dir := f.makeParents(names[:len(names)-1])
	if old := f.nodes[dir.entries[name]]; old != nil {
		if old.mode.IsDir() && mode.IsDir() {
			old = f.change(old)
			old.mode, old.root = mode, file.Root
			return nil
		}
		f.remove(dir, name)
	}
	n := f.newNode(mode, file.Root)
	if !mode.IsDir() {
		n.data, n.borrowed, n.device = file.Data, true, device
	}
	f.attach(dir, name, n)
	if n.stock = stock; !stock {
		f.bytes += int64(len(n.data))
	}
	return nil
}

// makeParents returns the folder at a path. It follows root's links, such as
// /bin, and replaces the user's, which could aim a write anywhere.
func (f *FS) makeParents(names []string) *node {
	dir, sofar := f.nodes[rootInode], ""
	for _, name := range names {
		sofar += "/" + name
		n := f.nodes[dir.entries[name]]
		if n != nil && n.root && n.mode.IsSymlink() {
			if target, err := f.find(sofar, follow|asHost); err == nil {
				n = target
			}
		}
		if n == nil || !n.mode.IsDir() {
			if n != nil {
				f.remove(dir, name)
			}
			users := strings.HasPrefix(sofar+"/", sandbox.Home+"/") || strings.HasPrefix(sofar, "/tmp/")
			n = f.newNode(vfs.Dir|0o755, !users)
			f.attach(dir, name, n)
		}
		dir = n
	}
	return dir
}

// ReadFile is [sandbox.Sandbox.ReadFile].
func (f *FS) ReadFile(name string, limit int64) ([]byte, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	n, err := f.find(absolute(name), follow|asHost)
	switch {
	case err != nil:
		err = fs.ErrNotExist
	case !n.mode.IsRegular():
		err = sandbox.ErrNotRegular
	case int64(len(n.data)) > limit:
		err = fmt.Errorf("%w: over %d bytes", sandbox.ErrTooLarge, limit)
	default:
		return bytes.Clone(n.data), nil
	}
	return nil, &fs.PathError{Op: "read", Path: name, Err: err}
}

// Seal makes all that is there the base tree, which Changes leaves out.
func (f *FS) Seal() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, n := range f.nodes {
		f.own(n).stock = true
	}
}

// Changes is [sandbox.Sandbox.Snapshot]. It copies no content. What has been
// moved deeper than a path can name is left out.
func (f *FS) Changes() []sandbox.File {
	f.mu.Lock()
	defer f.mu.Unlock()
	var files []sandbox.File
	var visit func(dir *node, prefix string)
	visit = func(dir *node, prefix string) {
		for name, inode := range dir.entries {
			n := f.nodes[inode]
			if n.stock && !n.mode.IsDir() || n.device != 0 || len(prefix)+len(name) > longestPath {
				continue
			}
			if !n.stock {
				f.own(n).borrowed = true
				files = append(files, sandbox.File{
					Path: prefix + name, Data: slices.Clip(n.data), Mode: hostMode(n.mode), Root: n.root,
				})
			}
			visit(n, prefix+name+"/")
		}
	}
	visit(f.nodes[rootInode], "/")
	slices.SortFunc(files, func(a, b sandbox.File) int { return strings.Compare(a.Path, b.Path) })
	return files
}
