#!/bin/bash
# Builds tests/fuzz/NAME_fuzz.cpp with libFuzzer, AddressSanitizer and UBSan, and runs it.
#
#   scripts/fuzz.sh [SECONDS [NAME...]]     every target for 60 s by default; 0 only builds
#
# A target's line "// Uses: base harness/store/flags.cpp" names the folders and files that it links.
# tests/fuzz/seeds/NAME holds its first inputs. Its corpus, and any input that fails, stay in
# build/fuzz.
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=${1:-60}
names=("${@:2}")
if ((${#names[@]} == 0)); then mapfile -t names < <(basename -s _fuzz.cpp tests/fuzz/*_fuzz.cpp); fi

scripts/setup.sh fuzz
out=build/fuzz
mkdir -p $out
flags=(-std=c++20 -O1 -gline-tables-only -ffunction-sections -D_GLIBCXX_ASSERTIONS
  "-fsanitize=address,undefined" -fno-sanitize-recover=all -fsanitize-ignorelist=tests/fuzz/ignored.txt
  -I. -Ipools/include -Iworkloads/include -Iharness/include)

# Compiles a file, or a folder as one file, and prints the object's name.
compile() {
  local object=$out/${1//\//-}.o
  # The replay parses nothing, and would bring in every workload.
  find "$1" -maxdepth 1 -name '*.cpp' ! -path harness/trace/replay.cpp -printf '#include "%p"\n' | sort >"$object.cpp"
  $(command -v ccache) clang++-19 "${flags[@]}" -fsanitize=fuzzer-no-link -c "$object.cpp" \
    -o "$object" && echo "$object"
}

for name in "${names[@]}"; do
  source=tests/fuzz/${name}_fuzz.cpp
  objects=()
  for part in "$source" $(sed -n 's|^// Uses: ||p' "$source"); do
    objects+=("$(compile "$part")")
  done
  clang++-19 "${flags[@]}" -fsanitize=fuzzer -Wl,--gc-sections "${objects[@]}" -lfmt -lz -o "$out/$name"
  if ((seconds == 0)); then continue; fi
  inputs=("$out/corpus/$name")
  mkdir -p "${inputs[0]}"
  if [[ -d tests/fuzz/seeds/$name ]]; then inputs+=("tests/fuzz/seeds/$name"); fi
  "$out/$name" -max_total_time="$seconds" -timeout=10 -max_len=4096 -verbosity=0 \
    -print_funcs=0 -print_final_stats=1 -artifact_prefix="$out/$name-" "${inputs[@]}"
done
