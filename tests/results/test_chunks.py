import random

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_mln import MlnError, chunks, resolve_text

OPENING = "{a|Dr. Ana Ruiz} sold {b|Norvane Ltd} to {c|a baker} from a village far up in the hills.\n\n"


def texts(doc, size, **options):
    return [chunk.text for chunk in chunks(doc, max_chars=size, **options)]


@pytest.mark.parametrize(
    ("passage", "alone"),
    [
        ("{a|She} wept, and {a|she} left.", "Ana Ruiz wept, and she left."),
        ("{b|The company} lost {b|its} way.", "Norvane Ltd lost its way."),
        ("{b|Its} debts grew.", "Norvane Ltd's debts grew."),
        ("Then {b:Name|the Borrower} paid.", "Then Norvane Ltd paid."),
        ("{b|The firm's} debts grew.", "Norvane Ltd's debts grew."),
        ("{a|Ruiz} said {a|she} wept.", "Ana Ruiz said she wept."),
        ("{a|Ana Ruiz} said {a|she} wept.", "Ana Ruiz said she wept."),
        ("{b|The ailing tile maker} closed.", "The ailing tile maker (Norvane Ltd) closed."),
        ("{b:Noun|Norvane Holdings} grew.", "Norvane Holdings grew."),
        ("{c|The baker} said {c|he} won.", "The baker said he won."),
        ("So {c|he} won.", "So a baker won."),
        ('"{a|I} quit," {a|she} said.', '"I quit," Ana Ruiz said.'),
        ("{d|He} came, said {d|Tom}.", "He came, said Tom."),
        ("Run `{b|it}` on {b|it}.", "Run `it` on Norvane Ltd."),
    ],
)
def test_the_first_reference_gets_the_name(marked, passage, alone):
    doc = marked(OPENING + passage)
    assert texts(doc, 80) == [doc.text.partition("\n")[0], alone]


def test_a_doubtful_reference_gets_no_name(marked):
    assert texts(marked(OPENING + "{a|She} wept."), 80, min_probability=0.995)[1] == "She wept."


def test_cuts_prefer_paragraphs_then_sentences_then_words(marked):
    doc = marked('One is short.\r\n\r\nTwo is\nwrapped. "Go!" she said. "Three is last."\n')
    assert texts(doc, 55) == ["One is short.", 'Two is\nwrapped. "Go!" she said. "Three is last."']
    assert texts(doc, 25) == ["One is short.", "Two is\nwrapped.", '"Go!" she said.', '"Three is last."']
    assert texts(marked("Unbreakable, he said"), 8) == ["Unbreaka", "ble", ", he", "said"]


def test_a_turn_stays_whole(marked):
    doc = marked("Ann: Hello there.\nBen: Yes. I am here.\nAnn: Good.")
    assert texts(doc, 30) == ["Ann: Hello there.", "Ben: Yes. I am here.", "Ann: Good."]


def test_a_heading_stays_with_its_text(marked):
    doc = marked("Some words.\n\n# Title\n\nMore words here.\n", "markdown")
    assert texts(doc, 30) == ["Some words.", "# Title\n\nMore words here."]


def test_offsets_and_entities_also_from_a_docbin(marked):
    doc = marked(OPENING + "{b|It} sued {a|her} in {:LOC|Oslo}.")
    [saved] = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.blank("en").vocab)
    last = chunks(saved, 80)[1]
    assert (last.text, doc.text[last.start : last.end]) == (
        "Norvane Ltd sued Ana Ruiz in Oslo.",
        "It sued her in Oslo.",
    )
    assert [each.name for each in last.entities] == ["Norvane Ltd", "Ana Ruiz", "Oslo"]


def test_chunks_cover_the_text_and_keep_their_size(marked):
    rng = random.Random(0)
    pieces = [
        "{a|Ana Maria Ruiz}",
        "{a|she}",
        "{b|it}",
        "{b|the firm}",
        "{b|Norvane}",
        "ran.",
        "\n\n",
        " ",
        "x" * 30,
    ]
    for _ in range(60):
        doc = marked(" ".join(rng.choices(pieces, k=rng.randrange(25))))
        size, done = rng.randrange(1, 70), 0
        for chunk in chunks(doc, size):
            assert 0 < len(chunk.text) <= size and chunk.text == chunk.text.strip()
            assert done <= chunk.start < chunk.end and not doc.text[done : chunk.start].strip()
            done = chunk.end
        assert not doc.text[done:].strip()
        assert texts(doc, 10_000) == [doc.text.strip()][: len(doc.text.strip())]


@pytest.mark.parametrize("size", [0, 2.5, None])
def test_a_bad_size_is_refused(marked, size):
    with pytest.raises(MlnError, match="max_chars"):
        chunks(marked("Hi."), size)


@pytest.mark.parametrize(("format_1", "name"), [(False, "She"), (True, "Ana Ruiz")])
def test_a_link_that_is_likelier_wrong_is_not_written_out_unless_asked(marked, format_1, name):
    doc = marked("{a|Ana Ruiz} left. {a|She} wept.")
    attrs = doc.spans["coref_clusters_1"].attrs
    attrs["scores"] = [1.0, 0.45]
    if format_1:
        del attrs["format"]
    assert resolve_text(doc).text == f"Ana Ruiz left. {name} wept."
    assert resolve_text(doc, min_probability=0).text == "Ana Ruiz left. Ana Ruiz wept."
    assert texts(doc, 16)[1] == f"{name} wept."
