"""Speech that a dash opens, in place of quotation marks: "— I am late, said Ana. Are you?"."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from spacy_mln.engine.lifted.observations import Candidates
from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import at, cover, first_after, from_next, from_previous, running_count
from spacy_mln.evidence.declarations import Observers
from spacy_mln.lang.base import dialogue, quotations, spelling, tokens
from spacy_mln.lang.base.quotations import Quotations
from spacy_mln.lang.en.structure.lines import WORDS, Stretch, Wording, dash, lines

observers = Observers("An English document's structure", version=2)
_SAYS = f"(?:{'|'.join(WORDS['says'])})"
_SUBJECT = r"(?:s?he|I|(?:the|his|her|my) \w+(?: \w+)?|[A-Z][\w.'’-]*(?: [A-Z][\w'’-]*)?)"
# A reporting clause, from the mark that ends the speech to the mark after which it goes on.
_REPORTING = re.compile(
    rf"(?P<before>[,?!…](?: ?[—–])?|\.? ?[—–]| -) ?"
    rf"(?:{_SAYS} (?=[A-Z]|the |his |her |my |s?he\b)|{_SUBJECT} {_SAYS}(?! (?:that|it|you|I|we|so)\b)\b)"
    r"(?:\b[MD][rs]+\.|, \w+ing\b|[^,.!?—–])*(?P<after>[,.!?]? ?[—–]|[,.!?]|$)"
)


class _Turn(NamedTuple):
    wording: Wording
    last: int
    reporting: re.Match[str] | None

    def speech(self) -> Iterator[Stretch]:
        if not self.reporting:
            yield self.wording.first, self.last
            return
        yield self.wording.first, self.wording.tokens(self.reporting, "before")[1]
        if (
            self.reporting["after"]
            and (mark := self.wording.tokens(self.reporting, "after")[1]) < self.last - 1
        ):
            yield mark, self.last


def _is_dialogue(turns: list[_Turn]) -> bool:
    """Hyphens mostly open the items of a list, so they need a question and an answer."""
    texts = [turn.wording.text for turn in turns]
    if any(turn.reporting and re.search(r"\b(?:I|[Yy]ou)\b|\?", turn.wording.text) for turn in turns):
        return True
    sentences = [text for text in texts if text[-1] in ".?!…"]
    if not texts[0].startswith("-"):
        return len(sentences) > 1
    asks = any(text.endswith("?") and re.search(r"\b[Yy]ou", text) for text in sentences)
    return asks and any(re.search(r"\bI\b", text) and not text.endswith("?") for text in sentences)


@observers.add("dashed_turns")
def dashed_turns(batch: Batch) -> list[_Turn]:
    table, found = lines(batch), list[_Turn]()
    if not dash(batch).any():
        return found
    opens = dash(batch)[table.first] & (table.last > table.first + 1)
    opens &= spelling.capitalised(batch)[np.minimum(table.first + 1, table.last)]
    if not opens.any():
        return found
    # A turn may be wrapped over several lines.
    ends = from_next(opens | table.after_blank | tokens.sentence_start(batch)[table.first])
    last = table.last[np.where(ends, np.arange(len(ends)), first_after(ends, table.document))]
    last = np.minimum(last, table.first + batch.settings.limits["longest_quotation"]).tolist()
    for _, own in groupby(np.flatnonzero(opens).tolist(), lambda line: table.document[line]):
        wordings = [(Wording.of(batch, int(table.first[line]), last[line]), last[line]) for line in own]
        turns = [_Turn(wording, end, _REPORTING.search(wording.text, 2)) for wording, end in wordings]
        for hyphens in (False, True):
            alike = [turn for turn in turns if turn.wording.text.startswith("-") == hyphens]
            found += alike if alike and _is_dialogue(alike) else []
    return sorted(found, key=lambda turn: turn.last)


@observers.add("dashed_speech")
def dashed_speech(batch: Batch) -> Quotations:
    stretches = [stretch for turn in dashed_turns(batch) for stretch in turn.speech()]
    return Quotations(*np.array(stretches, np.int32).reshape(-1, 2).T.copy())


@observers.refine(quotations.quotations)
def with_dashed_speech(batch: Batch) -> Quotations:
    marked, dashed = quotations.find_quotations(batch), dashed_speech(batch)
    if not len(dashed.first):
        return marked
    taken = np.append(0, running_count(cover(len(batch.tokens), *dashed) >= 0))
    apart = taken[marked.last + 1] == taken[marked.first]
    return Quotations(
        *(np.sort(np.append(one[apart], other)) for one, other in zip(marked, dashed, strict=True))
    )


dashed = observers.let(
    "Dashed(quotation) // a dash opens its turn, in place of a quotation mark",
    lambda batch: np.isin(quotations.opening(batch), dashed_speech(batch).first),
)


@observers.add("settled_turn(token)")
def settled_turn(batch: Batch) -> np.ndarray:
    """The number of a turn that has a reporting clause, or that directly answers another."""
    turns = dashed_turns(batch)
    first, last = np.array([(turn.wording.first, turn.last) for turn in turns], np.int32).reshape(-1, 2).T
    settled = (first == from_previous(last) + 1) & ~tokens.document_start(batch)[first]
    settled |= np.array([turn.reporting is not None for turn in turns], bool)
    return cover(len(batch.tokens), first[settled], last[settled], np.flatnonzero(settled))


@observers.refine(quotations.speaker_candidates)
def speaker_candidates(batch: Batch) -> Candidates:
    """A settled turn's speaker is in its reporting clause, or else is not named."""
    bounds, targets = quotations.heads_around(batch)
    if not dashed_turns(batch):
        return Candidates(bounds, targets)
    turns = settled_turn(batch)[quotations.opening(batch)]
    own = np.repeat(turns, np.diff(bounds))
    kept = (own < 0) | (settled_turn(batch)[targets] == own)
    kept[bounds[1:] - 1] = (turns < 0) | (np.add.reduceat(kept.astype(int), bounds[:-1]) == 1)
    return Candidates(np.append(0, np.cumsum(kept))[bounds], targets[kept])


@observers.refine(dialogue.attributed)
def attributed(batch: Batch) -> np.ndarray:
    if not dashed_turns(batch):
        return dialogue.beside_its_speaker(batch)
    heads = batch.mentions.head
    return dialogue.beside_its_speaker(batch) | (quotations.quoted(batch) & (settled_turn(batch) >= 0))[heads]


@observers.add("Answers(mention, mention)")
def answers(batch: Batch) -> np.ndarray:
    """From the speaker or the "I" of a turn with a dash, to another voice's in the turn just before."""
    heads, turns = batch.mentions.head, dashed_turns(batch)
    if not turns:
        return np.full(len(heads), -1, np.int32)
    first, last = np.array([(turn.wording.first, turn.last) for turn in turns]).T
    own = cover(len(batch.tokens), first, last, np.arange(len(turns)))[heads]
    selves = np.where(
        quotations.quoted(batch)[heads], dialogue.speaks_alone(batch), dialogue.speaks(batch)[heads]
    )
    selves &= own >= 0
    latest = np.full(len(turns), -1, np.int32)
    np.maximum.at(latest, own[selves], batch.mentions.numbers[selves])
    follows = (first == from_previous(last) + 1) & ~tokens.document_start(batch)[first]
    earlier = np.where(selves & follows[own], from_previous(latest)[own], -1)
    return np.where(at(dialogue.participant(batch), earlier) != dialogue.participant(batch), earlier, -1)
