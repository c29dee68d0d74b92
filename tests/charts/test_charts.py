"""What the charts show, checked on their descriptions and on matplotlib's artists."""

import math
import re

import pytest

import synthetic
from poolbench_charts.charts.catalogue import align, catalogue
from poolbench_charts.charts.compare import MAX_ROWS, compare
from poolbench_charts.charts.model import Axis
from poolbench_charts.charts.overview import overview
from poolbench_charts.drawing.figure import draw_figure
from poolbench_charts.drawing.scale import fit, ticks
from poolbench_charts.files import Node
from poolbench_charts.results import read_run
from poolbench_charts.styles import MAX_POOLS, pool_styles
from poolbench_charts.units import short


@pytest.fixture
def read(tmp_path):
    return lambda cells: read_run(synthetic.save(tmp_path, synthetic.results(cells)))


@pytest.fixture
def charts(read):
    return lambda cells: {entry.stem: entry.chart for entry in catalogue(read(cells))}


def test_the_drawn_values_are_the_files(charts):
    cells = synthetic.sweep(["mutex", "inline"], "primes", [1, 2, 4])
    chart = charts(cells)["primes-throughput"]
    axes, = draw_figure(chart, pool_styles(["mutex", "inline"])).figure.axes
    lines = [[(x, y) for x, y in line.get_xydata() if not math.isnan(y)] for line in axes.lines]
    *mutex, inline = [cell["metrics"]["tasks_per_s"] for cell in cells]
    assert [(x, value["median"]) for x, value in zip((1, 2, 4), mutex)] in lines
    assert [(x, value[end]) for x, value in zip((1, 2, 4), mutex)
            for end in ("low", "high")] in lines
    assert [(x, inline["median"]) for x in axes.get_xlim()] in lines
    assert [(1, 50000), (2, 100000), (4, 100000)] in lines
    assert [(synthetic.CORES, 0), (synthetic.CORES, 1)] in lines


def test_an_overloaded_cell_keeps_its_throughput_and_has_no_p99(charts):
    drawn = charts(synthetic.sweep(["mutex"], "sleep", [1, 4]))
    throughput, = drawn["sleep-throughput"].panels
    assert [(p.y is not None, p.hollow) for p in throughput.series[0].points] == [
        (True, True), (True, False)]
    assert throughput.gaps == []
    for panel in drawn["sleep-p99"].panels:
        assert panel.series[0].points[0].y is None
        assert [(gap.status, gap.x) for gap in panel.gaps] == [("overloaded", 1)]


def test_steady_p99_stands_beside_the_raw_one_on_the_same_scale(charts):
    cell = synthetic.cell("mutex", "primes", 2)
    raw, steady = charts([cell])["primes-p99"].panels
    assert raw.series[0].points[0].y == cell["metrics"]["p99_ns"]["median"]
    assert steady.series[0].points[0].y == cell["metrics"]["p99_steady_ns"]["median"]
    assert fit(raw.y, raw.y_values()) == fit(steady.y, steady.y_values())


@pytest.mark.parametrize("phase, kinds", [("throughput", {"throughput"}),
                                          ("latency", {"p99", "distribution", "cpu-cost"})])
def test_one_phase_gets_only_its_charts(read, phase, kinds):
    run = read(synthetic.sweep(["mutex"], "primes", [2], phases=[phase]))
    assert {entry.chart.kind for entry in catalogue(run)} == kinds
    assert len(overview(run).rows) == 1


def test_one_thread_count_sets_the_pools_apart(charts):
    panel, = charts(synthetic.sweep(synthetic.POOLS[:9], "primes", [3]))["primes-throughput"].panels
    scale = fit(panel.x, [])
    assert synthetic.CORES < scale.low
    places = [scale.fraction(series.points[0].x) for series in panel.series]
    assert min(b - a for a, b in zip([0, *places], [*places, 1])) > 0.05


@pytest.mark.parametrize("workload, size", [("primes", "2 workers"), ("sleep", "8 workers")])
def test_the_distribution_names_its_size_and_what_it_leaves_out(charts, workload, size):
    cells = synthetic.sweep(["mutex", "tbb"], workload, [1, 2, 8])
    for cell in cells[3:]:
        synthetic.fail(cell, "crashed")
    chart = charts(cells)[f"{workload}-distribution"]
    assert chart.panels[0].title.endswith(size) and "tbb (crashed)" in chart.caption


def test_a_step_chart_has_one_line_for_each_pool(charts):
    drawn = charts(synthetic.sweep(["manager", "polling"], "step", [8, 32]))
    for stem in ("step", "step-8"):
        assert [[series.name for series in panel.series] for panel in drawn[stem].panels] == [
            ["manager", "polling"]] * 3


def test_the_overview_shows_both_kinds_of_work(read):
    labels = ["empty", "empty:producers=4", "primes", "sleep"]
    chart = overview(read([synthetic.cell("mutex", label, 4) for label in labels]))
    assert [panel.title for panel in chart.rows[0]] == [
        "empty: throughput", "empty:producers=4: throughput", "sleep: throughput"]
    assert "3 of the run's 4 workloads" in chart.caption


def test_file_names_are_safe_and_unique(charts):
    labels = ["sleep:wait=1ms", "spin:work=1us", "spin:work=1US", "../..", "池", "x" * 400]
    stems = list(charts([synthetic.cell("mutex", w, 1, phases=["throughput"]) for w in labels]))
    assert stems[:3] == ["sleep-throughput", "spin-work-1us-throughput",
                         "spin-work-1us-throughput-2"]
    assert len(stems) == len(labels)
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9-]{1,90}", stem) for stem in stems)


def test_runs_side_by_side_share_their_value_axis(read):
    entries = [catalogue(read([synthetic.cell("mutex", "sleep", size)]))[0] for size in (4, 64)]
    align(entries)
    first, second = (entry.chart.panels[0] for entry in entries)
    assert fit(first.y, first.y_values()) == fit(second.y, second.y_values())


def test_the_margin_lies_on_the_worse_side(tmp_path):
    throughput, latency = compare(Node(synthetic.comparison(), tmp_path)).panels
    assert throughput.zones[0][0] == (-math.inf, -0.05)
    assert latency.zones[0][0] == (0.25, math.inf)


def test_a_long_comparison_keeps_its_regressions(tmp_path):
    rows = [synthetic.gate_row("pass", (1, 1, 1))] * 500
    rows.append(synthetic.gate_row("regression", (0.5, 0.4, 0.6)))
    chart = compare(Node({"format": 1, "verdict": "regression", "rows": rows}, tmp_path))
    assert [series.name for series in chart.panels[0].series][:2] == ["regression", "pass"]
    assert f"{MAX_ROWS} most serious of 501" in chart.caption


def test_built_in_styles_do_not_depend_on_company():
    together = pool_styles([*synthetic.POOLS, "mine", "elastic:core=2"])
    assert all(pool_styles([pool])[pool] == together[pool] for pool in synthetic.POOLS)
    assert len({together[pool].marker for pool in synthetic.POOLS}) == len(synthetic.POOLS)
    assert len({style.colour for style in together.values()}) == len(together)


def test_no_two_pools_look_alike_up_to_the_limit():
    names = [*synthetic.POOLS, *(f"elastic:core={i}" for i in range(89)),
             *(f"mine-{i}" for i in range(100))]
    assert len({(style.colour, style.marker) for style in pool_styles(names).values()}) == MAX_POOLS


@pytest.mark.parametrize("values", [[0], [1], [0, 5e6], [3, 3.1], [120, 560], [1, 1e12], [0.02, 9]])
@pytest.mark.parametrize("unit", ["ns", "count"])
def test_an_axis_holds_its_values_and_has_distinct_labels(values, unit):
    axis = Axis("", unit)
    scale = fit(axis, values)
    labels = [label for _, label in ticks(axis, scale)]
    assert scale.low <= min(values) and max(values) <= scale.high
    assert 2 <= len(set(labels)) == len(labels) <= 8


@pytest.mark.parametrize("value, unit, text", [
    (999.4, "ns", "999 ns"), (999.6, "ns", "1 µs"), (2.5e9, "ns", "2.5 s"), (0, "ns", "0"),
    (12345678, "1/s", "12.3M/s"), (0.042, "cores", "0.042"), (3 * 2**20, "bytes", "3 MiB"),
    (0.7, "fraction", "70%"), (-0.152, "change", "−15.2%")])
def test_short_numbers(value, unit, text):
    assert short(value, unit) == text
