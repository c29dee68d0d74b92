"""The latency distribution, and what latency costs in CPU, both at one thread count."""

import math
from collections import Counter

from ..results import Cell, Run, Workload
from ..units import short, size_name, with_interval
from . import captions
from .model import Axis, Chart, Panel, Point, Series

_PERCENTILES = (0, 50, 90, 99, 99.9, 99.99)


def focus(run: Run, workload: Workload) -> int:
    """Of the sizes at which most pools kept up: the core count for CPU work, else the largest."""
    kept_up = Counter(cell.workers for cell in workload.cells
                      if cell.workers and "p99_ns" in cell.metrics)

    def merit(size: int) -> tuple[int, float, int]:
        return kept_up[size], -abs(size - run.usable_cores) if workload.kind == "cpu" else 0, size

    return max(kept_up, key=merit, default=0)


def _cells(run: Run, workload: Workload) -> tuple[list[Cell], str]:
    size = focus(run, workload)
    return [cell for cell in workload.cells if cell.workers in (0, size)], size_name(size)


def _nines(percentile: float) -> float:
    """Gives each further nine the same width."""
    return -math.log10(1 - percentile / 100)


def distribution(run: Run, workload: Workload) -> Chart | None:
    cells, size = _cells(run, workload)
    series = [Series(cell.pool, [Point(_nines(percentile), latency, tip=captions.tip(
                                     cell, f"P{percentile:g} {short(latency, 'ns')}"))
                                 for percentile, latency in cell.distribution], "line")
              for cell in cells if cell.distribution]
    if not series:
        return None
    end = max(2.0, *(point.x for line in series for point in line.points))
    x = Axis("Percentile", limits=(-0.03 * end, 1.04 * end),
             ticks=[(_nines(p), f"{p:g}") for p in _PERCENTILES])
    caption = captions.sentences(
        "The latency that a given share of tasks stayed under.", captions.offered_load(run, cells),
        captions.trials(cells, intervals=False), captions.left_out(cells))
    panel = Panel(f"Latency by percentile, {size}", x, Axis("Latency", "ns"), series)
    return Chart("distribution", f"{workload.label}: latency distribution", workload.description,
                 caption, captions.machine(run), [[panel]])


def _cost_point(cell: Cell, metric: str) -> Point:
    cores, latency = cell.metrics["worker_cores"], cell.metrics[metric]
    text = f"{with_interval(latency, 'ns')} on {with_interval(cores, 'cores')} cores"
    return Point(cores.median, latency.median, (cores.low, cores.high),
                 (latency.low, latency.high), tip=captions.tip(cell, text))


def cpu_cost(run: Run, workload: Workload) -> Chart | None:
    cells, size = _cells(run, workload)
    panels = []
    for metric, name in (("p50_ns", "Median latency"), ("p99_ns", "P99")):
        series = [Series(cell.pool, [_cost_point(cell, metric)]) for cell in cells
                  if {metric, "worker_cores"} <= cell.metrics.keys()]
        if series:
            panels.append(Panel(f"{name} against CPU, {size}",
                                Axis("Cores used", "cores", log=False), Axis("Latency", "ns"),
                                series))
    if not panels:
        return None
    caption = captions.sentences(
        "CPU used under the load, the generator left out; lower left is better.",
        captions.offered_load(run, cells), captions.trials(cells), captions.left_out(cells))
    return Chart("cpu-cost", f"{workload.label}: what latency costs in CPU", workload.description,
                 caption, captions.machine(run), [panels])
