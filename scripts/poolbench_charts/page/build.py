"""Gathers what the templates show. Jinja escapes all of it but the charts, which are XML."""

import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import jinja2
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D

from .. import units
from ..charts import captions, task_size
from ..charts.catalogue import Entry
from ..drawing.svg import Pieces
from ..results import Cell, Metric, Run
from ..styles import Style

RUN_LABELS = string.ascii_uppercase
# The table's first columns. Other metrics follow in the file's order.
_LEADING = ("tasks_per_s", "p50_ns", "p99_ns", "p99_steady_ns", "worker_cores", "cpu_ns_per_task")


@dataclass(frozen=True)
class Exhibit:
    run: int
    entry: Entry
    pieces: Pieces


@dataclass
class _Section:
    title: str
    description: str
    findings: list[tuple[int, list[str]]] = field(default_factory=list)
    # By kind of chart; one exhibit for each run that has it.
    exhibits: dict[str, list[Exhibit]] = field(default_factory=dict)


def _sections(runs: Sequence[Run], exhibits: Sequence[Exhibit]) -> dict[str | None, _Section]:
    sections: dict[str | None, _Section] = {}
    for index, run in enumerate(runs):
        for workload in run.workloads:
            section = sections.setdefault(workload.label,
                                          _Section(workload.label, workload.description))
            section.findings.append((index, workload.findings))
    if any(run.task_size for run in runs):
        sections[None] = _Section("Task size", "How short a task can be before overhead takes half")
    for exhibit in exhibits:
        by_kind = sections[exhibit.entry.workload].exhibits
        by_kind.setdefault(exhibit.entry.chart.kind, []).append(exhibit)
    return sections


def _columns(runs: Sequence[Run]) -> list[Metric]:
    measured = {name for run in runs for cell in run.cells for name in cell.metrics}
    metrics = {m.name: m for run in runs for m in run.metrics if m.name in measured}
    return [metrics[name] for name in dict.fromkeys((*_LEADING, *metrics)) if name in metrics]


def _cell_warnings(run: Run) -> dict[str, list[Cell]]:
    cells: dict[str, list[Cell]] = {}
    for cell in run.cells:
        for warning in cell.warnings:
            cells.setdefault(warning, []).append(cell)
    return cells


def _outline(style: Style) -> str:
    """The marker as the points of an SVG polygon."""
    marker = MarkerStyle(style.marker)
    size = 7.5 if style.marker in "sD" else 9.5
    transform = marker.get_transform() + Affine2D().scale(size, -size)
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in marker.get_path().to_polygons(transform)[0])


def build_page(runs: Sequence[Run], exhibits: Sequence[Exhibit],
               styles: Mapping[str, Style]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True,
        undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(
        short=units.short, exact=units.exact, counted=units.counted, size_name=units.size_name,
        machine=captions.machine, smallest=task_size.smallest, outline=_outline,
        cell_warnings=_cell_warnings)
    environment.globals.update(
        runs=runs, several=len(runs) > 1, labels=RUN_LABELS, styles=styles,
        pool_index={name: index for index, name in enumerate(styles)})
    return environment.get_template("report.html").render(
        sections=_sections(runs, exhibits), columns=_columns(runs),
        definitions={key: text for exhibit in exhibits
                     for key, text in exhibit.pieces.definitions.items()}.values())
