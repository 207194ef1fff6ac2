import shutil

import pytest
import spacy
from spacy.tokens import Span

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def make_doc():
    """A Doc with chains of (start, end) and entities of (start, end, label), in tokens."""
    blank = spacy.blank("en")

    def make(text, chains=(), entities=None):
        doc = blank(text)
        for number, chain in enumerate(chains, 1):
            doc.spans[f"coref_clusters_{number}"] = [doc[start:end] for start, end in chain]
        if entities is not None:
            doc.set_ents([Span(doc, *entity) for entity in entities])
        return doc

    return make


@pytest.fixture(scope="package")
def browser():
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if executable is None:
        pytest.skip("needs Chromium on PATH")
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright, from the dev extra")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=executable, args=FLAGS)


@pytest.fixture
def show(browser, tmp_path):
    """Opens HTML from a file. The page must log no error and ask for nothing else."""
    faults, tabs = [], []

    def open_page(html, **options):
        path = tmp_path / "page.html"
        path.write_bytes(str(html).encode())
        tab = browser.new_page(**options)
        tabs.append(tab)
        tab.on("pageerror", faults.append)
        tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
        tab.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        tab.goto(path.as_uri())
        for frame in tab.frames[1:] or tab.frames:
            frame.wait_for_selector(".panel h4")
        return tab

    yield open_page
    for tab in tabs:
        tab.close()
    assert faults == []
