import os
import resource
import signal
import subprocess
from pathlib import Path

from runner import POOLBENCH, SMALL, call, cells, eventually, flags, load, run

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
    assert busy.returncode == 2 and "another run" in busy.stderr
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
