"""One picture of a run: throughput above P99, for as many workloads as stay legible."""

import itertools
from dataclasses import replace

from ..results import Run, Workload
from ..units import shortened
from . import captions, sweep
from .model import Axis, Chart, Panel

_COLUMNS = 3
_LETTERS_AN_INCH = 10


def _chosen(run: Run) -> list[Workload]:
    """CPU and I/O work take turns, so that both are shown."""
    measured = [workload for workload in run.workloads if workload.cells]
    kinds = ([w for w in measured if w.kind == "cpu"], [w for w in measured if w.kind != "cpu"])
    turns = [w.label for w in itertools.chain(*itertools.zip_longest(*kinds)) if w]
    return [workload for workload in measured if workload.label in turns[:_COLUMNS]]


def _p99_title(workload: Workload) -> str:
    rates = captions.rates(workload.cells)
    return f"P99 at {rates}" if rates else "P99"


def overview(run: Run) -> Chart:
    chosen = _chosen(run)
    width = 3.8 if len(chosen) == _COLUMNS else 4.6

    def sized(panel: Panel, workload: Workload, what: str) -> Panel:
        label = shortened(workload.label, max(int(width * _LETTERS_AN_INCH) - len(what), 8))
        return replace(panel, title=f"{label}: {what}", width=width, height=3.1)

    rows = []
    if any(map(sweep.has_throughput, chosen)) or not any(map(sweep.has_latency, chosen)):
        rows.append([sized(sweep.throughput_panel(run, w), w, "throughput") for w in chosen])
    if any(map(sweep.has_latency, chosen)):
        rows.append([sized(sweep.p99_panel(run, w), w, _p99_title(w)) for w in chosen])
    if not chosen:
        rows = [[Panel("", Axis("", ticks=[]), Axis(""))]]
    total = len(run.workloads)
    caption = captions.sentences(
        "Throughput is measured at saturation, and P99 from due time to completion at the offered "
        "load in each title.", captions.trials([cell for w in chosen for cell in w.cells]),
        f"These are {len(chosen)} of the run's {total} workloads." if len(chosen) < total else "")
    return Chart("overview", "Thread pools as threads are added",
                 "Higher throughput and lower P99 are better", caption, captions.machine(run), rows)
