package proc

import (
	"bytes"
	"io"
	"sync"
	"time"
)

// Text returns a pipe that holds text, and whose writer has gone.
func Text(text string) *Stream {
	r, w := Pipe()
	r.pipe.data.WriteString(text)
	w.Release()
	return r
}

// ReadThrough is Read, but takes nothing after the first delim, so that the
// next reader of a shared stream starts there.
func (f *File) ReadThrough(delim byte, data []byte) (int, error) {
	switch {
	case f.stream.pipe != nil:
		f.p.Yield()
		return f.stream.pipe.readThrough(f.p, int(delim), data)
	case f.stream.file == nil:
		return f.Read(data[:1])
	}
	n, err := f.Read(data)
	if end := bytes.IndexByte(data[:n], delim) + 1; end > 0 && end < n {
		// A device cannot go back, and has nothing to lose.
		_, _ = f.Seek(int64(end-n), io.SeekCurrent)
		return end, nil
	}
	return n, err
}

// AwaitInput waits until a read of a descriptor would not block, and reports
// whether that came within the limit.
func (p *Proc) AwaitInput(fd int, limit time.Duration) bool {
	if p.fds[fd] == nil || p.fds[fd].pipe == nil {
		return limit > 0
	}
	q, deadline := p.fds[fd].pipe, time.Now().Add(limit)
	for left := limit; left > 0; left = time.Until(deadline) {
		if q.mu.Lock(); q.data.Len() > 0 || q.noWriter {
			q.mu.Unlock()
			return true
		}
		p.awaitWithin(q.watchAndUnlock(), left)
	}
	return false
}

func (p *Proc) awaitWithin(ready <-chan struct{}, limit time.Duration) {
	over := make(chan struct{})
	end := sync.OnceFunc(func() { close(over) })
	defer end()
	defer time.AfterFunc(limit, end).Stop()
	go func() {
		select {
		case <-ready:
			end()
		case <-over:
		}
	}()
	p.Await(over)
}
