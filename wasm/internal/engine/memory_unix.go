//go:build unix

package engine

import "golang.org/x/sys/unix"

// reserve returns address space, or nil.
func reserve(size uint64) []byte {
	space, _ := unix.Mmap(-1, 0, int(size), unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	return space
}

func commit(space []byte) bool { return unix.Mprotect(space, unix.PROT_READ|unix.PROT_WRITE) == nil }

func release(space []byte) { _ = unix.Munmap(space) }
