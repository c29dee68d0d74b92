"""Throughput, latency and the pool's own delay against threads."""

from .. import words
from ..results import Cell, Run, Workload
from ..units import counted, with_interval
from . import captions
from .model import Axis, Chart, Panel, Point, Rule, Series
from .reach import share_y
from .threads import nudges, thread_axis

_QUIET = "Quiet P99 leaves out the times when the host stalled the machine."


def _point(cell: Cell, x: float, metric: str, unit: str) -> Point:
    value = cell.metrics.get(metric)
    if value is None:
        return Point(x, None)
    return Point(x, value.median, y_interval=(value.low, value.high), hollow=bool(cell.marks),
                 apart=bool(cell.unfair), tip=captions.tip(cell, with_interval(value, unit)))


def _panel(run: Run, workload: Workload, metric: str, y: Axis, unit: str) -> Panel:
    sized = [cell for cell in workload.cells if cell.workers]
    sizes = sorted({cell.workers for cell in sized})
    panel = Panel(words.heading(metric), thread_axis(sizes), y)
    if sizes:
        panel.x_rule = Rule(run.usable_cores, counted(run.usable_cores, "core"))
    # Throughput climbs steeply, and there a wide nudge would read as a difference.
    for pool, nudge in nudges(list(dict.fromkeys(cell.pool for cell in sized)), sizes,
                              0.007 if metric == "tasks_per_s" else 0.016).items():
        cells = sorted((cell for cell in sized if cell.pool == pool), key=lambda c: c.workers)
        panel.series.append(
            Series(pool, [_point(cell, cell.workers * nudge, metric, unit) for cell in cells]))
    for cell in workload.cells:
        if metric in cell.metrics and not cell.workers:
            panel.series.append(Series(cell.pool, [_point(cell, 1, metric, unit)], "flat"))
        panel.gaps += captions.gaps(cell, cell.workers or None, metric)
    return panel


def throughput_panel(run: Run, workload: Workload) -> Panel:
    panel = _panel(run, workload, "tasks_per_s", Axis("Tasks per second", worse="low"), "1/s")
    if workload.has("tasks_per_s"):
        panel.ideal = sorted({cell.workers: cell.ideal_tasks_per_s for cell in workload.cells
                              if cell.workers and cell.ideal_tasks_per_s}.items())
    return panel


def latency_panel(run: Run, workload: Workload, metric: str, label: str = "Latency") -> Panel:
    return _panel(run, workload, metric, Axis(label, "ns", worse="high"), "ns")


def witnessed(workload: Workload) -> bool:
    return workload.has("quiet_share") or workload.has("p99_quiet_ns")


def throughput(run: Run, workload: Workload) -> Chart:
    panel = throughput_panel(run, workload)
    overloaded = [cell for cell in workload.cells
                  if cell.status == "overloaded" and "tasks_per_s" in cell.metrics]
    caption = (
        "Closed loop: each client waits for its answer; higher is better." if workload.closed_loop
        else "Tasks completed at saturation; higher is better.", captions.trials(workload.cells),
        "The dotted line is the ideal." if panel.ideal else "",
        f"A hollow cell with no mark above it was overloaded by {captions.rates(overloaded)} in "
        "the latency phase." if overloaded else "")
    return captions.workload_chart(run, workload, workload.cells, "throughput",
                                   "throughput against threads", caption, [[panel]])


def p99(run: Run, workload: Workload) -> Chart:
    panels, meaning = [latency_panel(run, workload, "p99_ns")], ""
    if witnessed(workload):
        panels.append(latency_panel(run, workload, "p99_quiet_ns"))
        meaning = _QUIET
    elif workload.has("p99_steady_ns"):
        panels.append(latency_panel(run, workload, "p99_steady_ns"))
        meaning = "Steady P99 ignores rare stalls, the pool's own too."
    ideal = sorted({float(cell.workers): cell.ideal_p99_ns for cell in workload.cells
                    if cell.ideal_p99_ns and "p99_ns" in cell.metrics}.items())
    for panel in panels:
        panel.ideal = ideal
    share_y(panels)
    if workload.has("p50_ns"):
        panels.insert(0, latency_panel(run, workload, "p50_ns"))
    overloaded = any(cell.status == "overloaded" for cell in workload.cells)
    caption = (
        "From due time to completion; lower is better.",
        captions.offered_load(run, workload, workload.cells), captions.trials(workload.cells),
        "An overloaded cell's backlog kept growing, so it has no latency." if overloaded else "",
        "The dotted line is the least P99 that the request's steps allow." if ideal else "",
        meaning)
    return captions.workload_chart(run, workload, workload.cells, "p99",
                                   "latency against threads", caption, [panels])


def delay(run: Run, workload: Workload) -> Chart | None:
    if not workload.has("queue_p99_ns"):
        return None
    quiet = ["queue_p99_quiet_ns"] if witnessed(workload) else []
    panels = [latency_panel(run, workload, metric, "Post to start")
              for metric in ("queue_p50_ns", "queue_p99_ns", *quiet)]
    share_y(panels[1:])
    caption = ("The delay that the pool adds: from posting a task to its start; lower is better.",
               captions.offered_load(run, workload, workload.cells),
               captions.trials(workload.cells), _QUIET if quiet else "")
    return captions.workload_chart(run, workload, workload.cells, "delay",
                                   "the delay that the pool adds", caption, [panels])
