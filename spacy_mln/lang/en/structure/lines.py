"""The lines of a batch, and how deep each is in the ">" quoting of mail."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from spacy_mln.engine.lifted.problems import bounds_of
from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import last_before, running_count
from spacy_mln.evidence.declarations import Observers
from spacy_mln.evidence.settings import word_tables
from spacy_mln.lang.base import spelling, tokens
from spacy_mln.markup.spans import BLOCKS, QUOTE

observers = Observers(version=2)
WORDS = {name: words.split() for name, words in word_tables(__file__).items()}

Stretch = tuple[int, int]  # a first and a last token

arrows = observers.of_shapes(
    "arrows(token)",
    lambda new: np.array([0 if text.strip(">") else len(text) for text in new.texts], np.int32),
)
dash = observers.of_words("dash(token)", lambda new: new.among({"-", "--", "–", "—", "―"}))


class Lines(NamedTuple):
    first: np.ndarray
    last: np.ndarray
    document: np.ndarray
    depth: np.ndarray
    after_blank: np.ndarray

    def count(self, flags: np.ndarray, within: int | None = None) -> np.ndarray:  # type: ignore[override]
        """How many tokens of each line are flagged, or how many of its first few."""
        last = self.last if within is None else np.minimum(self.last, self.first + within - 1)
        counts = bounds_of(flags)
        return counts[last + 1] - counts[self.first]


class Wording(NamedTuple):
    """Some tokens as text, for a regular expression to read."""

    text: str
    first: int
    starts: list[int]

    @classmethod
    def of(cls, batch: Batch, first: int, last: int) -> "Wording":
        words, spaces = batch.tokens.words[first : last + 1], tokens.space_after(batch)[first : last + 1]
        pieces = [
            batch.table.texts[w] + " " * s for w, s in zip(words.tolist(), spaces.tolist(), strict=True)
        ]
        return cls("".join(pieces).rstrip(), first, list(accumulate(map(len, pieces[:-1]), initial=0)))

    def tokens(self, match: re.Match[str], group: str | int = 0) -> Stretch:
        start, end = match.span(group)
        return self.first + bisect_right(self.starts, start) - 1, self.first + bisect_left(
            self.starts, end
        ) - 1


@observers.add("quoting")
def quoting(batch: Batch) -> tuple[np.ndarray, np.ndarray]:
    """For every token, kept or not: how many ">" marks open its line, and whether it is one of them."""
    counts = batch.word_column(arrows.name)[batch.all_words]
    if not counts.any():
        return counts, counts > 0
    opens = batch.word_column(spelling.line_breaks.name)[batch.all_words] > 0
    opens[batch.offsets[:-1][batch.offsets[:-1] < len(opens)]] = True
    line, words = running_count(opens), (counts == 0) & ~batch.word_column("blank")[batch.all_words]
    leading = (counts > 0) & (last_before(words, line) < 0)
    return np.bincount(line, counts * leading).astype(int)[line], leading


observers.refine(spelling.margin)(lambda batch: quoting(batch)[1])


@observers.add("lines")
def lines(batch: Batch) -> Lines:
    breaks = tokens.breaks_before(batch)
    first = np.flatnonzero(breaks > 0)
    last = np.append(first[1:], len(breaks))[: len(first)] - 1
    opened, closed, _ = batch.locate(lambda doc: [s for s in doc.spans.get(BLOCKS, ()) if s.label_ == QUOTE])
    depth = quoting(batch)[0][batch.kept[first]]
    if len(opened):
        depth += np.searchsorted(np.sort(opened), first, "right") - np.searchsorted(np.sort(closed), first)
    return Lines(first, last, batch.tokens.documents[first], depth, breaks[first] > 1)
