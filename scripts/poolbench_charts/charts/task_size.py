"""Efficiency against task duration."""

from ..results import Run, TaskSize
from ..units import short, size_name, with_interval
from . import captions
from .model import Axis, Chart, Panel, Point, Rule, Series, share_y

_COLUMNS = 3


def smallest(entry: TaskSize) -> str:
    return "none" if entry.smallest_ns is None else short(entry.smallest_ns, "ns")


def _series(entry: TaskSize) -> Series:
    return Series(entry.pool, [
        Point(work, value.median, y_interval=(value.low, value.high),
              ringed=work == entry.smallest_ns,
              tip=f"{entry.pool}, {short(work, 'ns')} tasks: {with_interval(value, 'fraction')}")
        for work, value in entry.points])


def task_size(run: Run) -> Chart | None:
    sizes = sorted({entry.workers for entry in run.task_size})
    if not sizes:
        return None
    panels = [Panel(f"Efficiency, {size_name(size)}", Axis("Task duration", "ns", log=True),
                    Axis("Share of ideal throughput", "fraction", log=False, include=[1]),
                    [_series(entry) for entry in run.task_size if entry.workers == size],
                    y_rule=Rule(0.5, "")) for size in sizes]
    share_y(panels)
    remarks: dict[str, list[str]] = {}
    for entry in sorted(run.task_size, key=lambda entry: entry.workers):
        remarks.setdefault(entry.pool, []).append(f"{size_name(entry.workers)}: {smallest(entry)}")
    caption = ("Medians with intervals; higher is better. A ring marks the shortest task from "
               "which on a pool keeps 50% of the ideal throughput, the dashed line.")
    return Chart("task-size", "How small a task can be", "Efficiency against task duration",
                 caption, captions.machine(run),
                 [panels[i:i + _COLUMNS] for i in range(0, len(panels), _COLUMNS)], remarks)
