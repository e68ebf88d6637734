package images_test

import (
	"context"
	"errors"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/mirrorbox-eval/mirrorbox/images"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
)

// buildRecipe builds a recipe that has the folder "tools" beside it.
func buildRecipe(t *testing.T, store *images.Store, text string) (*images.Image, error) {
	t.Helper()
	dir := testkit.Tree(t, map[string]string{"mine.toml": text, "tools/sub/a": "1", "tools/b": "2"})
	recipe, err := images.LoadRecipe(filepath.Join(dir, "mine.toml"))
	if err != nil {
		return nil, err
	}
	return store.Build(t.Context(), recipe, nil)
}

const copyTools = "\n[[files]]\nfrom = 'tools'\nto = '/opt/t'\n"

func TestFilesOnAStoredBase(t *testing.T) {
	store := images.NewStore(t.TempDir())
	must(buildRecipe(t, store, "name = 'lower'\nos = 'wasip1'"+copyTools))
	img := must(buildRecipe(t, store, "base = 'lower'\n[[files]]\nfrom = 'tools/b'\nto = '/opt/t/sub/a'"))
	must(0, store.Remove(t.Context(), "lower"))
	if got := listing(t, img); got != "opt/ opt/t/ opt/t/b=2 opt/t/sub/ opt/t/sub/a=2" || img.Name != "mine" || img.OS != images.WASI {
		t.Errorf("%+v has %s", img, got)
	}
	_, err := buildRecipe(t, store, "base = 'mine'\nos = 'linux'")
	expectRefusal(t, err, "is for wasip1")
}

func TestBaseIsPulledByDigest(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", testkit.Tree(t, map[string]string{"config.json": "{}"}))
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	repository, base := strings.TrimPrefix(server.URL, "http://")+"/base", imageOf(tarOf("pulled=1"))
	must(0, remote.Write(must(name.NewTag(repository+":1")), base))
	store, digest := images.NewStore(t.TempDir()), must(base.Digest()).String()

	if img := must(buildRecipe(t, store, "base = '"+repository+"@"+digest+"'")); img.Digest != digest {
		t.Errorf("pulled %s, want %s", img.Digest, digest)
	}
	img := must(buildRecipe(t, store, "base = '"+repository+"@"+digest+"'"+copyTools))
	if got := listing(t, img); got != "opt/ opt/t/ opt/t/b=2 opt/t/sub/ opt/t/sub/a=1 pulled=1" {
		t.Errorf("built %s", got)
	}
	_, err := buildRecipe(t, store, "base = '"+repository+":1'")
	expectRefusal(t, err, "a tag can change")
	if _, err = buildRecipe(t, store, "base = '"+repository+"@sha256:"+strings.Repeat("0", 64)+"'"); err == nil || !strings.Contains(err.Error(), "pulling") {
		t.Errorf("an unknown digest gave %v", err)
	}
}

func TestBadRecipes(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	dir := t.TempDir()
	for text, want := range map[string]string{
		"namee = 'x'":                      `:1: unknown key "namee"; did you mean "name"?`,
		"[debian]\npakages = []":           `:2: unknown key "pakages"; did you mean "packages"?`,
		"debain.suite = 'x'":               `did you mean "debian"?`,
		"[[files]]\nform = 'x'":            `did you mean "from"?`,
		"\nname = ":                        ":2: ",
		"name = 3":                         ":1: name has the wrong type",
		"\xff\xfeo\x00z\x00=\x001\x00":     `unknown key "oz"`, // UTF-16
		"":                                 "would be empty",
		"os = 'wasi'" + copyTools:          `did you mean "wasip1"?`,
		"name = 'a b'" + copyTools:         "cannot name an image",
		"base = 'x'\ndebian.suite = 'sid'": "keep one",
		"base = 'x@sha256:12'":             "64 digits",
		"base = 'absent'":                  "no image",
		"[debian]":                         "needs a release's name",
		"debian = {suite='sid', packages=['a b']}": "one name in each string",
		"debian.suite = 'sid'":                     "apt-get install mmdebstrap",
		"[[files]]\nfrom = 'tools'\nto = 'opt'":    "absolute path",
		"[[files]]\nfrom = 'absent'\nto = '/opt'":  "correct from",
		"[[files]]\nfrom = 'tools/b'\nto = '/'":    "full path",
	} {
		_, err := buildRecipe(t, images.NewStore(dir), text)
		expectRefusal(t, err, want)
	}
	expectEmpty(t, dir)
}

// fakeMmdebstrap stands a script in for the real one, which builds the image
// that package container's tests run.
func fakeMmdebstrap(t *testing.T, script string) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for mmdebstrap is a shell script")
	}
	bin := t.TempDir()
	must(0, os.WriteFile(filepath.Join(bin, "mmdebstrap"), []byte("#!/bin/sh\n"+script), 0o755))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
}

func TestAnInterruptReachesTheInstallersWorkers(t *testing.T) {
	// Like the real one, it only waits for its worker, and then tidies up.
	tidied, dir := filepath.Join(t.TempDir(), "tidied"), t.TempDir()
	t.Setenv("TIDIED", tidied)
	fakeMmdebstrap(t, `trap : TERM; sh -c 'echo "I: working..." >&2; exec sleep 300' || touch "$TIDIED"`)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := images.NewStore(dir).Build(ctx, images.Recipe{Name: "x", Debian: &images.Debian{Suite: "sid", Sources: []string{"unused"}}}, func(string) { cancel() })
	if _, untidy := os.Stat(tidied); !errors.Is(err, context.Canceled) || untidy != nil {
		t.Errorf("got %v, %v", err, untidy)
	}
	expectEmpty(t, dir)
}

func TestAFailedInstallSaysWhy(t *testing.T) {
	fakeMmdebstrap(t, "echo half; echo 'E: Unable to locate package absent' >&2; exit 25")
	dir := t.TempDir()
	if _, err := buildRecipe(t, images.NewStore(dir), "debian = {suite = 'sid', sources = ['unused']}"); err == nil || !strings.Contains(err.Error(), "locate package absent") {
		t.Errorf("got %v", err)
	}
	expectEmpty(t, dir)
}
