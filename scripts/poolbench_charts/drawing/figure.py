"""A whole chart: heading, panels, legend and caption.

Everything is placed by arithmetic, in inches from the top left. Matplotlib's layout engines draw a
figure several times over, and its legend drops names that start with an underscore.
"""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..charts.model import Chart
from ..styles import INK, MUTED, RULE, Style
from ..units import shortened
from .marks import Pen, Tag, marker_look
from .panel import IDEAL_LOOK, draw_panel

SETTINGS = {
    "font.size": 9, "font.sans-serif": ["DejaVu Sans"], "text.color": INK,
    "text.parse_math": False,  # A `$` in a name is a dollar sign.
    "svg.fonttype": "none", "svg.hashsalt": "poolbench",
    "axes.edgecolor": "#9aa4b1", "axes.facecolor": "none", "axes.axisbelow": True,
    "axes.spines.top": False, "axes.spines.right": False, "axes.spines.left": False,
    "axes.grid": True, "axes.grid.axis": "y", "axes.titley": 1.0, "grid.color": RULE,
    "xtick.color": "#9aa4b1", "xtick.labelcolor": MUTED, "ytick.labelcolor": MUTED,
    "ytick.left": False, "ytick.major.size": 0, "ytick.major.pad": 5,
}

_MARGIN = 0.16
_KEY_LINE = 0.16
_KEY_GAP = 0.06
_KEY_SAMPLE = 0.42
_KEY_LETTERS = 26
_MOST_LINES = 8

Box = tuple[float, float, float, float]
_Text = tuple[str, float, str, str]  # Words, size, colour and weight.


@dataclass(frozen=True)
class Drawing:
    figure: Figure
    # Each panel's left, top, width and height, under its SVG id.
    boxes: dict[str, Box]
    tags: dict[str, Tag]


@dataclass(frozen=True)
class _Key:
    lines: list[tuple[str, str]]  # Text and colour.
    samples: list[dict[str, Any]]


def _letter_width(size: float) -> float:
    """A generous mean for DejaVu Sans."""
    return 0.57 * size / 72


def _key_lines(text: str) -> list[str]:
    # The added blanks let a label break between its parameters.
    spaced = shortened(text, 3 * _KEY_LETTERS).replace(":", " :")
    return [line.replace(" :", ":") for line in textwrap.wrap(spaced, _KEY_LETTERS)]


def _keys(chart: Chart, styles: Mapping[str, Style]) -> list[_Key]:
    series = [series for panel in chart.panels for series in panel.series]
    names = {s.name for s in series} | {gap.name for panel in chart.panels for gap in panel.gaps}
    keys = []
    for name, style in styles.items():
        if name in names:
            texts = [(name, INK), *((remark, MUTED) for remark in chart.remarks.get(name, []))]
            lines = [(line, colour) for text, colour in texts for line in _key_lines(text)]
            stroke = {"color": style.colour, "linestyle": style.line, "linewidth": 1.5}
            keys.append(_Key(lines, [stroke, marker_look(style)]))
    if any(panel.ideal for panel in chart.panels):
        keys.append(_Key([("ideal", MUTED)], [IDEAL_LOOK]))
    if any(point.hollow for s in series for point in s.points):
        keys.append(_Key([("overloaded", MUTED)], [marker_look(Style(MUTED, "o"), hollow=True)]))
    return keys


def _place_keys(keys: Sequence[_Key], height: float) -> tuple[list[tuple[float, float]], float]:
    """Each key's offset, in columns no taller than `height`, and the width of them all."""
    places = []
    left = down = width = 0.0
    for key in keys:
        tall = _KEY_LINE * max(len(key.lines), 1)
        if down and down + tall > height:
            left, down = width, 0
        places.append((left, down))
        down += tall + _KEY_GAP
        letters = max((len(line) for line, _ in key.lines), default=0)
        width = max(width, left + _KEY_SAMPLE + letters * _letter_width(9) + _MARGIN)
    return places, width


def _wrapped(width: float, *parts: _Text) -> list[_Text]:
    return [(line, size, colour, weight) for text, size, colour, weight in parts
            for line in textwrap.wrap(
                text, int(width / _letter_width(size) / (1.12 if weight == "bold" else 0.96)),
                max_lines=_MOST_LINES, placeholder=" …")]


def _leading(size: float) -> float:
    return 1.5 * size / 72


def draw_figure(chart: Chart, styles: Mapping[str, Style]) -> Drawing:
    grid_width = max(sum(panel.width for panel in row) for row in chart.rows)
    grid_height = sum(row[0].height for row in chart.rows)
    keys = _keys(chart, styles) if chart.legend else []
    places, legend_width = _place_keys(keys, grid_height - 0.55)
    width = grid_width + 0.1 + legend_width
    head = _wrapped(width - 2 * _MARGIN, (chart.title, 13, INK, "bold"),
                    (chart.subtitle, 9.5, MUTED, "normal"))
    foot = _wrapped(width - 2 * _MARGIN, (chart.caption, 8.5, MUTED, "normal"),
                    (chart.machine, 8.5, MUTED, "normal"))
    grid_top = _MARGIN + sum(_leading(line[1]) for line in head) + 0.06
    height = grid_top + grid_height + sum(_leading(line[1]) for line in foot) + _MARGIN
    figure = Figure(figsize=(width, height))

    def write(left: float, middle: float, text: str, **look: object) -> None:
        figure.text(left / width, 1 - middle / height, text, va="center_baseline", **look)

    for down, lines in ((_MARGIN, head), (grid_top + grid_height, foot)):
        for text, size, colour, weight in lines:
            write(_MARGIN, down + _leading(size) / 2, text, size=size, color=colour, weight=weight)
            down += _leading(size)

    for key, (left, down) in zip(keys, places):
        left, down = left + grid_width + 0.1, down + grid_top + 0.55
        for sample in key.samples:
            xs = [(left + x) / width for x in ((0.16,) if "marker" in sample else (0, 0.32))]
            figure.add_artist(Line2D(xs, [1 - down / height] * len(xs), **sample))
        for i, (text, colour) in enumerate(key.lines):
            write(left + _KEY_SAMPLE, down + i * _KEY_LINE, text, color=colour)

    pen, top = Pen(styles), grid_top
    boxes: dict[str, Box] = {}
    for row in chart.rows:
        left = 0.0
        for panel in row:
            gid = f"panel-{len(boxes)}"
            draw_panel(figure, panel, (left, height - top - panel.height), pen).set_gid(gid)
            boxes[gid] = (left, top, panel.width, panel.height)
            left += panel.width
        top += row[0].height
    return Drawing(figure, boxes, pen.tags)
