#!/bin/sh
# Builds wasm/guest.wasm.zst. One version of Go gives the same module anywhere.
# With --check, changes nothing and fails unless the file equals its source.
set -eu
cd "$(dirname "$0")/.."

case "${1-}" in
"") action=write ;;
--check) action=check ;;
*) echo "usage: $0 [--check]" >&2; exit 2 ;;
esac

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Each of these would change the bytes. A blank GOFLAGS hides that of `go env -w`.
export CGO_ENABLED=0 GOFLAGS=' ' GOEXPERIMENT= GOWASM= GOFIPS140=off GOWORK=off
GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -trimpath -buildvcs=false \
	-ldflags='-s -w -buildid=' -o "$work/guest.wasm" ./wasm/guest
GOOS= GOARCH= go build -buildvcs=false -o "$work/pack" ./wasm/guest/internal/pack
"$work/pack" "$action" "$work/guest.wasm" wasm/guest.wasm.zst
