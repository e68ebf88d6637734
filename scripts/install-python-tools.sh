#!/bin/sh
# Makes .tools/python, the environment of the Python tests and linters. It needs
# Python 3.11 or later and no root, and installs nothing elsewhere.
#
#   PYTHON   the interpreter, in place of python3
set -eu

root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
prefix=$root/.tools/python
pins=$root/scripts/python-tools.txt
# It is written last, so that half an installation is not taken for one.
installed=$prefix/installed.txt
python=${PYTHON:-python3}

fail() { printf 'install-python-tools: %s\n' "$*" >&2; exit 1; }

# Debian's Python comes without pip, whose wheel is then unpacked from its package.
pip_from_debian() (
	mkdir -p "$prefix/apt/lists/partial" && cd "$prefix/apt" &&
		set -- -qq -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)" &&
		apt-get "$@" update && apt-get "$@" download python3-pip-whl && dpkg-deb -x python3-pip-whl_*.deb . &&
		set -- usr/share/python-wheels/pip-*.whl &&
		"$prefix/bin/python" "$1/pip" install --quiet --no-index "$1" &&
		rm -rf "$prefix/apt"
)

cmp -s "$pins" "$installed" && "$prefix/bin/python" -c '' 2>/dev/null && exit

"$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
	fail "$python is not Python 3.11 or later; install that, or name it in PYTHON"
echo "Installing Inspect AI and the Python linters into $prefix." >&2
if ! "$prefix/bin/python" -m pip --version >/dev/null 2>&1; then
	"$python" -m venv --clear --without-pip "$prefix"
	"$prefix/bin/python" -m ensurepip >/dev/null 2>&1 || pip_from_debian ||
		fail "cannot get pip; install your system's python3-venv package"
fi
"$prefix/bin/python" -m pip install --quiet --disable-pip-version-check --requirement "$pins"
cp "$pins" "$installed"
