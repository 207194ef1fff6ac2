import json

import pytest

from spacy_mln.bulk import chunks
from spacy_mln.bulk.annotator import Annotator, Job
from spacy_mln.bulk.pipeline import PackedPipeline, PipelineOptions, load_pipeline, warm_up
from spacy_mln.bulk.records import Source
from spacy_mln.bulk.run import Run


@pytest.fixture(scope="package")
def annotator(tmp_path_factory):
    """Its rule file is gone by the time that any worker starts."""
    rules = tmp_path_factory.mktemp("rules") / "own.mln"
    rules.write_text('Text(m, "Ann Lee") ^ Text(n, "the map") => Coref(m, n).')
    nlp = load_pipeline(PipelineOptions(rules=str(rules)))
    rules.unlink()
    job = Job(PackedPipeline.of(nlp), "jsonl")
    warm_up(nlp)
    return Annotator(job, nlp)


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    """Sixty records, which fall into twelve chunks."""
    monkeypatch.setattr(chunks, "CHUNK_RECORDS", 5)
    path = tmp_path / "in.jsonl"
    records = (
        {"id": number, "text": f"Ann Lee lost the map {number} times. She wept."} for number in range(60)
    )
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture
def start(annotator, corpus):
    """A run over the corpus. `messages` collects what it says."""

    def make(workers, advance=lambda *_: None, job=annotator.job, messages=None):
        return Run(
            Source([corpus], 1000), job, workers, ([] if messages is None else messages).append, advance
        )

    return make


@pytest.fixture
def expected(annotator, corpus):
    """The corpus's output, with no chunks, workers or journal."""
    return lambda: annotator(chunks.Chunk(0, list(Source([corpus], 1000)))).content
