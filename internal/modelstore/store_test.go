package modelstore

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
)

func sum(data string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(data))) }

const (
	oldPath = "manifests/registry.ollama.ai/library/tiny/latest"
	newPath = "manifests-v2/ollama.com/library/tiny/latest"
)

var (
	build = fmt.Sprintf(`{"config":{"digest":"sha256:%s"},"layers":[{"digest":"sha256:%s"}]}`, sum("config"), sum("weights"))
	list  = fmt.Sprintf(`{"manifests":[{"digest":"sha256:%s"},{"digest":"sha256:%s"}]}`, sum("not pulled"), sum(build))
)

func storeWith(t *testing.T, files map[string]string) Folder {
	for _, blob := range []string{"config", "weights", build} {
		files[blobPrefix+sum(blob)] = blob
	}
	return Folder(testkit.Tree(t, files))
}

func TestAModelKeepsItsDigestFromEitherLayout(t *testing.T) {
	linked := storeWith(t, map[string]string{newPath: "", oldPath: "hidden by the newer layout"})
	if err := errors.Join(os.Remove(linked.path(newPath)), os.Symlink("../../../../"+blobPrefix+sum(build), linked.path(newPath))); err != nil {
		t.Fatal(err)
	}
	for from, manifest := range map[Folder]string{storeWith(t, map[string]string{oldPath: build}): build, linked: build, storeWith(t, map[string]string{newPath: list}): list} {
		model, err := Find(from, "tiny")
		if err != nil {
			t.Fatal(err)
		}
		to := Folder(testkit.Tree(t, map[string]string{newPath: "an older model", blobPrefix + sum("weights"): "rotten!"}))
		if err := to.Install(t.Context(), model); err != nil {
			t.Fatal(err)
		}
		installed, err := Find(to, "tiny:latest")
		weights, _ := to.ReadFile(blobPrefix + sum("weights"))
		if err != nil || installed.Digest != sum(manifest) || !installed.Is(sum(build)) || installed.Is(sum("other")) || string(weights) != "weights" {
			t.Errorf("%+v, with %q: %v", installed, weights, err)
		}
	}
}

func TestADamagedModelIsNotInstalled(t *testing.T) {
	from, to := storeWith(t, map[string]string{oldPath: build}), Folder(t.TempDir())
	model, err := Find(from, "tiny")
	if err := errors.Join(err, os.WriteFile(from.path(blobPrefix+sum("weights")), []byte("rotten!"), 0o644)); err != nil {
		t.Fatal(err)
	}
	if err := to.Install(t.Context(), model); err == nil || to.Has(oldPath) || to.Has(blobPrefix+sum("weights")) {
		t.Errorf("installed it: %v", err)
	}
	for want, manifest := range map[string]string{
		"is damaged":      "{",
		"is missing":      strings.Replace(build, sum("weights"), sum("absent"), 1),
		"is not a digest": strings.Replace(build, sum("weights"), "../../outside", 1),
		"cloud or remote": `{"layers":[]}`,
	} {
		if _, err := Find(storeWith(t, map[string]string{oldPath: manifest}), "tiny"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
