package engine

import "golang.org/x/sys/unix"

// preferHugePages spares each sandbox thousands of page faults. It is only advice.
func preferHugePages(space []byte) { _ = unix.Madvise(space, unix.MADV_HUGEPAGE) }
