package hub_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/agent/ollama/internal/hub"
	"github.com/mirrorbox-eval/mirrorbox/internal/ollamatest"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

const content = "0123456789"

// A meddler handles a request for a file in place of the hub, or returns false.
type meddler func(http.ResponseWriter, *http.Request) bool

// download fetches one file into a folder that holds left, and returns the
// ranges that were asked for.
func download(t *testing.T, name, left string, meddle meddler) ([]string, error) {
	t.Helper()
	var mu sync.Mutex
	var ranges []string
	files := ollamatest.Hub("o/m", map[string]string{name: content, "../outside": "x", "sub/file": "x"})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer letmein" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		if strings.Contains(r.URL.Path, "/resolve/") {
			mu.Lock()
			ranges = append(ranges, r.Header.Get("Range"))
			mu.Unlock()
			if meddle != nil && meddle(w, r) {
				return
			}
		}
		files.ServeHTTP(w, r)
	}))
	t.Setenv("HF_ENDPOINT", server.URL+"/")
	t.Setenv("HF_TOKEN", "letmein")
	repo, dir := hub.Open("o/m"), testkit.Tree(t, map[string]string{name: left})
	listed, err := repo.List(t.Context())
	if err != nil || len(listed) != 1 {
		t.Fatalf("List = %v, %v", listed, err)
	}
	var reported int64
	err = repo.Download(t.Context(), listed[0], dir, func(n int64) { reported = n })
	server.Close()
	if got, _ := os.ReadFile(filepath.Join(dir, name)); err == nil && (string(got) != content || reported != int64(len(content))) {
		t.Errorf("the file is %q, with %d bytes reported", got, reported)
	}
	return ranges, err
}

func TestDownloadContinues(t *testing.T) {
	cut := func(w http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Range") != "" {
			return false
		}
		w.Header().Set("Content-Length", "10")
		_, _ = fmt.Fprint(w, content[:3])
		return true
	}
	noRanges := func(_ http.ResponseWriter, r *http.Request) bool { r.Header.Del("Range"); return false }
	for name, c := range map[string]struct {
		left   string
		meddle meddler
		ranges []string
	}{
		"fresh":            {"", nil, []string{""}},
		"half there":       {"01234", nil, []string{"bytes=5-"}},
		"all there":        {content, nil, nil},
		"another revision": {"abc", nil, []string{"bytes=3-", ""}},
		"too long":         {content + "x", nil, []string{""}},
		"connection cut":   {"", cut, []string{"", "bytes=3-"}},
		"ranges ignored":   {"01234", noRanges, []string{"bytes=5-"}},
	} {
		for _, file := range []string{"small.json", "large #1.gguf"} {
			if ranges, err := download(t, file, c.left, c.meddle); err != nil || !slices.Equal(ranges, c.ranges) {
				t.Errorf("%s, %s: ranges %q, %v", name, file, ranges, err)
			}
		}
	}
}

func TestDownloadFails(t *testing.T) {
	for want, meddle := range map[string]meddler{
		"checksum":     func(w http.ResponseWriter, _ *http.Request) bool { _, _ = fmt.Fprint(w, "9876543210"); return true },
		"continues it": func(w http.ResponseWriter, _ *http.Request) bool { w.WriteHeader(http.StatusBadGateway); return true },
		"HF_TOKEN":     func(w http.ResponseWriter, _ *http.Request) bool { w.WriteHeader(http.StatusForbidden); return true },
	} {
		_, err := download(t, "m.gguf", "", meddle)
		if err == nil || !strings.Contains(err.Error(), want) || userinput.Is(err) != (want == "HF_TOKEN") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
