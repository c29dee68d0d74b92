"""Which charts a run gets, and the names of their files."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..files import Refusal
from ..results import Run, Workload
from . import latency, step, sweep, task_size
from .model import Chart, share_x, share_y

MAX_WORKLOADS = 200
_MAX_STEM = 60


@dataclass(frozen=True)
class Entry:
    stem: str
    workload: str | None  # None for a chart that spans workloads.
    chart: Chart


def _slug(text: str) -> str:
    return re.sub(r"[\W_]+", "-", text.lower(), flags=re.ASCII)[:_MAX_STEM].strip("-") or "workload"


def _workload_charts(run: Run, workload: Workload) -> list[Chart]:
    throughput, p99 = sweep.has_throughput(workload), sweep.has_latency(workload)
    # Without any value there is no telling which phase ran, and both charts show the failures.
    charts = [sweep.throughput(run, workload) if throughput or not p99 else None,
              sweep.p99(run, workload) if p99 or not throughput else None,
              latency.distribution(run, workload), latency.cpu_cost(run, workload)]
    return [chart for chart in charts if chart]


def catalogue(run: Run) -> list[Entry]:
    if len(run.workloads) > MAX_WORKLOADS:
        raise Refusal(f"{run.folder} has {len(run.workloads)} workloads, over the limit of "
                      f"{MAX_WORKLOADS} for one report")
    entries: dict[str, Entry] = {}

    def add(stems: Sequence[str], workload: str | None, chart: Chart) -> None:
        numbered = (f"{stems[-1]}-{number}" for number in itertools.count(2))
        stem = next(stem for stem in itertools.chain(stems, numbered) if stem not in entries)
        entries[stem] = Entry(stem, workload, chart)

    names = Counter(workload.label.partition(":")[0] for workload in run.workloads)
    for workload in run.workloads:
        name = workload.label.partition(":")[0]
        slug = _slug(name if names[name] == 1 else workload.label)
        for chart in step.step_charts(run, workload):
            add(["step", chart.kind, f"{slug}-{chart.kind}"], workload.label, chart)
        for chart in _workload_charts(run, workload) if workload.cells else []:
            add([f"{slug}-{chart.kind}"], workload.label, chart)
    if sizes := task_size.task_size(run):
        add(["task-size"], None, sizes)
    return list(entries.values())


def align(entries: Sequence[Entry]) -> None:
    """Puts the same chart of different runs on the same scales."""
    groups: dict[tuple[str | None, str], list[Chart]] = {}
    for entry in entries:
        groups.setdefault((entry.workload, entry.chart.kind), []).append(entry.chart)
    for charts in groups.values():
        for column in itertools.zip_longest(*(chart.panels for chart in charts)):
            panels = [panel for panel in column if panel]
            share_x(panels)
            share_y(panels)
