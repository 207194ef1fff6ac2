import io
import multiprocessing
import pickle
from dataclasses import replace

import pytest

from spacy_mln import MlnError
from spacy_mln.bulk import annotator as annotating
from spacy_mln.bulk.chunks import Chunk
from spacy_mln.bulk.journal import journal_path, open_journal
from spacy_mln.bulk.records import Source
from spacy_mln.bulk.workers import Workers, finished, local_workers


@pytest.fixture
def counting(annotator):
    """Workers in this process, and the numbers of the chunks that they were given."""
    given = []

    def submit(chunk):
        given.append(chunk.number)
        return finished(annotator(chunk))

    return Workers(submit, lambda: 0), given


@pytest.fixture
def output(tmp_path, start, counting):
    """An old output file, and a run to replace it that stopped after four chunks."""
    path, (workers, given) = tmp_path / "out.jsonl", counting
    path.write_text("old")

    def stop(*_):
        if len(given) == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        start(workers, stop).to_file(path)
    assert path.read_text() == "old"
    given.clear()
    return path


def test_resuming_does_only_the_rest(output, start, counting, expected):
    run = start(counting[0])
    run.to_file(output)
    assert counting[1] == list(range(4, 12))
    assert (run.documents, run.reused) == (60, 20)
    assert output.read_bytes() == expected()
    assert sorted(path.name for path in output.parent.iterdir()) == ["in.jsonl", "out.jsonl"]


@pytest.mark.parametrize(
    ("edit", "redone"),
    [
        (lambda lines: [*lines[:6], lines[6].replace("map", "cap"), *lines[7:]], [1, *range(4, 12)]),
        (lambda lines: lines[:7], [1]),
        (lambda lines: [*lines[:5], *["broken\n"] * 5, *lines[10:20]], [1]),
    ],
    ids=["same size", "shorter", "broken"],
)
def test_changed_input_is_redone(output, corpus, start, counting, expected, edit, redone):
    corpus.write_text("".join(edit(corpus.read_text().splitlines(keepends=True))))
    messages = []
    start(counting[0], messages=messages).to_file(output)
    assert counting[1] == redone
    assert any("input has changed" in message for message in messages)
    assert output.read_bytes() == expected()


def test_other_options_need_a_restart(output, start, counting, annotator):
    job = annotator.job
    for other in (replace(job, format="resolved"), replace(job, pipeline=replace(job.pipeline, content=b""))):
        with pytest.raises(MlnError, match="other options.*--restart"):
            start(counting[0], job=other).to_file(output)
    assert journal_path(output).exists()
    start(counting[0], job=other).to_file(output, restart=True)
    assert counting[1] == list(range(12))


def test_a_second_run_is_kept_out(output, start, counting, annotator):
    with (
        open_journal(output, annotator.job.fingerprint(), False),
        pytest.raises(MlnError, match="another run"),
    ):
        start(counting[0]).to_file(output, restart=True)
    assert journal_path(output).exists()


def test_a_file_in_the_journals_place_is_left_alone(tmp_path, start, counting):
    journal_path(tmp_path / "out").write_text("my notes")
    with pytest.raises(MlnError, match="not an unfinished run"):
        start(counting[0]).to_file(tmp_path / "out")
    assert journal_path(tmp_path / "out").read_text() == "my notes"


def test_processes_keep_the_order_and_read_only_a_little_ahead(annotator, start, expected):
    stream, sent, ahead = io.BytesIO(), [], []
    with local_workers(annotator, 2) as pool:
        workers = Workers(lambda chunk: sent.append(chunk) or pool.submit(chunk), pool.backlog)
        start(workers, lambda *_: ahead.append(len(sent) - len(ahead))).to_stream(stream)
    assert stream.getvalue() == expected()
    assert max(ahead) <= 9


def test_a_dead_process_stops_the_run_and_loses_nothing(annotator, start, counting, expected, tmp_path):
    others = set(multiprocessing.active_children())

    def kill_workers(*_):
        for child in set(multiprocessing.active_children()) - others:
            child.kill()

    with pytest.raises(MlnError, match="a worker process died"), local_workers(annotator, 2) as pool:
        start(Workers(pool.submit, lambda: 1), kill_workers).to_file(tmp_path / "out")
    start(counting[0]).to_file(tmp_path / "out")
    assert 0 not in counting[1]
    assert (tmp_path / "out").read_bytes() == expected()


def test_a_pickled_annotator_and_a_renewed_pipeline_agree(annotator, corpus, expected, monkeypatch):
    monkeypatch.setattr(annotating, "MOST_NEW_WORDS", 10)
    copy, chunk = pickle.loads(pickle.dumps(annotator)), Chunk(0, list(Source([corpus], 1000)))
    first = copy._nlp
    assert copy(chunk).content == copy(chunk).content == expected()
    assert copy._nlp is not first
