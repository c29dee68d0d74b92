"""The gate's intervals against their margins, from compare.json."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..files import Node, require_format
from ..styles import Style
from ..units import short, shortened, size_name
from .model import Axis, Chart, Interval, Panel, Point, Rule, Series

MAX_ROWS = 120
# In the order in which rows keep their place when there are too many.
VERDICT_STYLES = {
    "regression": Style("#d55e00", "X"),
    "invalid": Style("#222222", "s"),
    "inconclusive": Style("#e69f00", "D"),
    "improvement": Style("#009e73", "^"),
    "pass": Style("#0072b2", "o"),
}
# One wild interval must not flatten the rest. What lies further out ends in an arrow.
_WIDEST_CHANGE = 2.0
_ROW_HEIGHT = 0.27
_CHARACTER_WIDTH = 0.074


@dataclass(frozen=True)
class _Row:
    label: str
    metric: str
    higher_is_better: bool
    margin: float
    change: float | None
    interval: Interval
    verdict: str
    reason: str


def _row(node: Node) -> _Row:
    if node["verdict"].text() not in VERDICT_STYLES:
        raise node["verdict"].damaged("one of " + ", ".join(VERDICT_STYLES))
    ratio = node["ratio"].otherwise({})
    median, low, high = (ratio[key].optional_number() for key in ("median", "low", "high"))
    label = " · ".join((shortened(node["pool"].text(), 32), shortened(node["workload"].text(), 32),
                        size_name(node["workers"].count())))
    return _Row(label, node["metric"].shown(), node["better"].shown() == "higher",
                node["margin"].otherwise(0).number(), None if median is None else median - 1,
                (-math.inf if low is None else low - 1, math.inf if high is None else high - 1),
                node["verdict"].text(), node["reason"].shown())


def _note(row: _Row) -> str:
    if row.change is None:
        return shortened(f"{row.verdict}: {row.reason}" if row.reason else row.verdict, 90)
    low, high = (short(end, "change") if math.isfinite(end) else "unbounded"
                 for end in row.interval)
    span = low if low == high else f"{low} to {high}"
    return f"{row.verdict}: {short(row.change, 'change')} ({span})"


def _panel(rows: Sequence[_Row], left: float, right: float) -> Panel:
    ends = [abs(end) for row in rows if row.change is not None
            for end in (row.change, *row.interval) if math.isfinite(end)]
    reach = min(1.15 * max(0.01, *ends, *(1.5 * row.margin for row in rows)), _WIDEST_CHANGE)
    better = "higher" if rows[0].higher_is_better else "lower"
    panel = Panel(
        f"{rows[0].metric} ({better} is better)" if rows[0].metric else "Whole cells",
        Axis("Candidate against baseline", "change", limits=(max(-reach, -1), reach)),
        Axis("", limits=(0.4 - len(rows), 0.6), ticks=[(-i, r.label) for i, r in enumerate(rows)]),
        x_rule=Rule(0, "no change"), width=left + 4.4 + right,
        height=1.15 + _ROW_HEIGHT * len(rows), left=left, right=right)
    for i, row in enumerate(rows):
        worse = (-math.inf, -row.margin) if row.higher_is_better else (row.margin, math.inf)
        panel.zones.append((worse, (-i - 0.5, -i + 0.5)))
        panel.notes.append((-i, _note(row)))
        if row.change is not None:
            panel.series.append(Series(row.verdict, [Point(row.change, -i, row.interval)]))
    return panel


def compare(document: Node) -> Chart:
    require_format(document)
    every = [_row(node) for node in document["rows"].items()]
    rows = sorted(every, key=lambda row: list(VERDICT_STYLES).index(row.verdict))[:MAX_ROWS]
    left = 0.35 + _CHARACTER_WIDTH * max((len(row.label) for row in rows), default=0)
    right = 0.2 + _CHARACTER_WIDTH * max((len(_note(row)) for row in rows), default=0)
    groups = [[row for row in rows if row.metric == metric]
              for metric in dict.fromkeys(row.metric for row in every)]
    panels = [_panel(group, left, right) for group in groups if group]
    caption = ("Each row is the median change with its interval. The tinted zone is worse than the "
               "margin allows: an interval wholly inside it is a regression, and one that crosses "
               "its edge is inconclusive.")
    if len(rows) < len(every):
        caption += f" These are the {len(rows)} most serious of {len(every)} rows."
    return Chart("compare", f"Verdict: {document['verdict'].text()}",
                 "How the candidate differs from the baseline", caption, "",
                 [[panel] for panel in panels or [Panel("", Axis("", ticks=[]), Axis(""))]],
                 legend=False)
