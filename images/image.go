// Package images builds, imports, exports and identifies the OCI images that
// sandboxes run, with no daemon. A [Store] keeps them by name and by digest.
package images

import (
	"context"
	"fmt"
	"io"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
)

// The systems that an image can be for.
const (
	// Linux images are the root file systems of containers.
	Linux = "linux"
	// WASI images add files and WASI programs to the wasm sandbox.
	WASI = "wasip1"
)

// An Image is an image in a [Store].
type Image struct {
	Name string `json:"name"`
	// Digest is that of the manifest, "sha256:" and 64 digits. Export and
	// Import keep it.
	Digest string `json:"digest"`
	// OS is [Linux] or [WASI].
	OS           string `json:"os"`
	Architecture string `json:"architecture"`
	// Size is the number of bytes that the image takes, compressed.
	Size int64 `json:"size"`

	dir     string // an OCI layout that holds this image alone
	content v1.Image
}

// load reads the image in the OCI layout at dir.
func load(dir, name string) (*Image, error) {
	index, err := layout.Path(dir).ImageIndex()
	if err != nil {
		return nil, err
	}
	listed, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	if len(listed.Manifests) != 1 {
		return nil, fmt.Errorf("its index lists %d images", len(listed.Manifests))
	}
	digest := listed.Manifests[0].Digest
	content, err := index.Image(digest)
	if err != nil {
		return nil, err
	}
	if err := checkMetadata(content, digest); err != nil {
		return nil, err
	}
	manifest, err := content.Manifest()
	if err != nil {
		return nil, err
	}
	config, err := content.ConfigFile()
	if err != nil {
		return nil, err
	}
	size := manifest.Config.Size
	for _, layer := range manifest.Layers {
		size += layer.Size
	}
	return &Image{
		Name: name, Digest: digest.String(), OS: config.OS, Architecture: config.Architecture,
		Size: size, dir: dir, content: content,
	}, nil
}

// eachLayer passes every layer's tar stream to use, lowest first, and fails
// if one turns out not to be what the image's digest promises.
func (img *Image) eachLayer(ctx context.Context, use func(io.Reader) error) error {
	manifest, err := img.content.Manifest()
	if err != nil {
		return err
	}
	config, err := img.content.ConfigFile()
	if err != nil {
		return err
	}
	if len(config.RootFS.DiffIDs) != len(manifest.Layers) {
		return fmt.Errorf("it has %d layers and its configuration lists %d", len(manifest.Layers), len(config.RootFS.DiffIDs))
	}
	for i, layer := range manifest.Layers {
		if err := readLayer(ctx, img.blobPath(layer.Digest), layer.Digest, config.RootFS.DiffIDs[i], use); err != nil {
			return fmt.Errorf("layer %d: %w", i+1, err)
		}
	}
	return nil
}

func (img *Image) blobPath(digest v1.Hash) string {
	return filepath.Join(img.dir, "blobs", digest.Algorithm, digest.Hex)
}
