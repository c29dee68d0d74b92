# For a project with its own pool. Copy it to .github/workflows/.
#
# It assumes that the project's CMakeLists.txt has find_package(poolbench) and
# poolbench_add_runner(my_bench ...), and that the repository variable POOLBENCH_REPOSITORY names
# poolbench's repository as owner/name. Both sides link one build of poolbench, so their trial
# protocols always match.
name: Pool gate

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 20
    steps:
      - run: apt-get update -qq && apt-get install -y -qq ca-certificates git make
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.POOLBENCH_REPOSITORY }}
          path: poolbench
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: baseline
      - uses: actions/checkout@v4
        with:
          path: candidate
      - name: Install poolbench
        run: make -C poolbench build && cmake --install poolbench/build/release
      - name: Build both sides
        run: |
          for side in baseline candidate; do
            cmake -S "$side" -B "build/$side" -G Ninja -DCMAKE_BUILD_TYPE=Release
            cmake --build "build/$side" --target my_bench
          done
      - run: build/candidate/my_bench check --pools mine
      - run: poolbench compare --baseline build/baseline/my_bench --candidate build/candidate/my_bench --out gate
      - if: ${{ !cancelled() && hashFiles('gate/compare.md') != '' }}
        run: cat gate/compare.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: gate
          path: gate
