"""Charts as bytes, drawn on several cores."""

import functools
import gc
import multiprocessing
import os
import signal
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import matplotlib.style

from ..charts.model import Chart
from ..styles import Style
from .figure import draw_figure
from .paint import SETTINGS, paint_png, paint_svg
from .svg import Pieces, cut, parse, serialise

_MOST_PROCESSES = 32


@dataclass(frozen=True)
class Pictures:
    png: bytes
    svg: bytes
    pieces: Pieces


def render(chart: Chart, styles: Mapping[str, Style], png: bool = True) -> Pictures:
    sheet = draw_figure(chart, styles)
    with matplotlib.style.context(["default", SETTINGS]), warnings.catch_warnings():
        # A letter that the font lacks is a box in the PNG, and right in the SVG and the page.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        raster = paint_png(sheet) if png else b""
        root = parse(paint_svg(sheet), sheet)
    whole = serialise(root).encode()
    return Pictures(raster, whole, cut(root, sheet))


def render_all(charts: Sequence[Chart], styles: Mapping[str, Style], png: bool) -> list[Pictures]:
    processes = min(len(os.sched_getaffinity(0)), _MOST_PROCESSES, max(len(charts), 1))
    # Spares each worker's collector a walk through all that the parent has loaded.
    gc.freeze()
    try:
        # Forked workers need not import matplotlib again. Ctrl-C is for the parent to handle.
        with multiprocessing.get_context("fork").Pool(
                processes, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
            return pool.map(functools.partial(render, styles=styles, png=png), charts, chunksize=1)
    finally:
        gc.unfreeze()
