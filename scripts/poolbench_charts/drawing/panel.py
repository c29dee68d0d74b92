"""One plot with its axes, guides, and the strips for cells that have no value."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon, Rectangle
from matplotlib.ticker import NullLocator

from ..charts.model import Gap, Panel
from ..styles import ALARM, INK, MUTED
from ..units import shortened
from .marks import Pen, marker_look
from .scale import fit, thinned, ticks

IDEAL_LOOK = {"color": INK, "linewidth": 1.3, "linestyle": (0, (0.1, 2.2)),
              "dash_capstyle": "round"}

# Inches.
_ABOVE = 0.52
_BELOW = 0.56
_STRIP = 0.17
_MARKER_ROOM = 0.095


class _Plot:
    def __init__(self, figure: Figure, panel: Panel, corner: tuple[float, float], pen: Pen) -> None:
        self.panel, self.pen = panel, pen
        self.statuses = sorted({gap.status for gap in panel.gaps},
                               key=lambda status: (status != "overloaded", status))
        self.width = panel.width - panel.left - panel.right
        self.strips_height = _STRIP * (len(self.statuses) + 0.4) if self.statuses else 0
        self.height = max(panel.height - _ABOVE - _BELOW - self.strips_height, _STRIP)
        self.x, self.y = fit(panel.x, panel.x_values()), fit(panel.y, panel.y_values())
        across, up = figure.get_size_inches()
        self.axes = figure.add_axes(((corner[0] + panel.left) / across, (corner[1] + _BELOW) / up,
                                     self.width / across, self.height / up))

    def above(self, inches: float) -> float:
        return 1 + inches / self.height

    def label(self, x: float, y: float, text: str, **look: object) -> None:
        self.axes.text(x, y, text, transform=self.axes.transAxes,
                       **{"color": MUTED, "size": 8.5, "va": "center", **look})

    def frame(self) -> None:
        panel, axes = self.panel, self.axes
        empty = not panel.y_values() and not panel.y.ticks
        for axis, scale, marks in ((axes.xaxis, self.x, thinned(ticks(panel.x, self.x), self.x)),
                                   (axes.yaxis, self.y, [] if empty else ticks(panel.y, self.y))):
            axes.set(**{f"{axis.axis_name}scale": "log" if scale.log else "linear",
                        f"{axis.axis_name}lim": (scale.low, scale.high)})
            axis.set_minor_locator(NullLocator())
            axis.set_ticks([value for value, _ in marks], [label for _, label in marks])
            # A fixed place spares matplotlib measuring every tick label.
            axis.set_label_coords(0, 0)
        edge = (0.16 - panel.left) / self.width
        self.label(edge, self.above(self.strips_height + 0.34), panel.title, color=INK,
                   size=10.5, weight="bold")
        self.label(0.5, -0.39 / self.height, panel.x.label, ha="center", size=9)
        self.label(edge, 0.5, panel.y.label + (", log scale" if self.y.log else ""), size=9,
                   rotation=90, rotation_mode="anchor", ha="center", va="top")
        if empty:
            self.label(0.5, 0.5, "No value to draw", ha="center", size=10)
        for y, note in panel.notes:
            self.label(1.03, self.y.fraction(y), note, color=INK, size=9)

    def guides(self) -> None:
        panel, axes, x, y = self.panel, self.axes, self.x, self.y
        if panel.backdrop:
            profile = [(x.fraction(at), height) for at, height in panel.backdrop]
            axes.add_artist(Polygon([(profile[0][0], 0), *profile, (profile[-1][0], 0)], zorder=0,
                                    facecolor="#eef1f5", transform=axes.transAxes))
        for (left, right), (bottom, top) in panel.zones:
            axes.add_artist(Rectangle((x.clamp(left), bottom), x.clamp(right) - x.clamp(left),
                                      top - bottom, facecolor="#fbe4d8", zorder=0))
        if panel.ideal:
            path = panel.ideal
            if len(path) == 1:
                path = [(x.low, path[0][1]), (x.high, path[0][1])]
            axes.add_artist(Line2D(*zip(*path), zorder=4, **IDEAL_LOOK))
        if rule := panel.x_rule:
            top = self.above(self.strips_height + 0.1)
            at = x.fraction(rule.at)
            if rule.at < x.low:
                self.label(0, top, f"← {rule.label}")
            elif rule.at > x.high:
                self.label(1, top, f"{rule.label} →", ha="right")
            else:
                axes.axvline(rule.at, color="#9aa4b1", linewidth=0.8, zorder=1)
                self.label(at, top, rule.label, ha="right" if at > 0.9 else "center")
        if rule := panel.y_rule:
            axes.axhline(y.clamp(rule.at), color=INK, linewidth=1, linestyle=(0, (5, 3)), zorder=2)
            self.label(0.01, y.fraction(rule.at) + 0.09 / self.height, rule.label, color=INK)

    def strips(self) -> None:
        for row, status in enumerate(self.statuses):
            middle = self.above(_STRIP * (row + 0.9))
            benign = status in ("overloaded", "unsupported")
            half = 0.45 * _STRIP / self.height
            self.axes.add_artist(Rectangle(
                (0, middle - half), 1, 2 * half, transform=self.axes.transAxes, clip_on=False,
                facecolor="#f3f0e8" if benign else "#fbe3e1", zorder=0))
            self.label(-0.05 / self.width, middle, shortened(status, 11), ha="right", size=8,
                       color=MUTED if benign else ALARM)
            groups: dict[float | None, list[Gap]] = {}
            for gap in self.panel.gaps:
                if gap.status == status:
                    groups.setdefault(gap.x, []).append(gap)
            self._gaps(groups, middle)

    def _gaps(self, groups: dict[float | None, list[Gap]], middle: float) -> None:
        """Cells at one x sit in a row. Baselines stay flat lines, with a marker at the end."""
        room = _MARKER_ROOM / self.width
        spots = sorted({self.x.fraction(gap.x) for gap in self.panel.gaps if gap.x is not None})
        widest = min([0.22, *(0.8 * (b - a) for a, b in zip(spots, spots[1:]))])
        on_axes = self.axes.transAxes
        for x, gaps in groups.items():
            for i, gap in enumerate(gaps):
                offset = i - (len(gaps) - 1) / 2
                if x is None:
                    place = (1 + offset * room, middle + offset * 0.08 / len(gaps) / self.height)
                    self.pen.stroke(self.axes, gap.name, [(0, place[1]), place], linewidth=0.7,
                                    linestyle="--", alpha=0.6, transform=on_axes)
                else:
                    step = max(min(room, widest / len(gaps)), room / 3)
                    place = (self.x.fraction(x) + offset * step, middle)
                self.pen.stroke(self.axes, gap.name, [place], [gap.tip or gap.name], zorder=5,
                                transform=on_axes,
                                **marker_look(self.pen.styles[gap.name], hollow=True))


def draw_panel(figure: Figure, panel: Panel, corner: tuple[float, float], pen: Pen) -> Axes:
    """`corner` is the panel's lower left, in inches."""
    plot = _Plot(figure, panel, corner, pen)
    plot.frame()
    plot.guides()
    plot.strips()
    for series in panel.series:
        pen.series(plot.axes, series, plot.x, plot.y)
    return plot.axes
