import json

import pytest
from typer.testing import CliRunner

from spacy_mln.cli import app

RECORD = {"doc_key": "a", "sentences": [["Ann", "won"], ["She", "left"]], "clusters": [[[0, 0], [2, 2]]]}


def convert(*arguments):
    return CliRunner().invoke(app, ["convert", *map(str, arguments)])


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "in" / "a.jsonl"
    path.parent.mkdir()
    path.write_text(json.dumps(RECORD))
    return path


def test_through_every_chain_format_and_back(source, tmp_path):
    for name in ("b.conllu", "c.conll", "d.mmax", "e.spacy", "f.jsonl"):
        result = convert(source, tmp_path / name)
        assert "documents 1, tokens 4, mentions 2, chains 1" in result.output
        source = tmp_path / name
    assert json.loads(source.read_text()).items() >= RECORD.items()


def test_losses_are_reported(source, tmp_path):
    assert "1 coreference chains dropped" in convert(source, tmp_path / "a.iob").output


def test_a_broken_file_stops_the_conversion_unless_skipped(source, tmp_path):
    source.with_name("b.jsonl").write_text("{")
    target = tmp_path / "out.conll"
    target.write_text("earlier")
    result = convert(source.parent, target)
    assert (result.exit_code, target.read_text()) == (1, "earlier")
    assert "b.jsonl:1:" in result.output
    result = convert(source.parent, target, "--skip-broken")
    assert (result.exit_code, "b.jsonl:1:" in result.output, "Ann" in target.read_text()) == (0, True, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in/a.jsonl in/a.jsonl", "this is the input"),
        ("in/a.jsonl out.txt", "does not say which format"),
        ("in/a.jsonl out --to gap", "cannot write the format 'gap'"),
        ("in/a.jsonl in --to mmax", "new or empty folder"),
        ("in/a.jsonl in --to iob", "not a file"),
        ("in/a.jsonl no/out.iob", "does not exist"),
        ("in/a.jsonl out.iob --from xml", "unknown format 'xml'"),
        ("gone.conll out.iob", "no such file"),
    ],
)
def test_refusals(source, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    result = convert(*arguments.split())
    assert (result.exit_code, message in result.output) == (1, True)
    assert [path.name for path in tmp_path.rglob("*")] == ["in", "a.jsonl"]
