import json
from xml.etree import ElementTree

import pytest

from runner import BASELINE, CANDIDATE, POOLBENCH, call, flags, load, run

ODD_NAME = '=<b>$x$&"|*'


def gate(*more, baseline=BASELINE, candidate=CANDIDATE, **selection):
    chosen = {"pools": "mutex", "duration": "5ms", "pairs": 8, "metrics": "tasks_per_s",
              **selection}
    done = call("compare", "--json", *flags(baseline=baseline, candidate=candidate, **chosen),
                *more)
    return done.returncode, json.loads(done.stdout) if done.stdout else done.stderr


def test_a_planted_slowdown_fails_and_every_output_says_so(tmp_path):
    pool = ODD_NAME + ":fault=slow:only=candidate"
    status, report = gate(pools=pool, out=tmp_path)
    (row,) = report["rows"]
    assert (status, report["verdict"]) == (1, "regression") and row["ratio"]["high"] < 0.95
    assert row["detectable"] >= 0.05
    assert json.loads((tmp_path / "compare.json").read_text()) == report
    (case,) = ElementTree.parse(tmp_path / "junit.xml").iter("testcase")
    assert case.get("classname").startswith(pool) and case.find("failure") is not None
    assert r'=\<b\>\$x\$\&"\|\*' in (tmp_path / "compare.md").read_text()
    assert (tmp_path / "compare.png").stat().st_size > 0


def test_the_reverse_is_an_improvement():
    status, report = gate(pools="planted:fault=slow:only=candidate", baseline=CANDIDATE,
                          candidate=BASELINE)
    assert (status, report["verdict"], report["rows"][0]["verdict"]) == (0, "pass", "improvement")


def test_inconclusive_fails_only_when_strict():
    assert [(status, report["verdict"]) for status, report in
            (gate(pairs=2), gate("--strict", pairs=2))] == [(0, "inconclusive"),
                                                            (1, "inconclusive")]


@pytest.mark.parametrize("selection, verdict, reason", [
    ({"pools": "planted:fault=crashes:only=candidate"}, "regression", "candidate crashed"),
    ({"pools": "planted:fault=crashes", "baseline": BASELINE, "candidate": CANDIDATE,
      "workloads": "revised"}, "invalid", "different versions"),
    ({"pools": "retired"}, "regression", "lacks"),
    ({"pools": "planted:fault=slow:only=candidate", "metrics": "p99_ns", "duration": "20ms",
      "rate": 2000}, "regression", "")])
def test_verdicts_that_are_not_about_noise(selection, verdict, reason):
    status, report = gate(**{"duration": "50ms", **selection})
    assert (status, report["verdict"]) == (1, verdict) and reason in report["rows"][0]["reason"]


def test_comparing_nothing_is_never_a_pass():
    for selection in ({"workloads": "fib"}, {"pools": "planted", "baseline": POOLBENCH},
                      {"workloads": "fib", "pools": "stealing", "metrics": "p99_ns"}):
        status, report = gate(**selection)
        assert (status, report["verdict"]) == (1, "invalid")


def test_another_protocol_is_invalid(tmp_path):
    future = tmp_path / "future"
    future.write_text("#!/bin/sh\necho '{\"protocol\": 99}'\n")
    future.chmod(0o755)
    status, report = gate(candidate=future)
    assert (status, report["verdict"]) == (1, "invalid") and "99" in report["warnings"][0]


@pytest.mark.parametrize("selection, message", [
    ({"pools": "mutx"}, "did you mean"), ({"baseline": "/bin/true"}, "not a working poolbench"),
    ({"metrics": "speed"}, "unknown metric"), ({"candidate": None}, "--candidate")])
def test_bad_usage(selection, message):
    status, error = gate(**selection)
    assert status == 2 and message in error


def test_saved_results_are_compared_unpaired(tmp_path):
    run(tmp_path / "a", rounds=6, threads="1,2", phases="throughput")

    def against(name, change):
        document = load(tmp_path / "a")
        change(document)
        (tmp_path / name).mkdir()
        (tmp_path / name / "results.json").write_text(json.dumps(document))
        done = call("compare", "--json", tmp_path / "a", tmp_path / name)
        return done.returncode, json.loads(done.stdout)["verdict"], done.stderr

    def slow_down(document):
        document["context"]["cpu_model"] = "another"
        for row in document["benchmarks"]:
            row["tasks_per_s"] /= 1000

    def revise(document):
        document["poolbench"]["cells"][0]["workload_version"] = 2

    assert against("same", lambda document: None)[0] == 0
    status, verdict, warnings = against("slow", slow_down)
    assert (status, verdict) == (1, "regression") and "cpu_model differs" in warnings
    assert against("fewer", lambda document: document["poolbench"]["cells"].pop())[:2] == (
        1, "regression")
    assert against("revised", revise)[:2] == (1, "invalid")
