#!/bin/sh
# Runs a command with the compiler, libraries and Python that scripts/setup.sh took from
# conda-forge, if it took them. POOLBENCH_TOOLS names another folder of build/deps.
#
#   scripts/with-tools.sh cmake --preset release
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
tools=$root/build/deps/${POOLBENCH_TOOLS:-env}
if [ -f "$tools/poolbench-packages.txt" ]; then
  export PATH="$tools/bin:$PATH" CXX="$tools/bin/c++" CC="$tools/bin/cc"
  export CMAKE_PREFIX_PATH="$tools${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"
  export CMAKE_TOOLCHAIN_FILE="$root/cmake/Conda.cmake"
fi
exec "$@"
