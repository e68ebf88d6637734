// Pack is the last step of scripts/build-guest.sh. It meters the guest and
// bundles it, or checks that a bundle holds just that.
//
//	pack write|check MODULE BUNDLE
package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"runtime"
	"slices"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/programs"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/bundle"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/meter"
)

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	if len(args) != 3 || args[0] != "write" && args[0] != "check" {
		return errors.New("usage: pack write|check MODULE BUNDLE")
	}
	module, err := os.ReadFile(args[1])
	if err != nil {
		return err
	}
	if module, err = meter.Instrument(module); err != nil {
		return err
	}
	manifest := bundle.Manifest{
		Digest: bundle.Digest(module), GoVersion: runtime.Version(), Programs: slices.Sorted(maps.Keys(programs.All())),
	}
	if args[0] == "check" {
		return check(args[2], module, manifest)
	}
	packed, err := bundle.Pack(module, manifest)
	if err != nil {
		return err
	}
	if err := os.WriteFile(args[2]+".tmp", packed, 0o644); err != nil {
		return err
	}
	return os.Rename(args[2]+".tmp", args[2])
}

func check(file string, fresh []byte, want bundle.Manifest) error {
	packed, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	got, err := bundle.Describe(packed)
	if err != nil {
		return err
	}
	module, err := bundle.Unpack(packed)
	switch {
	case err != nil:
		return fmt.Errorf("%s is damaged (%w): run scripts/build-guest.sh", file, err)
	case got.GoVersion != want.GoVersion:
		return fmt.Errorf("%s was built with %s and this is %s, which gives other bytes: "+
			"check with GOTOOLCHAIN=%[2]s, or run scripts/build-guest.sh to move to %[3]s", file, got.GoVersion, want.GoVersion)
	case !bytes.Equal(module, fresh) || got.Digest != want.Digest || !slices.Equal(got.Programs, want.Programs):
		return fmt.Errorf("%s differs from its source: run scripts/build-guest.sh and commit the result", file)
	}
	return nil
}
