#!/bin/sh
# Prints the path of an ollama program, installing one under .tools/ if there is
# none. It needs no root, and starts no service.
#
#   MIRRORBOX_GPU         nvidia, amd or none, in place of what is detected
#   OLLAMA_VERSION        the version to install
#   OLLAMA_RELEASES_URL   a mirror of Ollama's releases
set -eu

# The version that the tests run against.
version=${OLLAMA_VERSION:-0.24.0}
version=${version#v}
releases=${OLLAMA_RELEASES_URL:-https://github.com/ollama/ollama/releases/download}
root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
prefix=$root/.tools/ollama
# It exists while an installation is under way, so that half of one is not used.
unfinished=$prefix.unfinished

say() { printf '%s\n' "$*" >&2; }
fail() { say "install-ollama: $*"; exit 1; }
have() { command -v "$1" >/dev/null 2>&1; }

detect_gpu() {
	if have nvidia-smi && nvidia-smi -L 2>/dev/null | grep -q '^GPU '; then
		echo nvidia
	elif [ -e /dev/kfd ]; then
		echo amd
	else
		echo none
	fi
}

from_conda() {
	case $os/$gpu in
	Linux/amd) return 1 ;; # conda-forge has no ROCm build
	Linux/nvidia) build='cuda*' size='a GB or more with the CUDA libraries' ;;
	Linux/*) build='cpu*' size='some tens of MB' ;;
	*) build='*' size='some tens of MB' ;;
	esac
	for tool in micromamba mamba conda; do
		have "$tool" || continue
		say "Installing Ollama $version from conda-forge into $prefix (a download of $size)."
		"$tool" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
			"ollama=$version=$build" >&2 && return
		say "$tool could not install it."
		return 1
	done
	return 1
}

fetch() {
	if have curl; then
		curl --fail --location --retry 3 --progress-bar --output "$work/$1" "$releases/v$version/$1"
	elif have wget; then
		wget -O "$work/$1" "$releases/v$version/$1"
	else
		fail "neither curl nor wget is installed; install one of them"
	fi || fail "cannot download $releases/v$version/$1; check the network, or install Ollama yourself and put it on PATH"
}

sha256() {
	if have sha256sum; then sha256sum; else shasum -a 256; fi <"$1" | cut -d ' ' -f 1
}

# unpack ARCHIVE FOLDER
unpack() {
	fetch "$1"
	grep -q "^$(sha256 "$work/$1") .*[ /*]$1\$" "$work/sha256sum.txt" ||
		fail "$1 does not match its published checksum; try again, or check any proxy"
	mkdir -p "$2"
	case $1 in
	*.tgz) gzip -dc ;;
	*) if have zstd; then zstd -dc; else (cd "$root" && go run scripts/unzstd.go); fi ;;
	esac <"$work/$1" | tar -xf - -C "$2" || fail "cannot unpack $1; check that the disk has room"
	rm "$work/$1"
}

from_release() {
	case $(uname -m) in
	x86_64 | amd64) arch=amd64 ;;
	aarch64 | arm64) arch=arm64 ;;
	*) fail "Ollama has no release for $(uname -m); build it yourself and put it on PATH" ;;
	esac
	say "Installing Ollama $version from $releases into $prefix (with its GPU libraries, a download of up to a few GB)."
	rm -rf "$prefix"
	work=$unfinished
	fetch sha256sum.txt
	if [ "$os" = Darwin ]; then
		unpack ollama-darwin.tgz "$prefix/bin"
		return
	fi
	unpack "ollama-linux-$arch.tar.zst" "$prefix"
	if [ "$gpu/$arch" = amd/amd64 ]; then
		unpack ollama-linux-amd64-rocm.tar.zst "$prefix"
	fi
}

if [ -n "${MIRRORBOX_OLLAMA:-}" ]; then
	command -v "$MIRRORBOX_OLLAMA" || fail "MIRRORBOX_OLLAMA names $MIRRORBOX_OLLAMA, which is not a program; correct it or unset it"
	exit
fi
command -v ollama && exit

if [ ! -x "$prefix/bin/ollama" ] || [ -e "$unfinished" ]; then
	os=$(uname -s) gpu=${MIRRORBOX_GPU:-$(detect_gpu)}
	case $os in
	Linux | Darwin) ;;
	*) fail "this script knows Linux and macOS, not $os; install Ollama from https://ollama.com/download" ;;
	esac
	case $gpu in
	nvidia | amd | none) ;;
	*) fail "MIRRORBOX_GPU cannot be $gpu; set it to nvidia, amd or none" ;;
	esac
	rm -rf "$prefix" "$unfinished"
	mkdir -p "$unfinished"
	trap 'if [ -e "$unfinished" ]; then rm -rf "$prefix" "$unfinished"; fi' EXIT
	from_conda || from_release
	# --help, because --version would look for a server.
	"$prefix/bin/ollama" --help >/dev/null || fail "the Ollama that was installed does not run here; install one yourself and put it on PATH"
	rm -rf "$unfinished"
fi
echo "$prefix/bin/ollama"
