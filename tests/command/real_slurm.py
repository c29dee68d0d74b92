"""`run --slurm` on a Slurm of its own, on loopback. `make test-slow` runs this."""

import contextlib
import getpass
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from runner import POOLBENCH, call, cells, eventually, flags, run

PLAN = {"pools": "mutex,stealing", "workloads": "empty,sleep,primes", "threads": "1,2",
        "rounds": 3, "duration": "150ms", "phases": "throughput"}
CONFIGURATION = """ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket={folder}/munge.socket
SlurmUser={user}
SlurmdUser={user}
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MailProg=/bin/true
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName={host} NodeAddr=127.0.0.1 CPUs=1
PartitionName=plain Nodes={host} Default=YES
PartitionName=chosen Nodes={host}
"""


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as one, \
            socket.create_server(("127.0.0.1", 0)) as other:
        return one.getsockname()[1], other.getsockname()[1]


def ask(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=60).stdout.split()


@contextlib.contextmanager
def daemon(folder, name, *arguments):
    with open(folder / f"{name}.log", "w") as log, subprocess.Popen(
            [shutil.which(name) or f"/usr/sbin/{name}", *arguments], stdout=log,
            stderr=log) as process:
        try:
            yield
        finally:
            process.terminate()


@pytest.fixture(scope="module", autouse=True)
def slurm():
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)
        (key := folder / "munge.key").write_bytes(os.urandom(128))
        key.chmod(0o600)
        (folder / "slurm.conf").write_text(CONFIGURATION.format(
            host=socket.gethostname().split(".")[0], ports=free_ports(), folder=folder,
            user=getpass.getuser()))
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
        stack.enter_context(daemon(
            folder, "munged", "--foreground", f"--key-file={key}", f"--seed-file={folder}/seed",
            f"--socket={folder}/munge.socket", f"--pid-file={folder}/munged.pid"))
        eventually((folder / "munge.socket").exists)
        stack.enter_context(daemon(folder, "slurmctld", "-D"))
        stack.enter_context(daemon(folder, "slurmd", "-D"))
        eventually(lambda: set(ask("sinfo", "--noheader", "--format=%T")) == {"idle"})
        yield


def start(out):
    return subprocess.Popen([POOLBENCH, "run", "--slurm=3", "--no-report", *flags(out=out, **PLAN)],
                            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def journals(out, shard):
    return [path.read_text() for path in out.glob(f"shard-{shard}/*/journal.jsonl")]


def names(out):
    return [(cell["pool"], cell["workload"], cell["workers"], cell["trials"])
            for cell in cells(out)]


def test_a_killed_job_is_resumed_and_the_whole_plan_is_there(tmp_path, monkeypatch):
    monkeypatch.setenv("SBATCH_PARTITION", "chosen")
    monkeypatch.setenv("SQUEUE_PARTITION", "plain")
    with start(out := tmp_path / "it's 100% $HOME") as process:
        eventually(lambda: any("trial" in text.partition("\n")[2] for text in journals(out, 2)))
        job = (out / "job.id").read_text()
        assert {"Partition=chosen", "OverSubscribe=NO"} <= set(ask("scontrol", "show", "job", job))
        ask("scancel", "--full", "--signal=KILL", f"{job}_2")
        errors = process.communicate(timeout=120)[1]
    assert process.returncode == 2 and "shard 2 of 3 did not finish" in errors
    assert "1 of 3 shards done" in errors and (out / "shard-2.log").exists()
    before = [journals(out, shard)[0] for shard in (1, 2, 3)]

    done = call("run", "--resume", "--no-report", "--out", out)
    assert done.returncode == 0 and "Submitted shard 2 of 3" in done.stderr
    after = [journals(out, shard)[0] for shard in (1, 2, 3)]
    assert after[::2] == before[::2] and after[1].startswith(before[1])
    run(tmp_path / "whole", **{**PLAN, "duration": "3ms"})
    assert names(out) == names(tmp_path / "whole")


def test_ctrl_c_cancels_its_own_jobs_and_no_others(tmp_path):
    (other,) = ask("sbatch", "--parsable", "--hold", "--job-name=poolbench", "--wrap=true")
    with start(out := tmp_path / "out") as process:
        eventually(lambda: journals(out, 1))
        process.send_signal(signal.SIGINT)
        assert "Cancelled job" in process.communicate(timeout=60)[1] and process.returncode == 130
    eventually(lambda: ask("squeue", "--noheader", "--format=%F") == [other])
    ask("scancel", other)


def test_jobs_that_outlive_the_command_are_awaited_and_not_repeated(tmp_path):
    with start(out := tmp_path / "out") as process:
        eventually(lambda: journals(out, 1))
        process.kill()
    done = call("run", "--resume", "--no-report", "--out", out)
    assert done.returncode == 0 and "Submitted" not in done.stderr and len(cells(out)) == 12
