// Package ollama is the back end for models that an Ollama server holds.
//
// [Connect] finds a server or starts a private one, [Server.Open] resolves a
// model and every setting that will be sent, and the [Model] answers as an
// [agent.Model]. Requests are built so that the server can neither drop text
// unnoticed nor pass a prompt to another machine.
package ollama

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ollama/ollama/api"
	"golang.org/x/mod/semver"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

const (
	// oldestVersion is the first that honours truncate:false. Older servers
	// accept the field and drop history anyway.
	oldestVersion = "0.12.6"
	// queryTimeout bounds the requests that run no model.
	queryTimeout = time.Minute
)

// defaultHost is a variable so that tests keep away from a real server.
var defaultHost = "127.0.0.1:11434"

// Options say which server to use.
type Options struct {
	// Host names a running server. If it is empty, the first of these is used:
	// Program, OLLAMA_HOST, the program in MIRRORBOX_OLLAMA, a server at the
	// default address, an installed ollama program.
	Host string
	// Program is an ollama program from which to start a private server.
	Program string
	// Store is the model folder of a private server. The default is Ollama's.
	Store string
	// Notify, if set, gets a line about each retry and other event that a user
	// should hear of. It may be called from several goroutines.
	Notify func(string)
}

// ServerInfo identifies a server.
type ServerInfo struct {
	URL string `json:"url"`
	// Source says where the address came from, or names a private server's program.
	Source  string `json:"source"`
	Version string `json:"version"`
	// Private is true of a server that [Connect] started.
	Private bool `json:"private"`
}

// A Server is a connection to Ollama. It is safe for concurrent use.
type Server struct {
	info     ServerInfo
	client   *api.Client
	chatURL  string
	conns    transport
	notify   func(string)
	patience patience
	activity activity
	served   atomic.Bool // it has answered a chat
	private  *private    // nil unless Connect started it
}

// Connect returns a server that answers and is new enough. Close it after use.
func Connect(ctx context.Context, opts Options) (*Server, error) {
	patience, err := patienceFromEnvironment()
	if err != nil {
		return nil, err
	}
	s := &Server{conns: newTransport(), notify: opts.Notify, patience: patience}
	if s.notify == nil {
		s.notify = func(string) {}
	}
	if err = s.find(ctx, opts); err == nil {
		err = s.checkVersion()
	}
	if err != nil {
		_ = s.Close()
		return nil, cmp.Or(ctx.Err(), err)
	}
	return s, nil
}

// Info identifies the server.
func (s *Server) Info() ServerInfo { return s.info }

// Close ends a private server and its runners. It may be called repeatedly.
func (s *Server) Close() error {
	s.conns.CloseIdleConnections()
	if s.private != nil {
		s.private.close()
	}
	return nil
}

func (s *Server) find(ctx context.Context, opts Options) error {
	switch host, program := strings.TrimSpace(os.Getenv("OLLAMA_HOST")), os.Getenv("MIRRORBOX_OLLAMA"); {
	case opts.Host != "":
		return s.dial(ctx, opts.Host, "--host")
	case opts.Program != "":
		return s.startPrivate(ctx, opts.Program, opts.Store)
	case host != "":
		return s.dial(ctx, host, "OLLAMA_HOST")
	case program != "":
		if _, err := exec.LookPath(program); err != nil {
			return userinput.Errorf("MIRRORBOX_OLLAMA names %q, which is not a program; set it to the path of ollama, or unset it", program)
		}
		return s.startPrivate(ctx, program, opts.Store)
	}
	err := s.dial(ctx, defaultHost, "the default address")
	if err == nil || !unreachable(err) {
		return err
	}
	program, ok := installedProgram()
	if !ok {
		return fmt.Errorf("no Ollama server answers at %s and ollama is not on PATH; install Ollama (from https://ollama.com/download, or with `make run` in a clone), or name a server with --host", s.info.URL)
	}
	return s.startPrivate(ctx, program, opts.Store)
}

// installedProgram looks on PATH, then where `make run` installs Ollama.
func installedProgram() (string, bool) {
	path, err := exec.LookPath("ollama")
	if self, selfErr := os.Executable(); err != nil && selfErr == nil {
		path, err = exec.LookPath(filepath.Join(filepath.Dir(self), ".tools", "ollama", "bin", "ollama"))
	}
	return path, err == nil
}

func (s *Server) dial(ctx context.Context, host, source string) error {
	base, err := parseHost(host)
	if err != nil {
		return userinput.Errorf("%s %q: %w", source, host, err)
	}
	s.use(base, source)
	switch err := s.ping(ctx); {
	case err == nil:
		return nil
	case unreachable(err):
		return fmt.Errorf("no Ollama server answers at %s (from %s): %w; start one with `ollama serve`, or correct the address", s.info.URL, source, brief{err})
	default:
		return fmt.Errorf("%s (from %s) does not answer as Ollama does: %w; give the server's own address and port", s.info.URL, source, brief{err})
	}
}

func (s *Server) use(base *url.URL, source string) {
	s.info = ServerInfo{URL: base.Redacted(), Source: source}
	s.client, s.chatURL = api.NewClient(base, s.conns.client()), base.JoinPath("/api/chat").String()
}

func (s *Server) ping(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	if s.info.Version, err = s.client.Version(ctx); err == nil && s.info.Version == "" {
		return errors.New("it reports no version")
	}
	return err
}

func (s *Server) checkVersion() error {
	// A suffix such as -rc1 or -12-gabc would sort before its own release.
	release, _, _ := strings.Cut("v"+strings.TrimPrefix(s.info.Version, "v"), "-")
	switch {
	case release == "v0.0.0" || !semver.IsValid(release):
		s.notify(fmt.Sprintf("Ollama reports version %q; if it is older than %s, it drops history without notice", s.info.Version, oldestVersion))
	case semver.Compare(release, "v"+oldestVersion) < 0:
		return fmt.Errorf("the Ollama at %s is version %s, which drops history without notice; upgrade it to %s or later", s.info.URL, s.info.Version, oldestVersion)
	}
	return nil
}
