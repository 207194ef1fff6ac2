"""Corrections made in the page: the rules go into a real pipeline, and the corpus into the real reader."""

import pytest
import spacy
from spacy.tokens import Span

import spacy_mln
from spacy_mln.corpora import read_docs
from spacy_mln.corpora.reader import create_corpus
from tests.viewer.acting import click, drag, lit

STORY = (
    "Ann Lee met Mary Fox in Paris. She thanked her friend, and she left.\n\n"
    'In Port Vila, Tom Hill bought a boat. He painted it, and it sank. The US$5 "A\\B" wreck lies off Paris.'
)


def chain_of(doc, word, occurrence=0):
    """The first token of each mention in the chain of this word."""
    token = [token.i for token in doc if token.text == word][occurrence]
    chains = (chain for chain in spacy_mln.get_clusters(doc) for span in chain if span.start == token)
    return {span.start for span in next(chains, ())}


def join(tab, one, other, how=".join"):
    click(tab, *one)
    tab.click(".pick")
    click(tab, *other)
    tab.click(how)


def pasted(tab, component, tmp_path=None):
    """The story through a pipeline with the page's rules: in a file, or else as text in the config."""
    rules = tab.input_value(f"textarea.{component}")
    if tmp_path:
        (tmp_path / "own.mln").write_text(rules, encoding="utf-8")
    nlp = spacy.blank("en")
    for name in ("mln_ner", "mln_coref")[: 1 + (component == "mln_coref")]:
        own = str(tmp_path / "own.mln") if tmp_path else rules
        nlp.add_pipe(name, config={"rules": own if name == component else ""})
    return nlp(STORY)


def saved(tab, tmp_path):
    with tab.expect_download() as saving:
        tab.click(".save")
    saving.value.save_as(path := tmp_path / saving.value.suggested_filename)
    return path


def test_the_rules_for_chains_make_a_pipeline_agree(show, nlp):
    doc = nlp(STORY)
    friend, boat, wreck = (next(each.i for each in doc if each.text == word) for word in ("her", "a", "The"))
    she = friend + 4
    assert she in chain_of(doc, "She") and len(chain_of(doc, "a")) == 3
    tab = show(spacy_mln.render(doc, nlp))
    click(tab, "she")
    tab.click(".pick")
    drag(tab, "her", "friend")
    tab.click(".move")
    click(tab, "it", 1)
    tab.click(".split")
    drag(tab, "The", "wreck")
    tab.click(".pick")
    click(tab, "boat")
    tab.click(".join")
    assert "".join(lit(tab)) == 'a boatitThe US$5 "A\\B" wreck'
    corrected = pasted(tab, "mln_coref")
    assert chain_of(corrected, "she") - {3} == {friend, she}  # the friend may be Mary Fox
    assert chain_of(corrected, "She") == chain_of(doc, "She") - {she}
    assert chain_of(corrected, "it", 1) == set()
    assert chain_of(corrected, "it") == {boat, boat + 5, wreck}


def test_the_rules_for_labels_make_a_pipeline_agree(show, nlp, tmp_path):
    doc = nlp(STORY)
    expected = {(span.start, span.text): span.label_ for span in doc.ents}
    tab = show(spacy_mln.render(doc, nlp))
    for word, occurrence, label in [("Paris", 1, "PER"), ("Vila", 0, "ORG"), ("Fox", 0, "None")]:
        click(tab, word, occurrence)
        tab.get_by_role("button", name=label, exact=True).click()
    drag(tab, "US", "wreck")
    tab.get_by_role("button", name="ORG", exact=True).click()
    found = {(span.start, span.text): span.label_ for span in pasted(tab, "mln_ner", tmp_path).ents}
    assert [(text, label) for (_, text), label in found.items()] == [
        ("Ann Lee", "PER"),
        ("Paris", "LOC"),
        ("Port Vila", "ORG"),
        ("Tom Hill", "PER"),
        ('US$5 "A\\B" wreck', "ORG"),
        ("Paris", "PER"),
    ]
    assert expected[3, "Mary Fox"] == "PER"
    tab.fill(".panel input", "SHIP")
    tab.keyboard.press("Enter")
    assert '// mln_ner has no label "SHIP"' in tab.input_value("textarea.mln_ner")


def test_rules_read_past_markup_and_know_renamed_labels(show):
    def pipeline(**config):
        nlp = spacy.blank("en")
        nlp.add_pipe("mln_markup", config={"format": "markdown"})
        nlp.add_pipe("mln_ner", config={"labels": {"ORG": "FIRM"}, **config})
        return nlp

    text, nlp = "We saw a **blue** heron today.", pipeline()
    tab = show(spacy_mln.render(nlp(text), nlp))
    drag(tab, "blue", "heron")
    tab.get_by_role("button", name="FIRM", exact=True).click()
    nlp = pipeline(rules=tab.input_value("textarea"))
    [entity] = nlp(text).ents
    assert (entity.text, entity.label_) == ("blue** heron", "FIRM")
    assert nlp.get_pipe("mln_ner").explain(entity)[0].claim == "that “blue heron” is FIRM"


def test_a_rule_about_a_short_name_leaves_the_full_name_whole(show, make_doc):
    doc = make_doc("Ann Lee sang. Ann left. Bob stayed.", [[(0, 2), (4, 5)]])
    tab = show(spacy_mln.render(doc))
    join(tab, ["Ann", 1], ["Bob"], ".move")
    nlp = spacy.blank("en")
    nlp.add_pipe("mln_coref", config={"rules": tab.input_value("textarea"), "singletons": True})
    assert [[span.text for span in chain] for chain in nlp(doc.text)._.coref_clusters] == [
        ["Ann Lee"],
        ["Ann", "Bob"],
    ]


def test_merged_chains_keep_all_their_names(show, make_doc):
    doc = make_doc("Ann sang. Eve left. Bob came. Tom went.", [[(0, 1), (3, 4)], [(6, 7), (9, 10)]])
    tab = show(spacy_mln.render(doc))
    join(tab, ["Tom"], ["Eve"])
    rules = 'Text(m, "Ann") ^ Text(n, "Eve") => Coref(m, n).\n' + tab.input_value("textarea")
    nlp = spacy.blank("en")
    nlp.add_pipe("mln_coref", config={"rules": rules})
    assert chain_of(nlp(doc.text), "Tom") == {0, 3, 6, 9}


def test_a_correction_that_is_taken_back_leaves_no_rule(show, make_doc):
    tab = show(spacy_mln.render(make_doc("Ann sang and she left", [[(0, 1), (3, 4)]])))
    click(tab, "she")
    tab.click(".split")
    assert lit(tab) == [] and "!Coref(m, n)." in tab.input_value("textarea")
    join(tab, ["she"], ["Ann"])
    assert lit(tab) == ["Ann", "she"] and tab.locator("textarea").count() == 0
    tab.click(".undo")
    assert lit(tab) == []
    tab.click(".undo")
    assert lit(tab) == ["Ann", "she"] and tab.locator(".corrections").count() == 0


def test_a_rule_that_cannot_tell_two_places_apart_says_so(show, make_doc):
    tab = show(spacy_mln.render(make_doc("It fell. It fell.", [[(0, 1), (3, 4)]])))
    click(tab, "It", 1)
    tab.click(".split")
    assert tab.input_value("textarea").startswith("// The same words stand elsewhere in this text (1)")


@pytest.mark.parametrize("with_sentences", [False, True])
def test_training_reads_the_saved_documents(show, make_doc, tmp_path, with_sentences):
    text = '😀 Ann met "Bob".\r\n\r\nShe liked the old dog, and he left.'
    doc = make_doc(text, [[(1, 2), (8, 9), (15, 16)], [(11, 13), (4, 5)]], [(1, 2, "PER")])
    doc.user_data["name"] = "story"
    doc.spans["speakers"] = [Span(doc, 8, 10, "Eve")]
    if with_sentences:
        for token in doc:
            token.is_sent_start = token.i in (0, 7)
    tab = show(spacy_mln.render([doc, make_doc("Left alone.")]))
    click(tab, "dog")
    tab.click(".split")
    join(tab, ["he"], ["Bob"], ".move")
    drag(tab, "the", "old")
    tab.fill(".panel input", "THING")
    tab.keyboard.press("Enter")
    assert "".join(tab.locator("[data-tag=THING], .entity.cut-end").all_text_contents()).count("old") == 1
    path = saved(tab, tmp_path)
    [example] = create_corpus(path)(spacy.blank("en"))
    [gold] = read_docs(path, doc.vocab)
    assert (gold.text.split(), gold.user_data["name"]) == (text.split(), "story")
    chains = spacy_mln.get_clusters(example.reference)
    assert [[span.text for span in chain] for chain in chains] == [["Ann", "She"], ["Bob", "he"]]
    assert [(span.text, span.label_) for span in gold.ents] == [("Ann", "PER"), ("the old", "THING")]
    assert [(span.text, span.label_) for span in gold.spans["speakers"]] == [("She liked", "Eve")]
    assert [token.text for token in gold if token.is_sent_start] == ["😀", "She"][: 1 + with_sentences]
