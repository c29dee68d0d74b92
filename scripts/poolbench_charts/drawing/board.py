"""A workload's answer: its words, and a row of labelled bars for each pool."""

from ..charts.model import Board, BoardRow
from ..charts.reach import with_near, without_stragglers
from ..styles import ALARM, CAUTION, INK, MUTED, RULE, SHADE
from ..units import shortened
from .sheet import Line, Place, Shape, Sheet, Text, rectangle, wrap

# Inches.
_MARGIN = 0.16
_NAMES = 1.5
_VALUE = 0.7
_HALF_BAR = 0.055
_LEAST_BAR = 0.012


def _longest(board: Board, column: int) -> float:
    """The value of a bar of full length. An outlier's bar is cut short."""
    values = [(bar.value, row.standing == "unranked") for row in board.rows
              if (bar := row.bars[column])]
    core = without_stragglers([[value] for value, unranked in values if not unranked],
                              board.columns[column][1])
    return max(with_near(core, [value for value, unranked in values if unranked]), default=0) or 1


def _row(sheet: Sheet, row: BoardRow, starts: list[float], longest: list[float], room: float,
         middle: float) -> None:
    pool, bold = row.pool, row.standing == "pick"
    ink = INK if row.standing in ("pick", "as good") else MUTED
    name = {"as good": "= ", "undecided": "? "}.get(row.standing, "") + shortened(pool, 20)
    sheet.add(Text((starts[0] - 0.07, middle), name, ink, 8.5 if len(name) < 17 else 7.5, "end",
                   bold), pool)
    for bar, start, most in zip(row.bars, starts, longest):
        if bar:
            end = start + max(room * min(bar.value / most, 1), _LEAST_BAR)
            corners = [(start, middle - _HALF_BAR), (end, middle - _HALF_BAR),
                       *([(end + 0.05, middle)] if bar.value > most else []),
                       (end, middle + _HALF_BAR), (start, middle + _HALF_BAR)]
            sheet.add(Shape(corners, sheet.styles[pool].colour, row.standing == "unranked",
                            0.55 if row.standing in ("undecided", "other") else 1), pool)
            sheet.add(Text((end + 0.07, middle), bar.text, ink, 8, bold=bold), pool, [bar.tip])
    if None in row.bars:
        sheet.add(Text((starts[row.bars.index(None)], middle), row.remark,
                       ALARM if row.alarming else CAUTION, 8), pool, [row.tip])


def draw_board(sheet: Sheet, board: Board, corner: Place) -> None:
    left, top = corner[0] + _MARGIN, corner[1]
    width = board.width - 2 * _MARGIN
    sheet.add(Line([(left, top + 0.04), (left + width, top + 0.04)], RULE, 1))
    sheet.add(Text((left, top + 0.19), shortened(board.title, 52), size=9.5))
    sheet.add(Text((left, top + 0.41), board.answer, INK, 12.5, bold=True))
    for i, line in enumerate(wrap(board.detail, width, 9, most=2)):
        sheet.add(Text((left, top + 0.63 + 0.16 * i), line, INK, 9))
    column = (width - _NAMES + 0.1) / max(len(board.columns), 1)
    starts = [left + _NAMES + i * column for i in range(len(board.columns) or 1)]
    for start, (heading, worse) in zip(starts, board.columns):
        sheet.add(Text((start, top + board.HEAD - 0.1),
                       f"{heading} {'↑' if worse == 'low' else '↓'}", size=8))
    longest = [_longest(board, i) for i in range(len(board.columns))]
    for i, row in enumerate(board.rows):
        upper = top + board.HEAD + i * board.ROW
        if row.standing == "pick":
            sheet.add(rectangle((left, upper), (left + width + 0.1, upper + board.ROW), SHADE))
        _row(sheet, row, starts, longest, column - _VALUE, upper + board.ROW / 2)
