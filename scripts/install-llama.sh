#!/bin/sh
# Prints the folder of llama.cpp's library, which `mirrorbox lens` needs, after
# installing it from conda-forge under .tools/ if it is not there. It needs no root.
#
#   MIRRORBOX_GPU   nvidia for the CUDA build, or amd or none, in place of what is detected
set -eu

# The build whose structs internal/llama knows.
version=9222
root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
prefix=$root/.tools/llama
# It exists while an installation is under way, so that half of one is not used.
unfinished=$prefix.unfinished

say() { printf '%s\n' "$*" >&2; }
fail() { say "install-llama: $*"; exit 1; }
have() { command -v "$1" >/dev/null 2>&1; }

installed() {
	set -- "$prefix/conda-meta/llama.cpp-$version-"*.json
	[ -e "$1" ] && { [ -e "$prefix/lib/libllama.so" ] || [ -e "$prefix/lib/libllama.dylib" ]; }
}

detect_gpu() {
	if have nvidia-smi && nvidia-smi -L 2>/dev/null | grep -q '^GPU '; then echo nvidia; else echo none; fi
}

if [ -n "${MIRRORBOX_LLAMA:-}" ]; then
	[ -e "$MIRRORBOX_LLAMA" ] || fail "MIRRORBOX_LLAMA names $MIRRORBOX_LLAMA, which does not exist; correct it or unset it"
	echo "$MIRRORBOX_LLAMA"
	exit
fi

if ! installed || [ -e "$unfinished" ]; then
	os=$(uname -s) gpu=${MIRRORBOX_GPU:-$(detect_gpu)}
	case $os/$gpu in
	Linux/nvidia) build='cuda*' ;;
	Linux/amd | Linux/none) build='cpu*' ;; # It has the Vulkan back end too.
	Linux/*) fail "MIRRORBOX_GPU cannot be $gpu; set it to nvidia, amd or none" ;;
	Darwin/*) build='*' ;;
	*) fail "the lens runs on Linux and macOS, not on $os" ;;
	esac
	conda=$(command -v micromamba || command -v mamba || command -v conda) ||
		fail "none of micromamba, mamba and conda is installed; install one, or build llama.cpp b$version as docs/llama.md says"
	rm -rf "$prefix"
	mkdir -p "$unfinished"
	trap 'if [ -e "$unfinished" ]; then rm -rf "$prefix" "$unfinished"; fi' EXIT
	say "Installing llama.cpp $version from conda-forge into $prefix (some hundreds of MB, and more with CUDA)."
	"$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
		"llama.cpp=$version=$build" >&2 && installed ||
		fail "$conda could not install it; check the network, or build llama.cpp b$version as docs/llama.md says"
	rm -rf "$unfinished"
fi
echo "$prefix/lib"
