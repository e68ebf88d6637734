package engine

import (
	"context"
	"slices"

	"github.com/tetratelabs/wazero/experimental"
)

// A Memory is one instance's linear memory. Where it can, it lies outside Go's
// heap: untouched pages then cost nothing, growth copies nothing, and Free
// gives it all back at once.
type Memory struct {
	// Limit is the most that Allow could ever agree to.
	Limit int64
	// Allow is asked before the memory grows by so many bytes.
	Allow func(growth int64) bool

	data []byte
	// reserved is nil if data is on the heap.
	reserved []byte
}

// Context returns a context in which an instance is made with this memory.
func (m *Memory) Context(ctx context.Context) context.Context {
	return experimental.WithMemoryAllocator(ctx, experimental.MemoryAllocatorFunc(
		func(_, most uint64) experimental.LinearMemory {
			m.reserved = reserve(min(most, uint64(m.Limit)))
			return m
		}))
}

// Bytes returns the content, which is valid until the memory grows.
func (m *Memory) Bytes() []byte { return m.data }

// Reallocate implements [experimental.LinearMemory].
func (m *Memory) Reallocate(size uint64) []byte {
	growth := int64(size) - int64(len(m.data))
	switch {
	case !m.Allow(growth):
		return nil
	case m.reserved == nil:
		m.data = slices.Grow(m.data, int(growth))[:size]
	case size == 0 || commit(m.reserved[:size]):
		m.data = m.reserved[:size:size]
	default:
		return nil
	}
	return m.data
}

// Free implements [experimental.LinearMemory]. It may be called twice.
func (m *Memory) Free() {
	if m.reserved != nil {
		release(m.reserved)
	}
	m.data, m.reserved = nil, nil
}
