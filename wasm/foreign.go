package wasm

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/klauspost/compress/zstd"

	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/bundle"
)

// Guest returns the shell that is built in, in the form that [Options] takes.
func Guest() []byte { return bytes.Clone(guestBundle) }

// GuestDigest returns the digest of a shell that [Guest] returned in this or
// another release. It fails unless the module is the one that it claims to be.
func GuestDigest(guest []byte) (string, error) {
	manifest, _, err := openGuest(guest)
	return manifest.Digest, err
}

// openGuest takes nil for the built-in shell. Any other is unpacked and checked
// at once, since its digest will be a key of the compile cache.
func openGuest(guest []byte) (_ bundle.Manifest, unpack func() ([]byte, error), err error) {
	if guest == nil || bytes.Equal(guest, guestBundle) {
		manifest, err := bundle.Describe(guestBundle)
		return manifest, func() ([]byte, error) { return bundle.Unpack(guestBundle) }, err
	}
	manifest, err := describeForeign(guest)
	if err != nil {
		return manifest, nil, err
	}
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(largestModule))
	if err != nil {
		return manifest, nil, err
	}
	defer decoder.Close()
	module, err := decoder.DecodeAll(guest, nil)
	switch {
	case err != nil:
		return manifest, nil, fmt.Errorf("the guest is damaged (%w)", err)
	case bundle.Digest(module) != manifest.Digest:
		return manifest, nil, errors.New("the guest does not match its digest")
	case manifest.Digest == Digest():
		return openGuest(nil) // the digest does not cover the list of programs
	}
	return manifest, func() ([]byte, error) { return module, nil }, nil
}

func describeForeign(guest []byte) (manifest bundle.Manifest, err error) {
	// The fields are read by code that is part of the guest, and trusts its input.
	defer func() {
		if recover() != nil || err != nil {
			err = errors.New("the guest has no readable manifest")
		}
	}()
	return bundle.Describe(guest)
}
