"""A second copy of the chains' attributes, as spans.

spaCy keeps only a span's characters and labels through `Doc.from_docs`, `Doc.to_json` and merges of tokens.
So one group has a span that opens each Doc, then for each chain its main mention and each mention's head.
"""

import zlib
from collections.abc import Iterable, Sequence
from operator import add
from typing import Any, NamedTuple

from spacy.attrs import IDX
from spacy.tokens import Doc, SpanGroup

from spacy_mln.coref.results.grouping import GroupMaker
from spacy_mln.corpora.chains import DEFAULT_PREFIX, NOTES

_DOC, _MAIN = "Doc", "Main"


class Place(NamedTuple):
    """A span by its characters, which no change of tokens moves."""

    start: int
    end: int
    label: int
    kb_id: int
    id: int


class Note(NamedTuple):
    main: Place
    language: str
    main_mention: int
    keeps_capital: int
    heads: list[Place]  # labelled with the mention's kind, and with its score as kb_id


def notes_key(prefix: str) -> str:
    return NOTES if prefix == DEFAULT_PREFIX else f"{NOTES}_{prefix}"


def noted_prefixes(doc: Doc) -> list[str]:
    return [key[len(NOTES) + 1 :] or DEFAULT_PREFIX for key in doc.spans if key.startswith(NOTES)]


def notes_of(
    make_group: GroupMaker, prefix: str, chains: Iterable[tuple[Sequence[int], dict[str, Any]]]
) -> SpanGroup:
    """A chain is the first token of each mention, and the attributes of its group."""
    rows, scores = [(0, 1, _DOC, "")], [1.0]
    for starts, attrs in chains:
        place, start, end, capital = attrs["main"]
        rows.append(
            (starts[place] + start, starts[place] + end, _MAIN, f"{attrs['language']} {place} {capital}")
        )
        scores += [1.0, *attrs["scores"]]
        heads = map(add, starts, attrs["heads"])
        rows += [
            (head, head + 1, kind, str(score))
            for head, kind, score in zip(heads, attrs["kinds"], attrs["scores"], strict=True)
        ]
    return make_group(notes_key(prefix), rows, {"scores": scores, "tokens": _checksum(make_group.offsets)})


def _checksum(offsets: Any) -> int:
    return zlib.crc32(offsets.tobytes())


def are_intact(doc: Doc, prefix: str) -> bool:
    """Whether the tokens are the same, and spaCy has not dropped the groups' attributes."""
    return doc.spans.data[notes_key(prefix)].attrs.get("tokens") == _checksum(doc.to_array(IDX))


def read_notes(doc: Doc, places: Iterable[Place]) -> list[tuple[int, list[Note]]]:
    """For each Doc that went into this one, its first character and its chains."""
    strings, parts = doc.vocab.strings, list[tuple[int, list[Note]]]()
    for place in places:
        if strings[place.label] == _DOC:
            parts.append((place.start, []))
        elif strings[place.label] == _MAIN:
            language, mention, capital = strings[place.kb_id].rsplit(" ", 2)
            parts[-1][1].append(Note(place, language, int(mention), int(capital), []))
        else:
            parts[-1][1][-1].heads.append(place)
    return parts
