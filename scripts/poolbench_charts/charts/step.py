"""Threads, backlog and latency over time, through a surge."""

from collections.abc import Callable, Sequence

from ..results import Cell, Run, Slice, Workload
from ..units import short, size_name
from . import captions
from .model import Axis, Chart, Gap, Panel, Point, Series

_Reader = Callable[[Slice], float | None]
_PANELS: Sequence[tuple[str, str, str, _Reader]] = (
    ("Threads", "Threads", "count", lambda moment: moment.threads),
    ("Backlog", "Tasks", "count", lambda moment: moment.backlog),
    ("Slowest task", "Latency", "ns", lambda moment: None if moment.overloaded
     else moment.latency_ns),
)


def _points(cell: Cell, read: _Reader, unit: str) -> list[Point]:
    """A slice in which no task was due is no break in the line. One that was overloaded is."""
    points = []
    for moment in cell.timeline:
        if (value := read(moment)) is not None:
            text = f"{short(value, unit)} at {short(moment.time_ns, 'ns')}"
            points.append(Point(moment.time_ns, value, hollow=bool(cell.unfair),
                                tip=captions.tip(cell, text)))
        elif moment.overloaded:
            points.append(Point(moment.time_ns, None))
    return points


def _gaps(cell: Cell, latency: bool) -> list[Gap]:
    """In the latency panel, `overloaded` stands above the place where the line stops."""
    gaps = captions.gaps(cell, None)
    stop = next((moment.time_ns for moment in cell.timeline if moment.overloaded), None)
    if not latency or stop is None:
        return gaps
    text = f"overloaded, as tasks due from {short(stop, 'ns')} on were left unfinished"
    return [*(gap for gap in gaps if gap.status != "overloaded"),
            Gap(cell.pool, "overloaded", stop, captions.tip(cell, text))]


def _chart(run: Run, workload: Workload, cells: Sequence[Cell], size: int | None) -> Chart:
    drawn = [cell for cell in cells if cell.timeline]
    load = max((cell.timeline for cell in drawn), key=len)
    peak = max(moment.offered_per_s for moment in load)
    end = max(moment.time_ns for cell in drawn for moment in cell.timeline)
    where = "" if size is None else f", {size_name(size)}"
    panels = [Panel(
        title + where, Axis("Time", "ns", limits=(0, end or 1)),
        Axis(label, unit, log=None if unit == "ns" else False),
        [Series(cell.pool, _points(cell, read, unit), "steps" if title == "Threads" else "line")
         for cell in drawn],
        [gap for cell in cells for gap in _gaps(cell, latency=unit == "ns")],
        backdrop=[(moment.time_ns, moment.offered_per_s / (peak or 1)) for moment in load])
        for title, label, unit, read in _PANELS]
    stops = any(moment.overloaded for cell in drawn for moment in cell.timeline)
    caption = (f"The grey profile is the offered load, which peaks at {short(peak, '1/s')}.",
               "Each line is one trial.",
               "A latency line stops where its pool was overloaded, and left tasks unfinished."
               if stops else "")
    return captions.workload_chart(run, workload, cells, "step" if size is None else f"step-{size}",
                                   f"following a surge{where}", caption, [panels])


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
