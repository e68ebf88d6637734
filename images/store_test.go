package images_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/images"
)

func TestNamesAndDigests(t *testing.T) {
	dir := t.TempDir()
	store := images.NewStore(dir)
	_, err := store.Get(images.Default)
	expectRefusal(t, err, "mirrorbox images build")

	first, twin := build(t, store, "first", "same"), build(t, store, "twin", "same")
	if first.Digest != twin.Digest {
		t.Errorf("the same files gave %s and %s", first.Digest, twin.Digest)
	}
	for _, ref := range []string{"first", first.Digest, first.Digest[7:19]} {
		if got := must(store.Get(ref)); got.Name != "first" {
			t.Errorf("%s found %s", ref, got.Name)
		}
	}
	if _, err = store.Get("frist"); !errors.Is(err, images.ErrNotFound) {
		t.Errorf("got %v", err)
	}
	expectRefusal(t, err, `did you mean "first"?`)

	must(0, store.Remove(t.Context(), "first"))
	if got := listing(t, must(store.Get("twin"))); got != "opt/ opt/file=same" {
		t.Errorf("the other name has %s", got)
	}
	expectRefusal(t, store.Remove(t.Context(), "first"), "no image")
	must(0, store.Remove(t.Context(), build(t, store, "twin", "replaced").Digest))
	expectEmpty(t, dir)
}

func TestHomeOverridesTheUsersFolder(t *testing.T) {
	home := t.TempDir()
	t.Setenv("MIRRORBOX_HOME", home)
	build(t, must(images.UserStore()), "here", "")
	must(images.NewStore(filepath.Join(home, "images")).Get("here"))
}

func TestConcurrentBuildsAllArrive(t *testing.T) {
	dir := t.TempDir()
	var builds sync.WaitGroup
	for i := range 6 {
		builds.Go(func() { build(t, images.NewStore(dir), fmt.Sprint("image", i), fmt.Sprint(i)) })
	}
	builds.Wait()
	if list := must(images.NewStore(dir).List()); len(list) != 6 {
		t.Errorf("%d of 6 images arrived", len(list))
	}
}

func TestUnpackedFilesAreMadeOnceAndOutlastRemoval(t *testing.T) {
	dir := t.TempDir()
	store := images.NewStore(dir)
	img := build(t, store, "used", "text")
	failure := errors.New("disk trouble")
	if _, _, err := img.Unpack(t.Context(), func(dir string, _ io.Reader) error {
		return errors.Join(os.WriteFile(filepath.Join(dir, "half"), nil, 0o644), failure)
	}); !errors.Is(err, failure) {
		t.Fatalf("got %v", err)
	}
	unpacked, inUse, err := img.Unpack(t.Context(), func(dir string, _ io.Reader) error {
		return os.WriteFile(filepath.Join(dir, "whole"), nil, 0o644)
	})
	must(0, err)
	_, again, err := img.Unpack(t.Context(), func(string, io.Reader) error { return failure })
	must(0, errors.Join(err, again.Close(), store.Remove(t.Context(), "used")))
	if files := must(os.ReadDir(unpacked)); len(files) != 1 || files[0].Name() != "whole" {
		t.Errorf("unpacked %v", files)
	}
	must(0, inUse.Close())
	must(0, store.Remove(t.Context(), build(t, store, "other", "").Name))
	expectEmpty(t, dir)
}

func TestDamageInTheStoreIsFoundAndMendedByImport(t *testing.T) {
	dir := t.TempDir()
	store := images.NewStore(dir)
	archive := export(t, build(t, store, "image", "text"))
	for _, blob := range must(filepath.Glob(filepath.Join(dir, "sha256", "*", "blobs", "sha256", "*"))) {
		must(0, os.WriteFile(blob, []byte("{}"), 0o644))
		img, err := store.Get("image")
		if err == nil {
			err = img.Export(t.Context(), io.Discard)
		}
		if err == nil {
			t.Errorf("damage to %s went unnoticed", blob)
		}
		export(t, must(store.Import(t.Context(), bytes.NewReader(archive), ""))[0])
	}
}
