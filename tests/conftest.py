import os

import pytest


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """CI has every program, so there a skip would hide something."""
    report = (yield).get_result()
    if report.skipped and os.environ.get("POOLBENCH_NO_SKIPS") == "1":
        report.outcome = "failed"
        report.longrepr = f"No test may skip here. {report.longrepr[-1]}"
