"""Headlines, bylines, datelines and mail headers, and where the sentences around them start."""

from collections.abc import Iterator

import numpy as np

from spacy_mln.engine.lifted.observations import Coded
from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import cover, from_next, from_previous, no_values, steps_up
from spacy_mln.evidence.declarations import Observers
from spacy_mln.lang.base import dialogue, spelling, tokens
from spacy_mln.lang.en.structure.layout import marks
from spacy_mln.lang.en.structure.lines import Stretch, dash, lines
from spacy_mln.markup.spans import BLOCKS, HEADING

observers = Observers("An English document's structure", version=2)
LONGEST_HEADLINE = 16  # tokens
_ZONES = ("Headline", "Byline", "Dateline", "Header")


def _headlines(batch: Batch) -> Iterator[Stretch]:
    """The headings of markup, and short lines that stand apart and end in no mark."""
    first, last, _ = batch.locate(lambda doc: [s for s in doc.spans.get(BLOCKS, ()) if s.label_ == HEADING])
    yield from zip(first.tolist(), last.tolist(), strict=True)
    if len((table := lines(batch)).first) < 2:
        return
    before_gap, plain = from_next(table.after_blank), np.ones(len(table.first), bool)
    for mark in marks(batch):
        plain[mark.line] = mark.kind == "Name"
        before_gap[mark.line - 1] |= mark.kind in ("Byline", "Dateline")
    found = table.after_blank & before_gap & plain & (table.last - table.first < LONGEST_HEADLINE)
    found &= ~spelling.punctuation(batch)[table.last] & ~tokens.document_end(batch)[table.last]
    yield from zip(table.first[found].tolist(), table.last[found].tolist(), strict=True)


headlines = observers.let("headlines", lambda batch: list(_headlines(batch)))


@observers.add("Zone(mention, zone)")
def zone(batch: Batch) -> Coded:
    """Headline, Byline, Dateline, or Header (of mail); running text has none."""
    first = lines(batch).first
    found = [(*each, 0) for each in headlines(batch)]
    found += [(first[m.line], m.last, _ZONES.index(m.kind)) for m in marks(batch) if m.kind in _ZONES]
    if not found:
        return Coded(no_values(len(batch.mentions)), (None,))
    zones = cover(len(batch.tokens), *np.array(found, np.int32).reshape(-1, 3).T)[batch.mentions.head]
    zones[(zones == 0) & (dialogue.label_voice(batch)[batch.mentions.head] >= 0)] = -1  # a signature
    return Coded(np.where(zones < 0, len(_ZONES), zones), (*_ZONES, None))


@observers.refine(tokens.found_starts)
def found_starts(batch: Batch) -> np.ndarray:
    """A headline, a header, a dateline or a label is no part of the sentence after it."""
    starts, table = np.append(tokens.starts_by_punctuation(batch), False), lines(batch)
    for first, last in headlines(batch):
        starts[[first, last + 1]] = True
    # A dash after a closing mark opens a turn of dialogue.
    after_mark = from_previous(spelling.punctuation(batch)[table.last])
    starts[table.first[after_mark & dash(batch)[table.first]]] = True
    starts[table.first[steps_up(table.depth, 0) != 0]] = True
    closed = -1
    for mark in marks(batch):
        if mark.kind == "Label" and not mark.set_off:
            starts[table.first[mark.line]] |= spelling.capitalised(batch)[table.first[mark.line]]
        elif mark.kind == "Greeting":
            starts[table.first[mark.line]] |= table.after_blank[mark.line]
        elif mark.kind not in ("Name", "Closing") or (mark.line == closed + 1 and mark.kind == "Name"):
            starts[table.first[mark.line] + 1 : mark.last + 1] = False
            starts[[table.first[mark.line], mark.last + 1]] = True
        if mark.kind == "Attribution" and mark.name:  # or "AM" and the address would join the name
            starts[[mark.name[0], mark.name[1] + 1]] = True
        closed = mark.line if mark.kind == "Closing" else closed
    return starts[:-1]
