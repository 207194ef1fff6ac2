"""What tells one bearer of a name from another: a person's forename, and a company's distinctive words."""

from pathlib import Path

import numpy as np

from spacy_mln.engine.lifted.observations import Sets
from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import (
    at,
    first_after,
    groups_of,
    last_before,
    no_values,
    previous_with,
    sets_within,
    total,
)
from spacy_mln.evidence.declarations import Column, Observers
from spacy_mln.evidence.settings import by_member, read_toml
from spacy_mln.lang.base import matching, mentions, spelling, tokens
from spacy_mln.lang.base.candidates import Likeness
from spacy_mln.lang.base.matching import agreement, overlap
from spacy_mln.lang.base.mentions import core_first, core_last, kind
from spacy_mln.lang.en import likenesses, phrases

observers = Observers("English mentions", version=2)
_FULL_FORMS = by_member(read_toml(Path(__file__).with_name("nicknames.toml")))

personal_word: Column = observers.declare("personal_word(token)")
observers.declare("name_particle(token)")
joins_name: Column = observers.declare("joins_name(token)")
distinctive_word: Column = observers.declare("distinctive_word(token)")
names_a_person: Column = observers.declare("names_a_person(mention)")


_full_start = observers.of_words(
    "full_start(token)", lambda new: [_FULL_FORMS.get(word, word)[:3] for word in new.lowers]
)
observers.refine(phrases.name_start)(_full_start)  # so that "Becky" starts as "Rebecca" does


def _full_forms(names: set[str]) -> dict[str, str]:
    """One spelling for forenames that may be one: "bill" and "william", "ben" and "benedict"."""
    found = {name: _FULL_FORMS.get(name, name) for name in names}
    for short in sorted(names):
        for long in sorted(name for name in names if name.startswith(short) and len(name) > len(short) + 1):
            found = {name: found[long] if full == found[short] else full for name, full in found.items()}
    return found


@observers.add("GivenName(mention, word)")
def given_name(batch: Batch) -> np.ndarray:
    """The full form of the forename in a person's name. An initial or a middle name is none."""
    if not (names_a_person(batch) & ~mentions.one_word(batch)).any():
        return no_values(len(batch.mentions))
    heads, personal, words = batch.mentions.head, personal_word(batch), spelling.word.ids(batch)
    edges = last_before(~personal & ~joins_name(batch), tokens.sentence(batch))[heads]
    start = np.maximum(edges + 1, batch.mentions.first)
    start = np.where(personal[start], start, heads)
    # "Lloyd" is no forename in a Doc that has "David Lloyd George".
    inner = (
        personal
        & tokens.shifted(batch, personal, -1)
        & tokens.shifted(batch, personal | joins_name(batch), 1)
    )
    middle = total(groups_of(words, batch.tokens.documents), inner) > 0
    hyphenated = tokens.shifted(batch, spelling.word.among(batch, "-"), 1)
    named = np.flatnonzero(names_a_person(batch) & (start < heads) & ~(middle | hyphenated)[start])
    symbols, found = batch.vocabulary["word"], no_values(len(heads))
    for own in np.split(named, np.flatnonzero(np.diff(batch.mentions.documents[named])) + 1):
        names = [symbols.names[word] for word in words[start[own]].tolist()]
        found[own] = symbols.ids(map(_full_forms(set(names)).__getitem__, names))
    return found


def _in_names(batch: Batch, flags: np.ndarray) -> Sets:
    last = np.where(kind.among(batch, "Name"), core_last(batch), -1)
    return sets_within(np.where(flags, matching.content(batch), -1), core_first(batch), last)


@observers.add("first_name_word(mention)")
def first_name_word(batch: Batch) -> np.ndarray:
    start, words = core_first(batch), matching.content(batch)
    start = np.where(words[start] >= 0, start, first_after(words >= 0, tokens.sentence(batch))[start])
    return np.where(kind.among(batch, "Name"), at(words, start), -1)


@observers.add("forename_start(mention)")
def forename_start(batch: Batch) -> np.ndarray:
    heads, start = batch.mentions.head, core_first(batch)
    later = at(first_after(personal_word(batch), tokens.sentence(batch)), start)
    start = np.where(personal_word(batch)[start] | (later < 0) | (later > heads), start, later)
    return np.where(kind.among(batch, "Name"), _full_start(batch)[np.minimum(start, heads)], -1)


@observers.add("last_modifier(mention)")
def last_modifier(batch: Batch) -> np.ndarray:
    heads = batch.mentions.head
    return np.where(heads > batch.mentions.first, matching.content(batch)[heads - 1], -1)


@observers.add("Twin(mention, mention)")
def twin(batch: Batch) -> np.ndarray:
    """The last name or noun with the same words, up to its head."""
    return previous_with(
        np.where(mentions.is_pronoun(batch), -1, matching.core(batch)), batch.mentions.documents
    )


@observers.add("FullName(mention, mention)")
def full_name(batch: Batch) -> np.ndarray:
    """For a name of one word: the last longer name that starts or ends with it."""
    named, documents = kind.among(batch, "Name"), batch.mentions.documents
    first, last = first_name_word(batch), np.where(named, mentions.head_word(batch), -1)
    longer = named & (first != last)
    found = np.maximum(previous_with(first, documents, longer), previous_with(last, documents, longer))
    return np.where(longer, -1, found)


@observers.add("InApposition(mention)")
def in_apposition(batch: Batch) -> np.ndarray:
    """It is the name that a larger mention holds in apposition."""
    inner = phrases.apposed(batch)
    return np.bincount(inner[inner >= 0], minlength=len(inner)) > 0


@observers.add("spelling_out")
def spelling_out(batch: Batch) -> Likeness:
    return Likeness(*reversed(likenesses.spelled_out(batch)))


rare_words = observers.let("rare_words(mention)", lambda batch: _in_names(batch, distinctive_word(batch)))
agreement(observers, "GivenNames", "their GivenName", given_name)
agreement(observers, "Nicknames", 'how their forenames start, in full: "Becky" as "Rebecca"', forename_start)
agreement(observers, "FirstWords", "the first words of their names", first_name_word)
agreement(observers, "LastModifiers", "the words just before their heads", last_modifier)
overlap(observers, "RareWords", "the words of their names that no dictionary lists", rare_words)
