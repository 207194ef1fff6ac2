import json

import pytest
from typer.testing import CliRunner

from spacy_mln.cli import app

RIGHT, WRONG = [[[0, 0], [2, 2]]], [[[1, 1], [2, 2]]]
GAP = """\
ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\tURL
a\tAnn Eve she\tshe\t8\tAnn\t0\tTRUE\tEve\t4\tFALSE\t-
b\tTom Max him\thim\t8\tTom\t0\tTRUE\tMax\t4\tFALSE\t-
"""


def score(*arguments):
    return CliRunner().invoke(app, ["score", *map(str, arguments)])


def report(*arguments):
    return json.loads(score(*arguments, "--json").stdout)


@pytest.fixture
def jsonl(tmp_path):
    def write(name, documents, field="clusters"):
        common = {"tokens": ["Ann", "Eve", "she"], "clusters": RIGHT}
        records = (common | {"doc_key": key, field: chains} for key, chains in documents.items())
        (tmp_path / name).write_text("\n".join(map(json.dumps, records)))
        return tmp_path / name

    return write


def test_the_table_names_its_variant_and_pairs_documents_by_name(jsonl):
    key = jsonl("key.jsonl", {"a": RIGHT, "b": WRONG})
    response = jsonl("response.jsonl", {"b": WRONG, "a": RIGHT})
    lines = score(key, response).stdout.splitlines()
    assert lines[0] == "Documents: 2; exact match, singletons out, zeros: dependent"
    assert lines[-1].split() == ["CoNLL", "100.00", "100.00", "100.00"]


def test_a_systems_predictions_go_before_the_gold_beside_them(jsonl):
    both = jsonl("both.jsonl", {"a": WRONG}, "predicted_clusters")
    assert report(both, both)["scores"]["muc"]["f1"] == 0


def test_intervals_and_a_paired_test(jsonl):
    key = jsonl("key.jsonl", dict.fromkeys("abcdefghij", RIGHT))
    arguments = key, key, "--bootstrap", "--against", jsonl("other.jsonl", dict.fromkeys("abcdefghij", WRONG))
    muc = report(*arguments)["scores"]["muc"]
    assert (muc["interval"], muc["difference"], muc["p"] < 0.01) == ([1, 1], 1, True)
    assert "100.00 to 100.00     +100.00" in score(*arguments).stdout


def test_a_missing_document_is_named(jsonl):
    result = score(jsonl("key.jsonl", {"a": RIGHT, "b": RIGHT}), jsonl("response.jsonl", {"a": RIGHT}))
    assert result.exit_code == 1
    assert "lacks 1 of the key's documents, such as 'b'" in result.output


def test_a_key_without_mentions_is_refused(jsonl):
    empty = jsonl("key.jsonl", {"a": []})
    assert "the key has no coreference mentions" in score(empty, empty).output


def test_gap_answers(tmp_path):
    (tmp_path / "gap.tsv").write_text(GAP)
    (tmp_path / "answers.tsv").write_text("b\tTRUE\ttrue\na\tTRUE\tFALSE\n")
    found = report(tmp_path / "gap.tsv", tmp_path / "answers.tsv")
    f1 = {name: row["f1"] for name, row in found["scores"].items()}
    assert f1 == pytest.approx({"overall": 0.8, "masculine": 2 / 3, "feminine": 1})
    assert found["bias"] == pytest.approx(1.5)
    assert report(tmp_path / "gap.tsv", tmp_path / "gap.tsv")["scores"]["overall"]["f1"] == 1
