package ollamatest

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/mirrorbox-eval/mirrorbox/agent/ollama"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
)

const (
	// RealModel is the model that [Real] provides.
	RealModel  = "smollm2-135m-instruct"
	realSource = "HuggingFaceTB/SmolLM2-135M-Instruct"
)

// A RealServer is a private Ollama. Its address is Info().URL.
type RealServer struct {
	*ollama.Server
	// Program and Store let a test start a server of its own, through
	// MIRRORBOX_OLLAMA and OLLAMA_MODELS.
	Program, Store string
}

// Real starts a private Ollama that has [RealModel] and ends with the test. The
// first use in a checkout downloads the model.
func Real(t testing.TB) RealServer {
	t.Helper()
	s := RealServer{Program: Program(t), Store: filepath.Join(toolsFolder(t), "test-models")}
	if err := os.MkdirAll(s.Store, 0o755); err != nil {
		t.Fatal(err)
	}
	// Packages are tested in parallel processes.
	lock := flock.New(s.Store + ".lock")
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	defer lock.Close()

	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Minute)
	defer cancel()
	var err error
	if s.Server, err = ollama.Connect(ctx, ollama.Options{Program: s.Program, Store: s.Store}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	models, err := s.List(ctx)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(models, func(m ollama.ModelInfo) bool { return m.Name == RealModel+":latest" && m.Problem == "" }) {
		// A download can falter, and the next try goes on from where it stopped.
		for range 3 {
			if _, err = s.Import(ctx, realSource, ollama.ImportOptions{Replace: true}); err == nil {
				break
			}
		}
		if err != nil {
			testkit.Missing(t, "cannot import %s: %v", realSource, err)
		}
	}
	return s
}

// Program returns the path of a real ollama, or calls [testkit.Missing].
func Program(t testing.TB) string {
	t.Helper()
	installed, _ := exec.LookPath(filepath.Join(toolsFolder(t), "ollama", "bin", "ollama"))
	return testkit.Program(t, cmp.Or(os.Getenv("MIRRORBOX_OLLAMA"), installed, "ollama"))
}

// startFolder is noted early because tests may change folder.
var startFolder, _ = os.Getwd()

func toolsFolder(t testing.TB) string {
	t.Helper()
	for dir := startFolder; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return filepath.Join(dir, ".tools")
		}
	}
	t.Fatalf("%s is not in a checkout", startFolder)
	return ""
}
