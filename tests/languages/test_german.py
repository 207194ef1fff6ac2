import pytest
import spacy

from spacy_mln import MlnError
from spacy_mln.lang.de.pronouns import inflect

PLAY = "EMILIA. Haben Sie meinen Vater gesehen?\nPRINZ. Ich habe ihn nicht gesehen.\nEMILIA. Dann gehe ich."


@pytest.fixture(scope="module")
def nlp(load_pipeline):
    pipeline = load_pipeline("de_core_news_sm")
    pipeline.add_pipe("mln_coref")
    return pipeline


def chains(doc):
    return [[span.text for span in cluster.mentions] for cluster in doc._.coref_clusters]


def test_a_blank_pipeline_names_what_is_missing():
    blank = spacy.blank("de")
    blank.add_pipe("mln_coref")
    with pytest.raises(MlnError, match="parser of de_core_news_sm"):
        blank("Der Hund schläft.")


def test_pronouns_follow_grammatical_gender(nlp):
    doc = nlp("Der Hund sah die Katze. Sie lief weg, aber er folgte ihr.")
    assert chains(doc) == [["Der Hund", "er"], ["die Katze", "Sie", "ihr"]]
    assert doc._.coref_resolved == "Der Hund sah die Katze. Die Katze lief weg, aber der Hund folgte ihr."


def test_the_speakers_of_a_play(nlp):
    assert chains(nlp(PLAY)) == [
        ["EMILIA.", "meinen", "EMILIA.", "ich"],
        ["Sie", "PRINZ.", "Ich"],
        ["meinen Vater", "ihn"],
    ]


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("Sie schläft schon.", "She"),
        ("Sie schlafen schon.", "They"),
        ("Wo wohnen Sie?", "Polite"),
        ("Er sagte: „Sie haben heute leider nicht recht.“", "PoliteOrThird"),
        ("Ich sehe sie.", "SheOrThey"),
        ("Ich danke ihr.", "She"),
        ("Das habt ihr gut gemacht.", "YouAll"),
    ],
)
def test_readings(nlp, observed, text, reading):
    assert [value for _, value in observed(nlp.get_pipe("mln_coref"), nlp(text), "Reading")] == [reading]


def test_a_family_name_inherits_its_gender(nlp, observed):
    doc = nlp("Gestern kam Petra Schulze nach Bonn. Heute ist Schulze in Köln.")
    assert ("Schulze", "Female") in observed(nlp.get_pipe("mln_coref"), doc, "NaturalGender")


def test_a_compound_is_taken_up_by_its_last_part(nlp):
    doc = nlp("Die Stadt baut ein Krankenhaus. Das Haus soll im Mai öffnen.")
    options = dict(nlp.get_pipe("mln_coref").antecedents(doc[6:8]))
    assert max((span for span in options if span), key=options.get).text == "ein Krankenhaus"


def test_a_batch_gives_what_each_doc_gives_alone(nlp):
    texts = [
        "",
        " ",
        ".",
        "ANNA.",
        "ANNA. OTTO.",
        PLAY,
        "Anna: Ich bin da.\nOtto: Du?\nAnna: Ja, ich.",
        "„Sie",
    ] * 2
    docs, component = list(nlp.pipe(texts, disable=["mln_coref"])), nlp.get_pipe("mln_coref")
    assert component.predict(docs) == [component.predict([doc])[0] for doc in docs]


def test_a_quotation_is_said_by_the_subject_after_it(nlp):
    assert ["Ich", "Anna"] in chains(nlp("„Ich mag dich“, sagte Anna zu Peter."))


def test_a_phrase_with_a_fused_preposition_replaces_no_pronoun(nlp):
    pronoun = nlp("Es ist alt.")[:1]
    assert inflect("im Rathaus", pronoun, "Pronoun") is None
    assert inflect("Kassel", pronoun, "Pronoun") == ("Kassel", 0)
