#!/bin/sh
# Runs actionlint on the workflows and on action.yml.
set -eu
cd "$(dirname "$0")/.."
PATH=$PWD/build/deps/actionlint/bin:$PATH

# actionlint reads the steps of workflows only, so the action's are dressed as one.
action_as_workflow() {
  printf 'on:\n  workflow_dispatch:\n'
  sed -n '/^inputs:/,/^$/s/^./    &/p' action.yml
  printf 'jobs:\n  action:\n    runs-on: ubuntu-latest\n'
  sed -n '/^  steps:/,$s/^./  &/p' action.yml
}

actionlint .github/workflows/*.yml examples/ci/*.yml
action_as_workflow | actionlint -stdin-filename action.yml -
# As a local action, its own inputs are checked against the example's use of them.
sed 's|OWNER/poolbench@main|./|' examples/ci/pool-gate.yml |
  actionlint -stdin-filename .github/workflows/ci.yml -
shellcheck scripts/action.sh
