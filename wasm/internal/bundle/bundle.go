// Package bundle is the format of guest.wasm.zst: the metered module as zstd,
// after a frame that zstd skips and that describes it.
package bundle

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/klauspost/compress/zstd"

	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/abi"
)

const skippableFrame = "\x50\x2a\x4d\x18"

// A Manifest is what can be known of the guest without unpacking it.
type Manifest struct {
	// Digest is that of the uncompressed module.
	Digest    string
	GoVersion string
	Programs  []string
}

// Digest identifies a module.
func Digest(module []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(module)) }

// Pack returns the bundle of a module.
func Pack(module []byte, manifest Manifest) ([]byte, error) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer encoder.Close()
	fields := abi.Pack(append([]string{manifest.Digest, manifest.GoVersion}, manifest.Programs...)...)
	head := binary.LittleEndian.AppendUint32([]byte(skippableFrame), uint32(len(fields)))
	return encoder.EncodeAll(module, append(head, fields...)), nil
}

// Describe returns the manifest of a bundle that Pack made.
func Describe(bundle []byte) (Manifest, error) {
	rest, ok := bytes.CutPrefix(bundle, []byte(skippableFrame))
	if !ok || len(rest) < 4 || int64(binary.LittleEndian.Uint32(rest)) > int64(len(rest)-4) {
		return Manifest{}, errors.New("the guest has no manifest: run scripts/build-guest.sh")
	}
	fields := abi.Unpack(rest[4:][:binary.LittleEndian.Uint32(rest)])
	return Manifest{fields[0], fields[1], fields[2:]}, nil
}

// Unpack returns the module in a bundle.
func Unpack(bundle []byte) ([]byte, error) {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	return decoder.DecodeAll(bundle, nil)
}
