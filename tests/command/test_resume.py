import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from runner import (BASELINE, CANDIDATE, POOLBENCH, SMALL, call, cells, eventually, flags, load,
                    run)

LONG = {**SMALL, "workloads": "tcp", "threads": "1,2", "rounds": 3, "duration": "100ms"}


def start(out):
    process = subprocess.Popen([POOLBENCH, "run", "--no-report", *flags(out=out, **LONG)],
                               stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    journal = out / "journal.jsonl"
    eventually(lambda: journal.exists() and journal.read_text().count("\n") >= 2)
    return process


def parents():
    """Each live process's parent."""
    found = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, parent = stat.read_text().rpartition(")")[2].split()[:2]
        except (OSError, ValueError):
            continue
        if state != "Z":
            found[int(stat.parent.name)] = int(parent)
    return found


def trial_and_server(pid):
    known = parents()
    return next(({child, known[child]} for child in known if known.get(known[child]) == pid), None)


def finish(out):
    assert call("run", "--resume", "--no-report", "--out", out).returncode == 0
    assert [cell["trials"] for cell in cells(out)] == [3, 3] and load(out)["poolbench"]["complete"]


def test_ctrl_c_leaves_valid_partial_results(tmp_path):
    process = start(tmp_path)
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    assert cells(tmp_path) and not load(tmp_path)["poolbench"]["complete"]
    finish(tmp_path)


def test_kill_leaves_no_process_and_resume_keeps_finished_trials(tmp_path):
    process = start(tmp_path)
    busy = call("run", "--resume", "--out", tmp_path)
    assert busy.returncode == 2 and "Another run is using this folder" in busy.stderr
    descendants = eventually(lambda: trial_and_server(process.pid))
    process.kill()
    process.wait()
    eventually(lambda: not descendants & parents().keys())
    kept = (tmp_path / "journal.jsonl").read_text()
    (tmp_path / "journal.jsonl").write_text(kept + '{"cell": 1, "ro')
    finish(tmp_path)
    assert (tmp_path / "journal.jsonl").read_text().startswith(kept)


def test_results_are_never_overwritten(tmp_path):
    run(tmp_path)
    before = (tmp_path / "results.json").read_bytes()
    again = run(tmp_path)
    assert again.returncode == 2 and "already holds results" in again.stderr
    other = call("run", "--resume", *flags(out=tmp_path, **{**SMALL, "rounds": 2}))
    assert other.returncode == 2 and "another selection" in other.stderr
    assert call("run", "--resume", "--no-report", "--out", tmp_path).returncode == 0
    assert (tmp_path / "results.json").read_bytes() == before


def test_a_disk_that_fills_is_a_clear_error_and_loses_nothing(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))
    done = call("run", "--no-report", *flags(out=tmp_path, **LONG), preexec_fn=limit)
    assert done.returncode == 2 and "cannot write" in done.stderr and "--resume" in done.stderr
    assert os.listdir(tmp_path) == ["journal.jsonl"]
    finish(tmp_path)


def keep_first_trial(out):
    (out / "results.json").unlink()
    lines = (out / "journal.jsonl").read_text().splitlines(keepends=True)
    (out / "journal.jsonl").write_text("".join(lines[:2]))


def test_resume_refuses_a_rebuilt_runner(tmp_path):
    runner = shutil.copy(BASELINE, tmp_path / "runner")
    run(tmp_path / "out", runner, rounds=2)
    keep_first_trial(tmp_path / "out")
    shutil.copy(CANDIDATE, runner)
    done = call("run", "--resume", "--out", tmp_path / "out", program=runner)
    assert done.returncode == 2 and "executable's hash differs" in done.stderr
    assert "runner's flags differs" in done.stderr


def test_resume_refuses_an_edited_trace_but_not_a_respelled_one(tmp_path):
    trace, out = tmp_path / "load.csv", tmp_path / "out"
    trace.write_text("arrival_ms,cpu_us\n0,5\n9,5\n")
    run(out, trace=trace, workloads=None, rounds=2)
    keep_first_trial(out)
    trace.write_text("arrival_ms,cpu_us\n0,5\n9,6\n")
    done = call("run", "--resume", "--no-report", "--out", out)
    assert done.returncode == 2 and "trace's fingerprint differs" in done.stderr
    trace.write_text("Arrival (ms);CPU (us)\n9;5\n0;5\n")
    assert call("run", "--resume", "--no-report", "--out", out).returncode == 0


def test_a_trace_that_changes_during_a_run_is_replayed_as_it_was(tmp_path):
    trace, journal = tmp_path / "load.csv", tmp_path / "out/journal.jsonl"
    trace.write_text("arrival_ms,cpu_us\n0,5\n20,5\n")
    process = subprocess.Popen([POOLBENCH, "run", "--no-report", *flags(
        out=journal.parent, trace=trace, **{**SMALL, "rounds": 8})])
    eventually(journal.exists)
    trace.write_text("arrival_ms,cpu_us\n0,5\n")
    assert process.wait() == 0 and cells(journal.parent)[0]["samples"] == 2 * 8


@pytest.mark.parametrize("command", [["run", "--resume", "--no-report", "--out"], ["report"]])
def test_truncated_results_are_rebuilt_from_the_journal(tmp_path, command):
    run(tmp_path, rounds=2)
    whole = (tmp_path / "results.json").read_bytes()
    exported = call("export", "--format=csv", tmp_path).stdout
    (tmp_path / "results.json").write_bytes(whole[:100])
    assert call("export", "--format=csv", tmp_path).stdout == exported != ""
    assert call(*command, tmp_path).returncode == 0
    assert (tmp_path / "results.json").read_bytes() == whole


def test_a_deeply_nested_journal_is_refused(tmp_path):
    run(tmp_path)
    (tmp_path / "results.json").unlink()
    journal = tmp_path / "journal.jsonl"
    deep = '"context":{"deep":' + "[" * 250_000 + "]" * 250_000 + ","
    journal.write_text(journal.read_text().replace('"context":{', deep, 1))
    for done in (call("run", "--resume", "--out", tmp_path), call("report", tmp_path)):
        assert done.returncode == 2 and "limit of 64 levels" in done.stderr


def test_of_runs_that_race_into_a_folder_one_gets_it(tmp_path):
    command = [POOLBENCH, "run", "--no-report", *flags(out=tmp_path, **{**LONG, "rounds": 1000})]
    racers = [subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                               text=True) for _ in range(4)]
    try:
        eventually(lambda: [racer.poll() for racer in racers].count(2) == 3)
        others = [call("advise", *flags(p99="1s", workloads="spin", out=tmp_path)).stderr,
                  call("compare", *flags(baseline=BASELINE, candidate=CANDIDATE,
                                         out=tmp_path)).stderr]
        for message in others + [racer.stderr.read() for racer in racers if racer.poll()]:
            assert "Another run is using this folder" in message
    finally:
        for racer in racers:
            racer.kill()
            racer.communicate()
