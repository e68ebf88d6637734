package images

import (
	"archive/tar"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Export writes the image as an OCI archive, which [Store.Import] reads back
// with the same name and digest. Its layers are compressed already.
func (img *Image) Export(ctx context.Context, w io.Writer) error {
	if err := img.export(ctx, tar.NewWriter(w)); err != nil {
		return fmt.Errorf("exporting image %s: %w", img.Name, err)
	}
	return nil
}

func (img *Image) export(ctx context.Context, archive *tar.Writer) error {
	// Damage is better found on this side of an air gap.
	if err := img.eachLayer(ctx, checkPaths); err != nil {
		return err
	}
	entry, err := partial.Descriptor(img.content)
	if err != nil {
		return err
	}
	entry.Annotations = map[string]string{refAnnotation: img.Name}
	entry.Platform = &v1.Platform{OS: img.OS, Architecture: img.Architecture}
	index, err := json.Marshal(v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex, Manifests: []v1.Descriptor{*entry}})
	if err != nil {
		return err
	}
	for _, file := range [][2]string{{"oci-layout", `{"imageLayoutVersion":"1.0.0"}`}, {"index.json", string(index)}} {
		if err := archive.WriteHeader(&tar.Header{Name: file[0], Mode: 0o644, Size: int64(len(file[1])), ModTime: time.Unix(0, 0)}); err != nil {
			return err
		}
		if _, err := io.WriteString(archive, file[1]); err != nil {
			return err
		}
	}
	blobs, err := os.ReadDir(img.blobPath(v1.Hash{Algorithm: "sha256"}))
	if err != nil {
		return err
	}
	for _, blob := range blobs {
		info, err := blob.Info()
		if err != nil {
			return err
		}
		file := img.blobPath(v1.Hash{Algorithm: "sha256", Hex: blob.Name()})
		if err := packFile(ctx, archive, file, info, "/blobs/sha256/"+blob.Name()); err != nil {
			return err
		}
	}
	return archive.Close()
}
