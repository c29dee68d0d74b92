"""The sentences under a chart, so that a picture still makes sense when it travels alone."""

from collections.abc import Sequence

from ..results import Cell, Run
from ..units import counted, short, size_name


def sentences(*parts: str) -> str:
    return " ".join(part for part in parts if part)


def machine(run: Run) -> str:
    parts = (run.context["cpu_model"], counted(run.usable_cores, "usable core"),
             "virtual machine" if run.virtual_machine else "", run.context["compiler"],
             run.context["date"][:10], "" if run.complete else "interrupted run")
    return " · ".join(part for part in parts if part)


def rates(cells: Sequence[Cell]) -> str:
    offered = sorted(cell.offered_per_s for cell in cells if cell.offered_per_s is not None)
    return " to ".join(dict.fromkeys(short(rate, "1/s") for rate in offered[:1] + offered[-1:]))


def offered_load(run: Run, cells: Sequence[Cell]) -> str:
    if not rates(cells):
        return ""
    if run.trace_file:
        return f"Offered load: {rates(cells)} on average, replayed from {run.trace_file}."
    if run.load:
        return f"Offered load: {short(run.load, 'fraction')} of ideal capacity, {rates(cells)}."
    return f"Offered load: {rates(cells)}."


def trials(cells: Sequence[Cell], intervals: bool = True) -> str:
    counts = sorted({cell.trials for cell in cells if cell.metrics})
    if not counts:
        return ""
    if counts == [1]:
        return "One trial a cell, so no intervals." if intervals else "One trial a cell."
    span = " to ".join(dict.fromkeys((str(counts[0]), str(counts[-1]))))
    return f"Medians of {span} trials{', with intervals' if intervals else ''}."


def left_out(cells: Sequence[Cell]) -> str:
    """Names the cells that a chart without a thread axis has no place for."""
    pools: dict[str, dict[str, None]] = {}
    for cell in cells:
        if cell.status != "ok":
            pools.setdefault(cell.status, {})[cell.pool] = None
    groups = [f"{', '.join(names)} ({status})" for status, names in pools.items()]
    return f"Not drawn: {'; '.join(groups)}." if groups else ""


def tip(cell: Cell, value: str) -> str:
    return f"{cell.pool}, {size_name(cell.workers)}: {value}"
