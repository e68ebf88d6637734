#!/bin/sh
# Makes .tools/transformers, the environment of scripts/lens-reference.py. PyTorch
# comes from conda-forge, whose CPU build brings no CUDA libraries with it.
set -eu

root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
prefix=$root/.tools/transformers
torch=pytorch-cpu=2.13.0
set -- transformers==5.27.1 gguf==0.19.0
# It is written last, so that half an installation is not taken for one.
installed=$prefix/installed.txt

fail() { printf 'install-transformers: %s\n' "$*" >&2; exit 1; }

[ -n "${MIRRORBOX_TEST_TRANSFORMERS:-}" ] && exit
[ "$(cat "$installed" 2>/dev/null)" = "$torch $*" ] && exit

conda=$(command -v micromamba || command -v mamba || command -v conda) ||
	fail "none of micromamba, mamba and conda is installed; install one, or set MIRRORBOX_TEST_TRANSFORMERS to a Python with torch and $*"
echo "Installing PyTorch and transformers into $prefix." >&2
rm -rf "$prefix"
"$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge python=3.12 pip "$torch" >&2
"$prefix/bin/python" -m pip install --quiet --disable-pip-version-check "$@"
echo "$torch $*" >"$installed"
