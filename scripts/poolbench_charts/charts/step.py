"""Threads, backlog and latency over time, through a surge."""

from collections.abc import Callable, Sequence

from ..results import Cell, Run, Slice, Workload
from ..units import short, size_name
from . import captions
from .model import Axis, Chart, Panel, Point, Series

_PANELS: Sequence[tuple[str, str, str, Callable[[Slice], float | None]]] = (
    ("Threads", "Threads", "count", lambda moment: moment.threads),
    ("Backlog", "Tasks", "count", lambda moment: moment.backlog),
    ("Slowest task", "Latency", "ns", lambda moment: moment.latency_ns),
)


def _chart(run: Run, workload: Workload, cells: Sequence[Cell], size: int | None) -> Chart:
    drawn = [cell for cell in cells if cell.timeline]
    load = max((cell.timeline for cell in drawn), key=len)
    peak = max(moment.offered_per_s for moment in load)
    end = max(moment.time_ns for cell in drawn for moment in cell.timeline)
    rows = []
    for title, label, unit, read in _PANELS:
        # A slice in which no task was due has no latency, and is no break in the line.
        series = [Series(cell.pool, [Point(moment.time_ns, read(moment)) for moment in cell.timeline
                                     if read(moment) is not None],
                         "steps" if title == "Threads" else "line") for cell in drawn]
        rows.append([Panel(
            title, Axis("Time", "ns", limits=(0, end or 1)),
            Axis(label, unit, log=None if unit == "ns" else False), series,
            backdrop=[(moment.time_ns, moment.offered_per_s / (peak or 1)) for moment in load],
            height=2.9)])
    caption = captions.sentences(
        f"The grey profile is the offered load, which peaks at {short(peak, '1/s')}.",
        "Each line is one trial.", captions.left_out([c for c in cells if not c.timeline]))
    where = "" if size is None else f", {size_name(size)}"
    return Chart("step" if size is None else f"step-{size}",
                 f"{workload.label}: following a surge{where}", workload.description, caption,
                 captions.machine(run), rows)


def step_charts(run: Run, workload: Workload) -> list[Chart]:
    """One line for each pool: a pool that ran at several sizes makes it a chart for each size."""
    cells = workload.cells
    sizes = sorted({cell.workers for cell in cells if cell.timeline}, reverse=True)
    if not sizes:
        return []
    if len({cell.pool for cell in cells}) == len(cells):
        return [_chart(run, workload, cells, None)]
    return [_chart(run, workload, [cell for cell in cells if cell.workers in (0, size)], size)
            for size in [size for size in sizes if size] or [0]]
