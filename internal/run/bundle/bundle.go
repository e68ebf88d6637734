// Package bundle writes and checks the one file that carries a run to a
// reviewer, or what a run needs across an air gap. It is a zip archive whose
// top is a run folder, and docs/bundles.md gives its format.
package bundle

import (
	"archive/zip"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/mirrorbox-eval/mirrorbox/scoring"
)

// Format is the version of the format that Write writes.
const Format = 1

// The members that are not a run folder's.
const (
	ManifestFile = "bundle.json"
	GuestFile    = "guest.wasm.zst"
	// ModelsDir is laid out as Ollama's store.
	ModelsDir = "models"
	ImagesDir = "images"
	sumsFile  = "SHA256SUMS"
	guideFile = "README.md"
)

// A Manifest is bundle.json: what the bundle carries.
type Manifest struct {
	Format int `json:"format"`
	// Mirrorbox is the version that wrote the bundle.
	Mirrorbox string `json:"mirrorbox"`
	// Run is false of a kit.
	Run bool `json:"run"`
	// Tasks are ids. Their sources may define further variants.
	Tasks []string `json:"tasks,omitempty"`
	// Guest is the digest of the module in GuestFile, if there is one.
	Guest  string  `json:"guest,omitempty"`
	Binary *Binary `json:"binary,omitempty"`
	Images []Image `json:"images,omitempty"`
	Models []Model `json:"models,omitempty"`
}

// A Binary is mirrorbox itself.
type Binary struct {
	File     string `json:"file"`
	Platform string `json:"platform"`
}

// An Image is an OCI archive.
type Image struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	File   string `json:"file"`
}

// A Model is one in ModelsDir, with the digest that Ollama gives it.
type Model struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
}

// Is reports whether path is meant as a bundle, sound or not, zipped or not.
func Is(path string) bool {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return IsUnzipped(path)
	} else if err != nil || !info.Mode().IsRegular() {
		return false
	}
	var magic [4]byte
	if file, err := os.Open(path); err == nil {
		_, _ = io.ReadFull(file, magic[:]) // a shorter file does not match
		_ = file.Close()
	}
	return string(magic[:]) == "PK\x03\x04" || strings.EqualFold(filepath.Ext(path), ".zip")
}

// IsZipped is stricter than [Is]: it tells a bundle from any other zip file.
func IsZipped(path string) bool {
	archive, _ := zip.OpenReader(path) // an unsafe name is an error, and leaves it open
	if archive == nil {
		return false
	}
	defer archive.Close()
	has := func(name string) bool {
		return slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == name })
	}
	return has(ManifestFile) && has(sumsFile)
}

// IsUnzipped reports whether dir is a bundle that has been unzipped.
func IsUnzipped(dir string) bool {
	has := func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	}
	// A folder of tasks may have a bundle.json of its own.
	return has(ManifestFile) && (has(sumsFile) || has(scoring.ManifestFile))
}

// safeName reports whether a name stays inside the bundle on every system, and
// needs no escaping in sumsFile.
func safeName(name string) bool {
	_, err := filepath.Localize(name)
	drive := len(name) > 1 && name[1] == ':'
	return err == nil && fs.ValidPath(name) && name != "." && !drive &&
		!strings.ContainsFunc(name, func(r rune) bool { return r == '\\' || unicode.IsControl(r) })
}

// mostUnpacked bounds what an archive of a size may unpack to.
func mostUnpacked(archive int64) uint64 { return 1<<30 + 200*uint64(archive) }

// A tally counts the bytes written to it, and fails once its context has ended.
type tally struct {
	ctx    context.Context
	bytes  int64
	report func(done int64)
}

func (t *tally) Write(p []byte) (int, error) {
	if t.bytes += int64(len(p)); t.report != nil {
		t.report(t.bytes)
	}
	return len(p), t.ctx.Err()
}
