//go:build unix

package engine

import "golang.org/x/sys/unix"

// reserve returns address space, or nil.
func reserve(size uint64) []byte {
	space, _ := unix.Mmap(-1, 0, int(size), unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	preferHugePages(space)
	return space
}

// commit makes the start of a reservation usable, up to the end of a huge page.
func commit(space []byte) bool {
	const hugePage = 2 << 20
	size := min((len(space)+hugePage-1)/hugePage*hugePage, cap(space))
	return unix.Mprotect(space[:size], unix.PROT_READ|unix.PROT_WRITE) == nil
}

func release(space []byte) { _ = unix.Munmap(space) }
