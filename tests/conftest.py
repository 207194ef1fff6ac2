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
