"""Restores the capitals of text that is all in lower case or all in capitals, for other observers to read.

Whether a word has a capital is a logistic regression over hashed features of the words around it. Its table,
capitals.npz, comes from `scripts/build_english_capitals.py`, and must be rebuilt if the features change.
"""

import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from spacy_mln.engine.lifted.weights import pack, unpack
from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import from_previous, shifted_within
from spacy_mln.evidence.declarations import Observers
from spacy_mln.evidence.words import Words
from spacy_mln.lang.base import spelling, tokens

observers = Observers(version=2)
TABLE, FORMAT, BITS = Path(__file__).with_suffix(".npz"), 1, 21
SHORTEST_PARAGRAPH = 8  # words. A shorter one may well be a heading or the item of a list.
_SMALL, _CAPITAL = 1, 2
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
# Each feature joins some columns of `_columns`, at these distances from the word.
_FEATURES = [
    [(part[0], int(part[1:])) for part in feature.split(",")]
    for feature in """
    w0 w-1 w1 w-2 w2 w-1,w0 w0,w1 w-2,w-1,k0 k0,w1,w2 w0,k-1 w0,k1 w0,g0,k-1,k1
    k0 k0,w-1 k0,w1 k-1,k0 k0,k1 k-1,k0,k1 k-2,k-1,k0 k0,k1,k2 k0,s0 k0,n0 c0 k0,c-1 k0,c1
    n-1,n0 n0,n1 t-1,t0,t1 t0,k0,t1 g0 g0,w-1 g0,w-1,g-1 g0,w-1,w-2 g0,w-1,w-2,w1 g0,w1 g0,w2 g0,k-1,k0
    """.split()  # noqa: SIM905
]


class Table(NamedTuple):
    weights: np.ndarray  # by the hash of a feature
    forms: dict[str, str]  # of words that take more than a first capital: "IBM", "iPhone"
    abbreviations: frozenset[str]  # whose full stop the tokenizer keeps only in their usual case

    def to_bytes(self) -> bytes:
        header = {"forms": sorted(self.forms.values()), "abbreviations": sorted(self.abbreviations)}
        return pack({"format": FORMAT, **header}, weights=self.weights)


@cache
def _table() -> Table:
    header, arrays = unpack(TABLE.read_bytes(), str(TABLE), FORMAT)
    forms = {form.lower(): form for form in header["forms"]}
    return Table(arrays["weights"], forms, frozenset(header["abbreviations"]))


def _letters(new: Words) -> np.ndarray:
    return np.array([_SMALL * (w != w.upper()) | _CAPITAL * (w != w.lower()) for w in new.texts], np.int8)


# Many who write no other capital write "I".
letter_cases = observers.of_words(
    "letter_cases(token)", lambda new: new.by_shape(_letters) * new.flags(map("I".__ne__, new.texts))
)


@observers.add("caseless(token)")
def caseless(batch: Batch) -> np.ndarray:
    """In a Doc of one case, a paragraph of capitals, or a paragraph that lacks a capital which it needs."""
    own, first = letter_cases(batch), np.flatnonzero(tokens.breaks_before(batch) > 1)
    kinds = np.bitwise_or.reduceat(own, first)
    if (kinds == _SMALL | _CAPITAL).all():
        return np.zeros(len(own), bool)
    documents, in_document = batch.tokens.documents[first], np.zeros(len(batch.docs), np.int8)
    np.bitwise_or.at(in_document, documents, kinds)
    lacks = tokens.shifted(batch, spelling.ends_sentence(batch), -1) | spelling.word.among(batch, "i")
    lacks[first] = spelling.word.among(batch, "i")[first]
    careless = (kinds == _SMALL) & np.logical_or.reduceat(lacks & (own == _SMALL), first)
    long = np.add.reduceat(own > 0, first, dtype=int) >= SHORTEST_PARAGRAPH
    found = np.isin(in_document, (_SMALL, _CAPITAL))[documents] | (long & (careless | (kinds == _CAPITAL)))
    return np.repeat(found, np.diff(first, append=len(own)))


def _hashes(values: Iterable[object]) -> np.ndarray:
    return np.array([zlib.crc32(str(value).encode(errors="replace")) for value in values], np.uint64)


def _columns(small: Words, capital: Words) -> dict[str, np.ndarray]:
    """Each word itself, its kind, suffix, cluster, likely type as a name, and likely tag."""

    def listed(words: Words, column: str) -> list[str | None]:
        codes, names = words.listed(column)
        return [None if code < 0 else names[code] for code in codes.tolist()]

    classes = listed(small, "UsualCase"), listed(capital, "FirstName"), listed(small, "WordClasses")
    kinds = (
        word if word in small.stop_words or not word[0].isalnum()
        else "0" if word[0].isdigit()
        else (usual, name, bool(parts))
        for word, usual, name, parts in zip(small.lowers, *classes, strict=True)
    )  # fmt: skip
    return {
        "w": _hashes(small.lowers),
        "k": _hashes(kinds),
        "s": _hashes(word[-3:] for word in small.lowers),
        "c": _hashes(listed(small, "Cluster")),
        "n": _hashes(listed(capital, "NameGuess")),
        "t": _hashes(listed(small, "TagGuess")),
    }


def features(batch: Batch, chosen: np.ndarray, words: np.ndarray) -> Iterator[np.ndarray]:
    """For each feature, where the table has its weight at each chosen token. `words` are those tokens'."""
    rows, own = np.unique(words, return_inverse=True)
    lowers = [batch.table.texts[row].lower() for row in rows.tolist()]
    found = _columns(batch.table.words(lowers), batch.table.words([word.capitalize() for word in lowers]))
    columns = {name: column[own] for name, column in found.items()}
    breaks = np.minimum(tokens.breaks_before(batch), 2)
    spaced = shifted_within(tokens.space_after(batch), batch.tokens.documents, -1)
    columns["g"] = np.where(breaks > 0, breaks + 1, spaced)[chosen].astype(np.uint64)  # the gap before it
    paragraph, places = np.cumsum(breaks[chosen] > 1), np.arange(len(chosen))

    @cache
    def beside(name: str, by: int) -> np.ndarray:
        other = (places + by).clip(0, len(chosen) - 1)
        return columns[name][other] * ((other == places + by) & (paragraph[other] == paragraph))

    for number, parts in enumerate(_FEATURES):
        keys = np.full(len(chosen), number << 40, np.uint64)
        for part in parts:
            keys = (keys ^ beside(*part)) * _MULTIPLIER
        yield (keys >> np.uint64(64 - BITS)).astype(np.int32)


def _respelled(batch: Batch, words: np.ndarray, respell: Callable[[str], str]) -> np.ndarray:
    rows, own = np.unique(words, return_inverse=True)
    return batch.table.rows_of([respell(batch.table.texts[row]) for row in rows.tolist()])[own]


@observers.refine(spelling.recased)
def recased(batch: Batch) -> np.ndarray | None:
    chosen = np.flatnonzero(caseless(batch)) if len(batch.tokens) else ()
    if not len(chosen):
        return None
    table, result = _table(), np.full(len(batch.tokens), -1)
    words = _respelled(batch, batch.tokens.words[chosen], str.lower)
    # "mr" and "." become "mr." and a blank.
    dotted = tokens.shifted(batch, spelling.word.among(batch, "."), 1) & ~tokens.space_after(batch)
    short = np.isin(words, batch.table.rows_of(list(table.abbreviations))) & dotted[chosen]
    words[short] = _respelled(batch, words[short], lambda word: word + ".")
    kept = ~from_previous(short)
    result[np.compress(~kept, chosen)] = batch.table.rows_of([" "])[0]
    chosen, words = np.compress(kept, chosen), words[kept]
    capital = np.sum([table.weights[keys] for keys in features(batch, chosen, words)], axis=0, dtype=int) > 0
    words[capital] = _respelled(
        batch, words[capital], lambda word: table.forms.get(word) or word.capitalize()
    )
    result[chosen] = words
    return result
