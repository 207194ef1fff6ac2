"""Finds the lines that are not running text: bylines, datelines, labels, and the frame of a letter."""

import re
from collections import defaultdict
from itertools import groupby
from typing import NamedTuple

import numpy as np

from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import from_next, from_previous
from spacy_mln.evidence.declarations import Observers
from spacy_mln.evidence.words import Words
from spacy_mln.lang.base import grammar, quotations, spelling
from spacy_mln.lang.en.structure.lines import Stretch, Wording, dash, lines
from spacy_mln.lang.en.structure.patterns import cue_patterns, kind_patterns

observers = Observers(version=2)
LONGEST_OPENING = 32  # tokens of a line that the patterns read
MOST_CHARACTERS = 400  # and characters, since a token may be of any length
LONGEST_DATELINE = 16
LONGEST_FRAME = 6  # a greeting, a closing or a signature
_WHOLE_LINES = ("Header", "Attribution", "Byline", "Time", "Closing", "Name")

has_colon = observers.of_shapes("has_colon(token)", lambda new: new.flags(":" in text for text in new.texts))


def _forenames(new: Words) -> np.ndarray:
    """In any letter case. The lexicon's own row for "JOHN" has no first name."""
    codes, kinds = new.lexicon.column("FirstName", new.lexicon.rows([w.capitalize() for w in new.texts]))
    return np.array([kind in ("Male", "Female", "Either") for kind in (*kinds, None)])[codes]


forename = observers.of_words("forename_in_any_case(token)", _forenames)
_of_a_person = observers.let(
    "of_a_person(token)",
    lambda batch: quotations.names_a_speaker(batch) | (forename(batch) & spelling.capitalised(batch)),
)


class Mark(NamedTuple):
    """What a pattern found at the start of a line."""

    kind: str
    line: int
    last: int  # its last token
    name: Stretch | None
    wording: Wording
    match: re.Match[str]
    set_off: bool  # by a time, or by the like lines around it

    @classmethod
    def of(cls, kind: str, line: int, wording: Wording, match: re.Match[str]) -> "Mark":
        last = wording.first + len(wording.starts) - 1 if kind in _WHOLE_LINES else wording.tokens(match)[1]
        name = wording.tokens(match, "name") if "name" in match.re.groupindex else None
        return cls(kind, line, last, name, wording, match, bool(match.groupdict().get("stamp")))

    def names_a_person(self, batch: Batch) -> bool:
        return bool(self.name and _of_a_person(batch)[self.name[0] : self.name[1] + 1].any())


def _worth_reading(batch: Batch) -> np.ndarray:
    """Most lines can be ruled out without a regular expression."""
    table, word = lines(batch), spelling.word
    dated = (table.count(dash(batch), LONGEST_DATELINE) > 0) & spelling.capitalised(batch)[table.first]
    shouted = spelling.case.among(batch, "Upper")[table.first] & (table.count(word.among(batch, "."), 4) > 0)
    return (
        (table.last - table.first < LONGEST_FRAME)
        | (table.count(has_colon(batch) | word.among(batch, "| · •"), LONGEST_OPENING) > 0)
        | (table.count(word.among(batch, "by < dear hi hello hey q. a."), 2) > 0)
        | dated
        | shouted
        | _wrapped_attribution(batch)
    ) & (quotations.given_speaker(batch)[table.first] < 0)


@observers.add("wrapped_attribution")
def _wrapped_attribution(batch: Batch) -> np.ndarray:
    """Mail programs break "On Monday, Ana Ruiz <ana@example.org> wrote:" like any other line."""
    table, word = lines(batch), spelling.word
    if len(table.first) < 2:
        return np.zeros(len(table.first), bool)
    wrote = word.among(batch, ":")[table.last] & word.among(batch, "wrote")[table.last - 1]
    opens = word.among(batch, "on")[table.first]
    ends = wrote & ~opens & ~table.after_blank & (table.last - table.first < 2 * LONGEST_FRAME)
    return opens & ~wrote & from_next(ends)


def _opening(batch: Batch, line: int) -> Wording:
    table = lines(batch)
    first, last = int(table.first[line]), int(table.last[line + int(_wrapped_attribution(batch)[line])])
    wording = Wording.of(batch, first, min(last, first + LONGEST_OPENING))
    if last > first + LONGEST_OPENING or len(wording.text) > MOST_CHARACTERS:
        return wording._replace(text=wording.text[:MOST_CHARACTERS] + " ….")  # It must not seem to end.
    return wording


def _kind(line: int, wording: Wording) -> Mark | None:
    found = ((kind, pattern.match(wording.text)) for kind, pattern in kind_patterns())
    return next((Mark.of(kind, line, wording, match) for kind, match in found if match), None)


def _take_turns(batch: Batch, cues: list[Mark], found: dict[int, Mark]) -> bool:
    """Two of them must talk of "I" or "you", and come back or have a time. Headings seldom do."""
    ends = [
        *(cue.wording.first for cue in cues[1:]),
        batch.tokens.bounds[1:][lines(batch).document[cues[0].line]],
    ]
    turns = [(cue.match["name"], slice(cue.last + 1, end)) for cue, end in zip(cues, ends, strict=True)]
    talkers = {name for name, turn in turns if grammar.speech_pronoun(batch)[turn].any()}
    timed = all(
        any(line in found and found[line].kind == "Time" for line in (cue.line - 1, cue.line + 1))
        for cue in cues
    )
    return (
        len(talkers) > 1
        and (timed or len({name for name, _ in turns}) < len(turns))
        and any(grammar.self_pronoun(batch)[turn].any() for _, turn in turns)
    )


def _signs(batch: Batch, line: int, found: dict[int, Mark]) -> bool:
    before, after = found.get(line - 1), found.get(line + 1)
    if before and before.kind == "Closing" and not before.wording.text.endswith("."):
        return True
    return bool(after and after.kind in ("Header", "Attribution", "Greeting"))


def _cues(batch: Batch, openings: dict[int, Wording], found: dict[int, Mark]) -> list[Mark]:
    """One Doc's labels without a colon, as in a play or a deposition."""
    styles = defaultdict(list)
    for line, wording in openings.items() if len(openings) > 1 else ():
        if line in found and found[line].kind == "Label":
            continue
        if match := next(filter(None, (pattern.match(wording.text) for pattern in cue_patterns())), None):
            cue = Mark.of("Label", line, wording, match)._replace(set_off=True)
            if cue.names_a_person(batch) and not _signs(batch, line, found):
                styles[match.re].append(cue)
    return max((cues for cues in styles.values() if _take_turns(batch, cues, found)), key=len, default=[])


@observers.add("marks")
def marks(batch: Batch) -> list[Mark]:
    """A line that is part of a longer sentence has none, whatever it looks like."""
    if not len(chosen := np.flatnonzero(_worth_reading(batch))):
        return []
    table, small = lines(batch), spelling.case.among(batch, "Lower")
    runs_on = from_previous(small[table.last] & spelling.stop(batch)[table.last]) & ~table.after_blank
    goes_on = from_next(small[table.first] & ~table.after_blank)
    chosen = chosen[~from_previous(_wrapped_attribution(batch))[chosen]]
    found: dict[int, Mark] = {}
    for _, own in groupby(chosen.tolist(), table.document.__getitem__):
        openings = {line: _opening(batch, line) for line in own}
        for line, wording in openings.items():
            mark = _kind(line, wording)
            if not mark or (mark.kind == "Byline" and (goes_on[line] or not mark.names_a_person(batch))):
                continue
            if not runs_on[line] or mark.kind in ("Header", "Label", "Attribution", "Time", "Name"):
                found[line] = mark
        found |= {cue.line: cue for cue in _cues(batch, openings, found)}
    return [found[line] for line in sorted(found)]
