#!/bin/bash
# Runs clang-tidy on every C++ file: those of a configured build with tests, and the examples.
set -euo pipefail
build=${1:?usage: tidy.sh BUILD_DIR}

# The build may be GCC's, with warnings that Clang does not know.
run-clang-tidy-19 -quiet -p "$build" -extra-arg=-Wno-unknown-warning-option \
  -config-file .clang-tidy -j "$(nproc)" 2>&1 | { grep -vE '^$|warnings? generated' || true; }

read -ra glib <<<"$(pkg-config --cflags-only-I glib-2.0 | sed 's/-I/-isystem /g')"
# tests/install/misfits.cpp is left out: it is there to fail to compile.
git ls-files -z 'examples/*.cpp' |
  xargs -0 -P "$(nproc)" -I{} clang-tidy-19 -quiet {} -- -std=c++20 -Wall -Wextra "${glib[@]}" \
    -Ipools/include -Iworkloads/include -Iharness/include
