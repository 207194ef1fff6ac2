"""Puts our span groups right after spaCy has joined Docs, read one from JSON, or merged or split tokens."""

import struct
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import srsly
from spacy.tokens import Doc, Span, SpanGroup

from spacy_mln.coref.results.grouping import GroupMaker
from spacy_mln.coref.results.notes import (
    Note,
    Place,
    are_intact,
    noted_prefixes,
    notes_key,
    notes_of,
    read_notes,
)
from spacy_mln.corpora.chains import NOTES, chain_keys
from spacy_mln.errors import MlnError

# The characters that a merge may add to a name: a title or an article before it, a full stop or 's after it
_SLACK_BEFORE, _SLACK_AFTER = 5, 2
_WORDY = ("Name", "Noun", "Coordination", "Event")

Mended = tuple[list[Span], dict[str, Any]]


def mend(doc: Doc) -> None:
    groups = doc.spans.data
    for prefix in noted_prefixes(doc):
        if not are_intact(doc, prefix):
            _mend_chains(doc, prefix)
    for key, group in groups.items():
        is_ours = (key.startswith("mln_") or "model" in group.attrs) and not key.startswith(NOTES)
        if is_ours and not _fits(group):
            spans = [_span(doc, place) for place in _places(group)]
            groups[key] = SpanGroup(doc, name=group.name, attrs=group.attrs, spans=spans)


def refuse_unmended(doc: Doc, groups: Iterable[SpanGroup]) -> None:
    if not noted_prefixes(doc) and not all(_fits(group) for group in groups if "kinds" in group.attrs):
        raise MlnError(
            "Tokens were merged or split after mln_coref ran, and the chains of a pipeline that was saved in "
            "format 1 do not survive that: put merge_entities and the like before mln_coref"
        )


def _fits(group: SpanGroup) -> bool:
    """A span knows its characters, but counts the tokens that the Doc had. Any change moves the last one."""
    try:
        last = group[-1] if len(group) else None
        return not last or (last[0].idx, last[-1].idx + len(last[-1])) == (last.start_char, last.end_char)
    except IndexError:
        return False


def _places(group: SpanGroup) -> list[Place]:
    try:
        return [Place(span.start_char, span.end_char, span.label, span.kb_id, span.id) for span in group]
    except IndexError:  # spaCy hands out no span that ends past the last token, but it still saves one
        saved = (struct.unpack(">QQQllll", span) for span in srsly.msgpack_loads(group.to_bytes())["spans"])
        return [Place(start, end, label, kb_id, id_) for id_, kb_id, label, _, _, start, end in saved]


def _span(doc: Doc, place: Place) -> Span:
    start, end, label, kb_id, id_ = place
    span = (
        doc.char_span(start, end, label, kb_id, alignment_mode="expand", span_id=id_) if end > start else None
    )
    return doc[0:0] if span is None else span


def _mend_chains(doc: Doc, prefix: str) -> None:
    groups = doc.spans.data
    parts = read_notes(doc, _places(groups[notes_key(prefix)]))
    openings = [start for start, _ in parts]
    mentions, old_attrs = defaultdict[tuple[int, int], list[Place]](list), {}
    for key in chain_keys(doc, prefix):
        number, group = int(key.rpartition("_")[2]), groups.pop(key)
        old_attrs[number] = group.attrs
        for place in _places(group):
            mentions[bisect_right(openings, place.start) - 1, number].append(place)
    described, edited = list[Mended](), list[Mended]()
    for (part, number), places in sorted(mentions.items()):
        notes = parts[part][1] if part >= 0 else []
        if 0 < number <= len(notes) and _describes(notes[number - 1], places):
            spans, attrs = _described(doc, places, notes[number - 1])
            if len(spans) >= min(len(places), 2):
                described.append((spans, old_attrs[number] | attrs))
        else:
            edited.append(([_span(doc, place) for place in places], {}))
    for number, (spans, attrs) in enumerate(described + edited, 1):
        groups[f"{prefix}_{number}"] = SpanGroup(doc, name=f"{prefix}_{number}", spans=spans, attrs=attrs)
    chains = (([span.start for span in spans], attrs) for spans, attrs in described)
    groups[notes_key(prefix)] = notes_of(GroupMaker(doc), prefix, chains)


def _describes(note: Note, mentions: list[Place]) -> bool:
    """It does not if the user has edited the chain."""
    return len(note.heads) == len(mentions) and all(
        mention.start <= head.start < mention.end for mention, head in zip(mentions, note.heads, strict=True)
    )


def _described(doc: Doc, mentions: list[Place], note: Note) -> Mended:
    """Without the mentions that a larger token has swallowed, such as "his" in "his mother"."""
    strings, spans = doc.vocab.strings, list[Span]()
    attrs: dict[str, Any] = {"scores": [], "kinds": [], "heads": [], "language": note.language, "format": 2}
    for number, (place, head) in enumerate(zip(mentions, note.heads, strict=True)):
        span, kind = _span(doc, place), strings[head.label]
        before, after = (_SLACK_BEFORE, _SLACK_AFTER) if kind in _WORDY else (0, 0)
        if place.start - span.start_char > before or span.end_char - place.end > after:
            continue
        if number == note.main_mention or not spans:
            main = _span(doc, note.main) if number == note.main_mention else span
            capital = note.keeps_capital if number == note.main_mention else int(kind == "Name")
            attrs["main"] = [len(spans), main.start - span.start, main.end - span.start, capital]
        spans.append(span)
        attrs["scores"].append(float(strings[head.kb_id]))
        attrs["kinds"].append(kind)
        attrs["heads"].append(_span(doc, head).end - 1 - span.start)
    return spans, attrs
