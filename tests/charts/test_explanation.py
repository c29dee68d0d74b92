"""The page and the pictures of `explain`."""

import pytest

import synthetic
from browsing import errors, requests, shown, tips, visit
from inspection import drawn_words
from poolbench_charts import commands
from poolbench_charts.charts.explain import explain
from poolbench_charts.explanation import CAUSE_STYLES, read_explanation
from poolbench_charts.files import Refusal

NAME = "<script>alert(1)</script>$a$"


def document(**changes):
    none = dict.fromkeys(CAUSE_STYLES, 0)
    path = [{"cause": "queued", "from_ns": 0, "to_ns": 6e6},
            {"cause": "blocked", "from_ns": 6e6, "to_ns": 8e6}]
    cell = {"pool": NAME, "workload": "request:steps=cpu(1us)>wait(2ms)", "workers": 4,
            "cause": "queued", "requests": 5000, "finding": "Queued.", "remedy": "Try <more>.",
            "tail": {**none, "queued": 0.75, "blocked": 0.25}, "tail_ns": 8e6,
            "typical": {**none, "blocked": 1}, "typical_ns": 2e6, "trace_file": "1-x.trace.json",
            "slowest": [{"request": 7, "latency_ns": 8e6, "path": path}], **changes}
    failed = {"pool": "mutex", "workload": "spin", "workers": 1, "finding": "It crashed."}
    return {"format": 1, "machine": "Example CPU", "cells": [failed, cell],
            "causes": {cause: f"what {cause} means" for cause in CAUSE_STYLES}}


def test_the_bars_are_as_long_as_the_shares_and_the_times(tmp_path):
    explanation = read_explanation(synthetic.save(tmp_path, document(), "explain.json"))
    cell = explanation.cells[1]
    chart = explain(explanation, cell, cell.breakdown)
    assert [[(span.name, span.x, span.y) for span in panel.spans] for panel in chart.panels] == [
        [("blocked", (0, 1), 0), ("queued", (0, 0.75), -1), ("blocked", (0.75, 1), -1)],
        [("queued", (0, 6e6), 0), ("blocked", (6e6, 8e6), 0)]]
    words = drawn_words(chart, CAUSE_STYLES)
    assert all(text in words for text in (NAME, "queued 75%", "what blocked means", "8 ms"))
    assert "host" not in words


def test_the_page_fits_a_phone_and_keeps_names_as_text(browser, tmp_path):
    page = commands.run("explain", [synthetic.save(tmp_path, document(), "explain.json")])
    assert [file.name for file in tmp_path.glob("*.png")] == ["explain-2.png"]
    visit(browser, page, width=380)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 380
    assert shown(browser, "#cells a") == ["mutex with 1 worker", f"{NAME} with 4 workers"]
    assert shown(browser, "#cell-1 .failed") == ["It crashed."]
    assert "Try <more>." in shown(browser, "#cell-2")[0]
    assert {"slowest 1%, queued: 75.0%, 6 ms", "request 7, blocked: 2 ms"} <= set(tips(browser))
    assert shown(browser, "figcaption a", "href") == [(tmp_path / "1-x.trace.json").as_uri()]
    assert (errors(browser), requests(browser)) == ([], [page.as_uri()])


@pytest.mark.parametrize("change, place", [
    ({"trace_file": "javascript:alert(1)//.trace.json"}, "trace_file"),
    ({"cause": "luck"}, "cause"), ({"tail": {}}, "tail.generator")])
def test_a_damaged_file_is_refused(tmp_path, change, place):
    with pytest.raises(Refusal, match=rf"cells\[1\]\.{place} should be"):
        read_explanation(synthetic.save(tmp_path, document(**change), "explain.json"))
