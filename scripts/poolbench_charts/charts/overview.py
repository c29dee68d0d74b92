"""One picture of a run: each workload's pick, its lead, and every pool at that size."""

import itertools
import math
from dataclasses import replace
from typing import get_args

from .. import words
from ..results import LATENCY, THROUGHPUT, Cell, Recommendation, Run, Workload
from ..units import counted, short, shortened, size_name, with_interval
from . import captions, sweep
from .model import Axis, Bar, Board, BoardRow, Chart, Panel, Standing, in_rows

MOST_BOARDS = 12
_MOST_ROWS = 14
_COLUMNS = 3
_TITLE_LETTERS = 42
_NAME_LETTERS = 20


def _chosen(run: Run, most: int) -> list[Workload]:
    """CPU and I/O work take turns, so that both are shown."""
    planned = [workload for workload in run.workloads if workload.cells]
    kinds = ([w for w in planned if w.kind == "cpu"], [w for w in planned if w.kind != "cpu"])
    turns = [w.label for w in itertools.chain(*itertools.zip_longest(*kinds)) if w]
    return [workload for workload in planned if workload.label in turns[:most]]


def _columns(run: Run, workload: Workload, pick: Recommendation) -> list[str]:
    """Speed, and beside it what decided or else the cost. Raw P99 stays beside quiet P99."""
    decisive = pick.lead.metric if pick.lead else ""
    if decisive == "p99_quiet_ns":
        return [decisive, "p99_ns"]
    speed = "tasks_per_s" if THROUGHPUT in workload.phases else "p50_ns"
    wanted = (speed, decisive, pick.cpu[0] if pick.cpu else "", "worker_cores", "cpu_ns_per_task")
    return [metric for metric in dict.fromkeys(wanted)
            if metric in run.metrics and workload.has(metric)][:2]


def _row(run: Run, cell: Cell, pick: Recommendation, columns: list[str]) -> BoardRow:
    bars: list[Bar | None] = []
    for metric in columns:
        value, unit = cell.metrics.get(metric), run.metrics[metric].unit
        bars.append(Bar(value.median, short(value.median, unit), captions.tip(
            cell, f"{words.metric_name(metric)} {with_interval(value, unit)}")) if value else None)
    standing: Standing = (
        "pick" if cell.pool == pick.pool else "as good" if cell.pool in pick.as_good
        else "unranked" if cell.marks or not cell.workers
        else "undecided" if cell.pool in pick.undecided else "other")
    if cell.marks:
        # The mark takes the place of the last column.
        bars[-1:] = [None]
    remark = ", ".join(cell.marks) or ("not quiet" if columns[:1] == ["p99_quiet_ns"] else "")
    return BoardRow(cell.pool, bars, remark, cell.failed, standing, captions.tip(cell, ""))


def _detail(run: Run, pick: Recommendation) -> str:
    if not pick.pool:
        return pick.why
    if not pick.lead:
        return words.no_lead(pick)
    # A long name must not push the doubts off the board.
    lead = replace(pick.lead, over=shortened(pick.lead.over, _NAME_LETTERS))
    doubts = words.lead_doubts(lead)
    return (f"{words.ratio_text(lead.factor, lead.has_interval)} "
            f"{words.lead_over(run, lead)}{f': {doubts}' if doubts else ''}")


def _board(run: Run, workload: Workload) -> Board:
    pick = workload.recommendation or Recommendation(None, 0, "", [], [], None, None)
    size = pick.workers if pick.pool else max(cell.workers for cell in workload.cells)
    columns = _columns(run, workload, pick)
    sign = -1 if columns and run.metrics[columns[0]].better == "higher" else 1

    def order(row: BoardRow) -> tuple[int, float]:
        first = row.bars[0] if row.bars else None
        return get_args(Standing).index(row.standing), sign * first.value if first else math.inf

    rows = sorted((_row(run, cell, pick, columns) for cell in workload.cells
                   if cell.workers in (0, size)), key=order)
    more = f" · {_MOST_ROWS} of {len(rows)} pools" if len(rows) > _MOST_ROWS else ""
    kind = f"{words.kind_name(workload.kind)} · " if workload.kind else ""
    answer = (f"{shortened(pick.pool, _NAME_LETTERS + 4)}, {size_name(size)}" if pick.pool
              else f"No pick; shown at {size_name(size)}")
    return Board(kind + workload.label + more, answer, _detail(run, pick),
                 [(words.heading(metric), "low" if run.metrics[metric].better == "higher"
                   else "high") for metric in columns], rows[:_MOST_ROWS])


def _sweeps(run: Run, chosen: list[Workload]) -> list[list[Panel]]:
    def titled(panel: Panel, workload: Workload, what: str) -> Panel:
        label = shortened(workload.label, max(_TITLE_LETTERS - len(what), 8))
        return replace(panel, title=f"{label}: {what}")

    rows = [[titled(sweep.throughput_panel(run, w), w, "throughput")
             for w in chosen if THROUGHPUT in w.phases],
            [titled(sweep.latency_panel(run, w, "p99_ns"), w,
                    " at ".join(filter(None, ("raw P99", captions.rates(w.cells)))))
             for w in chosen if LATENCY in w.phases]]
    return [row for row in rows if row] or [[Panel("", Axis("", ticks=[]), Axis(""))]]


def overview(run: Run) -> Chart:
    answered = run.paired and bool(run.cells)
    chosen = _chosen(run, MOST_BOARDS if answered else _COLUMNS)
    missing, total = sum(cell.status == "missing" for cell in run.cells), len(run.workloads)
    limits = captions.sentences(
        f"These are {len(chosen)} of the run's {total} workloads." if len(chosen) < total else "",
        f"{counted(missing, 'cell')} never ran." if missing else "")
    if answered:
        caption = ("Each pool is shown at the recommended size. The pick is bold, = marks a pool "
                   "that would do as well, ? one that is undecided, and a hollow bar one that is "
                   "not ranked. A lead comes from paired rounds, with its interval, and is over "
                   "the closest pool that falls short.")
        return Chart("overview", "Which pool, how many workers, and by how much", "",
                     captions.sentences(caption, limits), captions.machine(run),
                     in_rows([_board(run, w) for w in chosen], 2 if len(chosen) == 4 else _COLUMNS),
                     legend=False, warnings=run.warnings)
    caption = captions.sentences(
        "Throughput is measured at saturation, and P99 from due time to completion at the offered "
        "load in each title.", captions.trials([cell for w in chosen for cell in w.cells]), limits,
        *(f"{w.label}: {w.no_phase}" for w in chosen if w.no_phase))
    return Chart("overview", "Thread pools as threads are added",
                 "" if run.paired else words.NO_PAIRS, caption, captions.machine(run),
                 _sweeps(run, chosen), hollow="marked cell", warnings=run.warnings)
