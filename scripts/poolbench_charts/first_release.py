"""Fills in what a results.json of the first release does not say, from what it does."""

from dataclasses import replace

from .files import Node
from .results import LATENCY, THROUGHPUT, UNFAIR, Cell, TaskSize, Workload


def _unfair(cell: Cell) -> str:
    def happened(metric: str) -> bool:
        return metric in cell.metrics and cell.metrics[metric].high > 0

    if happened("rejected") or happened("discarded"):
        return UNFAIR["shed"]
    return UNFAIR["inline"] if cell.workers and happened("ran_inline") else ""


def _cell(cell: Cell) -> Cell:
    """The latency of an overloaded timeline ends with the last task that finished."""
    last = max((m.time_ns for m in cell.timeline if m.latency_ns is not None), default=-1)
    timeline = [replace(moment, overloaded=cell.status == "overloaded" and moment.time_ns > last)
                for moment in cell.timeline]
    return replace(cell, unfair=_unfair(cell), timeline=timeline)


def _phases(workload: Workload, planned: list[Node]) -> list[str]:
    named = {phase for node in planned for phase in node["phases"].shown().split(",")}
    seen = {THROUGHPUT: workload.has("tasks_per_s"),
            LATENCY: any(cell.offered_per_s is not None for cell in workload.cells)}
    return [phase for phase in seen if phase in named or seen[phase]] or list(seen)


def _size(node: Node) -> int:
    text = node.shown()
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise node.damaged("a number of workers")
    return int(text)


def upgrade_workloads(workloads: list[Workload], plan: Node) -> None:
    planned: dict[str, list[Node]] = {}
    for node in plan["cells"].optional_items():
        planned.setdefault(node["workload"].text(), []).append(node)
    known = {workload.label for workload in workloads}
    workloads += [Workload(label, "", "", [], "", False, []) for label in planned
                  if label not in known]
    for workload in workloads:
        nodes = planned.get(workload.label, [])
        ran = {(cell.pool, cell.workers) for cell in workload.cells}
        wanted = dict.fromkeys((node["pool"].text(), _size(node["workers"])) for node in nodes)
        workload.cells = [_cell(cell) for cell in workload.cells] + [
            Cell(pool, workload.label, size) for pool, size in wanted if (pool, size) not in ran]
        workload.phases = _phases(workload, nodes)
        for phase in {THROUGHPUT, LATENCY} - set(workload.phases):
            workload.no_phase = f"The run's plan has no {phase} phase for this workload."
        # They rest on no pairs, and take no notice of cells in trouble.
        workload.findings = []


def upgrade_task_size(entry: TaskSize, workloads: list[Workload]) -> TaskSize:
    works = {point.work_ns for point in entry.points}
    for cell in (cell for workload in workloads for cell in workload.cells if cell.unfair):
        if (cell.pool, cell.workers) == (entry.pool, entry.workers) and cell.work_ns in works:
            return replace(entry, unfair=cell.unfair, smallest_ns=None)
    return entry
