package images

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

var errDigest = errors.New("content does not match its digest")

// checkMetadata checks an image's manifest and configuration against digest.
func checkMetadata(content v1.Image, digest v1.Hash) error {
	raw, err := content.RawManifest()
	if err != nil {
		return err
	}
	if hexDigest(raw) != digest.Hex {
		return fmt.Errorf("manifest: %w", errDigest)
	}
	manifest, err := content.Manifest()
	if err != nil {
		return err
	}
	if raw, err = content.RawConfigFile(); err != nil {
		return err
	}
	if hexDigest(raw) != manifest.Config.Digest.Hex {
		return fmt.Errorf("configuration: %w", errDigest)
	}
	return nil
}

func hexDigest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// readLayer passes the tar stream in a blob to use, and then checks the
// digests of the blob and of the stream.
func readLayer(ctx context.Context, blob string, digest, diffID v1.Hash, use func(io.Reader) error) error {
	file, err := os.Open(blob)
	if err != nil {
		return err
	}
	defer file.Close()
	packedSum, plainSum := sha256.New(), sha256.New()
	plain, err := decompress(io.TeeReader(contextReader{ctx, file}, packedSum))
	if err != nil {
		return err
	}
	defer plain.Close()
	stream := io.TeeReader(plain, plainSum)
	if err := use(stream); err != nil {
		return err
	}
	if _, err := io.Copy(io.Discard, stream); err != nil {
		return err
	}
	if hex.EncodeToString(packedSum.Sum(nil)) != digest.Hex || hex.EncodeToString(plainSum.Sum(nil)) != diffID.Hex {
		return errDigest
	}
	return nil
}

// checkPaths refuses a layer that names anything outside its root. Symbolic
// links may point anywhere, since they are only ever followed within the root.
func checkPaths(layer io.Reader) error {
	for header, err := range entries(tar.NewReader(layer)) {
		if err != nil {
			return err
		}
		if escapes(header.Name) || header.Typeflag == tar.TypeLink && escapes(header.Linkname) {
			return fmt.Errorf("%q leads out of the image", header.Name)
		}
	}
	return nil
}

// escapes reports whether a path in an archive climbs above the archive's root.
func escapes(name string) bool {
	name = path.Clean(strings.TrimLeft(name, "/"))
	return name == ".." || strings.HasPrefix(name, "../")
}

// entries yields an archive's headers, and ends after the first error.
func entries(archive *tar.Reader) iter.Seq2[*tar.Header, error] {
	return func(yield func(*tar.Header, error) bool) {
		for {
			header, err := archive.Next()
			if errors.Is(err, io.EOF) || !yield(header, err) || err != nil {
				return
			}
		}
	}
}

// decompress undoes gzip, zstd, xz or bzip2, and passes anything else through.
func decompress(r io.Reader) (io.ReadCloser, error) {
	buffered := bufio.NewReaderSize(r, 1<<16)
	magic, _ := buffered.Peek(10) // the next read meets the same error
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		return gzip.NewReader(buffered)
	case bytes.HasPrefix(magic, []byte("\x28\xb5\x2f\xfd")):
		decoder, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	case bytes.HasPrefix(magic, []byte("\xfd7zXZ\x00")):
		decoder, err := xz.NewReader(buffered)
		return io.NopCloser(decoder), err
	case bytes.HasPrefix(magic, []byte("BZh")) && bytes.HasSuffix(magic, []byte("1AY&SY")):
		return io.NopCloser(bzip2.NewReader(buffered)), nil
	}
	return io.NopCloser(buffered), nil
}

// A contextReader makes a long copy end with its context.
type contextReader struct {
	ctx context.Context
	io.Reader
}

func (r contextReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}
