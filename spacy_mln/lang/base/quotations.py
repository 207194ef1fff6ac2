"""Finds direct speech: quotations, and the turns of lines that start with "Name:"."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spacy_mln.engine.lifted.observations import Candidates, Coded, Gap
from spacy_mln.engine.lifted.problems import ranges
from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import (
    at,
    bucket,
    cover,
    distinct,
    first_true,
    no_values,
    running_count,
    scale,
    steps_up,
)
from spacy_mln.evidence.declarations import Column, Observers
from spacy_mln.evidence.settings import word_tables
from spacy_mln.lang.base import decisions, grammar, spelling, tokens
from spacy_mln.lang.base.tokens import sentence, shifted

observers = Observers("Quotations")
let = observers.let
_CLOSERS: dict[str, str] = word_tables(__file__)["closers"]
_SINGLE = "'‘`‚"
_NEAR_STEPS = [-40, -20, -10, -6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 7, 10, 20, 40]

may_speak: Column = observers.declare("may_speak(token)")
names_a_speaker: Column = observers.declare("names_a_speaker(token)")


class Quotations(NamedTuple):
    first: np.ndarray
    last: np.ndarray


class Lines(NamedTuple):
    """Turns that open with their speaker's label."""

    first: np.ndarray
    after_label: np.ndarray  # mostly a colon
    last: np.ndarray

    @classmethod
    def until_next(cls, batch: Batch, first: np.ndarray, after_label: np.ndarray) -> "Lines":
        document_ends = batch.tokens.bounds[batch.tokens.documents[first] + 1]
        stops = np.minimum(np.append(first[1:], len(batch.tokens)), document_ends)
        return cls(*(each.astype(np.int32) for each in (first, after_label, stops - 1)))


def _quoted_stretches(batch: Batch) -> list[tuple[int, int]]:
    paragraph, quote = tokens.breaks_before(batch) > 1, spelling.quote(batch)
    if not quote.any():
        return []
    starts, ends, spaced = tokens.sentence_start(batch), tokens.sentence_end(batch), tokens.space_after(batch)
    space_before = shifted(batch, spaced, -1) | paragraph
    after_mark = shifted(batch, spelling.punctuation(batch), -1)
    # Where tokens come all spaced apart, only the sentences tell which way a straight quote faces.
    faces_on = np.where(spaced == space_before, starts & ~ends, space_before)
    may_open = faces_on | (spaced == space_before)
    single_opens = faces_on | (may_open & after_mark & ~ends & shifted(batch, spelling.capitalised(batch), 1))
    found, opened, closers, longest = [], -1, "", batch.settings.limits["longest_quotation"]
    events, new_document = np.flatnonzero(quote | paragraph), tokens.document_start(batch)
    columns = (batch.tokens.words, quote, paragraph, faces_on, may_open, single_opens, after_mark)
    for token, word, is_quote, new_paragraph, facing_on, can_open, single_can_open, marked in zip(
        events.tolist(), *(column[events].tolist() for column in columns), strict=True
    ):
        mark = batch.table.texts[word]
        if opened >= 0 and (new_paragraph or token - opened > longest):
            last = token - 1 if new_paragraph else int(tokens.sentence_last(batch)[opened])
            found.append((opened, min(last, opened + longest) if new_document[token] else last))
            opened = -1
        if not is_quote:
            continue
        if opened >= 0 and mark in closers and not (facing_on and mark in "\"'"):
            if marked or mark not in "'’":
                found.append((opened, token))
                opened = -1
        elif mark in _CLOSERS and (mark not in "\"'" or (single_can_open if mark == "'" else can_open)):
            if opened >= 0 and _CLOSERS[mark] == closers:
                found.append((opened, token - 1))
            elif opened >= 0 and (mark in _SINGLE or closers[0] not in "'’"):
                continue
            opened, closers = token, _CLOSERS[mark]
    if opened >= 0:
        found.append((opened, min(opened + longest, len(batch.tokens) - 1)))
    return found


def quoted_speech(batch: Batch, speech_pronouns: np.ndarray) -> Quotations:
    """With their marks. Titles and scare quotes are left out: they are short and end in no punctuation."""
    first, last = np.array(_quoted_stretches(batch), np.int32).reshape(-1, 2).T
    if not len(first):
        return Quotations(first, last)
    personal = running_count(speech_pronouns)
    speech = (last - first > 7) | spelling.punctuation(batch)[last - 1] | (personal[last] > personal[first])
    speech &= last > first + 1
    return Quotations(first[speech], last[speech])


def find_quotations(batch: Batch) -> Quotations:
    return quoted_speech(batch, grammar.speech_pronoun(batch))


@observers.add("given_speaker(token, speaker)")
def given_speaker(batch: Batch) -> np.ndarray:
    first, last, spans = batch.locate(lambda doc: doc.spans.get("speakers", ()))
    if not spans:
        return no_values(len(batch.tokens))
    speakers = batch.vocabulary["speaker"].ids(span.label_ or None for span in spans)
    return cover(len(batch.tokens), first, last, speakers)


def lines_with_colons(batch: Batch) -> Lines:
    """In Docs that name no speakers themselves."""
    colons = np.flatnonzero(spelling.colon(batch) & tokens.space_after(batch) & ~tokens.sentence_start(batch))
    first = tokens.sentence_first(batch)[colons]
    kept = (colons - first <= batch.settings.limits["longest_label"]) & (given_speaker(batch)[colons] < 0)
    first, colons = first[kept], colons[kept]
    if len(colons):
        small = np.append(
            0, running_count(~spelling.capitalised(batch) & ~spelling.case.among(batch, "Digit"))
        )
        likely = np.append(0, running_count(names_a_speaker(batch)))
        kept = (small[colons] == small[first]) & (likely[colons] > likely[first])
        first, colons = first[kept], colons[kept]
    return Lines.until_next(batch, first, colons)


labelled_lines = let("labelled_lines", lines_with_colons)
quotations = let("quotations", find_quotations)
opening = let("Opening(quotation, token) // its first token, the mark", lambda batch: quotations(batch).first)
closing = let("Closing(quotation, token) // its last", lambda batch: quotations(batch).last)
quotation = let(
    "quotation(token, quotation)",
    lambda batch: cover(len(batch.tokens), *quotations(batch), np.arange(len(opening(batch)))),
)
quoted = let("Quoted(token) // within a quotation", lambda batch: quotation(batch) >= 0)


@observers.add("QuotationSide(token, side)")
def quotation_side(batch: Batch) -> Coded:
    """Where its sentence has speech: Before, After, Both, Neither."""
    counts, first = running_count(quoted(batch)), tokens.sentence_first(batch)
    before, after = (
        counts > at(counts, first) - quoted(batch)[first],
        counts[tokens.sentence_last(batch)] > counts,
    )
    return first_true({"Both": before & after, "Before": before, "After": after}, "Neither")


@observers.add("PreviousQuotation(quotation, quotation)")
def previous_quotation(batch: Batch) -> np.ndarray:
    same_document = steps_up(batch.tokens.documents[opening(batch)], -1) == 0
    return np.where(same_document, np.arange(len(same_document)) - 1, -1)


@observers.add("Pause(quotation, count)")
def pause(batch: Batch) -> Coded:
    """The tokens since the quotation before."""
    earlier = previous_quotation(batch)
    tokens_since = np.where(earlier < 0, 1000, opening(batch) - at(closing(batch), earlier) - 1)
    return bucket(tokens_since, [0, 1, 4, 8, 20, 60])


def _from_mark(marks: np.ndarray, counts: np.ndarray, steps: Sequence[int], lowest: int) -> Gap:
    return Gap(counts[marks], counts, scale(steps, lowest), lowest, reflexive=True)


let(
    "BeforeOpening(quotation, token, count) // how far the token stands before the opening mark",
    lambda batch: _from_mark(opening(batch), batch.tokens.numbers, _NEAR_STEPS, -41),
)
let(
    "BeforeClosing(quotation, token, count) // and before the closing mark; negative after it",
    lambda batch: _from_mark(closing(batch), batch.tokens.numbers, _NEAR_STEPS, -41),
)
let(
    "SentencesBefore(quotation, token, count) // how many sentences before the opening mark",
    lambda batch: _from_mark(opening(batch), sentence(batch), [-3, -1, 0, 1, 2, 3, 5], -3),
)
let(
    "SentencesAfter(quotation, token, count) // and after the closing mark",
    lambda batch: _from_mark(closing(batch), -sentence(batch), range(-1, 3), -1),
)
let(
    "ParagraphsBetween(quotation, token, count) // 0 for a token in the paragraph of the opening mark",
    lambda batch: _from_mark(opening(batch), running_count(tokens.paragraph_start(batch)), range(-1, 5), -1),
)


@observers.add("QuotationsBetween(quotation, token, count)")
def quotations_between(batch: Batch) -> Gap:
    """1 for a token just before the quotation, 0 just after."""
    opened = np.searchsorted(opening(batch), batch.tokens.numbers, side="right").astype(np.int32)
    return _from_mark(opening(batch), opened, range(-2, 6), -2)


def heads_around(batch: Batch) -> Candidates:
    """What SaidBy chooses from: heads in the narrative around, and the opening mark."""
    (first, last), limits = quotations(batch), batch.settings.limits
    heads = distinct(decisions.spans(batch).head)
    heads = heads[may_speak(batch)[heads] & ~quoted(batch)[heads]]
    documents, own = batch.tokens.documents[first], np.searchsorted(heads, batch.tokens.bounds)
    starts = np.maximum(np.searchsorted(heads, first) - limits["speakers_before"], own[documents])
    stops = np.minimum(np.searchsorted(heads, last) + limits["speakers_after"], own[documents + 1])
    sizes = stops - starts + 1
    bounds = np.append(0, np.cumsum(sizes))
    targets = np.append(heads, 0)[ranges(starts, sizes)]
    targets[bounds[1:] - 1] = first
    return Candidates(bounds, targets.astype(np.int32))


speaker_candidates = let("SpeakerCandidate(quotation, token)", heads_around)
