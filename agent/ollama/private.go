package ollama

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

// startTimeout allows for the discovery of GPUs on a busy machine.
const startTimeout = 3 * time.Minute

// A private server is one process after another, all at one address.
type private struct {
	program, address, store string

	mu      sync.Mutex
	process *process // nil once closed
}

func (v *private) close() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.process != nil {
		v.process.stop()
		v.process = nil
	}
}

// A process is one life of a private server.
type process struct {
	log    logTail
	exited chan struct{}
	stop   func()
}

func (s *Server) startPrivate(ctx context.Context, program, store string) (err error) {
	for range 3 {
		// Another program can take the port between our finding it and Ollama's binding it.
		if err = s.launch(ctx, program, store); err == nil || !strings.Contains(err.Error(), "bind:") {
			break
		}
	}
	if err != nil {
		return fmt.Errorf("%s did not start: %w; run `ollama serve` to see why, or name a server with --host", program, err)
	}
	s.info.Private = true
	s.notify(fmt.Sprintf("started a private Ollama %s at %s", s.info.Version, s.info.URL))
	return nil
}

func (s *Server) launch(ctx context.Context, program, store string) error {
	address, err := freeAddress()
	if err != nil {
		return err
	}
	s.use(&url.URL{Scheme: "http", Host: address}, program)
	s.private = &private{program: program, address: address, store: store}
	return s.private.start(ctx, s.ping)
}

// revive starts a private server again if it has died. A failure to do so is
// left for the next request to meet.
func (s *Server) revive(ctx context.Context) {
	if s.private == nil {
		return
	}
	s.private.mu.Lock()
	defer s.private.mu.Unlock()
	dead := s.private.process
	if dead == nil {
		return
	}
	select {
	case <-dead.exited:
	default:
		return
	}
	dead.stop() // its runners may still hold the GPU
	err := s.private.start(ctx, func(ctx context.Context) error {
		_, err := s.client.Version(ctx)
		return err
	})
	if err == nil {
		s.notify("the private Ollama died, and was started again; its last words: " + dead.log.lastLine())
	} else if ctx.Err() == nil {
		s.notify(fmt.Sprintf("the private Ollama died, and did not start again: %v", err))
	}
}

// start returns once ping succeeds.
func (v *private) start(ctx context.Context, ping func(context.Context) error) error {
	p := &process{exited: make(chan struct{})}
	cmd := serveCommand(v.program)
	cmd.Env = privateEnvironment(v.address, v.store)
	cmd.Stdout, cmd.Stderr = &p.log, &p.log
	cmd.WaitDelay = time.Second // a runner may outlive the server and hold the log open
	kill, err := startTethered(cmd)
	if err != nil {
		return err
	}
	go func() {
		_ = cmd.Wait() // the log says more than the status
		close(p.exited)
	}()
	p.stop = sync.OnceFunc(func() {
		kill()
		<-p.exited
	})

	if err := p.awaitStart(ctx, ping); err != nil {
		p.stop()
		return err
	}
	v.process = p
	return nil
}

func (p *process) awaitStart(ctx context.Context, ping func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for ping(ctx) != nil {
		select {
		case <-p.exited:
			return errors.New(p.log.lastLine())
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(25 * time.Millisecond):
		}
	}
	return nil
}

func freeAddress() (string, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return l.Addr().String(), l.Close()
}

// privateEnvironment keeps the user's tuning. Pruning is off because the store
// may be shared with a server that is halfway through a download.
func privateEnvironment(address, store string) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasSuffix(strings.ToUpper(name), "_PROXY")
	})
	env = append(env, "OLLAMA_HOST="+address, "OLLAMA_NO_CLOUD=1", "OLLAMA_NOPRUNE=1")
	if store != "" {
		env = append(env, "OLLAMA_MODELS="+store)
	}
	return env
}

// logTail keeps the end of a log. It is read only after the writer has exited.
type logTail struct{ data []byte }

func (l *logTail) Write(p []byte) (int, error) {
	const keep = 4096
	l.data = append(l.data, p...)
	l.data = l.data[max(0, len(l.data)-keep):]
	return len(p), nil
}

func (l *logTail) lastLine() string {
	text := strings.TrimSpace(string(l.data))
	if text == "" {
		return "it exited without a message"
	}
	return oneLine(text[strings.LastIndexByte(text, '\n')+1:])
}
