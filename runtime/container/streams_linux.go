package container

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/containerd/containerd/v2/pkg/cio"
	"golang.org/x/sys/unix"

	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

// streams are the named pipes through which containerd's shim passes a
// command's input and output. Package cio opens its own in the background,
// where a short input can be lost.
type streams struct {
	names                 cio.Config
	stdin, stdout, stderr *os.File
	copying               sync.WaitGroup
	draining              atomic.Bool

	mu   sync.Mutex // orders writes
	left int64      // bytes that may still be printed
}

func openStreams(prefix string, input bool) (_ *streams, err error) {
	s := &streams{names: cio.Config{Stdout: prefix + ".stdout", Stderr: prefix + ".stderr"}}
	if input {
		s.names.Stdin = prefix + ".stdin"
		err = unix.Mkfifo(s.names.Stdin, 0o600)
	}
	if err == nil {
		s.stdout, err = makePipe(s.names.Stdout, os.O_RDONLY, 0o600)
	}
	if err == nil {
		s.stderr, err = makePipe(s.names.Stderr, os.O_RDONLY, 0o600)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// makePipe makes a named pipe, and opens it without waiting for the other end.
func makePipe(name string, flag int, perm os.FileMode) (*os.File, error) {
	if err := unix.Mkfifo(name, 0o600); err != nil {
		return nil, &os.PathError{Op: "mkfifo", Path: name, Err: err}
	}
	if err := os.Chmod(name, perm); err != nil {
		return nil, err
	}
	return os.OpenFile(name, flag|unix.O_NONBLOCK, 0)
}

// attach is a [cio.Creator].
func (s *streams) attach(string) (cio.IO, error) {
	return cio.Load(cio.NewFIFOSet(s.names, nil))
}

// openInput waits for the shim to open its end, which it does in its own time.
func (s *streams) openInput() error {
	return poll(func() (err error) {
		s.stdin, err = os.OpenFile(s.names.Stdin, os.O_WRONLY|unix.O_NONBLOCK, 0)
		return err
	})
}

// pump starts copying. It calls stop if the command prints more than limit.
func (s *streams) pump(cmd sandbox.Command, limit int64, stop context.CancelCauseFunc) {
	s.left = limit
	s.copying.Go(func() { s.copyOutput(cmd.Stdout, s.stdout, stop) })
	s.copying.Go(func() { s.copyOutput(cmd.Stderr, s.stderr, stop) })
	if s.stdin != nil {
		go func() { // not waited for: a terminal's Read may never return
			_, _ = io.Copy(struct{ io.Writer }{s.stdin}, cmd.Stdin) // a command need not read it all
			s.stdin.Close()
		}()
	}
}

func (s *streams) copyOutput(to io.Writer, from *os.File, stop context.CancelCauseFunc) {
	buffer := make([]byte, 32<<10)
	for {
		if s.draining.Load() {
			_ = from.SetReadDeadline(time.Now().Add(patience))
		}
		n, err := from.Read(buffer)
		if err == io.EOF {
			return
		} else if err != nil {
			stop(fmt.Errorf("reading the container's output: %w", err))
			return
		}
		if err := s.print(to, buffer[:n]); err != nil {
			stop(err)
			to = nil
		}
	}
}

func (s *streams) print(to io.Writer, data []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	allowed := min(int64(len(data)), s.left)
	s.left -= allowed
	if to != nil && allowed > 0 {
		if _, err := to.Write(data[:allowed]); err != nil {
			return fmt.Errorf("passing on the command's output: %w", err)
		}
	}
	if allowed < int64(len(data)) {
		return stopped(sandbox.StoppedOutput)
	}
	return nil
}

// drain waits for the rest of the output, once nothing can add to it.
func (s *streams) drain() {
	s.draining.Store(true)
	_ = s.stdout.SetReadDeadline(time.Now().Add(patience)) // pipes have deadlines
	_ = s.stderr.SetReadDeadline(time.Now().Add(patience))
	s.copying.Wait()
}

func (s *streams) close() {
	closeAll(s.stdin, s.stdout, s.stderr)
	for _, name := range []string{s.names.Stdin, s.names.Stdout, s.names.Stderr} {
		_ = os.Remove(name) // at the latest it goes with the sandbox
	}
}

// sameWriter is a == b, which panics for some types.
func sameWriter(a, b io.Writer) (same bool) {
	defer func() { _ = recover() }()
	return a == b
}
