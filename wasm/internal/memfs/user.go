package memfs

import (
	"maps"
	"slices"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

var _ vfs.FS = (*FS)(nil)

// Stat implements [vfs.FS].
func (f *FS) Stat(path string) (vfs.Info, error) { return f.stat(path, follow) }

// Lstat implements [vfs.FS].
func (f *FS) Lstat(path string) (vfs.Info, error) { return f.stat(path, 0) }

func (f *FS) stat(path string, how walk) (vfs.Info, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	n, err := f.find(path, how)
	if err != nil {
		return vfs.Info{}, err
	}
	return n.info(), nil
}

// ReadDir implements [vfs.FS].
func (f *FS) ReadDir(path string) ([]string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	n, err := f.find(path, follow)
	switch {
	case err != nil:
		return nil, err
	case !n.mode.IsDir():
		return nil, vfs.ENOTDIR
	case !n.allows(vfs.CanRead):
		return nil, vfs.EACCES
	}
	return slices.Sorted(maps.Keys(n.entries)), nil
}

// Mkdir implements [vfs.FS].
func (f *FS) Mkdir(path string, perm vfs.Mode) error {
	const setID = 0o6000
	f.mu.Lock()
	defer f.mu.Unlock()
	at, err := f.vacancy(path, true)
	if err != nil {
		return err
	}
	f.attach(at.dir, at.name, f.newNode(vfs.Dir|perm.Perm()&^setID, false))
	return nil
}

// Unlink implements [vfs.FS].
func (f *FS) Unlink(path string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	at, err := f.resolve(path, 0)
	switch {
	case err != nil:
		return err
	case at.node == nil:
		return vfs.ENOENT
	case at.dotted() || at.slash && at.node.mode.IsDir():
		return vfs.EISDIR
	case at.slash:
		return vfs.ENOTDIR
	}
	if err := mayRemove(at); err != nil {
		return err
	}
	if at.node.mode.IsDir() {
		return vfs.EISDIR
	}
	f.remove(at.dir, at.name)
	return nil
}

// Rmdir implements [vfs.FS].
func (f *FS) Rmdir(path string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	at, err := f.resolve(path, 0)
	switch {
	case err != nil:
		return err
	case at.node == nil:
		return vfs.ENOENT
	case at.name == "":
		return vfs.EBUSY
	case at.name == ".":
		return vfs.EINVAL
	case at.name == "..":
		return vfs.ENOTEMPTY
	}
	switch err := mayRemove(at); {
	case err != nil:
		return err
	case !at.node.mode.IsDir():
		return vfs.ENOTDIR
	case len(at.node.entries) > 0:
		return vfs.ENOTEMPTY
	}
	f.remove(at.dir, at.name)
	return nil
}

// Rename implements [vfs.FS].
func (f *FS) Rename(from, to string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	source, err := f.resolve(from, 0)
	if err != nil {
		return err
	}
	target, err := f.resolve(to, 0)
	if err != nil {
		return err
	}
	if err := f.mayRename(source, target); err != nil || source.node == target.node {
		return err
	}
	if target.node != nil {
		f.remove(target.dir, target.name)
	}
	f.attach(target.dir, target.name, f.detach(source.dir, source.name))
	return nil
}

func (f *FS) mayRename(source, target place) error {
	switch {
	case source.dotted() || target.dotted():
		return vfs.EBUSY
	case source.node == nil:
		return vfs.ENOENT
	case !source.node.mode.IsDir() && (source.slash || target.slash):
		return vfs.ENOTDIR
	case f.within(target.dir, source.node):
		return vfs.EINVAL
	case target.node != nil && f.within(source.dir, target.node):
		return vfs.ENOTEMPTY
	case source.node == target.node:
		return nil
	}
	if err := mayRemove(source); err != nil {
		return err
	}
	folder := source.node.mode.IsDir()
	if target.node != nil {
		switch err := mayRemove(target); {
		case err != nil:
			return err
		case folder && !target.node.mode.IsDir():
			return vfs.ENOTDIR
		case !folder && target.node.mode.IsDir():
			return vfs.EISDIR
		}
	}
	switch {
	case !target.dir.allows(vfs.CanWrite),
		folder && source.dir != target.dir && !source.node.allows(vfs.CanWrite):
		return vfs.EACCES
	case target.node != nil && len(target.node.entries) > 0:
		return vfs.ENOTEMPTY
	}
	return nil
}

// within reports whether dir is ancestor or lies under it.
func (f *FS) within(dir, ancestor *node) bool {
	for dir != ancestor && dir.inode != rootInode {
		dir = f.nodes[dir.parent]
	}
	return dir == ancestor
}

// Link implements [vfs.FS]. As with Linux's protected_hardlinks, a file of
// root's must be one that the user can read and write.
func (f *FS) Link(existing, path string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	n, err := f.find(existing, 0)
	if err != nil {
		return err
	}
	at, err := f.vacancy(path, false)
	switch {
	case err != nil:
		return err
	case n.mode.IsDir(), n.root && (!n.mode.IsRegular() || !n.allows(vfs.CanRead|vfs.CanWrite)):
		return vfs.EPERM
	}
	f.attach(at.dir, at.name, n)
	return nil
}

// Symlink implements [vfs.FS].
func (f *FS) Symlink(target, path string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	at, err := f.vacancy(path, false)
	switch {
	case target == "":
		return vfs.ENOENT
	case len(target) > longestPath:
		return vfs.ENAMETOOLONG
	case err != nil:
		return err
	case int64(len(target)) > f.room():
		return vfs.ENOSPC
	}
	n := f.newNode(vfs.Symlink|0o777, false)
	n.data = []byte(target)
	f.bytes += int64(len(target))
	f.attach(at.dir, at.name, n)
	return nil
}

// Readlink implements [vfs.FS].
func (f *FS) Readlink(path string) (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	n, err := f.find(path, 0)
	switch {
	case err != nil:
		return "", err
	case !n.mode.IsSymlink():
		return "", vfs.EINVAL
	}
	return string(n.data), nil
}

// Chmod implements [vfs.FS].
func (f *FS) Chmod(path string, perm vfs.Mode) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	n, err := f.find(path, follow)
	switch {
	case err != nil:
		return err
	case n.root:
		return vfs.EPERM
	}
	f.change(n).mode = n.mode.Type() | perm.Perm()
	return nil
}

// Chtimes implements [vfs.FS]. It cannot tell "now" from any other time, so it
// allows both on a file of root's that the user can write.
func (f *FS) Chtimes(path string, accessed, modified time.Time, followLink bool) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	var how walk
	if followLink {
		how = follow
	}
	n, err := f.find(path, how)
	switch {
	case err != nil:
		return err
	case n.root && (n.mode.IsSymlink() || !n.allows(vfs.CanWrite)):
		return vfs.EACCES
	}
	n = f.own(n)
	n.changed = f.options.Now()
	if !accessed.IsZero() {
		n.accessed = accessed
	}
	if !modified.IsZero() {
		n.modified = modified
	}
	return nil
}
