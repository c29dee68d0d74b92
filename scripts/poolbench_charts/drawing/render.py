"""Charts as bytes, drawn on several cores."""

import functools
import io
import multiprocessing
import os
import signal
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from PIL import Image

from ..charts.model import Chart
from ..styles import Style
from .figure import SETTINGS, draw_figure
from .svg import Pieces, cut, parse, serialise

_DPI = 130
_MOST_PROCESSES = 8


@dataclass(frozen=True)
class Pictures:
    png: bytes
    svg: bytes
    pieces: Pieces


def _png(figure: Figure) -> bytes:
    figure.set_dpi(_DPI)
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()
    image = Image.frombytes("RGBA", size, pixels).convert("RGB")
    # A palette makes the file a third of the size.
    output = io.BytesIO()
    image.quantize(256, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE).save(output, "png")
    return output.getvalue()


def render(chart: Chart, styles: Mapping[str, Style], png: bool = True) -> Pictures:
    with matplotlib.style.context(["default", SETTINGS]), warnings.catch_warnings():
        # A letter that the font lacks is a box in the PNG, and right in the SVG and the page.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        drawing = draw_figure(chart, styles)
        raster = _png(drawing.figure) if png else b""
        source = io.BytesIO()
        FigureCanvasSVG(drawing.figure).print_svg(
            source, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    root = parse(source.getvalue())
    whole = serialise(root).encode()
    return Pictures(raster, whole, cut(root, drawing, list(styles)))


def render_all(charts: Sequence[Chart], styles: Mapping[str, Style], png: bool) -> list[Pictures]:
    processes = min(len(os.sched_getaffinity(0)), _MOST_PROCESSES, max(len(charts), 1))
    # Forked workers need not import matplotlib again. Ctrl-C is for the parent, which ends them.
    with multiprocessing.get_context("fork").Pool(
            processes, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        return pool.map(functools.partial(render, styles=styles, png=png), charts, chunksize=1)
