"""Throughput and P99 against threads."""

import math
from collections.abc import Sequence

from ..results import Cell, Run, Workload
from ..units import counted, with_interval
from . import captions
from .model import Axis, Chart, Gap, Panel, Point, Rule, Series, share_y

# With one thread count, the pools spread over the whole axis. It spans so little (in natural
# logarithms) that no other count, such as that of the cores, falls among them.
_LONE_SPAN = 1e-4


def has_throughput(workload: Workload) -> bool:
    return any("tasks_per_s" in cell.metrics for cell in workload.cells)


def has_latency(workload: Workload) -> bool:
    return any("p99_ns" in cell.metrics or cell.status == "overloaded" for cell in workload.cells)


def _thread_axis(sizes: Sequence[int]) -> Axis:
    first, last = (sizes[0], sizes[-1]) if sizes else (1, 1)
    margin = (last / first) ** 0.15 if last > first else math.exp(0.65 * _LONE_SPAN)
    return Axis("Worker threads" if sizes else "Baselines have no thread count",
                limits=(first / margin, last * margin), log=True,
                ticks=[(size, str(size)) for size in sizes])


def _nudges(pools: Sequence[str], sizes: Sequence[int], share: float) -> dict[str, float]:
    """Factors that move pools sideways, so that equal values do not hide each other.

    Neighbours are at most `share` of the axis apart.
    """
    if len(sizes) > 1:
        nearest = min(math.log(b / a) for a, b in zip(sizes, sizes[1:]))
        step = min(0.3 * nearest / len(pools), share * math.log(sizes[-1] / sizes[0]))
    else:
        step = _LONE_SPAN / max(len(pools), 5)
    return {pool: math.exp((i - (len(pools) - 1) / 2) * step) for i, pool in enumerate(pools)}


def _point(cell: Cell, x: float, metric: str, unit: str) -> Point:
    value = cell.metrics.get(metric)
    if value is None:
        return Point(x, None)
    overloaded = cell.status == "overloaded"
    text = with_interval(value, unit) + (", overloaded" if overloaded else "")
    return Point(x, value.median, y_interval=(value.low, value.high), hollow=overloaded,
                 tip=captions.tip(cell, text))


def _panel(run: Run, workload: Workload, title: str, metric: str, y: Axis) -> Panel:
    sized = [cell for cell in workload.cells if cell.workers]
    sizes = sorted({cell.workers for cell in sized})
    # Throughput climbs steeply, and there a wide nudge would read as a difference.
    nudges = _nudges(list(dict.fromkeys(cell.pool for cell in sized)), sizes,
                     0.007 if metric == "tasks_per_s" else 0.016)
    panel = Panel(title, _thread_axis(sizes), y)
    if sizes:
        panel.x_rule = Rule(run.usable_cores, counted(run.usable_cores, "core"))
    for pool, nudge in nudges.items():
        cells = sorted((cell for cell in sized if cell.pool == pool), key=lambda c: c.workers)
        panel.series.append(
            Series(pool, [_point(cell, cell.workers * nudge, metric, y.unit) for cell in cells]))
    for cell in workload.cells:
        if metric in cell.metrics and not cell.workers:
            panel.series.append(Series(cell.pool, [_point(cell, 1, metric, y.unit)], "flat"))
        elif metric not in cell.metrics and cell.status != "ok":
            panel.gaps.append(Gap(cell.pool, cell.status, cell.workers or None,
                                  captions.tip(cell, cell.reason or cell.status)))
    return panel


def throughput_panel(run: Run, workload: Workload) -> Panel:
    panel = _panel(run, workload, "Throughput", "tasks_per_s", Axis("Tasks per second"))
    if has_throughput(workload):
        panel.ideal = sorted({cell.workers: cell.ideal_tasks_per_s for cell in workload.cells
                              if cell.workers and cell.ideal_tasks_per_s}.items())
    return panel


def p99_panel(run: Run, workload: Workload) -> Panel:
    return _panel(run, workload, "P99", "p99_ns", Axis("Latency", "ns"))


def throughput(run: Run, workload: Workload) -> Chart:
    panel = throughput_panel(run, workload)
    hollow = any(point.hollow for series in panel.series for point in series.points)
    caption = captions.sentences(
        "Tasks completed at saturation; higher is better.", captions.trials(workload.cells),
        "Pools are nudged sideways.", "The dotted line is the ideal." if panel.ideal else "",
        captions.offered_load(run, workload.cells).replace(":", " in the latency phase:", 1),
        "Hollow cells were overloaded by it." if hollow else "")
    return Chart("throughput", f"{workload.label}: throughput against threads",
                 workload.description, caption, captions.machine(run), [[panel]])


def p99(run: Run, workload: Workload) -> Chart:
    panels = [p99_panel(run, workload)]
    steady = any("p99_steady_ns" in cell.metrics for cell in workload.cells)
    if steady:
        panels.append(_panel(run, workload, "Steady P99", "p99_steady_ns", Axis("Latency", "ns")))
    share_y(panels)
    overloaded = any(cell.status == "overloaded" for cell in workload.cells)
    caption = captions.sentences(
        "From due time to completion; lower is better.",
        captions.offered_load(run, workload.cells), captions.trials(workload.cells),
        "An overloaded cell's backlog kept growing, so it has no P99." if overloaded else "",
        "Steady P99 ignores rare stalls, the pool's own too." if steady else "")
    return Chart("p99", f"{workload.label}: P99 latency against threads", workload.description,
                 caption, captions.machine(run), [panels])
