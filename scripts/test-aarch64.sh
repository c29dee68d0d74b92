#!/bin/bash
# Cross-compiles tests/pools for aarch64 and runs it under qemu-user. Arguments go to GoogleTest.
#
# This finds what does not compile or unwind on Arm, and assumptions about x86's ABI. It does not
# prove memory ordering: qemu keeps the host's, which on x86 is stronger than Arm's. tests/models
# checks the orderings.
set -euo pipefail
cd "$(dirname "$0")/.."

compiler=aarch64-linux-gnu-g++
googletest=/usr/src/googletest
build=build/aarch64
jobs=${JOBS:-$(nproc)}

if ! command -v $compiler >/dev/null || ! command -v qemu-aarch64 >/dev/null ||
  [ ! -d $googletest ]; then
  echo "test-aarch64.sh: install g++-aarch64-linux-gnu, qemu-user and googletest" >&2
  exit 2
fi

# The tests are compiled as one file for each job, so that the headers are parsed few times.
rm -rf $build
mkdir -p $build
count=0
for source in tests/pools/*_test.cpp; do
  echo "#include \"$source\"" >>$build/tests$((count++ % jobs)).cpp
done
printf '#include <src/%s.cc>\n' gtest-all gmock-all gmock_main >$build/the_framework.cpp
printf '%s\n' $build/*.cpp |
  xargs -P "$jobs" -I{} $compiler -std=c++20 -Wall -Wextra -Werror -Wno-missing-field-initializers \
    -I. -Ipools/include -isystem$googletest/google{test,mock}{,/include} -c {} -o {}.o
$compiler -pthread $build/*.o -o $build/pools_test

# These make a thread's start fail by limiting the address space, a limit that qemu-user ignores.
left_out='*.AFailedThreadStart*:*.ATaskIsRefusedIfNoThreadCanStart*:*.FailedGrowth*'
left_out+=':*.ATaskWaitsUntilAThreadCanStart'
# qemu 7.2 fails an assertion of its own when a threaded process's forked child starts a thread.
left_out+=':*.TheChildCanMakeAPoolOfItsOwn'

seq 0 $((jobs - 1)) |
  xargs -P "$jobs" -I{} env GTEST_TOTAL_SHARDS="$jobs" GTEST_SHARD_INDEX={} \
    timeout 600 qemu-aarch64 -L /usr/aarch64-linux-gnu $build/pools_test \
    --gtest_brief=1 --gtest_filter="-$left_out" "$@"
echo "The pool tests pass on emulated aarch64. Emulation does not prove memory ordering."
