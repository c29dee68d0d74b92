import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

import synthetic

sys.path.insert(0, str(Path(__file__).parents[2] / "scripts"))


@pytest.fixture(scope="session")
def varied(tmp_path_factory):
    """A folder whose report has every kind of chart. Tests must not change it."""
    from poolbench_charts import commands
    folder = synthetic.save(tmp_path_factory.mktemp("varied"), synthetic.varied())
    commands.run("report", [folder])
    return folder


@pytest.fixture
def read(tmp_path):
    """Reads a document, or a run of some cells."""
    from poolbench_charts.reading import read_run
    return lambda given: read_run(synthetic.save(
        tmp_path, synthetic.results(given) if isinstance(given, list) else given))


@pytest.fixture
def charts(read):
    """The same run's charts, by the names of their files."""
    from poolbench_charts.charts.catalogue import catalogue
    from poolbench_charts.charts.overview import overview

    def describe(given):
        run = read(given)
        return {"overview": overview(run), **{entry.stem: entry.chart for entry in catalogue(run)}}
    return describe


@pytest.fixture
def page(read):
    """The HTML of one run or several, without the charts."""
    from poolbench_charts.page.build import build_page
    from poolbench_charts.styles import pool_styles

    def build(*given):
        runs = [read(each) for each in given]
        return build_page(runs, None, [], pool_styles(p for run in runs for p in run.pools))
    return build


@pytest.fixture(scope="session")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not chromium or not driver or subprocess.call([chromium, "--version"]):
        pytest.skip("the page was not tried in a browser: that needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                 "--disable-background-networking", "--disable-component-update",
                 "--disable-sync", "--disable-dev-shm-usage"):
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium refuses to start as root without it.
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(service=Service(driver), options=options) as session:
        yield session
