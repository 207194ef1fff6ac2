"""The score command agrees with the test cases of the two official scorers."""

import csv
import json
from functools import cache

import pytest
from typer.testing import CliRunner

from spacy_mln.cli import app


@cache
def scores(*arguments):
    result = CliRunner().invoke(app, ["score", "--json", "--singletons", *map(str, arguments)])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)["scores"]


def options(row):
    if "match" not in row:
        return []
    zeros = row["zero_match"] if row["keep_zeros"] == "true" else "ignore"
    return ["--match", row["match"].removesuffix("-corefud"), "--zeros", zeros]


@pytest.mark.parametrize(
    ("scorer", "row_count"), [("reference-coreference-scorers", 91), ("corefud-scorer", 320)]
)
def test_every_expected_row(data, scorer, row_count):
    folder = data / "formats" / scorer
    with (folder / "expected.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert len(rows) == row_count
    wrong = []
    for row in rows:
        found = scores(folder / row["key"], folder / row["response"], *options(row))[row["metric"]]
        if found != pytest.approx({part: float(row[part]) for part in found}, abs=1e-4):
            wrong.append((row["case"], row["metric"], found))
    assert wrong == []


@pytest.mark.parametrize("name", ["out.spacy", "out.jsonl", "out.conll", "out.mmax"])
def test_a_converted_key_with_several_zeros_on_a_verb_scores_full_marks(data, tmp_path, name):
    key = data / "GOLEMcoref/data/gold_annotations/italian/conllu/dev.conllu"
    CliRunner().invoke(app, ["convert", str(key), str(tmp_path / name)])
    assert scores(key, tmp_path / name)["conll"]["f1"] == pytest.approx(1)
