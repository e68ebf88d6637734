package memfs

import (
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// Linux's limits.
const (
	longestName = 255
	longestPath = 4095
	mostLinks   = 40
)

// A place is where a path leads.
type place struct {
	dir *node
	// name is empty for "/".
	name string
	// node is nil if dir has no such name.
	node *node
	// slash is set if the path ended in one.
	slash bool
}

// dotted reports whether the path ended in something that is no entry.
func (p place) dotted() bool { return p.name == "" || p.name == "." || p.name == ".." }

type walk uint8

const (
	follow walk = 1 << iota // through a link at the end of the path
	asHost                  // whatever the permissions
)

func (f *FS) resolve(path string, how walk) (place, error) {
	switch {
	case path == "":
		return place{}, vfs.ENOENT
	case len(path) > longestPath:
		return place{}, vfs.ENAMETOOLONG
	case strings.IndexByte(path, 0) >= 0:
		return place{}, vfs.EINVAL
	}
	dir, links := f.nodes[rootInode], 0
	for {
		name, rest, slash := strings.Cut(strings.TrimLeft(path, "/"), "/")
		if name == "" {
			return place{dir: dir, node: dir}, nil
		}
		last := strings.TrimLeft(rest, "/") == ""
		n, err := f.child(dir, name, how)
		switch {
		case err != nil:
			return place{}, err
		case n != nil && n.mode.IsSymlink() && (!last || how&follow != 0):
			if links++; links > mostLinks {
				return place{}, vfs.ELOOP
			}
			if path = string(n.data); path == "" {
				return place{}, vfs.ENOENT
			} else if path[0] == '/' {
				dir = f.nodes[rootInode]
			}
			if slash {
				path += "/" + rest
			}
		case last:
			return place{dir, name, n, slash}, nil
		case n == nil:
			return place{}, vfs.ENOENT
		case !n.mode.IsDir():
			return place{}, vfs.ENOTDIR
		default:
			dir, path = n, rest
		}
	}
}

func (f *FS) child(dir *node, name string, how walk) (*node, error) {
	switch {
	case how&asHost == 0 && !dir.allows(vfs.CanExecute):
		return nil, vfs.EACCES
	case len(name) > longestName:
		return nil, vfs.ENAMETOOLONG
	case name == ".":
		return dir, nil
	case name == "..":
		return f.nodes[dir.parent], nil
	}
	return f.nodes[dir.entries[name]], nil
}

// find returns the node at a path, which must exist.
func (f *FS) find(path string, how walk) (*node, error) {
	if strings.HasSuffix(path, "/") {
		how |= follow
	}
	at, err := f.resolve(path, how)
	switch {
	case err != nil:
		return nil, err
	case at.node == nil:
		return nil, vfs.ENOENT
	case at.slash && !at.node.mode.IsDir():
		return nil, vfs.ENOTDIR
	}
	return at.node, nil
}

// vacancy returns a place at which the user may add a name.
func (f *FS) vacancy(path string, folder bool) (place, error) {
	at, err := f.resolve(path, 0)
	switch {
	case err != nil:
		return at, err
	case at.node != nil:
		return at, vfs.EEXIST
	case at.slash && !folder:
		return at, vfs.ENOENT
	}
	return at, f.mayAdd(at.dir)
}

func (f *FS) mayAdd(dir *node) error {
	switch {
	case !dir.allows(vfs.CanWrite):
		return vfs.EACCES
	case f.names >= f.options.Names:
		return vfs.ENOSPC
	}
	return nil
}

func mayRemove(at place) error {
	const sticky = 0o1000
	switch {
	case !at.dir.allows(vfs.CanWrite):
		return vfs.EACCES
	case at.dir.mode&sticky != 0 && at.dir.root && at.node.root:
		return vfs.EPERM
	}
	return nil
}
