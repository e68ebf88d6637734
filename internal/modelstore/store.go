// Package modelstore reads and writes the folder in which Ollama keeps models.
// Its API can neither export a model nor install one with the same digest.
package modelstore

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ollama/ollama/types/model"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// Ollama's library has had two host names.
const oldHost, newHost = "registry.ollama.ai", "ollama.com"

// A Store is a store's files, by their slash-separated paths in it.
type Store interface {
	Has(file string) bool
	// ReadFile is for small files, and Copy for any.
	ReadFile(file string) ([]byte, error)
	Copy(w io.Writer, file string) error
}

// A Folder is a store on disk.
type Folder string

func (f Folder) path(file string) string { return filepath.Join(string(f), file) }

// Has implements [Store]. A file that cannot be looked at may be there.
func (f Folder) Has(file string) bool {
	_, err := os.Stat(f.path(file))
	return !errors.Is(err, fs.ErrNotExist)
}

// ReadFile implements [Store].
func (f Folder) ReadFile(file string) ([]byte, error) { return os.ReadFile(f.path(file)) }

// Copy implements [Store].
func (f Folder) Copy(w io.Writer, file string) error {
	from, err := os.Open(f.path(file))
	if err != nil {
		return err
	}
	defer from.Close()
	_, err = io.Copy(w, from)
	return err
}

// Usual returns the folders that an Ollama on this machine may be using.
func Usual() (folders []Folder) {
	if dir := os.Getenv("OLLAMA_MODELS"); dir != "" {
		return []Folder{Folder(dir)}
	}
	if home, err := os.UserHomeDir(); err == nil {
		folders = append(folders, Folder(filepath.Join(home, ".ollama", "models")))
	}
	for _, service := range []Folder{"/usr/share/ollama/.ollama/models", "/var/lib/ollama/.ollama/models", "/var/lib/ollama"} {
		if service.Has("blobs") {
			folders = append(folders, service)
		}
	}
	return folders
}

// A Model is one in a store.
type Model struct {
	// Name is as Ollama lists it, and Digest is that of Manifest.
	Name, Digest string
	Manifest     []byte
	// Blobs are the paths of the files that it needs.
	Blobs []string

	store Store
	// children are the digests of the builds, one for each runner, in a list.
	children []string
}

// SameName reports whether two names are spellings of one.
func SameName(a, b string) bool { return model.ParseName(a).EqualFold(model.ParseName(b)) }

// manifestPaths returns where a manifest may be, in the order that Ollama looks.
// The first is the layout of 0.40, and the second one that every version reads.
func manifestPaths(name model.Name) []string {
	in := func(tree, host string) string { return path.Join(tree, host, name.Namespace, name.Model, name.Tag) }
	if strings.EqualFold(name.Host, oldHost) || strings.EqualFold(name.Host, newHost) {
		return []string{in("manifests-v2", newHost), in("manifests", oldHost), in("manifests", newHost)}
	}
	return []string{in("manifests-v2", strings.ReplaceAll(name.Host, ":", "%3A")), in("manifests", name.Host)}
}

// ErrNoModel means that a store has no model of that name.
var ErrNoModel = errors.New("it has no such model")

// Find reads a model's manifest, and checks that its blobs are there.
func Find(store Store, name string) (*Model, error) {
	parsed := model.ParseName(name)
	if !parsed.IsValid() {
		return nil, userinput.Errorf("%q is not a model name; write NAME or NAME:TAG", name)
	}
	paths := manifestPaths(parsed)
	i := slices.IndexFunc(paths, store.Has)
	if i < 0 {
		return nil, ErrNoModel
	}
	data, err := store.ReadFile(paths[i])
	if err != nil {
		return nil, err
	}
	m := &Model{Name: parsed.DisplayShortest(), Digest: fmt.Sprintf("%x", sha256.Sum256(data)), Manifest: data, store: store}
	var top manifest
	if err := json.Unmarshal(data, &top); err != nil {
		return nil, fmt.Errorf("its manifest is damaged (%w)", err)
	}
	if err := m.addBuilds(top); err != nil {
		return nil, err
	}
	slices.Sort(m.Blobs)
	m.Blobs = slices.Compact(m.Blobs)
	return m, nil
}

// A manifest names a model's blobs, or lists other manifests, whole or by digest.
type manifest struct {
	Digest    string
	Config    layer
	Layers    []layer
	Manifests []manifest
}

type layer struct{ Digest string }

func (m *Model) addBuilds(top manifest) error {
	if top.Manifests == nil {
		return m.addLayers(top)
	}
	for _, child := range top.Manifests {
		if child.Digest != "" {
			file, err := blobPath(child.Digest)
			if err != nil {
				return err
			} else if !m.store.Has(file) {
				continue // only the builds for this machine's runners are pulled
			}
			m.Blobs, m.children = append(m.Blobs, file), append(m.children, blobDigest(file))
			data, err := m.store.ReadFile(file)
			if err := cmp.Or(err, json.Unmarshal(data, &child)); err != nil {
				return fmt.Errorf("reading %s: %w", file, err)
			}
		}
		if err := m.addLayers(child); err != nil {
			return err
		}
	}
	if m.Blobs == nil {
		return errors.New("none of its builds is there")
	}
	return nil
}

func (m *Model) addLayers(build manifest) error {
	if len(build.Layers) == 0 {
		return errors.New("it has no weights, so it is a cloud or remote model")
	}
	for _, layer := range append(build.Layers, build.Config) {
		file, err := blobPath(layer.Digest)
		if err != nil {
			return err
		} else if !m.store.Has(file) {
			return fmt.Errorf("its %s is missing", file)
		}
		m.Blobs = append(m.Blobs, file)
	}
	return nil
}

const blobPrefix = "blobs/sha256-"

var digestPattern = regexp.MustCompile(`^sha256[:-]([0-9a-f]{64})$`)

func blobPath(digest string) (string, error) {
	if match := digestPattern.FindStringSubmatch(digest); match != nil {
		return blobPrefix + match[1], nil
	}
	return "", fmt.Errorf("its manifest names %q, which is not a digest", digest)
}

func blobDigest(file string) string { return strings.TrimPrefix(file, blobPrefix) }

// Is reports whether a server may give the model that digest.
func (m *Model) Is(digest string) bool {
	return digest == m.Digest || slices.Contains(m.children, digest)
}

// ManifestPath is where a store that any Ollama can read has the manifest.
func (m *Model) ManifestPath() string { return manifestPaths(model.ParseName(m.Name))[1] }

// CopyBlob writes one of Blobs to w, and fails afterwards if it was damaged.
func (m *Model) CopyBlob(w io.Writer, file string) error { return copyChecked(w, m.store, file) }

func copyChecked(w io.Writer, store Store, file string) error {
	hash := sha256.New()
	if err := store.Copy(io.MultiWriter(w, hash), file); err != nil {
		return err
	} else if fmt.Sprintf("%x", hash.Sum(nil)) != blobDigest(file) {
		return fmt.Errorf("%s does not match its digest; install the model again from its source", file)
	}
	return nil
}
