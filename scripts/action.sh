#!/bin/bash
# The steps of action.yml. Its inputs come as variables, so none is ever read as code.
#
#   scripts/action.sh prepare|install|gate
set -euo pipefail

source=$(cd "$(dirname "$0")/.." && pwd)
prefix=$RUNNER_TEMP/poolbench
builds=$RUNNER_TEMP/poolbench-builds
tools() { "$source/scripts/with-tools.sh" "$@"; }

prepare() {
  "$source/scripts/setup.sh" bench
  # All that a build of poolbench depends on.
  key=$({
    cd "$source"
    find CMakeLists.txt CMakePresets.json base cmake harness pools scripts workloads -type f -print0 |
      sort -z | xargs -0 sha256sum
    # shellcheck disable=SC2016
    tools sh -c '${CXX:-c++} --version'
    dpkg-query -W 'lib*-dev' 2>/dev/null || true
    ls build/deps/*/conda-meta 2>/dev/null || true
  } | sha256sum | cut -c1-16)
  recipe=$(printf '%s\n' "$BUILD" "$RUNNER" | sha256sum | cut -c1-16)
  printf '%s\n' "key=poolbench-$key" "builds-key=poolbench-$key-$recipe" "prefix=$prefix" \
    "builds=$builds" >>"$GITHUB_OUTPUT"
}

install() {
  make -C "$source" build
  tools cmake --install "$source/build/release" --prefix "$prefix" >/dev/null
}

gate() {
  if [[ $BASELINE =~ ^0*$ ]]; then
    echo "::notice::poolbench has no baseline to compare with, as on the first push of a branch."
    return
  fi
  # A checkout has only its own commit, unless it asked for more.
  if ! git rev-parse --quiet --verify --end-of-options "$BASELINE^{commit}" >/dev/null; then
    git fetch --quiet --no-tags --depth=1 --end-of-options origin "$BASELINE"
    BASELINE=$(git rev-parse FETCH_HEAD)
  fi
  mapfile -d '' flags < <(xargs --no-run-if-empty printf '%s\0' <<<"$ARGS")
  wait $!
  export XDG_CACHE_HOME=$builds CMAKE_PREFIX_PATH=$prefix${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
  status=0
  tools "$prefix/bin/poolbench" compare --baseline "git:$BASELINE" --candidate . --build "$BUILD" \
    --runner "$RUNNER" --out "$OUT" "${flags[@]}" || status=$?
  if [[ $status -le 1 ]]; then cat "$OUT/compare.md" >>"$GITHUB_STEP_SUMMARY"; fi
  return $status
}

case ${1:-} in
  prepare | install | gate) "$1" ;;
  *) echo "usage: action.sh prepare|install|gate" >&2 && exit 2 ;;
esac
