"""A pool's lines and markers, tagged so that the page can hide them and show their values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ..charts.model import Point, Series
from ..styles import Style
from .scale import Scale

# Sizes in points that make the shapes look equally heavy.
_MARKER_SIZES = {"s": 5.2, "D": 4.9, "o": 5.8, "*": 9.0}
_MARKER_SIZE = 6.5
# A line without intervals gets about this many markers.
_MARKERS_A_LINE = 5


@dataclass(frozen=True)
class Tag:
    name: str
    tips: Sequence[str]  # One for each marker, in order.


def marker_look(style: Style, hollow: bool = False) -> dict[str, Any]:
    return {"marker": style.marker, "markersize": _MARKER_SIZES.get(style.marker, _MARKER_SIZE),
            "markerfacecolor": "white" if hollow else style.colour, "linestyle": "none",
            "markeredgecolor": style.colour, "markeredgewidth": 1.0 if hollow else 0.3}


@dataclass
class Pen:
    """Draws the series of one figure, and records each artist under its SVG id."""

    styles: Mapping[str, Style]
    tags: dict[str, Tag] = field(default_factory=dict)

    def stroke(self, axes: Axes, name: str, places: Sequence[tuple[float, float]],
               tips: Sequence[str] = (), **look: Any) -> None:
        if not places:
            return
        gid = f"series-{len(self.tags)}"
        self.tags[gid] = Tag(name, tips)
        line = Line2D(*zip(*places), color=self.styles[name].colour, gid=gid, clip_on=False, **look)
        axes.add_artist(line)

    def series(self, axes: Axes, series: Series, x: Scale, y: Scale) -> None:
        name, style = series.name, self.styles[series.name]

        def place(point: Point) -> tuple[float, float]:
            across = x.high if series.form == "flat" else x.clamp(point.x)
            return across, math.nan if point.y is None else y.clamp(point.y)

        path = [place(point) for point in series.points]
        marked = [point for point in series.points if point.y is not None]
        if series.form == "flat":
            path = [(x.low, path[0][1]), *path]
        elif series.form != "joined":
            # Pools start at different points, so that markers on lines that agree take turns.
            every = max(len(marked) // _MARKERS_A_LINE, 1)
            marked = marked[::-1][list(self.styles).index(name) % every::every]
        if len(path) > 1:
            self.stroke(axes, name, path, linestyle=style.line, zorder=3,
                        linewidth=1.1 if series.form == "flat" else 1.5,
                        drawstyle="steps-post" if series.form == "steps" else "default")
        self._intervals(axes, name, [(point, place(point)) for point in marked], x, y)
        for hollow in (False, True):
            points = [point for point in marked if point.hollow == hollow]
            self.stroke(axes, name, [place(point) for point in points],
                        [point.tip or name for point in points], zorder=5,
                        **marker_look(style, hollow))
        self.stroke(axes, name, [place(point) for point in marked if point.ringed], marker="o",
                    markersize=12, markerfacecolor="none", linestyle="none", zorder=4)

    def _intervals(self, axes: Axes, name: str,
                   points: Sequence[tuple[Point, tuple[float, float]]], x: Scale, y: Scale) -> None:
        bars: list[tuple[float, float]] = []
        lift = (math.nan, math.nan)
        for point, (across, up) in points:
            if point.y_interval and point.y_interval[0] < point.y_interval[1]:
                bars += [*((across, y.clamp(end)) for end in point.y_interval), lift]
            if point.x_interval and point.x_interval[0] < point.x_interval[1]:
                bars += [*((x.clamp(end), up) for end in point.x_interval), lift]
                for end, arrow in zip(point.x_interval, "<>"):
                    if x.clamp(end) != end:
                        self.stroke(axes, name, [(x.clamp(end), up)], marker=arrow, markersize=4)
        self.stroke(axes, name, bars, linewidth=1.2, alpha=0.6, zorder=2.5, solid_capstyle="butt")
