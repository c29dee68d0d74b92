"""Which values an axis makes room for, so that one outlier does not squash the rest.

Say eight pools have a P99 of 80 to 200 µs and a ninth has 10 ms. The axis ends near 200 µs, and
the ninth is drawn at its edge with its value. A pool that is far *better* always stays on scale.
"""

from collections.abc import Sequence

from .model import Panel, Point, Side

# A value this many times beyond all the others is off the scale.
_FAR = 3.0
# An interval may stretch the axis by this factor.
_STRETCH = 1.3
_FEWEST_PEERS = 2


def without_stragglers(groups: Sequence[Sequence[float]], worse: Side) -> list[float]:
    """The values of all pools, but for what up to a quarter of them have far on the worse side."""
    worst = sorted(((max if worse == "high" else min)(group) for group in groups if group),
                   reverse=worse == "high")
    values = [value for group in groups for value in group]
    for dropped in range(min(max(len(worst) // 4, 1), len(worst) - _FEWEST_PEERS), 0, -1):
        edge, next_out = worst[dropped], worst[dropped - 1]
        if worse == "high" and next_out > edge * _FAR > 0:
            return [value for value in values if value <= edge * _FAR]
        if worse == "low" and next_out < edge / _FAR:
            return [value for value in values if value >= edge / _FAR]
    return values


def with_near(core: Sequence[float], others: Sequence[float], factor: float = _FAR) -> list[float]:
    if not core:
        return list(others)
    low, high = min(core) / factor, max(core) * factor
    return [*core, *(value for value in others if low <= value <= high)]


def _heights(points: Sequence[Point]) -> list[float]:
    return [point.y for point in points if point.y is not None]


def y_values(panel: Panel) -> list[float]:
    points = [point for series in panel.series for point in series.points]
    values = _heights(points)
    ends = [end for point in points if point.y is not None for end in point.y_interval or ()]
    if panel.y.worse:
        ranked = [_heights([point for point in series.points if not point.apart])
                  for series in panel.series if series.form != "flat"]
        unranked = _heights([point for series in panel.series for point in series.points
                             if point.apart or series.form == "flat"])
        values = with_near(without_stragglers(ranked, panel.y.worse), unranked)
        ends = with_near(values, ends, _STRETCH)
    guides = [y for _, y in panel.ideal] + ([panel.y_rule.at] if panel.y_rule else [])
    return values + ends + guides + panel.y.include


def x_values(panel: Panel) -> list[float]:
    values = [gap.x for gap in panel.gaps if gap.x is not None]
    for series in panel.series:
        for point in series.points:
            values += [point.x, *(point.x_interval or ())]
    return values + panel.x.include


def share_y(panels: Sequence[Panel]) -> None:
    values = sorted({value for panel in panels for value in y_values(panel)})
    for panel in panels:
        panel.y.include = values[:1] + [value for value in values if value > 0][:1] + values[-1:]


def share_x(panels: Sequence[Panel]) -> None:
    values = sorted({value for panel in panels for value in x_values(panel)})
    for panel in panels:
        panel.x.include = values
