#!/bin/sh
# Runs the reference sweeps, and only then replaces results/reference with what the docs use.
set -eu

poolbench=${1:?usage: reference.sh POOLBENCH}
full=results/reference-full
scripts/move-aside.sh $full

"$poolbench" run --preset standard --out $full
"$poolbench" run --config results/reference/task-size.toml --out $full/task-size

bytes=$(cat $full/results.json $full/overview.png $full/step.png $full/task-size/results.json \
  $full/task-size/task-size.png | wc -c)
if [ "$bytes" -ge 5000000 ]; then
  echo "The results in $full take $bytes bytes, and the reference must stay under 5 MB." >&2
  exit 1
fi

cp $full/results.json $full/overview.png $full/step.png results/reference/
cp $full/task-size/task-size.png results/reference/
cp $full/task-size/results.json results/reference/task-size.json
echo "results/reference is refreshed; every chart is in $full"
