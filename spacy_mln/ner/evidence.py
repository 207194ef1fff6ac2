"""What only the entity tagger's rules can mention."""

import re

import numpy as np
from spacy.attrs import ENT_IOB
from spacy.tokens import Doc, Span

from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import cover
from spacy_mln.evidence.declarations import Classes, Observers
from spacy_mln.lang.base.phrases import occurrences

observers = Observers("Labels", for_tagger=True)
INSIDE_IOB, BEGIN_IOB = 1, 3

observers.declare(
    "Label(token, label!) // O, or a type after B- (begins), I- (inside), L- (last) or U- (alone)"
)
given: Classes = observers.declare("Given(token, label) // the label that the Doc's existing entities fix")
observers.declare("EntityType(label, entity) // ORG for B-ORG; O for O")
observers.declare("Position(label, position) // B, I, L, U or O")
observers.declare("Open(label) // B or I: the span goes on")
observers.declare("Continues(label) // I or L: the span has begun")


@observers.add("taken(token)")
def taken(batch: Batch) -> np.ndarray:
    marks = batch.attributes[ENT_IOB][batch.kept]
    return (marks == INSIDE_IOB) | (marks == BEGIN_IOB)


@observers.add("Text(token, text)")
def text(batch: Batch, phrase: str | None = None) -> np.ndarray | list[str]:
    """The token is, or lies within, this text."""
    if phrase is None:
        return [batch.table.texts[row] for row in batch.tokens.words.tolist()]
    return cover(len(batch.tokens), *occurrences(batch, phrase)) == 0


@observers.add("Matches(token, pattern)")
def matches(batch: Batch, pattern: str) -> np.ndarray:
    """The token lies within a match of this regular expression in the Doc's text."""

    def spans(doc: Doc) -> list[Span]:
        found = (each.span() for each in re.finditer(pattern, doc.text) if each[0])
        return list(filter(None, (doc.char_span(*each, alignment_mode="contract") for each in found)))

    return cover(len(batch.tokens), *batch.locate(spans)[:2]) == 0
