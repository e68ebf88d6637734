#!/bin/sh
# Builds CPython for WASI as an OCI archive, for `mirrorbox images import`.
# usage: build-python.sh [ARCHIVE]      (default: .tools/python.oci.tar)
# PYTHON_SOURCE may name a copy of the source tarball, or another URL for it.
set -eu

version=3.11.2
checksum=2411c74bda5bbcfcddaf4531f66d1adc73f247f529aee981b029513aefdbf849
# The tarball is on the Debian mirror that apt uses.
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 2>/dev/null | head -n 1)
source=${PYTHON_SOURCE:-${mirror}pool/main/p/python3.11/python3.11_$version.orig.tar.gz}
packages="clang-14 lld-14 llvm-14 wasi-libc libclang-rt-14-dev-wasm32 python3.11 make curl"

fail() { echo "build-python.sh: $*" >&2; exit 1; }

root=$(cd "$(dirname "$0")/.." && pwd)
work=$root/.tools/python-build
archive=$(realpath -m "${1:-$root/.tools/python.oci.tar}")
for program in clang-14 wasm-ld-14 llvm-ar-14 python3.11 make curl; do
	command -v $program >/dev/null || fail "$program is missing: on Debian 12, apt-get install $packages"
done
[ -d /usr/include/wasm32-wasi ] || fail "wasi-libc is missing: on Debian 12, apt-get install $packages"
mkdir -p "$work" "$(dirname "$archive")"

intact() { [ -f "$work/source.tar.gz" ] && echo "$checksum  $work/source.tar.gz" | sha256sum --check --status; }
if ! intact; then
	if [ -f "$source" ]; then
		cp "$source" "$work/source.tar.gz"
	else
		echo "Downloading CPython $version from $source" >&2
		curl -fsSL -o "$work/source.tar.gz" "$source" || fail "cannot download the source: run apt-get update, or set PYTHON_SOURCE to a copy of it"
	fi
	intact || fail "$source does not have the checksum $checksum"
fi
cd "$work"

logged() { "$@" >>"$work/log" 2>&1 || { tail -n 20 "$work/log" >&2; fail "$1 failed: see $work/log"; }; }
cc="clang-14 --target=wasm32-wasi --sysroot=/usr -nostdlibinc -isystem /usr/include/wasm32-wasi"
export SOURCE_DATE_EPOCH=0 PYTHONHASHSEED=0 PKG_CONFIG_LIBDIR= LC_ALL=C
umask 022

# A build is kept until this script changes.
stamp=$(cksum <"$root/scripts/build-python.sh")
if [ "$(cat stamp 2>/dev/null)" != "$stamp" ]; then
	echo "Compiling CPython $version, which takes a few minutes" >&2
	rm -rf src log
	mkdir src
	tar -xzf source.tar.gz -C src --strip-components=1
	cd src
	cat >sandbox.c <<-'C'
		#include <stdlib.h>
		#include <unistd.h>

		/* WASI has no working folder, so the sandbox passes it in PWD. */
		__attribute__((constructor)) static void enter_working_folder(void) {
			const char *folder = getenv("PWD");
			if (folder) chdir(folder);
		}
	C
	sed -i 's/DATE __DATE__/DATE "Jan  1 1970"/; s/TIME __TIME__/TIME "00:00:00"/' Modules/getbuildinfo.c
	logged $cc -O2 -c sandbox.c
	logged env CONFIG_SITE=Tools/wasm/config.site-wasm32-wasi CC="$cc" CPP="$cc -E" \
		AR=llvm-ar-14 RANLIB=llvm-ranlib-14 OPT="-O2 -DNDEBUG" \
		./configure --host=wasm32-unknown-wasi --build="$(./config.guess)" --prefix=/usr \
		--with-build-python="$(command -v python3.11)" --disable-test-modules --with-ensurepip=no --disable-ipv6
	logged make -j"$(nproc)" python.wasm pybuilddir.txt LINKCC="$cc -s sandbox.o"
	cd ..
	echo "$stamp" >stamp
fi

rm -rf tree oci
library=tree/usr/lib/python${version%.*}
mkdir -p tree/usr/bin "$library/lib-dynload" oci/blobs/sha256
install -m 755 src/python.wasm tree/usr/bin/python3
ln -s python3 tree/usr/bin/python
tar -c -C src/Lib --exclude=__pycache__ --exclude=test --exclude=tests --exclude=idlelib --exclude=tkinter \
	--exclude='turtle*' --exclude=ensurepip --exclude=lib2to3 --exclude=distutils --exclude=venv . |
	tar -x -C "$library" --no-same-owner --no-same-permissions
cp "src/$(cat src/pybuilddir.txt)"/_sysconfigdata_*.py "$library"
# Without this machine's paths, the same tools give the same image.
python3.11 - "$library"/_sysconfigdata_*.py "$work" "$(command -v python3.11)" <<'PYTHON'
import runpy, sys
file, work, python = sys.argv[1:]
settings = repr(runpy.run_path(file)["build_time_vars"])
with open(file, "w") as out:
    print("build_time_vars =", settings.replace(work, "/build").replace(python, "python3.11"), file=out)
PYTHON
cp src/LICENSE "$library/LICENSE.txt"
# The sandbox cannot write to /usr, so without these each import would compile.
logged python3.11 -m compileall -q --invalidation-mode unchecked-hash -s tree -p / "$library"

pack() { tar -c --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner "$@"; }
digest() { sha256sum <"$1" | cut -d' ' -f1; }
# blob FILE TYPE moves a file into the archive, and prints its descriptor's fields.
blob() {
	printf '"mediaType":"application/vnd.oci.image.%s","digest":"sha256:%s","size":%d' "$2" "$(digest "$1")" "$(wc -c <"$1")"
	mv "$1" "oci/blobs/sha256/$(digest "$1")"
}
pack -f layer -C tree usr
printf '{"architecture":"wasm","os":"wasip1","config":{},"rootfs":{"type":"layers","diff_ids":["sha256:%s"]}}' "$(digest layer)" >config
gzip -nf layer
printf '{"schemaVersion":2,"mediaType":"application/vnd.oci.image.manifest.v1+json","config":{%s},"layers":[{%s}]}' \
	"$(blob config config.v1+json)" "$(blob layer.gz layer.v1.tar+gzip)" >manifest
printf '{"schemaVersion":2,"manifests":[{%s,"annotations":{"org.opencontainers.image.ref.name":"python"}}]}' \
	"$(blob manifest manifest.v1+json)" >oci/index.json
echo '{"imageLayoutVersion":"1.0.0"}' >oci/oci-layout
pack -f "$archive.tmp" -C oci oci-layout index.json blobs
mv "$archive.tmp" "$archive"
echo "$archive"
