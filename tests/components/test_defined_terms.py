"""Mentions are given, in braces, so that nothing here hangs on the weights that find them."""

import re

import pytest

from spacy_mln.lang.en import defined_terms, term_definitions


def marked(nlp, text):
    plain, spans, opened = "", [], []
    for piece in re.split("([{}])", text):
        if piece == "{":
            opened.append(len(plain))
        elif piece == "}":
            spans.append((opened.pop(), len(plain)))
        else:
            plain += piece
    doc = nlp.make_doc(plain)
    doc.spans["given"] = [doc.char_span(*span, alignment_mode="expand") for span in spans]
    return doc


@pytest.fixture(scope="module")
def given(pipeline):
    return pipeline("mln_coref", mentions="given")


def meanings(nlp, *texts):
    with nlp.get_pipe("mln_coref")._reading([marked(nlp, text) for text in texts]) as (_, batch):
        return [
            (batch.mention_span(use).text, batch.mention_span(meaning).text)
            for use, meaning in enumerate(defined_terms.stands_for(batch))
            if meaning >= 0
        ]


@pytest.mark.parametrize(
    "definition",
    [
        '{Norvane Ltd} (the "Borrower") signed.',
        "{Norvane Ltd} (“Norvane” or the “Borrower”) signed.",
        "{Norvane Ltd} ('the Borrower') signed.",
        '{Norvane Ltd} (the "BORROWER", which includes its successors) signed.',
        '{Norvane Ltd}, hereinafter referred to as "the Borrower," signed.',
        "{Norvane Ltd} (hereinafter called the Borrower) signed.",
        '{Norvane Ltd}, {a company whose office is in {Leeds}} (the "Borrower"), signed.',
        'We met {a director of {Norvane Ltd}} ("Norvane" or the "Borrower").',
        '"Borrower" shall mean {Norvane Ltd} alone.',
    ],
)
def test_each_way_to_define_a_term(given, definition):
    assert meanings(given, f"{definition} Then {{the Borrower}} paid.") == [("the Borrower", "Norvane Ltd")]


@pytest.mark.parametrize(
    "text",
    [
        '{Norvane Ltd} (the "Bank") paid {the Bank of {Italy}}, {a Bank}, {the other Bank} and {the bank}.',
        '{Norvane Ltd} and {Ann Lee} (each a "Party") signed. {The Party} paid.',
        '"Business Day" means {any weekday}. {The Business Day} ended.',
        '{Ann Lee} ("Hello," she said) left. {Hello} is a word.',
        "{Ann Lee} (USA) won. {USA} cheered.",
        "{The World Health Organization} (WHO) spoke. {Who} listened?",
    ],
)
def test_what_only_looks_like_a_definition_or_a_use(given, text):
    assert meanings(given, text) == []


def test_acronyms_longer_terms_and_new_definitions(given):
    assert meanings(given, "It holds {traces of {deoxyribonucleic acid}} (DNA). {DNA} lasts.") == [
        ("DNA", "deoxyribonucleic acid")
    ]
    text = (
        '{The Buyer} is below. {Ann Lee} (the "Buyer") hired {Tom Vos} (the "Buyer Agent"). '
        '{The Buyer Agent} left. Later {Eva Holm} (the "Buyer") came. {The Buyer} paid.'
    )
    assert [meaning for _, meaning in meanings(given, text)] == ["Ann Lee", "Tom Vos", "Eva Holm"]


def test_a_definition_stays_in_its_doc(given):
    texts = ['{Ann Lee} (the "Buyer")', "{The Buyer} paid {Tom Vos}", '(the "Seller") is {the Seller}', ""]
    assert meanings(given, *texts) == meanings(given, '{The Seller} paid. "Seller" means', "{Tom Vos}") == []


def test_rules_can_read_the_terms(pipeline, together):
    rules = """
        DefinedTerm(m, "Borrower") ^ StandsFor(m, n) => Coref(m, n).
        TermRole(m, Use) ^ TermManner(m, Bracket) ^ Terms(m, n, Different) => !Coref(m, n).
    """
    nlp = pipeline("mln_coref", mentions="given", rules=rules)
    doc = nlp(marked(nlp, '{Ann Lee} (the "Borrower") owes {Tom Vos} (the "Lender"). {The Borrower} paid.'))
    assert together(doc, "Ann Lee", "The Borrower")
    assert not together(doc, "Tom Vos", "The Borrower")


@pytest.mark.parametrize("version", [1, 2])
def test_only_newer_models_reach_a_far_definition(pipeline, older_formulas, version):
    (older_formulas / "settings.toml").write_text(f"[limits]\nobservers = {version}\n")
    nlp = pipeline("mln_coref", mentions="given", rule_files=str(older_formulas))
    doc = marked(
        nlp, '{Old letters} (the "Archive") burned. ' + "{It} rained. " * 40 + "{The Archive} is lost."
    )
    with nlp.get_pipe("mln_coref")._reading([doc]) as (_, batch):
        assert term_definitions.in_term.among(batch, "Last").sum() == 2
        assert (0 in batch.candidates.targets[batch.candidates.bounds[-2] :]) == (version == 2)
