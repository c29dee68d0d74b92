"""A whole chart: heading, panels, legend and caption, placed by arithmetic."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ..charts.model import Board, Chart, Panel
from ..styles import CAUTION, INK, MUTED, Style
from ..units import shortened
from .board import draw_board
from .marks import ideal_line, markers, stroke
from .panel import draw_panel, room_for
from .sheet import Line, Markers, Place, Sheet, Text, letter_width, wrap

_MARGIN = 0.16
_LEAST_WIDTH = 6.4
_TEXT_ONLY_WIDTH = 8.5
_KEY_LINE = 0.16
_KEY_GAP = 0.06
_KEY_SAMPLE = 0.42
_KEY_LETTERS = 32
_MOST_LINES = 8
_MOST_PARAGRAPHS = 130

_Text = tuple[str, float, str, bool]  # Words, size, colour, and whether they are bold.


@dataclass(frozen=True)
class _Key:
    lines: list[tuple[str, str]]  # Text and colour.
    samples: list[Line | Markers]  # Without places yet.


def _key_lines(text: str) -> list[str]:
    # The added blanks let a label break between its parameters.
    spaced = shortened(text, 3 * _KEY_LETTERS).replace(":", " :")
    return [line.replace(" :", ":") for line in
            textwrap.wrap(spaced, _KEY_LETTERS, break_on_hyphens=False)]


def _keys(chart: Chart, styles: Mapping[str, Style]) -> list[_Key]:
    series = [series for panel in chart.panels for series in panel.series]
    names = {s.name for s in series} | {gap.name for panel in chart.panels for gap in panel.gaps}
    spanned = {span.name for panel in chart.panels for span in panel.spans}
    keys = []
    for name, style in styles.items():
        if name in spanned:
            keys.append(_Key([(name, INK)], [Line([], style.colour, 8)]))
        if name in names:
            texts = [(name, INK), *((remark, MUTED) for remark in chart.remarks.get(name, []))]
            lines = [(line, colour) for text, colour in texts for line in _key_lines(text)]
            keys.append(_Key(lines, [stroke([], style), markers([], style)]))
    if any(panel.ideal for panel in chart.panels):
        keys.append(_Key([("ideal", MUTED)], [ideal_line([])]))
    if any(point.hollow for s in series for point in s.points):
        keys.append(_Key([(chart.hollow, MUTED)], [markers([], Style(MUTED, "o"), hollow=True)]))
    return keys


def _place_keys(keys: Sequence[_Key], height: float) -> tuple[list[Place], float]:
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
        width = max(width, left + _KEY_SAMPLE + letters * letter_width(9) + _MARGIN)
    return places, width


def _draw_key(sheet: Sheet, key: _Key, left: float, down: float) -> None:
    for sample in key.samples:
        offsets = (0.16,) if isinstance(sample, Markers) else (0, 0.32)
        sheet.add(replace(sample, places=[(left + offset, down) for offset in offsets]))
    for i, (text, colour) in enumerate(key.lines):
        sheet.add(Text((left + _KEY_SAMPLE, down + i * _KEY_LINE), text, colour, 9))


def _paragraphs(texts: Sequence[str], size: float, colour: str, sign: str = "") -> list[_Text]:
    more = [f"and {len(texts) - _MOST_PARAGRAPHS} more"] if len(texts) > _MOST_PARAGRAPHS else []
    return [(sign + text, size, colour, False) for text in (*texts[:_MOST_PARAGRAPHS], *more)]


def _wrapped(width: float, *parts: _Text) -> list[_Text]:
    return [(line, size, colour, bold) for text, size, colour, bold in parts
            for line in wrap(text, width - 2 * _MARGIN, size, _MOST_LINES, bold)]


def _leading(size: float) -> float:
    return 1.5 * size / 72


def draw_figure(chart: Chart, styles: Mapping[str, Style]) -> Sheet:
    grid_width = max((sum(panel.width for panel in row) for row in chart.rows),
                     default=_TEXT_ONLY_WIDTH)
    rooms = [room_for([panel for panel in row if isinstance(panel, Panel)]) for row in chart.rows]
    heights = [max(panel.height for panel in row) + room.total
               for row, room in zip(chart.rows, rooms)]
    keys = _keys(chart, styles) if chart.legend else []
    places, legend_width = _place_keys(keys, sum(heights) - 0.3)
    width = max(grid_width + 0.1 + legend_width, _LEAST_WIDTH)
    head = _wrapped(width, (chart.title, 13, INK, True), (chart.subtitle, 9.5, MUTED, False),
                    *_paragraphs(chart.lead, 10, INK))
    foot = _wrapped(width, *_paragraphs(chart.notes, 9, INK),
                    *_paragraphs(chart.warnings, 8.5, CAUTION, "⚠ "),
                    *_paragraphs((chart.caption, chart.machine), 8.5, MUTED))
    top = _MARGIN + sum(_leading(line[1]) for line in head) + 0.06
    height = top + sum(heights) + sum(_leading(line[1]) for line in foot) + _MARGIN
    sheet = Sheet(width, height, styles)

    for down, lines in ((_MARGIN, head), (top + sum(heights), foot)):
        for text, size, colour, bold in lines:
            sheet.add(Text((_MARGIN, down + _leading(size) / 2), text, colour, size, bold=bold))
            down += _leading(size)
    for key, (left, down) in zip(keys, places):
        _draw_key(sheet, key, left + grid_width + 0.1, down + top + 0.3)
    for row, room, tall in zip(chart.rows, rooms, heights):
        left = 0.0
        for panel in row:
            sheet.begin_panel(panel.title, (left, top, panel.width, panel.height + room.total))
            if isinstance(panel, Board):
                draw_board(sheet, panel, (left, top))
            else:
                draw_panel(sheet, panel, (left, top), room)
            left += panel.width
        top += tall
    return sheet
