// Package memfs is a copy-on-write file system in memory, with no path to the
// host's. Its [vfs.FS] methods act as the sandbox's user; Put, ReadFile and
// Changes are the host's, and ignore permissions. It is safe for concurrent use.
package memfs

import (
	"io"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

const (
	rootInode  = 2
	folderSize = 4096
)

// An FS is a tree of files.
type FS struct {
	mu sync.Mutex
	// nodes may be shared with forks; only those of this generation are ours.
	nodes      map[uint64]*node
	generation *generation
	lastInode  uint64
	opens      map[uint64]int
	options    Options
	// What has been added since the fork, to set against the quota.
	bytes int64
	names int
}

// Options are what a fork does not inherit.
type Options struct {
	// Bytes bounds the content that the user can add, and Names the files,
	// folders and links.
	Bytes int64
	Names int
	Now   func() time.Time
	// Random feeds /dev/urandom.
	Random io.Reader
}

// A generation is compared by address, so it must have a size.
type generation struct{ _ byte }

type node struct {
	generation *generation
	inode      uint64
	mode       vfs.Mode
	root       bool
	// stock marks what came with the base tree and has not been changed.
	stock bool
	links int
	// data is a file's content or a link's target. While it is borrowed,
	// someone else can see it, and it is copied before a write.
	data     []byte
	borrowed bool
	device   Device
	entries  map[string]uint64
	parent   uint64

	accessed, modified, changed time.Time
}

// New returns a file system that holds an empty folder, which is root's.
func New(options Options) *FS {
	f := &FS{
		nodes: map[uint64]*node{}, opens: map[uint64]int{},
		generation: new(generation), lastInode: rootInode - 1, options: options,
	}
	top := f.newNode(vfs.Dir|0o755, true)
	top.parent, top.links = top.inode, 2
	return f
}

// Fork returns a copy that shares all content until one side changes it. What
// the copy starts with is not counted against its quota.
func (f *FS) Fork(options Options) *FS {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.generation = new(generation)
	return &FS{
		nodes: maps.Clone(f.nodes), opens: map[uint64]int{},
		generation: new(generation), lastInode: f.lastInode, options: options,
	}
}

// Usage implements [vfs.FS].
func (f *FS) Usage() (used, total int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return min(max(f.bytes, 0), f.options.Bytes), f.options.Bytes
}

func (f *FS) newNode(mode vfs.Mode, root bool) *node {
	f.lastInode++
	now := f.options.Now()
	n := &node{
		generation: f.generation, inode: f.lastInode, mode: mode, root: root,
		accessed: now, modified: now, changed: now,
	}
	if mode.IsDir() {
		n.entries, n.links = map[string]uint64{}, 1
	}
	f.nodes[n.inode] = n
	return n
}

// own returns the current version of a node, as one that may be changed.
func (f *FS) own(n *node) *node {
	if n = f.nodes[n.inode]; n.generation == f.generation {
		return n
	}
	mine := *n
	mine.generation, mine.borrowed, mine.entries = f.generation, true, maps.Clone(n.entries)
	f.nodes[n.inode] = &mine
	return &mine
}

// change is own for a change to the node's own attributes or content.
func (f *FS) change(n *node) *node {
	n = f.own(n)
	n.changed, n.stock = f.options.Now(), false
	return n
}

func (f *FS) touchFolder(dir *node) *node {
	dir = f.own(dir)
	dir.modified = f.options.Now()
	dir.changed = dir.modified
	return dir
}

// attach gives n a name in dir, which must be free.
func (f *FS) attach(dir *node, name string, n *node) {
	dir, n = f.touchFolder(dir), f.change(n)
	// A clone, or the name would keep the whole of its path alive.
	dir.entries[strings.Clone(name)] = n.inode
	f.names++
	n.links++
	if n.mode.IsDir() {
		n.parent = dir.inode
		dir.links++
	}
}

// detach takes a name away, and returns the node that had it.
func (f *FS) detach(dir *node, name string) *node {
	dir = f.touchFolder(dir)
	n := f.change(f.nodes[dir.entries[name]])
	delete(dir.entries, name)
	f.names--
	n.links--
	if n.mode.IsDir() {
		dir.links--
	}
	return n
}

// remove takes a name away, with all that is under it.
func (f *FS) remove(dir *node, name string) {
	n := f.detach(dir, name)
	if n.mode.IsDir() {
		for child := range n.entries {
			f.remove(n, child)
		}
		n.links = 0
	}
	f.collect(n.inode)
}

// collect frees a node that has no name and is not open.
func (f *FS) collect(inode uint64) {
	if n := f.nodes[inode]; n.links == 0 && f.opens[inode] == 0 {
		f.bytes -= int64(len(n.data))
		delete(f.nodes, inode)
	}
}

func (n *node) allows(access vfs.Mode) bool {
	return vfs.Info{Mode: n.mode, Root: n.root}.Allows(access)
}

func (n *node) info() vfs.Info {
	size := int64(len(n.data))
	if n.mode.IsDir() {
		size = folderSize
	}
	return vfs.Info{
		Mode: n.mode, Size: size, Inode: n.inode, Links: n.links, Root: n.root,
		Accessed: n.accessed, Modified: n.modified, Changed: n.changed,
	}
}
