#!/bin/sh
# Installs what a job needs and does not find: Debian packages, and what Debian lacks from
# conda-forge.
#
#   scripts/setup.sh bench|test|ci|fuzz|aarch64
#
# With POOLBENCH_NO_APT=1, or without apt, it only lists them.
set -eu

job=${1:?usage: setup.sh bench|test|ci|fuzz|aarch64}
required=""
optional=""

program() { command -v "$1" >/dev/null; }
daemon() { program "$1" || [ -x "/usr/sbin/$1" ]; }

header() {
  for folder in /usr/include /usr/local/include $(echo "${CMAKE_PREFIX_PATH:-}" | tr : ' '); do
    if [ -e "$folder/$1" ] || [ -e "$folder/include/$1" ]; then return 0; fi
  done
  return 1
}

modules() { "$(dirname "$0")/python.sh" "$@" >/dev/null 2>&1; }

# need PACKAGE TEST... and want PACKAGE TEST...; a job goes on without what it only wants.
need() { package=$1; shift; "$@" || required="$required $package"; }
want() { package=$1; shift; "$@" || optional="$optional $package"; }

look() {
  required=""
  optional=""
  if [ "$job" = aarch64 ]; then
    need g++-aarch64-linux-gnu program aarch64-linux-gnu-g++
    need qemu-user program qemu-aarch64
    need googletest test -d /usr/src/googletest
    return
  fi
  need g++ program "${CXX:-c++}"
  need cmake program cmake
  need ninja-build program ninja
  need libbenchmark-dev header benchmark/benchmark.h
  need libboost-dev header boost/asio.hpp
  need libcli11-dev header CLI/CLI.hpp
  need libfmt-dev header fmt/format.h
  need libhowardhinnant-date-dev header date/date.h
  need libtomlplusplus-dev header toml++/toml.h
  need nlohmann-json3-dev header nlohmann/json.hpp
  need rapidjson-dev header rapidjson/reader.h
  need zlib1g-dev header zlib.h
  want libtbb-dev header oneapi/tbb.h
  want libconcurrentqueue-dev header concurrentqueue
  want libeigen3-dev header eigen3/Eigen
  want "python3-matplotlib python3-jinja2" modules matplotlib jinja2
  if [ "$job" = fuzz ]; then
    need clang-19 program clang++-19
    need libclang-rt-19-dev test -e "$(clang++-19 -print-resource-dir 2>/dev/null)/include/fuzzer"
  fi
  if [ "$job" = bench ] || [ "$job" = fuzz ]; then return; fi

  required="$required$optional"
  optional=""
  need git program git
  need valgrind program valgrind
  need libgtest-dev header gtest/gtest.h
  need libgmock-dev header gmock/gmock.h
  need librapidcheck-dev header rapidcheck.h
  need relacy-dev header relacy/relacy.hpp
  need libbenchmark-tools test -e /usr/share/benchmark/compare.py
  need "python3-pytest python3-scipy python3-selenium" modules matplotlib pytest scipy selenium
  need libglib2.0-dev header glib-2.0/glib.h
  need pkgconf program pkg-config
  need nginx-light daemon nginx
  need chromium program chromium
  need chromium-driver program chromedriver
  if [ "$job" = test ]; then return; fi

  need clang-19 program clang++-19
  need clang-format-19 program clang-format-19
  need clang-tidy-19 program clang-tidy-19
  need "flake8 mypy" modules matplotlib flake8 mypy
  need dpkg-dev program dpkg-shlibdeps
  need file program file
}

# from_conda_forge FOLDER FILE WHAT ARGUMENTS... installs into build/deps/FOLDER, unless that has
# FILE. A job goes on without.
from_conda_forge() {
  prefix=$(cd "$(dirname "$0")/.." && pwd)/build/deps/$1
  if [ -e "$prefix/$2" ]; then return; fi
  what=$3
  shift 3
  if [ "${POOLBENCH_NO_APT:-0}" = 0 ] && program micromamba; then
    echo "Installing $what from conda-forge, in build/deps." >&2
    micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$@" >/dev/null && return
  fi
  echo "Going on without $what, which micromamba installs from conda-forge." >&2
}

taskflow=taskflow/core/task_group.hpp
if [ "$job" != fuzz ] && [ "$job" != aarch64 ] && ! header $taskflow; then
  from_conda_forge taskflow include/$taskflow Taskflow --no-deps 'taskflow>=4,<5'
fi
if [ "$job" = ci ]; then
  from_conda_forge clang bin/clang-tidy "clang-tidy 22" clang-tools=22.1 clang-22=22.1
fi

look
if [ -z "$required$optional" ]; then exit 0; fi
echo "Missing (as Debian names them):$required$optional" >&2

if [ "${POOLBENCH_NO_APT:-0}" = 0 ] && program apt-get; then
  sudo=""
  if [ "$(id -u)" != 0 ]; then sudo=sudo; fi
  echo "Installing them with ${sudo:+sudo }apt-get; POOLBENCH_NO_APT=1 turns this off." >&2
  $sudo apt-get update -qq || true
  # shellcheck disable=SC2086
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    $required $optional >/dev/null || true
  look
fi

if [ -n "$required" ]; then
  echo "Install these and try again:$required$optional" >&2
  exit 2
fi
if [ -n "$optional" ]; then echo "Going on without:$optional" >&2; fi
