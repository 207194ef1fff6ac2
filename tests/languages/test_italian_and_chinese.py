import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

from spacy_mln import MlnError
from spacy_mln.engine.lifted.evidence import Coded
from spacy_mln.lang.common.mentions import Spans


def batch_of(doc, spans=(), **columns):
    """The evidence for a Doc whose tags and mentions are given, so that no weights are needed."""
    batch = spacy.blank(doc.lang_).add_pipe("mln_coref")._ready().batch([doc])
    for name, values in columns.items():
        batch[name] = Coded(batch.tokens, tuple(values.split()))
    first, last = np.array(spans, np.int32).reshape(-1, 2).T.copy()
    batch["mentions"] = Spans(last, first, last)
    return batch


def values(batch, name):
    return [batch.symbols(name).names[value] if value >= 0 else None for value in batch.column(name)]


def members(sets):
    return [
        set(sets.members[start:stop].tolist())
        for start, stop in zip(sets.bounds, sets.bounds[1:], strict=False)
    ]


def test_an_italian_verb_stands_for_its_subject_or_its_enclitic():
    batch = batch_of(
        Doc(spacy.blank("it").vocab, ["Gli", "ho", "già", "chiesto", "di", "vederla"]),
        [(0, 0), (3, 3), (5, 5)],
        Tag="Definite Auxiliary Adverb Nonfinite Adposition Nonfinite",
        Inflection="MasculinePlural FirstSingular Uninflected MasculineSingular Uninflected Uninflected",
    )
    assert values(batch, "Usage") == ["Clitic", "Subject", "Enclitic"]
    assert values(batch, "Form") == ["He", "I", "She"]


def test_italian_aliases():
    words = ["Alessandro", ",", "Ale", ",", "Unione", "Europea", ",", "U.E.", ",", "Bruno"]
    batch = batch_of(
        Doc(spacy.blank("it").vocab, words),
        [(0, 0), (2, 2), (4, 5), (7, 7), (9, 9)],
        Tag=" ".join("Punctuation" if word == "," else "Name" for word in words),
        Inflection="Uninflected " * len(words),
    )
    keys = members(batch["aliases"])
    assert [(one, other) for other in range(5) for one in range(other) if keys[one] & keys[other]] == [
        (0, 1),
        (2, 3),
    ]


def test_chinese_mentions_compare_by_characters_however_they_are_cut():
    words, pos = (
        ["王", "小明", "说", "王小明", "爱", "她"],
        ["PROPN", "PROPN", "VERB", "PROPN", "VERB", "PRON"],
    )
    doc = Doc(
        spacy.blank("zh").vocab, words, [False] * 6, pos=pos, heads=[1, 2, 2, 4, 2, 4], deps=["dep"] * 6
    )
    batch = batch_of(doc, [(0, 1), (3, 3), (5, 5)])
    name = set(map(ord, "王小明"))
    assert members(batch["mention_characters"]) == [name, name, set()]
    assert members(batch["head_characters"]) == [set(map(ord, "小明")), name, set()]
    assert values(batch, "Form") == ["Name", "Name", "She"]


def test_a_blank_chinese_pipeline_names_what_is_missing():
    nlp = spacy.blank("zh")
    nlp.add_pipe("mln_coref")
    with pytest.raises(MlnError, match="zh_core_web_sm"):
        nlp("他来了。")
