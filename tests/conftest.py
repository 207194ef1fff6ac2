import os
from pathlib import Path

import pytest
import spacy


@pytest.fixture(scope="session")
def data():
    """The corpora folder. Its siblings `mln` and `cases` hold workloads and hard cases."""
    folder = os.environ.get("SPACY_MLN_DATA")
    if not folder:
        pytest.skip("needs corpora: set SPACY_MLN_DATA")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def load_pipeline():
    def load(name):
        pytest.importorskip(name, reason=f"needs a pipeline: python -m spacy download {name}")
        return spacy.load(name)

    return load


def pytest_addoption(parser):
    parser.addoption("--forbid-skips", action="store_true", help="count a skipped test as a failure")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _fail_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _fail_if_skipped((yield), collector.config)


def _fail_if_skipped(report, config):
    if report.skipped and config.getoption("--forbid-skips"):
        report.outcome, report.longrepr = (
            "failed",
            f"Skipped, which --forbid-skips forbids: {report.longrepr}",
        )
    return report
