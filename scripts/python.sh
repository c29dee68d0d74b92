#!/bin/sh
# Prints the path of a python3 that has all the modules named. The first one on PATH is often a
# private one without the system's packages. POOLBENCH_PYTHON names the only one to try.
set -eu

try() {
  python=$1
  shift
  if "$python" -c 'import sys; from importlib.util import find_spec
sys.exit(not all(map(find_spec, sys.argv[1:])))' "$@" 2>/dev/null; then
    echo "$python"
    exit 0
  fi
}

if [ -n "${POOLBENCH_PYTHON:-}" ]; then
  try "$POOLBENCH_PYTHON" "$@"
else
  IFS=:
  for folder in $PATH /usr/bin; do try "$folder/python3" "$@"; done
fi
echo "no python3 has all of: $*" >&2
exit 1
