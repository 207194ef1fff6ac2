"""Finds where a text defines a term, and where it uses one, from its words alone.

Each token gets a sign, and the patterns run over those. word_lists.toml gives the signs of listed words.
Of the others, A is an acronym, C has a capital or a digit, w is in lower case, and - is punctuation.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from spacy_mln.engine.lifted.observations import Coded
from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import cover
from spacy_mln.evidence.declarations import Observers
from spacy_mln.evidence.settings import by_member, word_tables
from spacy_mln.evidence.words import Words
from spacy_mln.lang.base import spelling

observers = Observers("Terms that an English text defines")
_SIGNS = by_member(word_tables(__file__)["defining"])
_ACRONYM = re.compile(r"[A-Z][A-Za-z&.]{0,8}[A-Z][s.]?")
_LEAD, _QUOTED = "[tegfhrc,]{0,10}", '"[^"()]{1,8}"'
_LISTED = f"(?:{_LEAD}{_QUOTED}){{1,6}}"
_DEFINITION = re.compile(
    f"(?P<Hereinafter>(?:[,(][gfe]{{0,2}}[hr]|h(?={_LISTED}))(?:{_LISTED}|{_LEAD}[CA]{{1,5}}(?=[,).c])))"
    rf"|(?P<Bracket>\((?:(?=[tegf]){_LISTED}|(?=\"){_LISTED}(?=\))))"
    rf"|(?P<Means>{_QUOTED}(?:[f,]t?{_QUOTED}){{0,3}}s?mc?)"
    r"|(?P<Acronym>\(A\))"
)
_TERM = re.compile(f"({_LEAD})({_QUOTED}|[CA]+)")


class Definition(NamedTuple):
    manner: str  # a group of _DEFINITION, or Together or Each
    start: int
    stop: int
    terms: list[tuple[int, int]]  # first and last tokens
    spelled_from: int = -1  # the first word that an acronym stands for


class Uses(NamedTuple):
    """Each occurrence of a term, the one in its definition included."""

    first: np.ndarray
    last: np.ndarray
    definition: np.ndarray
    term: list[str]


def _sign_of_spelling(text: str) -> str:
    return (
        "w" if text[0].islower() else "A" if _ACRONYM.fullmatch(text) else "C" if text[0].isalnum() else "-"
    )


def _signs(new: Words) -> np.ndarray:
    """ "US" is an acronym, and "us" a pronoun. Any other listed word keeps its sign in capitals."""
    both = zip(map(_SIGNS.get, new.lowers), map(_sign_of_spelling, new.texts), strict=True)
    found = [own if not listed or (listed, own) == ("p", "A") else listed for listed, own in both]
    return np.frombuffer(bytearray("".join(found), "ascii"), np.uint8)


_sign = observers.of_words("defining_sign(token)", _signs)
signs = observers.let("defining_signs", lambda batch: _sign(batch).tobytes().decode())


def texts(batch: Batch, first: int, last: int) -> list[str]:
    return [batch.table.texts[row] for row in batch.tokens.words[first : last + 1].tolist()]


def _in_order(letters: str, text: str) -> bool:
    rest = iter(text)
    return all(letter in rest for letter in letters)


def _spelled_from(batch: Batch, bracket: int, earliest: int) -> int:
    """The nearest words before the bracket that hold the acronym's letters, and lend it their initials."""
    letters = re.sub(r"s$|\W", "", texts(batch, bracket + 1, bracket + 1)[0]).lower()
    for first in range(bracket - 1, max(bracket - 2 * len(letters) - 3, earliest - 1), -1):
        words = [word.lower() for word in texts(batch, first, bracket - 1)]
        minor = spelling.stop(batch)[first:bracket] | spelling.punctuation(batch)[first:bracket]
        initials = "".join(word[0] for word, skipped in zip(words, minor, strict=True) if not skipped)
        # The last word may be left out, as "Inc." is.
        lent = _in_order(initials[: max(len(initials) - 1, 2)], letters)
        if lent and words[0][0] == letters[0] and _in_order(letters, "".join(words)):
            return first
    return -1


def _read(batch: Batch, match: re.Match[str], earliest: int) -> Iterator[Definition]:
    """Terms in a row share a definition, unless "each" or "together" sets one apart."""
    manner, marks, found = str(match.lastgroup), match.string, dict[str, list[tuple[int, int]]]()
    if manner == "Acronym":
        if (first := _spelled_from(batch, match.start(), earliest)) >= 0:
            yield Definition(manner, *match.span(), [(match.start() + 1, match.start() + 1)], first)
        return
    for term in _TERM.finditer(marks, *match.span()):
        manner = "Each" if "e" in term[1] else "Together" if "g" in term[1] else manner
        first = term.end(2) - len(term[2].lstrip('"-t'))
        last = term.start(2) + len(term[2].rstrip('"-,.')) - 1
        if first > last:
            continue
        titled = marks[first] in "CA" and marks[last] in "CA"
        announced = match.lastgroup == "Hereinafter" or (manner != "Means" and "t" in term[1])
        if titled or announced or (first == last and marks[first] == "p"):
            found.setdefault(manner, []).append((first, last))
    yield from (Definition(manner, *match.span(), terms) for manner, terms in found.items())


@observers.add("term_definitions")
def definitions(batch: Batch) -> list[Definition]:
    bounds = batch.tokens.bounds.tolist()
    return [
        definition
        for start, stop in pairwise(bounds)
        for match in _DEFINITION.finditer(signs(batch), start, stop)
        for definition in _read(batch, match, start)
    ]


@observers.add("term_uses")
def uses(batch: Batch) -> Uses:
    """The longest term wins. Capitals must stay, and a term that is defined again takes its new meaning."""
    if not definitions(batch):
        return Uses(*[batch.tokens.numbers[:0]] * 3, [])  # type: ignore[call-arg, arg-type]
    words, documents, marks = spelling.word.ids(batch), batch.tokens.documents, signs(batch)
    defined: dict[tuple[int, ...], list[tuple[int, int]]] = defaultdict(list)
    for number, definition in enumerate(definitions(batch)):
        for first, last in definition.terms:
            defined[documents[first], *words[first : last + 1].tolist()].append((first, number))
    sizes, found, last = sorted({len(key) - 1 for key in defined}, reverse=True), [], -1
    for first in np.flatnonzero(np.isin(words, [key[1] for key in defined])).tolist():
        for size in sizes if first > last else ():
            stop = min(first + size, batch.tokens.bounds[documents[first] + 1])
            if not (places := defined.get((documents[first], *words[first:stop].tolist()))):
                continue
            own, number = places[max(bisect_right(places, first, key=lambda place: place[0]) - 1, 0)]
            kept = "A" if definitions(batch)[number].manner == "Acronym" else "AC"
            if marks[own] not in "AC" or marks[first] in kept:
                last = stop - 1
                found.append((first, last, number, batch.text(own, own + last - first)))
                break
    columns = np.array([each[:3] for each in found], np.int32).reshape(-1, 3).T.copy()
    return Uses(columns[0], columns[1], columns[2], [each[3] for each in found])


@observers.add("InTerm(token, part)")
def in_term(batch: Batch) -> Coded:
    """Last for the last word of a term that the Doc defines, wherever it occurs; Inner for its others."""
    codes = cover(len(batch.tokens), uses(batch).first, uses(batch).last) + 1
    codes[uses(batch).last] = 2
    return Coded(codes, (None, "Inner", "Last"))
