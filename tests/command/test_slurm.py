"""`run --slurm` against stand-ins for Slurm's commands. real_slurm.py uses the real ones."""

import os

import pytest

from runner import call, cells, run

# It runs each job at once, but for the one that LOSE names.
SBATCH = """for index in $(echo "${2#--array=}" | tr , ' '); do
  echo "$index" >>submitted
  [ "$index" = "$LOSE" ] || SLURM_ARRAY_TASK_ID=$index sh "$3" >"shard-$index.log" 2>&1
done
echo 41"""
SQUEUE = 'echo "slurm_load_jobs error: Invalid job id specified" >&2; exit 1'
PLAN = {"slurm": 3, "workloads": "empty,primes,spin:work=1 us"}


@pytest.fixture(autouse=True)
def stand_in(tmp_path, monkeypatch):
    def write(name, text):
        (tmp_path / name).write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / name).chmod(0o755)
    for name, text in (("sbatch", SBATCH), ("squeue", SQUEUE), ("scancel", "exit 1")):
        write(name, text)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    return write


def test_resuming_submits_only_what_is_missing(tmp_path, monkeypatch):
    monkeypatch.setenv("LOSE", "2")
    done = run(out := tmp_path / "it's $(out)", **PLAN)
    assert done.returncode == 2 and "shard 2 of 3 did not finish" in done.stderr
    monkeypatch.delenv("LOSE")
    assert "add --resume" in run(out, **PLAN).stderr
    assert "other flags" in call("run", "--resume", "--slurm=4", "--out", out).stderr
    assert call("run", "--resume", "--no-report", "--out", out).returncode == 0
    assert (out / "submitted").read_text().split() == ["1", "2", "3", "2"]
    assert [cell["workload"] for cell in cells(out)] == PLAN["workloads"].split(",")


@pytest.mark.parametrize("mistake, message", [
    ({"pools": "mutx"}, "did you mean"), ({"shard": "1/3"}, "cannot be used together"),
    ({"trace": "-"}, "from a pipe"), ({"slurm": 0}, "--slurm")])
def test_a_mistake_is_found_before_anything_is_submitted(tmp_path, mistake, message):
    done = run(tmp_path / "out", **{**PLAN, **mistake})
    assert done.returncode == 2 and message in done.stderr and not (tmp_path / "out").exists()


def test_a_refusal_by_slurm_is_passed_on_and_leaves_the_folder_free(tmp_path, stand_in):
    stand_in("sbatch", "echo 'sbatch: error: Invalid account' >&2; exit 1")
    assert "Invalid account" in run(tmp_path / "out", **PLAN).stderr
    stand_in("sbatch", SBATCH)
    assert run(tmp_path / "out", **PLAN).returncode == 0
