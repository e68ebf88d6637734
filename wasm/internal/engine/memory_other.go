//go:build !unix

package engine

// With nothing reserved, memory comes from the heap.
func reserve(uint64) []byte { return nil }

func commit([]byte) bool { return false }

func release([]byte) {}
