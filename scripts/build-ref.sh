#!/bin/sh
# Builds the poolbench command of a git ref under build/refs, and prints its path. The working tree,
# the index and the repository stay as they are.
set -eu

if [ -z "${1:-}" ]; then
  echo "Name the baseline, as in: make regress BASE=main" >&2
  exit 2
fi
if ! commit=$(git rev-parse --quiet --verify --end-of-options "$1^{commit}"); then
  echo "'$1' is not a commit of this repository; a shallow clone may need git fetch" >&2
  exit 2
fi

tree=build/refs/$commit
if [ ! -d "$tree" ]; then
  rm -rf "$tree.part"
  mkdir -p "$tree.part"
  git archive "$commit" | tar -x -C "$tree.part"
  mv "$tree.part" "$tree"
fi
# That commit may need a package that this one does not.
if [ -x "$tree/scripts/setup.sh" ]; then "$tree/scripts/setup.sh" bench >&2; fi
cmake -S "$tree" --preset release --log-level=WARNING >/dev/null
cmake --build "$tree/build/release" --target poolbench >&2
echo "$tree/build/release/poolbench"
