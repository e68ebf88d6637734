package images_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/mirrorbox-eval/mirrorbox/images"
)

// dockerSave returns the entries of an archive as Docker before 25 wrote it,
// where a repeated layer is a link.
func dockerSave(tag string, layers ...[]byte) []string {
	config := must(imageOf(layers...).RawConfigFile())
	saved := tarball.Descriptor{Config: fmt.Sprintf("%x.json", sha256.Sum256(config))}
	if tag != "" {
		saved.RepoTags = []string{tag}
	}
	entries := []string{saved.Config + "=" + string(config)}
	for i, layer := range layers {
		file := fmt.Sprintf("%d/layer.tar", i)
		if saved.Layers = append(saved.Layers, file); i > 0 && bytes.Equal(layer, layers[0]) {
			entries = append(entries, file+"->../0/layer.tar")
		} else {
			entries = append(entries, file+"="+string(layer))
		}
	}
	return append(entries, "manifest.json="+string(must(json.Marshal(tarball.Manifest{saved}))))
}

func compressed(data []byte, open func(io.Writer) io.WriteCloser) []byte {
	var out bytes.Buffer
	w := open(&out)
	must(w.Write(data))
	must(0, w.Close())
	return out.Bytes()
}

func gzipWriter(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) }

func TestExportCrossesToAnotherStore(t *testing.T) {
	built := build(t, images.NewStore(t.TempDir()), "lab/tools:1", "text")
	archive := export(t, built)
	for format, data := range map[string][]byte{
		"plain": archive,
		"gzip":  compressed(archive, gzipWriter),
		"zstd":  compressed(archive, func(w io.Writer) io.WriteCloser { return must(zstd.NewWriter(w)) }),
		"xz":    compressed(archive, func(w io.Writer) io.WriteCloser { return must(xz.NewWriter(w)) }),
	} {
		store := images.NewStore(t.TempDir())
		must(store.Import(t.Context(), bytes.NewReader(data), ""))
		got := must(store.Get("lab/tools:1"))
		if got.Digest != built.Digest || listing(t, got) != "opt/ opt/file=text" || !bytes.Equal(export(t, got), archive) {
			t.Errorf("%s: imported %+v, exported %+v", format, got, built)
		}
	}
}

func TestDockerArchiveIsFlattened(t *testing.T) {
	repeated := tarOf("same=1")
	archive := tarOf(dockerSave("example.test/app:2",
		repeated,
		tarOf("./a/", "./a/old=1", "b/old=1", "c/old=1", "d=file", "e=old", "kept=1"),
		tarOf("a/new=2", "a/.wh..wh..opq=", ".wh.b=", "c=file", "d/in=2", "e=new", "hard=>kept", "soft->/kept"),
		repeated)...)
	imported := must(images.NewStore(t.TempDir()).Import(t.Context(), bytes.NewReader(archive), ""))
	want := "a/ a/new=2 c=file d/ d/in=2 e=new hard=1 kept=1 same=1 soft->/kept"
	if got := listing(t, imported[0]); got != want || imported[0].Name != "example.test/app:2" {
		t.Errorf("%s has %s\nwant %s", imported[0].Name, got, want)
	}
}

func TestImportChoosesThisMachinesImage(t *testing.T) {
	var index v1.ImageIndex = empty.Index
	for _, arch := range []string{"other", runtime.GOARCH} {
		index = mutate.AppendManifests(index, mutate.IndexAddendum{
			Add: imageOf(tarOf("arch=" + arch)), Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: arch}},
		})
	}
	dir := t.TempDir()
	must(0, must(layout.Write(dir, empty.Index)).AppendIndex(index))
	entries := []string{"index.json=" + string(must(os.ReadFile(dir+"/index.json")))}
	for _, blob := range must(os.ReadDir(dir + "/blobs/sha256")) {
		entries = append(entries, "blobs/sha256/"+blob.Name()+"="+string(must(os.ReadFile(dir+"/blobs/sha256/"+blob.Name()))))
	}
	store := images.NewStore(t.TempDir())
	_, err := store.Import(t.Context(), bytes.NewReader(tarOf(entries...)), "")
	expectRefusal(t, err, "--name")
	if got := listing(t, must(store.Import(t.Context(), bytes.NewReader(tarOf(entries...)), "named"))[0]); got != "arch="+runtime.GOARCH {
		t.Errorf("imported %s", got)
	}
}

func TestSeveralImagesArriveTogetherOrNotAtAll(t *testing.T) {
	pair := func(second []byte) io.Reader {
		var out bytes.Buffer
		must(0, tarball.MultiWrite(map[name.Tag]v1.Image{
			must(name.NewTag("one:1")): imageOf(tarOf("f=1")),
			must(name.NewTag("two:1")): imageOf(second),
		}, &out))
		return &out
	}
	dir := t.TempDir()
	store := images.NewStore(dir)
	_, err := store.Import(t.Context(), pair(tarOf("../f=2")), "")
	expectRefusal(t, err, "leads out")
	_, err = store.Import(t.Context(), pair(tarOf("f=2")), "one-name")
	expectRefusal(t, err, "2 images")
	expectEmpty(t, dir)
	if must(store.Import(t.Context(), pair(tarOf("f=2")), "")); len(must(store.List())) != 2 {
		t.Error("want both images")
	}
}

func TestBadArchivesAreRefusedWhole(t *testing.T) {
	good := export(t, build(t, images.NewStore(t.TempDir()), "good", "text"))
	entries := untar(good)
	saved := tarOf(dockerSave("a:1", tarOf("file=content"))...)
	zipped := compressed(good, gzipWriter)
	zipped[len(zipped)-6] ^= 1
	cases := map[string][]byte{
		"empty":                    nil,
		"text":                     []byte("this is not an archive"),
		"another tar":              tarOf("file=text"),
		"cut short":                good[:len(good)/2],
		"wrong checksum":           zipped,
		"no images":                tarOf(`index.json={"manifests":[]}`),
		"null manifest":            tarOf(`manifest.json=null`),
		"climbing path":            tarOf(append(entries, "../outside=x")...),
		"absolute path":            tarOf(append(entries, "/outside=x")...),
		"climbing link":            tarOf(append(entries, "blobs/link->../../outside")...),
		"absolute link":            tarOf(append(entries, "link->/outside")...),
		"climbing path in a layer": tarOf(dockerSave("a:1", tarOf("a/../../outside=x"))...),
		"climbing link in a layer": tarOf(dockerSave("a:1", tarOf("link=>../outside"))...),
		"layer that is no tar":     tarOf(dockerSave("a:1", []byte("nonsense"))...),
		"changed layer":            bytes.Replace(saved, []byte("content"), []byte("CONTENT"), 1),
		"changed configuration":    bytes.Replace(saved, []byte(`"created":"0001`), []byte(`"created":"0002`), 1),
	}
	for i, entry := range entries {
		if strings.HasPrefix(entry, "blobs/") {
			cases[fmt.Sprint("missing blob ", i)] = tarOf(slices.Delete(slices.Clone(entries), i, i+1)...)
			cases[fmt.Sprint("longer blob ", i)] = tarOf(slices.Replace(slices.Clone(entries), i, i+1, entry+" ")...)
		}
	}
	for name, archive := range cases {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			_, err := images.NewStore(dir).Import(t.Context(), bytes.NewReader(archive), "")
			expectRefusal(t, err, "nothing was imported")
			expectEmpty(t, dir)
		})
	}
}
