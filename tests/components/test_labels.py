import pickle

import pytest
import spacy
from spacy.tokens import Span
from spacy.training import Example

from spacy_mln import MlnError


def entities(doc):
    return [(span.text, span.label_) for span in doc.ents]


def marking(nlp, text, word, label):
    start = text.index(word)
    return [Example.from_dict(nlp.make_doc(text), {"entities": [(start, start + len(word), label)]})]


def test_a_new_label_changes_nothing_until_it_is_taught_and_unmarked_ones_stay(pipeline, story):
    nlp = pipeline("mln_ner")
    before, tagger = entities(nlp(story)), nlp.get_pipe("mln_ner")
    assert [tagger.add_label(label) for label in ("DRUG", "DRUG", "PER")] == [1, 0, 0]
    assert entities(nlp(story)) == before
    nlp = pickle.loads(pickle.dumps(nlp))
    examples = marking(nlp, "Helena Brandt takes warfarin daily.", "warfarin", "DRUG")
    for _ in range(20):
        nlp.update(examples)
    assert entities(nlp(examples[0].text)) == [("Helena Brandt", "PER"), ("warfarin", "DRUG")]


def test_a_language_without_weights_takes_labels_too():
    nlp = spacy.blank("nl")
    nlp.add_pipe("mln_ner").add_label("STAD")
    examples = marking(nlp, "Wij wonen in Delft .", "Delft", "STAD")
    for _ in range(10):
        nlp.update(examples)
    assert entities(nlp(examples[0].text)) == [("Delft", "STAD")]
    with pytest.raises(MlnError, match=r"call add_label\('LAND'\)"):
        nlp.update(marking(nlp, "Naar Peru", "Peru", "LAND"))


def test_renamed_labels_are_written_read_and_scored(pipeline):
    nlp = pipeline("mln_ner", labels={"PER": "WHO", "ORG": "WHAT", "LOC": "WHAT"})
    tagger, examples = nlp.get_pipe("mln_ner"), marking(nlp, "Helena Brandt left.", "Helena Brandt", "WHO")
    assert sorted(tagger.labels) == ["WHAT", "WHO"]
    assert nlp.evaluate(examples)["ents_f"] == 1
    doc = nlp.make_doc("We saw zork.")
    doc.set_ents([Span(doc, 2, 3, "WHO")])
    assert tagger.probabilities(doc)[2]["U-PER"] == pytest.approx(1)
    with pytest.raises(MlnError, match="calls LOC and ORG WHAT"):
        nlp.update(marking(nlp, "To Oslo", "Oslo", "WHAT"))
    with pytest.raises(MlnError, match="no label PERS to rename"):
        pipeline("mln_ner", labels={"PERS": "WHO"})("Hello")


def test_old_labels_are_corrected(pipeline):
    nlp, text = pipeline("mln_ner"), "We met Helena in Oslo."
    examples = marking(nlp, text, "Helena", "ORG")
    assert entities(nlp(text)) == [("Helena", "PER"), ("Oslo", "LOC")]
    nlp.get_pipe("mln_ner").initialize(lambda: examples, from_scratch=False)
    for _ in range(10):
        nlp.update(examples)
    assert entities(nlp(text)) == [("Helena", "ORG"), ("Oslo", "LOC")]
