"""A pool's lines, intervals and markers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..charts.model import Point, Series, Span
from ..styles import BLANK, INK, Style, on_dark
from ..units import short
from .scale import Scale
from .sheet import Box, Line, Markers, Place, Sheet, Text, letter_width, rectangle

LIFT = (math.nan, math.nan)
# Inches above or below a plot that hold what is off its scale.
BEYOND = 0.3
# Sizes in points that make the shapes look equally heavy.
_MARKER_SIZES = {"s": 5.2, "D": 4.9, "o": 5.8, "*": 9.0}
_MARKER_SIZE = 6.5
_HALF_MARKER = 0.05  # In inches.
_ARROW_SIZE = 3.2
# A line without intervals gets about this many markers.
_MARKERS_A_LINE = 5
_BEYOND_TEXT = 7.5
_SPAN_TEXT = 8
_HALF_SPAN = 0.36  # Of the distance between two bars.


def markers(places: Sequence[Place], style: Style, hollow: bool = False) -> Markers:
    size = _MARKER_SIZES.get(style.marker, _MARKER_SIZE)
    return Markers(places, style.colour, style.marker, size, BLANK if hollow else style.colour)


def stroke(places: Sequence[Place], style: Style, width: float = 1.5) -> Line:
    return Line(places, style.colour, width, (4.5, 2) if style.dashed else ())


def ideal_line(places: Sequence[Place]) -> Line:
    return Line(places, INK, 1.3, (1.3, 2))


@dataclass(frozen=True)
class Frame:
    """Where values lie on the sheet. What is off the scale lies on its edge."""

    box: Box
    x: Scale
    y: Scale

    def across(self, x: float) -> float:
        return self.box[0] + self.x.fraction(x) * self.box[2]

    def down(self, y: float) -> float:
        return self.box[1] + (1 - self.y.fraction(y)) * self.box[3]


class Pen:
    """Draws the series of one panel."""

    def __init__(self, sheet: Sheet, frame: Frame, unit: str, every: Sequence[Series]) -> None:
        self.sheet, self.frame, self.unit = sheet, frame, unit
        beyond = [self._place(series, point)
                  for series in every for point in series.points if self._side(point)]
        # The left, right and height of what a label must not cover.
        self._taken = [(x - _HALF_MARKER, x + _HALF_MARKER, y) for x, y in beyond]

    def _side(self, point: Point) -> int:
        return 0 if point.y is None else self.frame.y.side(point.y)

    def _place(self, series: Series, point: Point) -> Place:
        if point.y is None:
            return LIFT
        return (self.frame.across(math.inf if series.form == "flat" else point.x),
                self.frame.down(point.y) - 0.3 * BEYOND * self._side(point))

    def _path(self, series: Series) -> list[Place]:
        """No line touches a point that stands apart, or joins two that are off the scale."""
        path: list[Place] = []
        for before, point in zip([None, *series.points], series.points):
            place = LIFT if point.apart else self._place(series, point)
            if before and self._side(before) and self._side(point):
                path.append(LIFT)
            elif before and series.form == "steps":
                path.append((place[0], path[-1][1]))
            path.append(place)
        if series.form == "flat" and not self._side(series.points[0]):
            path.insert(0, (self.frame.box[0], path[0][1]))
        return path

    def series(self, series: Series) -> None:
        sheet, name, style = self.sheet, series.name, self.sheet.styles[series.name]
        marked = [point for point in series.points if point.y is not None]
        if series.form in ("line", "steps"):
            # Pools start at different points, so that markers on lines that agree take turns.
            every = max(len(marked) // _MARKERS_A_LINE, 1)
            marked = marked[::-1][list(sheet.styles).index(name) % every::every][::-1]
        placed = [(point, self._place(series, point)) for point in marked]
        self._intervals(name, placed)
        if series.form != "dots" and len(path := self._path(series)) > 1:
            width = 3 if series.bold else 1.1 if series.form == "flat" else 1.5
            sheet.add(stroke(path, style, width), name)
        sheet.add(Markers([place for point, place in placed if point.ringed], style.colour, "o", 12,
                          None), name)
        for hollow in (False, True):
            some = [(point, place) for point, place in placed if point.hollow == hollow]
            sheet.add(markers([place for _, place in some], style, hollow), name,
                      [point.tip or name for point, _ in some])
        for point, place in placed:
            if point.y is not None and self._side(point):
                self._label_beyond(name, point.y, place)

    def span(self, span: Span) -> None:
        colour, frame = self.sheet.styles[span.name].colour, self.frame
        left, right = map(frame.across, span.x)
        self.sheet.add(rectangle((left, frame.down(span.y + _HALF_SPAN)),
                                 (right, frame.down(span.y - _HALF_SPAN)), colour),
                       span.name, [span.tip])
        label = next((text for text in span.labels
                      if (len(text) + 1) * letter_width(_SPAN_TEXT) < right - left), "")
        # A dark theme leaves light colours as they are, so the text on those must not follow it.
        ink = "#000000" if on_dark(colour) == colour else BLANK
        self.sheet.add(Text(((left + right) / 2, frame.down(span.y)), label, ink, _SPAN_TEXT,
                            "middle"), span.name)

    def _label_beyond(self, name: str, value: float, place: Place) -> None:
        """An arrow and the value: past the marker, or else beside it, or else left to the tip."""
        side = self.frame.y.side(value)
        text = ("↑" if side > 0 else "↓") + short(value, self.unit)
        half = len(text) * letter_width(_BEYOND_TEXT) / 2
        left, _, width, _ = self.frame.box
        past = place[1] - 0.42 * BEYOND * side
        for middle, down in ((min(place[0], left + width + 0.15 - half), past),
                             (place[0] + half + 0.07, place[1])):
            if middle + half < left + width + 0.2 and all(
                    down != at or middle + half < start or middle - half > end
                    for start, end, at in self._taken):
                self._taken.append((middle - half, middle + half, down))
                self.sheet.add(Text((middle, down), text, self.sheet.styles[name].colour,
                                    _BEYOND_TEXT, "middle"), name)
                return

    def _intervals(self, name: str, placed: Sequence[tuple[Point, Place]]) -> None:
        frame, colour = self.frame, self.sheet.styles[name].colour
        bars: list[Place] = []
        # An interval that leaves the scale ends in an arrow.
        arrows: dict[str, list[Place]] = {arrow: [] for arrow in "v^<>"}
        for point, (across, down) in placed:
            if point.y_interval and point.y_interval[0] < point.y_interval[1]:
                bars += [*((across, frame.down(end)) for end in point.y_interval), LIFT]
                for end, arrow in zip(point.y_interval, "v^"):
                    if frame.y.side(end) and not self._side(point):
                        arrows[arrow].append((across, frame.down(end)))
            if point.x_interval and point.x_interval[0] < point.x_interval[1]:
                bars += [*((frame.across(end), down) for end in point.x_interval), LIFT]
                for end, arrow in zip(point.x_interval, "<>"):
                    if frame.x.side(end):
                        arrows[arrow].append((frame.across(end), down))
        self.sheet.add(Line(bars, colour, 1.2, opacity=0.6), name)
        for arrow, places in arrows.items():
            self.sheet.add(Markers(places, colour, arrow, _ARROW_SIZE, colour), name)
