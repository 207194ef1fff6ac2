"""What a German pronoun refers to. "Sie" is she, they or you, and "ihr" is any of those as well."""

import numpy as np
from spacy.tokens import Span

from spacy_mln.engine.lifted.observations import Coded
from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import at, first_true, total
from spacy_mln.evidence.declarations import Classes, Column, Observers
from spacy_mln.evidence.settings import word_tables
from spacy_mln.lang.base import decisions, dialogue, grammar, quotations, spelling, tokens
from spacy_mln.lang.base.spelling import word
from spacy_mln.lang.base.tokens import shifted
from spacy_mln.lang.de.drama import direction
from spacy_mln.lang.ud.grammar import having, inflection, parent, referent
from spacy_mln.lang.ud.usage import last_letter

observers = Observers("German")
_READINGS = {
    "Polite": "Second", "OldPolite": "Second", "PoliteOrThird": "Second", "YouAll": "SecondPlural",
    "She": "FeminineSingular", "They": "Plural", "SheOrThey": "Uninflected",
}  # fmt: skip
_TABLES = word_tables(__file__)
_DETERMINERS, _NOMINATIVES = frozenset(_TABLES["determiners"].split()), _TABLES["nominatives"]

listed_referent: Classes = observers.declare(
    "PronounReferent(token, inflection) // of a pronoun with one reading"
)
ihr_form: Column = observers.declare("ihr_form(token)")
second_plural_verb: Column = observers.declare("second_plural_verb(token)")
ends_phrase: Column = observers.declare("ends_phrase(token)")


def _mid_sentence_capital(batch: Batch) -> np.ndarray:
    after_mark = shifted(batch, spelling.punctuation(batch) & ~ends_phrase(batch), -1)
    opens = tokens.opening(batch) | after_mark | (tokens.breaks_before(batch) > 0)
    return spelling.case.among(batch, "Title") & ~opens


@observers.add("Reading(token, reading)")
def reading(batch: Batch) -> Coded:
    """Of "sie", "ihr" and "Er": She, They, SheOrThey, YouAll, Polite, OldPolite, or PoliteOrThird for a
    capital at the start of a spoken sentence.
    """
    sie, ihr, ihnen = word.among(batch, "sie"), ihr_form(batch), word.among(batch, "ihnen")
    capital, personal = _mid_sentence_capital(batch), decisions.tag.among(batch, "Personal")
    subject = grammar.subject(batch) & at(grammar.verb(batch), parent(batch))
    plural_verb = at(last_letter.among(batch, "n") | word.among(batch, "sind"), parent(batch))
    spoken = (quotations.quoted(batch) | (dialogue.known_speaker(batch) >= 0)) & ~direction(batch)
    he, your_verb = (
        grammar.pronoun(batch) & listed_referent.among(batch, "MasculineSingular"),
        second_plural_verb(batch),
    )
    cases = {
        "YouAll": ihr & personal & (subject | shifted(batch, your_verb, 1) | shifted(batch, your_verb, -1)),
        "Polite": (sie | ihr | ihnen) & capital & (spoken | plural_verb | ~subject),
        "OldPolite": he & capital & spoken,
        "She": (sie & subject & ~plural_verb) | (ihr & personal),
        "PoliteOrThird": (sie | ihr | ihnen) & spelling.capitalised(batch) & spoken,
        "They": ihnen | (sie & subject),
        "SheOrThey": sie | ihr,
    }
    return first_true(cases)


@observers.refine(referent)
def referent_by_reading(batch: Batch) -> np.ndarray:
    codes, readings = reading(batch)
    read = batch.vocabulary["inflection"].encode(
        Coded(codes, tuple(_READINGS.get(each or "") for each in readings))
    )
    listed = np.where(grammar.pronoun(batch), listed_referent.ids(batch), -1)
    unmarked = word.among(batch, "sich") | (grammar.verb(batch) & having(batch, inflection, "First"))
    own = np.where(unmarked, referent.id(batch, "Uninflected"), inflection.ids(batch))
    return np.where(read >= 0, read, np.where(listed >= 0, listed, own))


@observers.add("SmallPolite(token)")
def small_polite(batch: Batch) -> np.ndarray:
    """Its Doc seems to write the polite "sie" without a capital, as older print does."""
    small = total(batch.tokens.documents, reading.among(batch, "They") & (dialogue.known_speaker(batch) >= 0))
    return small > 2 * total(batch.tokens.documents, reading.among(batch, "Polite")) + 1


def _relation(pronoun: Span) -> str:
    """Without a parse, as in the accurate tier, "er" is still a subject, and a noun shows a determiner."""
    if pronoun.root.dep_:
        return pronoun.root.dep_
    before_noun = pronoun.doc[pronoun.end : pronoun.end + 1].text[:1].isupper()
    return "sb" if pronoun.text.lower() == "er" else "nk" * before_noun


def inflect(name: str, pronoun: Span, usage: str) -> tuple[str, int] | None:
    """A bare name fits any case. A noun phrase replaces only a subject, and only in a nominative form."""
    opener, *rest = name.split()
    bare = opener.lower() not in _DETERMINERS and all(each[0].isupper() for each in (opener, *rest))
    if usage == "Possessive":
        if not bare or _relation(pronoun) != "nk":
            return None
        return name + ("'" if name.endswith(("s", "ß", "x", "z")) else "s"), 0
    subject = _relation(pronoun) == "sb" and opener.lower() in _NOMINATIVES.get(pronoun.text.lower(), ())
    return (name, 0) if bare or subject else None
