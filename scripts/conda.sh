#!/bin/sh
# Installs packages from conda-forge into build/deps/FOLDER, unless they are there already. Exits
# with 3 if it may not, or has no program to do it with.
#
#   scripts/conda.sh FOLDER PACKAGE...
set -eu

prefix=$(cd "$(dirname "$0")/.." && pwd)/build/deps/$1
shift
record=$prefix/poolbench-packages.txt
if [ -f "$record" ] && ! printf '%s\n' "$@" | grep -qvxFf "$record"; then exit 0; fi

if [ "${POOLBENCH_CONDA:-}" = 0 ]; then exit 3; fi
tool=$(command -v micromamba || command -v mamba || command -v conda) || exit 3
echo "Installing from conda-forge into $prefix; POOLBENCH_CONDA=0 turns this off." >&2
verb=install
if [ ! -f "$record" ]; then
  verb=create
  rm -rf "$prefix"
fi
"$tool" $verb --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
printf '%s\n' "$@" >>"$record"
