"""The page in headless Chromium."""

import json

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

import synthetic
from poolbench_charts import commands


def visit(browser, file, width=1400):
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
        "width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False})
    browser.get("about:blank")
    errors(browser), requests(browser)
    browser.get(file.as_uri())


def errors(browser):
    return [entry["message"] for entry in browser.get_log("browser")]


def requests(browser):
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    urls = [event["params"]["request"]["url"] for event in events
            if event["method"] == "Network.requestWillBeSent"]
    return [url for url in urls if not url.startswith(("data:", "chrome:"))]


def shown(browser, selector):
    """The text of each match that takes up room."""
    return browser.execute_script(
        "return [...document.querySelectorAll(arguments[0])]"
        ".filter(e => e.getBoundingClientRect().width).map(e => e.textContent)", selector)


def click(browser, xpath):
    element = browser.find_element(By.XPATH, xpath)
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
    element.click()


def test_hiding_a_pool_hides_it_alone_in_charts_and_tables(browser, varied):
    visit(browser, varied / "report.html")
    marks, rows = shown(browser, "figure use:has(title)"), shown(browser, "tbody th")
    assert any(mark.startswith("stealing") for mark in marks) and "stealing" in rows

    click(browser, "//*[@id='pools']/label[span='stealing']")
    assert shown(browser, "figure use:has(title)") == [
        mark for mark in marks if not mark.startswith("stealing")]
    assert shown(browser, "tbody th") == [row for row in rows if row != "stealing"]

    click(browser, "//*[@id='pools']/label[span='stealing']")
    assert shown(browser, "figure use:has(title)") == marks
    assert errors(browser) == []
    assert requests(browser) == [(varied / "report.html").as_uri()]


def test_sorting_goes_by_value_with_absent_values_last(browser, varied):
    cells = synthetic.varied()["poolbench"]["cells"]
    measured = sorted((cell for cell in cells if "p99_ns" in cell["metrics"]),
                      key=lambda cell: cell["metrics"]["p99_ns"]["median"])
    pools = [cell["pool"] for cell in measured]
    assert len(pools) < len(cells)
    visit(browser, varied / "report.html")
    for expected in (pools, pools[::-1]):
        click(browser, "//*[@id='cells']//button[text()='p99_ns']")
        assert shown(browser, "#cells tbody th")[:len(pools)] == expected
    assert errors(browser) == []


def test_exact_values_and_the_workload_filter(browser, varied):
    visit(browser, varied / "report.html")
    Select(browser.find_element(By.ID, "workload")).select_by_visible_text("step")
    assert shown(browser, "#cells tbody th") == ["elastic:core=2", "manager", "polling"]
    assert "20 µs" in shown(browser, "#cells td")
    click(browser, "//*[@id='exact']")
    assert "20,000 (18,000 to 22,000)" in shown(browser, "#cells td")


@pytest.mark.parametrize("width", [360, 900, 1400])
def test_the_page_fits_and_its_charts_stay_legible(browser, varied, width):
    visit(browser, varied / "report.html", width)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
    widths = browser.execute_script(
        "return [...document.querySelectorAll('.panels svg')].map(e => e.clientWidth)")
    assert min(widths) >= 300


def test_findings_come_first_and_the_command_last(browser, varied):
    visit(browser, varied / "report.html")
    sections = shown(browser, "main > section")
    assert "On sleep:wait=1ms, the leaders tie." in sections[0]
    for text in ("planted crashed", "planted timeout", "The generator ran late"):
        assert text in sections[-2]
    assert sections[-1].strip().endswith("poolbench run --seed 1")


def test_names_stay_text(browser, tmp_path):
    names = ["_under", r"$\frac$", "<script>alert(1)</script>", "\"'&amp;{{ 1 }}", "池"]
    workload = "</title><img src=x>$a$"
    document = synthetic.results(synthetic.sweep(names, workload, [2], phases=["throughput"]))
    document["poolbench"]["plan"]["command"] = "</pre><b>"
    visit(browser, commands.run("report", [synthetic.save(tmp_path, document)]))
    assert sorted(shown(browser, "#pools span")) == sorted(names)
    assert shown(browser, "#cells tbody th") == names
    assert [tip.partition(",")[0] for tip in shown(browser, "figure use:has(title)")] == names
    assert shown(browser, ".finding h3") == [workload]
    assert shown(browser, "pre") == ["</pre><b>"]
    assert errors(browser) == []


def test_the_browser_checks_can_fail(browser, tmp_path):
    page = tmp_path / "faulty.html"
    page.write_text("<img src='absent.png'><script>undefined.call()</script>")
    visit(browser, page)
    assert any("TypeError" in error for error in errors(browser))
    assert (tmp_path / "absent.png").as_uri() in requests(browser)


def test_runs_stand_side_by_side_with_their_own_values(browser, tmp_path):
    folders = []
    for name, rate in (("before", 1000), ("after", 3000)):
        cell = synthetic.cell("mutex", "primes", 2, phases=["throughput"])
        cell["metrics"]["tasks_per_s"] = synthetic.estimate(rate, 0)
        other = synthetic.cell(f"only-{name}", name, 2, phases=["throughput"])
        folders.append(synthetic.save(tmp_path / name, synthetic.results([cell, other])))
    page = commands.run("report", folders)
    assert {file.name for file in folders[0].iterdir()} == {"results.json", "side-by-side.html"}
    visit(browser, page)
    assert shown(browser, "#section-1 .origin") == [f"A {folders[0]}", f"B {folders[1]}"]
    assert shown(browser, "#section-1 use:has(title)") == ["mutex, 2 workers: 1k",
                                                           "mutex, 2 workers: 3k"]
    assert shown(browser, "#cells tbody td:nth-child(2)") == ["A", "B", "A", "B"]
    assert errors(browser) == []
