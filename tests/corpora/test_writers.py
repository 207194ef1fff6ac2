import random
from collections import Counter

import conllu
import pytest

from spacy_mln.corpora.brackets import CROSSING
from spacy_mln.corpora.document import Document, Mention, Node
from spacy_mln.corpora.flatten import flatten
from spacy_mln.corpora.formats import read_documents, write_documents
from spacy_mln.errors import MlnError

CHAIN_FORMATS = ["corefud", "conll2012", "mmax", "jsonl", "docbin"]
WORDS = ["a", "#", "(", "<b>&", "7", "_", "10 000", "é", "O", '"']


def random_document(seed):
    rng = random.Random(seed)
    nodes = [Node(rng.choice(WORDS)) for _ in range(12)]
    zero = rng.choice([1, 2, 6, 7])
    nodes[zero] = Node("_", empty=True, parents=((zero - 1, "nsubj"),))
    document = Document(f"doc {seed:03}", nodes, [0, 5])

    def mention():
        start = rng.randrange(12)
        inside = (
            index for index in range(start + 1, min(12, start + rng.randrange(6))) if rng.random() < 0.8
        )
        return Mention((start, *inside), rng.choice(["", "work-of (art)"]))

    document.set_chains([mention() for _ in range(rng.randint(1, 3))] for _ in range(3))
    return document


def chains(document, keep_gaps):
    flat = flatten(document, Counter(), keep_gaps=keep_gaps)
    return sorted(sorted((each.nodes, each.label == "zero") for each in chain) for chain in flat.chains)


@pytest.mark.parametrize("format", CHAIN_FORMATS)
def test_a_round_trip_keeps_each_chain_or_counts_the_loss(tmp_path, format):
    keep_gaps = format in ("corefud", "mmax")
    whole = 0
    for seed in range(60):
        document = random_document(seed)
        losses = write_documents([document], tmp_path / str(seed), format)
        (again,) = read_documents(tmp_path / str(seed), format)
        assert again.name == document.name
        assert [
            [again.nodes[i].text for i in each if not again.nodes[i].empty] for each in again.sentences()
        ] == [
            [node.text for node in part if not node.empty]
            for part in (document.nodes[:5], document.nodes[5:])
        ]
        before, after = (Counter(sum(chains(each, keep_gaps), [])) for each in (document, again))
        assert after <= before
        assert (before - after).total() == losses[CROSSING]
        if not losses[CROSSING]:
            whole += 1
            assert chains(again, keep_gaps) == chains(document, keep_gaps)
    assert whole > 40


def test_corefud_loses_nothing_of_corefud(corefud_file, read_one, tmp_path):
    document = read_one(corefud_file)
    assert not write_documents([document], tmp_path / "out.conllu")
    assert read_one(tmp_path / "out.conllu") == document
    first, second = conllu.parse((tmp_path / "out.conllu").read_text(encoding="utf-8"))
    assert first.metadata["text"] == "Ada parla del libro oggi nuovo."
    assert (second[0]["id"], second[0]["deps"]) == ((0, ".", 1), [("nsubj", 2)])


def test_what_spans_cannot_hold_is_counted(corefud_file, read_one, tmp_path):
    assert write_documents([read_one(corefud_file)], tmp_path / "out.spacy") == {
        "zero mentions anchored on a word": 1,
        "discontinuous mentions widened to one span": 1,
        "stated mention heads dropped": 1,
        "multiword tokens split into their words": 1,
    }


@pytest.mark.parametrize("format", CHAIN_FORMATS)
def test_speakers_survive(corefud_file, read_one, tmp_path, format):
    write_documents([read_one(corefud_file)], tmp_path / "out", format)
    (again,) = read_documents(tmp_path / "out", format)
    assert [word.speaker for word in again.words()] == ["Ada"] * 8 + ["Bea"] * 2


@pytest.mark.parametrize("name", ["out.conllu", "out.conll", "out.jsonl", "out.iob", "out.spacy"])
def test_flat_entities_survive(save, read_one, tmp_path, name):
    document = read_one(save("a.iob", "Ada B-PER\nLee I-PER\nBo B-PER\n# O\n"))
    write_documents([document], tmp_path / name)
    assert read_one(tmp_path / name).entities == document.entities


@pytest.mark.parametrize("name", ["out.jsonl", "out.iob", "out.spacy"])
def test_nested_entities_survive(save, read_one, tmp_path, name):
    document = read_one(save("a.iob", "Oslo B-LOC B-ORG\nBank O I-ORG\n"))
    write_documents([document], tmp_path / name)
    assert read_one(tmp_path / name).spans == document.spans


def test_mmax_keeps_names_inside_its_folder_and_apart(tmp_path):
    documents = [Document(name, [Node("a")]) for name in ("../up", "same", "Same")]
    assert write_documents(documents, tmp_path / "out", "mmax") == {"documents renamed to make file names": 2}
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert len(list(read_documents(tmp_path / "out"))) == 3


def test_a_failed_write_leaves_nothing(tmp_path):
    with pytest.raises(MlnError, match="control character"):
        write_documents([Document("a", [Node("\x01")])], tmp_path / "out", "mmax")
    assert not list(tmp_path.iterdir())
