package ollama_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
)

// stoppedServer returns the address of a mock that has stopped.
func stoppedServer(t *testing.T) string {
	mock := ollamatest.New(t, ollamatest.Config{})
	mock.Close()
	return mock.URL
}

// isolate leaves Connect nothing to find but a server at defaultHost.
func isolate(t *testing.T, defaultHost string) {
	ollama.SetDefaultHost(t, defaultHost)
	t.Setenv("OLLAMA_HOST", "")
	t.Setenv("MIRRORBOX_OLLAMA", "")
	t.Setenv("PATH", t.TempDir())
}

func TestWhichServerIsUsed(t *testing.T) {
	start := func() string { return ollamatest.New(t, ollamatest.Config{}).URL }
	standard, variable, flag := start(), start(), start()
	check := func(host, url, source string) {
		t.Helper()
		s, err := ollama.Connect(t.Context(), ollama.Options{Host: host})
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		if want := (ollama.ServerInfo{URL: url, Source: source, Version: "0.24.0"}); s.Info() != want {
			t.Errorf("got %+v, want %+v", s.Info(), want)
		}
	}
	isolate(t, standard)
	check("", standard, "the default address")
	t.Setenv("OLLAMA_HOST", strings.Replace(variable, "http://127.0.0.1", "0.0.0.0", 1))
	check("", variable, "OLLAMA_HOST")
	check(flag+"/v1", flag, "--host")
}

func TestNoServer(t *testing.T) {
	stopped := stoppedServer(t)
	isolate(t, stopped)
	try := func(host string) error {
		_, err := ollama.Connect(t.Context(), ollama.Options{Host: host})
		return err
	}
	wantLine(t, try(""), stopped, "not on PATH", "make run")
	wantLine(t, try(stopped), stopped, "from --host", "ollama serve")
	wantBadInput(t, try("127.0.0.1:99999"), "--host", "port")
	t.Setenv("MIRRORBOX_OLLAMA", "no-such-program")
	wantBadInput(t, try(""), "MIRRORBOX_OLLAMA", "no-such-program")
	t.Setenv("OLLAMA_HOST", stopped)
	wantLine(t, try(""), stopped, "from OLLAMA_HOST")
	t.Setenv("MIRRORBOX_STALL_TIMEOUT", "soon")
	wantBadInput(t, try(""), "MIRRORBOX_STALL_TIMEOUT", "10m")
}

func TestNotOllama(t *testing.T) {
	elsewhere := ollamatest.New(t, ollamatest.Config{})
	for name, handler := range map[string]http.HandlerFunc{
		"a page":       func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "<html>\n</html>") },
		"nothing":      func(http.ResponseWriter, *http.Request) {},
		"a bare error": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) },
		"a redirect": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere.URL+r.URL.Path, http.StatusTemporaryRedirect)
		},
	} {
		t.Run(name, func(t *testing.T) {
			other := httptest.NewServer(handler)
			defer other.Close()
			_, err := ollama.Connect(t.Context(), ollama.Options{Host: other.URL})
			wantLine(t, err, "does not answer as Ollama does")
		})
	}
	if len(elsewhere.Requests()) > 0 {
		t.Error("a redirect was followed")
	}
}

func TestVersionFloor(t *testing.T) {
	for _, version := range []string{"0.12.5", "0.9.6", "0.12.5-rc1"} {
		mock := ollamatest.New(t, ollamatest.Config{Version: version})
		_, err := ollama.Connect(t.Context(), ollama.Options{Host: mock.URL})
		wantLine(t, err, version, "upgrade", "0.12.6")
	}
	for _, version := range []string{"0.12.6", "0.12.6-3-gabc", "0.40.4", "1.0.0"} {
		if notes := connect(t, ollamatest.Config{Version: version}).notes; notes != nil {
			t.Errorf("version %s: %q", version, notes)
		}
	}
	wantAmong(t, connect(t, ollamatest.Config{Version: "0.0.0"}).notes, "if it is older")
}

// The client is a new process because net/http reads the proxy variables once.
func TestProxyVariablesAreIgnored(t *testing.T) {
	mock, proxy := ollamatest.New(t, ollamatest.Config{}), ollamatest.New(t, ollamatest.Config{})
	for _, host := range []string{"0.0.0.0", "localhost", ""} {
		client := exec.Command(os.Args[0])
		client.Env = append(os.Environ(), "OLLAMA_TEST_CLIENT=1", "HTTP_PROXY="+proxy.URL, "http_proxy="+proxy.URL, "NO_PROXY=", "no_proxy=",
			"OLLAMA_HOST="+strings.Replace(mock.URL, "http://127.0.0.1", host, 1))
		if out, err := client.CombinedOutput(); err != nil {
			t.Fatalf("host %q: %v: %s", host, err, out)
		}
	}
	if len(proxy.Requests()) > 0 || len(mock.Requests()) != 3 {
		t.Errorf("the proxy saw %d requests and the server %d", len(proxy.Requests()), len(mock.Requests()))
	}
}
