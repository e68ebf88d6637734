// Package imagetest gives tests the default image. It is built once, into the
// checkout's .tools folder, and shared by every package's tests.
package imagetest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"

	"github.com/mirrorbox-eval/mirrorbox/images"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
)

// startDir is the tested package's folder, before any test leaves it.
var startDir, _ = os.Getwd()

// Default returns the default image.
func Default(t testing.TB) *images.Image {
	t.Helper()
	img, err := images.NewStore(filepath.Join(Home(t), "images")).Get(images.Default)
	if err != nil {
		t.Fatal(err)
	}
	return img
}

// Home returns a value for MIRRORBOX_HOME under which the default image is
// stored. Tests must not change that store.
func Home(t testing.TB) string {
	t.Helper()
	recipe, err := images.LoadRecipe(images.Default)
	if err != nil {
		t.Fatal(err)
	}
	key, err := json.Marshal(recipe)
	if err != nil {
		t.Fatal(err)
	}
	// A changed recipe gets a new image, and so does each user.
	home := filepath.Join(checkout(t), ".tools", fmt.Sprintf("image-%d-%.4x", os.Geteuid(), sha256.Sum256(key)))
	if err := os.MkdirAll(home, 0o755); err != nil {
		t.Fatal(err)
	}
	lock := flock.New(filepath.Join(home, "build.lock"))
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	store := images.NewStore(filepath.Join(home, "images"))
	if _, err := store.Get(images.Default); err == nil {
		return home
	}
	testkit.Program(t, "mmdebstrap")
	if _, err = store.Build(t.Context(), recipe, nil); err != nil {
		t.Logf("building the default image again, since a mirror can falter: %v", err)
		_, err = store.Build(t.Context(), recipe, nil)
	}
	if err != nil {
		testkit.Missing(t, "the default image cannot be built: %v", err)
	}
	return home
}

// Containerd returns what [Home] does, having checked that this process can
// run containers. Tests then set CONTAINERD_ADDRESS to "private", so as never
// to use the system's daemon.
func Containerd(t testing.TB) string {
	t.Helper()
	if os.Geteuid() != 0 {
		testkit.Missing(t, "containers need root")
	}
	testkit.Program(t, "containerd")
	testkit.Program(t, "runc")
	return Home(t)
}

func checkout(t testing.TB) string {
	t.Helper()
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatalf("no go.mod above %s", startDir)
	return ""
}
