"""What the resolver's stages decide. Each result is evidence for the stages after it."""

from typing import Any

import numpy as np

from spacy_mln.engine.lifted.observations import Coded
from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import bucket
from spacy_mln.evidence.declarations import Classes, Column, Observer, Observers
from spacy_mln.evidence.tables import Spans

observers = Observers("What the stages decide")
declare, let = observers.declare, observers.let

tag: Observer[Any] = declare("Tag(token, tag!) // its part of speech")
role: Observer[Any] = declare("Role(token, role!) // its grammatical role")


def _likeliest(marginals: np.ndarray) -> np.ndarray:
    """A part at a time, since `argmax` copies all that it reads."""
    parts = range(0, len(marginals) or 1, 2**16)
    return np.concatenate([marginals[at : at + 2**16].argmax(axis=1) for at in parts], dtype=np.int16)


head_types: Observer[tuple[str, ...]] = declare("head_types")  # NoHead first
head_marginals: Column = declare("head_marginals(token)")  # a row for each token, over those types
head_certainty = let("head_certainty(token)", lambda batch: 1 - head_marginals(batch)[:, 0])
let(
    "HeadType(token, type!) // NoHead, or the semantic class of the mention that the token heads",
    lambda batch: Coded(head_marginals(batch).argmax(axis=1), head_types(batch)),
)
likeliest_type: Classes = let(
    "LikeliestType(token, type) // the best HeadType other than NoHead",
    lambda batch: Coded(_likeliest(head_marginals(batch)[:, 1:]) + 1, head_types(batch)),
)
let(
    "Certainty(token, count) // that the token is a head, in per cent",
    lambda batch: bucket(100 * head_certainty(batch), [-1, 10, 35, 50, 70, 90, 98]),
)
always_head: Column = declare("always_head(token)")


@observers.add("HeadToken(head, token)")
def head_token(batch: Batch) -> np.ndarray:
    """A token that may head a mention."""
    likely = head_certainty(batch) > batch.settings.limits["least_certainty"]
    return batch.tokens.numbers[likely | always_head(batch)]


start: Column = declare("Start(head, token!) // the first token of the head's mention")
end: Column = declare("End(head, token!) // its last")
detected = let("detected", lambda batch: Spans(head_token(batch), start(batch), end(batch)))
spans: Observer[Spans] = declare("spans")  # the detected or given mentions, and those that rules name

said_by: Column = declare("SaidBy(quotation, token!) // the head of its speaker; the opening mark for nobody")
declare("Antecedent(mention, mention!) // the mention itself if it is new")
declare("Coref(mention, mention) // the two are one entity")

since_version_2 = Observers(version=2)


@since_version_2.refine(detected)
def surest_first(batch: Batch) -> Spans:
    """Two words of a name may both seem to head it. Of spans with the same bounds, the first stays."""
    heads = head_token(batch)
    order = np.argsort(-head_certainty(batch)[heads], kind="stable")
    return Spans(heads, start(batch), end(batch)).select(order)
