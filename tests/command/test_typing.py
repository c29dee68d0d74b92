"""Flags as people type them."""

import json

import pytest

from runner import ROOT, call, cells, flags, load, run


def command_of(out):
    return load(out)["poolbench"]["plan"]["command"].split()


@pytest.mark.parametrize("name, typed, meant", [
    ("rate", "10k", "10000"), ("rate", "1000/s", "1000"), ("rate", "10,000", "10000"),
    ("threads", "1-4", "1,2,3,4"), ("load", "70%", "0.7"), ("duration", "20msec", "20ms"),
    ("seed", "10_000", "10000")])
def test_a_value_means_the_same_as_a_flag_and_in_a_plan(tmp_path, name, typed, meant):
    run(tmp_path / "flag", **{name: typed})
    assert f"--{name}={meant}" in command_of(tmp_path / "flag")
    (tmp_path / "plan.toml").write_text(f"{name} = {typed}\n")
    run(tmp_path / "plan", config=tmp_path / "plan.toml", **{name: None})
    assert command_of(tmp_path / "plan") == command_of(tmp_path / "flag")


def test_both_phases_and_a_speed(tmp_path):
    run(tmp_path, phases="both", trace=ROOT / "examples/trace.csv", speed="20x", threads=16)
    assert {"tasks_per_s", "p99_ns"} <= cells(tmp_path)[0]["metrics"].keys()
    assert "--speed=20" in command_of(tmp_path)


def test_all_pools_are_those_that_are_installed(tmp_path):
    run(tmp_path, pools="all", phases="throughput", duration="1ms")
    listed = json.loads(call("list", "--json").stdout)["pools"]
    assert {cell["pool"] for cell in cells(tmp_path)} == {
        pool["name"] for pool in listed if pool["available"]}


def test_a_flag_is_suggested_only_when_it_is_close():
    assert "did you mean 'threads'" in call("run", "--thraeds=2").stderr
    far = call("run", "--colour=red")
    assert far.returncode == 2 and "'colour'" in far.stderr and "did you mean" not in far.stderr


def test_a_trial_does_not_call_a_release_build_debug():
    done = call("trial", *flags(pool="mutex", workload="spin", workers=1, duration="2ms"))
    assert done.returncode == 0 and "Running" in done.stderr
    assert "DEBUG" not in done.stderr + done.stdout
