import json
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc, Span

from benchmarks import accuracy
from spacy_mln import MlnError


def test_entities_and_chains_out_of_the_box(nlp, story, chains):
    doc = nlp(story)
    assert {("Helena Brandt", "PER"), ("Norvane Systems", "ORG"), ("Oslo", "LOC")} <= {
        (span.text, span.label_) for span in doc.ents
    }
    assert chains(doc)[0] == ["Helena Brandt", "She", "Brandt", "she"]
    assert ["Tomas Reyes", "he", "I", "Reyes", "him"] in chains(doc)
    groups = [doc.spans[f"coref_clusters_{number + 1}"] for number in range(len(chains(doc)))]
    assert [group[0].start for group in groups] == sorted(group[0].start for group in groups)
    assert all(0 < score <= 1 for group in (*groups, doc.spans["mln_ner"]) for score in group.attrs["scores"])


def test_other_components_change_nothing(load_pipeline, pipeline, story, chains):
    full = load_pipeline("en_core_web_sm")
    parsed = full(story)
    full.add_pipe("mln_ner")
    full.add_pipe("mln_coref")
    doc = full(story)
    bare = Doc(
        doc.vocab,
        [token.text for token in doc],
        [bool(token.whitespace_) for token in doc],
        sent_starts=[token.is_sent_start for token in doc],
    )
    assert chains(doc) == chains(pipeline("mln_coref")(bare)) != []
    assert {(span.start, span.end, span.label_) for span in doc.ents} >= {
        (span.start, span.end, span.label_) for span in parsed.ents
    }


def test_existing_entities_are_kept_and_are_evidence(nlp):
    tagger, text = nlp.get_pipe("mln_ner"), "We asked Zorvath about Tuesday. Nothing came from Zorvath."
    chances = {}
    for label in ("ORG", "PERSON"):
        doc = nlp.make_doc(text)
        doc.set_ents(
            [Span(doc, 2, 3, label, kb_id="Q1"), Span(doc, 4, 5, "DATE")],
            blocked=[doc[0:1]],
            default="missing",
        )
        chances[label] = tagger.probabilities(doc)[9]
        assert [(span.label_, span.kb_id_) for span in tagger(doc).ents][:2] == [(label, "Q1"), ("DATE", "")]
        assert (doc[0].ent_iob_, doc[0].ent_type_) == ("B", "")
    assert chances["ORG"]["U-ORG"] > 2 * chances["PERSON"]["U-ORG"]
    assert chances["PERSON"]["U-PER"] > 2 * chances["ORG"]["U-PER"]


def test_singletons_and_given_mentions(pipeline, chains):
    text = "Anna bought a bicycle. She was pleased."
    assert chains(pipeline("mln_coref", singletons=True)(text)) == [["Anna", "She"], ["a bicycle"]]
    nlp = pipeline("mln_coref", mentions="given", singletons=True)
    doc = nlp.make_doc(text)
    with pytest.raises(MlnError, match=r'doc.spans\["given"\]'):
        nlp(doc)
    doc.spans["given"] = [doc[5:6], doc[3:4], doc[0:1], doc[0:1]]
    assert chains(nlp(doc)) == [["Anna", "She"], ["bicycle"]]


@pytest.mark.parametrize("name", ["mln_ner", "mln_coref"])
def test_a_language_without_weights_says_how_to_train(name):
    nlp = spacy.blank("fi")
    nlp.add_pipe(name)
    with pytest.raises(MlnError, match="no weights.*'fi'.*spacy train"):
        nlp("Anna asuu Helsingissä.")


def test_accuracy_on_the_dev_splits(nlp, data):
    assert accuracy.ontogum(nlp, data, "dev")["OntoGUM dev, CoNLL F1, singletons out, gold tokens"] > 0.62
    assert accuracy.uner(nlp, data, "dev")["UNER English-EWT dev, span F1, gold tokens"] > 0.75
    assert min(accuracy.written(nlp, data, "dev").values()) > 0.75


def test_faults_that_other_resolvers_have(nlp, data):
    failed = []
    for case in map(json.loads, (data.parent / "cases/coref.jsonl").read_text().splitlines()):
        doc = nlp(case["text"])
        entities = [
            {(span.start_char, span.end_char) for span in cluster} for cluster in doc._.coref_clusters
        ]
        linked = {
            kind: [any(set(map(tuple, pair)) <= entity for entity in entities) for pair in case.get(kind, [])]
            for kind in ("same", "different")
        }
        if (
            not all(linked["same"])
            or any(linked["different"])
            or case.get("resolved", doc._.coref_resolved) != doc._.coref_resolved
        ):
            failed.append(case["kind"])
    assert failed == []


def test_the_demo(nlp, chains):
    doc = nlp((Path(__file__).parents[2] / "examples/sample.txt").read_text(encoding="utf-8"))
    assert [" | ".join(chain) for chain in chains(doc)] == [
        "Odile Marchbanks | she | your | You | I | Odile | She | My | Odile | her",
        "a lamp | the lamp | itself | It | the lamp | it | it | the lamp | its",
        "The Northern Lantern Company | its",
        "its youngest inspector, Tobias Fenwick | He | his | his | I | Tobias | him | Tobias | his | him",
        "his notebook | his notebook",
        "My brother | he",
        "The fishermen | They | their",
    ]
