"""The table at the top, the overview and the ratios say what the file decided, and no more."""

import pytest

import synthetic
from inspection import drawn_words, rows, text

LEAD = {"over": "tbb", "metric": "tasks_per_s", "verdict": "worse", "has_interval": True,
        "factor": {"median": 4.5, "low": 4.1, "high": 4.9}}


def decided(**changes):
    """A run whose pick is not the pool with the best median, nor at the largest size."""
    cells = synthetic.sweep(["mutex", "stealing", "asio", "tbb"], "empty", [2, 8])
    for cell in cells:
        cell["metrics"]["tasks_per_s"] = synthetic.estimate(9e6 if cell["pool"] == "mutex" else 1e6)
        cell["metrics"]["p99_ns"] = synthetic.estimate(4e6 if cell["pool"] == "stealing" else 5e6)
    document = synthetic.results(cells)
    document["poolbench"]["recommendations"] = [{
        "workload": "empty", "pool": "stealing", "workers": 2, "why": "It starts in 13 us.",
        "as_good": ["mutex"], "undecided": ["asio"], "lead": LEAD,
        "cpu": {"metric": "worker_cores", "value": 0.14}, **changes}]
    return document


def test_the_table_gives_the_pick_its_lead_and_its_cost(page):
    assert rows(page(decided()), 'class="answer"') == [[
        "CPU empty", "stealing", "2",
        "4.50× (4.10 to 4.90) the throughput of tbb As good: mutex. Undecided: asio.",
        "0.14 cores"]]


def test_the_overview_gives_the_answer_by_itself(charts):
    chart = charts(decided())["overview"]
    assert ("CPU · empty stealing, 2 workers 4.50× (4.10 to 4.90) the throughput of tbb"
            in drawn_words(chart))
    assert [(row.pool, row.standing, row.bars[0].text) for row in chart.rows[0][0].rows] == [
        ("stealing", "pick", "1M/s"), ("mutex", "as good", "9M/s"), ("asio", "undecided", "1M/s"),
        ("tbb", "other", "1M/s")]


def test_charts_at_one_size_use_the_picks(charts):
    drawn = charts(decided(workers=8))
    for stem in ("empty-distribution", "empty-cpu-cost"):
        assert all(panel.title.endswith("8 workers") for panel in drawn[stem].panels)


def test_a_lead_in_quiet_p99_has_raw_p99_beside_it(page, charts):
    document = decided(lead={**LEAD, "metric": "p99_quiet_ns"})
    assert "lower quiet P99 than tbb (raw P99 4 ms against 5 ms)" in text(page(document))
    board, = charts(document)["overview"].rows[0]
    assert [heading for heading, _ in board.columns] == ["Quiet P99", "Raw P99"]


def test_a_lead_without_evidence_says_so(page, charts):
    document = decided(lead={**LEAD, "verdict": "undecided", "has_interval": False,
                             "over": "elastic:core=2:queue=16:keepalive=100ms:policy=block"})
    for said in (text(page(document)), drawn_words(charts(document)["overview"])):
        assert "4.50× the throughput of" in said and "4.90" not in said
        assert "undecided, too few rounds for an interval" in said


def test_without_a_pick_the_reason_stands_in_its_place(page, charts):
    document = decided(pool=None, workers=None, lead=None, why="Every pool was overloaded.")
    assert rows(page(document), 'class="answer"')[0][1] == "No pick. Every pool was overloaded."
    assert "Every pool was overloaded." in drawn_words(charts(document)["overview"])


def test_microseconds_have_one_spelling_and_labels_stay_as_typed(page):
    said = text(page(synthetic.sweep(["mutex", "tbb"], "spin:work=1us", [2])))
    assert "It leads on spin:work=1us, at 13 µs." in said and "13 us" not in said


def test_the_reason_for_the_pick_is_given_once(page):
    document = decided(why="It has 1.31x the throughput of pool2x.")
    document["poolbench"]["workloads"][0]["findings"] = ["It has 1.31x the throughput of pool2x."]
    assert text(page(document)).count("It has 1.31× the throughput of pool2x.") == 1


def test_the_ratios_are_the_files(charts):
    document = decided()
    row = {"workload": "empty", "workers": 8, "metric": "tasks_per_s", "against": "asio",
           "margin": 0.05, "rounds": 9, "ratio": {"median": 0.5, "low": 0.4, "high": 0.6}}
    document["poolbench"]["comparisons"] = [
        {**row, "pool": "mutex", "verdict": "worse", "has_interval": True},
        {**row, "pool": "tbb", "verdict": "undecided", "has_interval": False}]
    panel, = charts(document)["empty-ratios"].panels
    assert {series.name: [(round(p.x), p.y, p.y_interval, p.hollow, p.ringed)
                          for p in series.points] for series in panel.series} == {
        "mutex": [(1, 0.5, (0.4, 0.6), False, False)], "tbb": [(1, 0.5, None, True, False)],
        "asio": [(1, 1, None, False, True)]}
    assert panel.x.ticks[1] == (1, "8\nasio")
    assert panel.zones[0][1] == pytest.approx((1 / 1.05, 1.05))


def test_a_long_run_shows_both_kinds_of_work_and_says_what_it_leaves_out(charts):
    labels = [*(f"empty:producers={i}" for i in range(13)), "sleep"]
    chart = charts([synthetic.cell("mutex", label, 4) for label in labels])["overview"]
    assert chart.rows[-1][-1].title == "I/O · sleep"
    assert "12 of the run's 14 workloads" in chart.caption


def test_a_run_of_the_first_release_has_no_pairs_and_no_findings(page, charts):
    document = synthetic.first_release(decided())
    for said in (text(page(document)), drawn_words(charts(document)["overview"])):
        assert "This run has no pairs" in said and "All pools tie" not in said
    assert "empty-ratios" not in charts(document)


def test_the_machine_section_has_the_runners_own_build(page):
    said = text(page(decided()))
    assert "Runner's commit feed456, with uncommitted changes Runner's compiler Clang 19" in said
    assert "Runner's" not in text(page(synthetic.first_release(decided())))
