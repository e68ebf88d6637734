package images_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/mirrorbox-eval/mirrorbox/images"
	"github.com/mirrorbox-eval/mirrorbox/internal/testkit"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// tarOf packs entries: "dir/", "file=content", "symlink->target" or "hardlink=>target".
func tarOf(entries ...string) []byte {
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for _, entry := range entries {
		name, content, isFile := strings.Cut(entry, "=")
		header := &tar.Header{Name: name, Mode: 0o755, Typeflag: tar.TypeDir}
		if target, ok := strings.CutPrefix(content, ">"); ok {
			header.Typeflag, header.Linkname, content = tar.TypeLink, target, ""
		} else if isFile {
			header.Typeflag, header.Size = tar.TypeReg, int64(len(content))
		} else if name, target, ok := strings.Cut(entry, "->"); ok {
			header.Typeflag, header.Name, header.Linkname = tar.TypeSymlink, name, target
		}
		must(0, archive.WriteHeader(header))
		must(io.WriteString(archive, content))
	}
	must(0, archive.Close())
	return out.Bytes()
}

// untar returns an archive's files as entries for tarOf.
func untar(data []byte) (entries []string) {
	for archive := tar.NewReader(bytes.NewReader(data)); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return entries
		}
		entries = append(entries, must(header, err).Name+"="+string(must(io.ReadAll(archive))))
	}
}

// imageOf returns an image for this machine with uncompressed layers.
func imageOf(layers ...[]byte) v1.Image {
	img := must(mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: runtime.GOARCH}))
	for _, layer := range layers {
		img = must(mutate.AppendLayers(img, static.NewLayer(layer, types.DockerUncompressedLayer)))
	}
	return img
}

// listing returns an image's files in the notation of tarOf.
func listing(t *testing.T, img *images.Image) string {
	t.Helper()
	var entries []string
	for _, file := range must(img.Files(t.Context())) {
		separator := map[fs.FileMode]string{0: "=", fs.ModeDir: "/", fs.ModeSymlink: "->"}[file.Mode.Type()]
		entries = append(entries, file.Path[1:]+separator+string(file.Data))
	}
	return strings.Join(entries, " ")
}

// build stores an image with one file, /opt/file.
func build(t *testing.T, store *images.Store, name, content string) *images.Image {
	t.Helper()
	from := testkit.Tree(t, map[string]string{"file": content})
	return must(store.Build(t.Context(), images.Recipe{Name: name, Files: []images.Copy{{From: from, To: "/opt"}}}, nil))
}

func export(t *testing.T, img *images.Image) []byte {
	t.Helper()
	var out bytes.Buffer
	must(0, img.Export(t.Context(), &out))
	return out.Bytes()
}

func expectRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if !userinput.Is(err) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v, want one line with %q", err, want)
	}
}

// expectEmpty checks that no image, and no part of one, is in the store at dir.
func expectEmpty(t *testing.T, dir string) {
	t.Helper()
	if left := must(filepath.Glob(filepath.Join(dir, "*", "*"))); len(left) > 0 || len(must(images.NewStore(dir).List())) > 0 {
		t.Errorf("the store is not empty: %v", left)
	}
}
