package proc

import (
	"bytes"
	"io"
	"sync"

	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

// pipeCapacity is Linux's.
const pipeCapacity = 64 << 10

type pipe struct {
	mu                 sync.Mutex
	data               bytes.Buffer
	noReader, noWriter bool
	// changed is closed at the next change. It exists while someone waits.
	changed chan struct{}
}

// Pipe returns the two ends of a new pipe.
func Pipe() (r, w *Stream) {
	q := new(pipe)
	r = &Stream{mode: vfs.Pipe | 0o600, pipe: q, read: q.read, close: func() { q.end(&q.noReader) }}
	w = &Stream{mode: vfs.Pipe | 0o600, write: q.write, close: func() { q.end(&q.noWriter) }}
	return r.Retain(), w.Retain()
}

func (q *pipe) end(gone *bool) {
	q.mu.Lock()
	*gone = true
	q.wakeAndUnlock()
}

func (q *pipe) wakeAndUnlock() {
	if q.changed != nil {
		close(q.changed)
		q.changed = nil
	}
	q.mu.Unlock()
}

// watchAndUnlock returns a channel that is closed at the next change.
func (q *pipe) watchAndUnlock() <-chan struct{} {
	defer q.mu.Unlock()
	if q.changed == nil {
		q.changed = make(chan struct{})
	}
	return q.changed
}

func (q *pipe) read(p *Proc, data []byte) (int, error) { return q.readThrough(p, -1, data) }

// readThrough stops after the byte delim, unless that is negative.
func (q *pipe) readThrough(p *Proc, delim int, data []byte) (int, error) {
	for {
		q.mu.Lock()
		if q.data.Len() > 0 || q.noWriter {
			if delim >= 0 {
				if i := bytes.IndexByte(q.data.Bytes()[:min(len(data), q.data.Len())], byte(delim)); i >= 0 {
					data = data[:i+1]
				}
			}
			n, _ := q.data.Read(data)
			q.wakeAndUnlock()
			if n == 0 && len(data) > 0 {
				return 0, io.EOF
			}
			return n, nil
		}
		p.Await(q.watchAndUnlock())
	}
}

func (q *pipe) write(p *Proc, data []byte) (written int, err error) {
	for written < len(data) {
		q.mu.Lock()
		if q.noReader {
			q.mu.Unlock()
			return written, vfs.EPIPE
		}
		room := min(pipeCapacity-q.data.Len(), len(data)-written)
		if room == 0 {
			p.block(q.watchAndUnlock())
			continue
		}
		q.data.Write(data[written : written+room])
		written += room
		q.wakeAndUnlock()
	}
	return written, nil
}
