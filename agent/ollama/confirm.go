package ollama

import (
	"context"
	"fmt"
	"time"
)

const (
	// shortestLoad is the least time in which a server could have loaded weights.
	shortestLoad = 50 * time.Millisecond
	// confirmationShare keeps routine confirmations to one part in so many of a run.
	confirmationShare = 500
)

// A confirmation says that the model's name still stood for its digest.
type confirmation struct {
	// dials is the number of connections that had been made by then.
	dials int64
	until time.Time
}

// confirm fails if the name now stands for another model: a tag can move, and a
// reply does not carry a digest. It asks the server when there is doubt, after a
// new connection, and now and then, since a new template needs no load.
func (m *Model) confirm(ctx context.Context, doubt bool) error {
	dials, asked := m.server.conns.dials.Load(), time.Now()
	if last := m.confirmed.Load(); !doubt && last != nil && last.dials == dials && asked.Before(last.until) {
		return nil
	}
	entries, err := m.server.tags(ctx)
	if err != nil {
		return err
	}
	digest := "gone"
	for _, entry := range entries {
		if sameName(entry.Name, m.info.Name) {
			digest = entry.Digest
		}
	}
	if digest != m.info.Digest {
		m.confirmed.Store(nil)
		return fmt.Errorf("%w: its digest was %.12s and is now %.12s", errReplaced, m.info.Digest, oneLine(digest))
	}
	m.confirmed.Store(&confirmation{dials, asked.Add(min(max(confirmationShare*time.Since(asked), time.Second), time.Minute))})
	return nil
}
