import pytest
from spacy.tokens import Span


@pytest.mark.parametrize("marks", ['""', "“”", "‘’"])
@pytest.mark.parametrize(("one", "other"), [("Clara", "Martin"), ("Martin", "Clara")])
def test_quotations_follow_their_attributions(nlp, together, marks, one, other):
    opening, closing = marks
    doc = nlp(
        f"{opening}I have lost my keys,{closing} said {one}.\n\n{opening}I can lend you "
        f"mine,{closing} {other} replied."
    )
    assert together(doc, "I", one)
    assert together(doc, "I#2", other)
    assert together(doc, "you", one)
    assert not together(doc, "I", "I#2")


def test_a_narrator_is_not_the_speaker(nlp, together):
    doc = nlp('I opened the door. Lena looked up and said, "I was waiting." I sat down.')
    assert together(doc, "I", "I#3")
    assert together(doc, "Lena", "I#2")
    assert not together(doc, "I", "I#2")


@pytest.mark.parametrize(
    "text",
    [
        "Marta, could you give the file to Idris?",
        "Could you give the file to Idris, Marta?",
        "Marta, you should call Idris.",
    ],
)
def test_a_vocative_is_the_hearer(nlp, together, text):
    doc = nlp(text)
    assert together(doc, "Marta", "you")
    assert not together(doc, "Idris", "you")


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\n\n"])
def test_labelled_lines(nlp, together, newline):
    doc = nlp(
        newline.join(["Nadia: I sent you the draft.", "Piet: I read it. Did you sleep?", "Nadia: I did not."])
    )
    assert all(together(doc, "Nadia", each) for each in ("I", "you#2", "Nadia#2", "I#3"))
    assert all(together(doc, "Piet", each) for each in ("you", "I#2"))
    assert not together(doc, "Nadia", "Piet")


def test_a_heading_is_no_speaker(nlp, together):
    assert not together(nlp("Note: I have changed my address."), "Note", "I")


def test_given_speakers(nlp, together):
    doc = nlp.make_doc("I cooked for you. I noticed. I thank you. I know.")
    doc.spans["speakers"] = [Span(doc, 0, 5, "A"), Span(doc, 5, 12, "B"), Span(doc, 12, 15, "A")]
    doc = nlp(doc)
    assert all(together(doc, "I", each) for each in ("you#2", "I#4"))
    assert all(together(doc, "I#2", each) for each in ("you", "I#3"))
    assert not together(doc, "I", "I#2")
