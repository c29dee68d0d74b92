"""The vocabulary in which every chart is described. Sizes are in inches."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

Interval = tuple[float, float]


@dataclass
class Axis:
    label: str
    unit: str = "count"
    # Without limits, an axis starts at zero, or turns logarithmic if its values are far apart.
    limits: Interval | None = None
    log: bool | None = None
    ticks: list[tuple[float, str]] | None = None
    # Values to make room for, beside the panel's own.
    include: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class Point:
    x: float
    y: float | None  # None breaks the line.
    x_interval: Interval | None = None
    y_interval: Interval | None = None
    hollow: bool = False
    ringed: bool = False
    tip: str = ""


@dataclass(frozen=True)
class Series:
    """`joined` has markers and a line; `flat` stretches its one point across the panel."""

    name: str
    points: list[Point]
    form: Literal["joined", "line", "steps", "flat"] = "joined"


@dataclass(frozen=True)
class Gap:
    """A cell without a value, shown in a strip above the plot. A baseline has no x."""

    name: str
    status: str
    x: float | None
    tip: str = ""


@dataclass(frozen=True)
class Rule:
    at: float
    label: str


@dataclass
class Panel:
    title: str
    x: Axis
    y: Axis
    series: list[Series] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    ideal: list[tuple[float, float]] = field(default_factory=list)
    x_rule: Rule | None = None
    y_rule: Rule | None = None
    # A grey profile behind the lines, as (x, height from 0 to 1).
    backdrop: list[tuple[float, float]] = field(default_factory=list)
    # Tinted rectangles, as (x interval, y interval).
    zones: list[tuple[Interval, Interval]] = field(default_factory=list)
    # Text in the right margin, as (y, text).
    notes: list[tuple[float, str]] = field(default_factory=list)
    width: float = 5.0
    height: float = 3.7
    left: float = 0.92
    right: float = 0.2

    def x_values(self) -> list[float]:
        values = [gap.x for gap in self.gaps if gap.x is not None]
        for series in self.series:
            for point in series.points:
                values += [point.x, *(point.x_interval or ())]
        return values + self.x.include

    def y_values(self) -> list[float]:
        values = [y for _, y in self.ideal] + ([self.y_rule.at] if self.y_rule else [])
        for series in self.series:
            for point in series.points:
                if point.y is not None:
                    values += [point.y, *(point.y_interval or ())]
        return values + self.y.include


@dataclass
class Chart:
    kind: str
    title: str
    subtitle: str
    caption: str
    machine: str
    rows: list[list[Panel]]
    # The lines that the legend has under a series' name.
    remarks: dict[str, list[str]] = field(default_factory=dict)
    legend: bool = True

    @property
    def panels(self) -> list[Panel]:
        return [panel for row in self.rows for panel in row]


def share_y(panels: Sequence[Panel]) -> None:
    values = sorted({value for panel in panels for value in panel.y_values()})
    for panel in panels:
        panel.y.include = values


def share_x(panels: Sequence[Panel]) -> None:
    values = sorted({value for panel in panels for value in panel.x_values()})
    for panel in panels:
        panel.x.include = values
