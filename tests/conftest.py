import pytest

import support
from browser import Browser


def pytest_addoption(parser):
    parser.addoption("--no-skips-with-data", action="store_true", help="a skip fails if the real data exist")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips-with-data") and support.DATA.is_dir():
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def browser():
    with Browser() as chromium:
        yield chromium
