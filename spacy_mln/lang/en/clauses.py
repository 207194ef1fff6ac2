"""Landmarks of a sentence, which show its build without a parser."""

import numpy as np

from spacy_mln.engine.lifted.observations import Coded
from spacy_mln.engine.lifted.problems import bounds_of
from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import at, cover, first_after, last_before
from spacy_mln.evidence.declarations import Column, Observers
from spacy_mln.lang.base import decisions, mentions, tokens
from spacy_mln.lang.base.tokens import sentence
from spacy_mln.lang.en import grammar

observers = Observers("English sentences", version=2)
declare, let = observers.declare, observers.let
carries_meaning: Column = declare("carries_meaning(token)")
clause_mark: Column = declare("clause_mark(token)")
seems_finite: Column = declare("seems_finite(token)")
declare("FullSentence(token) // its sentence ends with a mark, as headlines do not")
resumes: Column = declare("resumes(token)")
_COUNTS = tuple(
    f"{before}And{after}" for before in ("None", "One", "More") for after in ("None", "One", "More")
)

let(
    'NextContent(token, token) // past auxiliaries, adverbs and articles: "clear" in "it is not clear"',
    lambda batch: first_after(carries_meaning(batch), sentence(batch)),
)
let(
    'NextClause(token, token) // the next mark, or word that may open a clause, such as "to" or "that"',
    lambda batch: first_after(clause_mark(batch), sentence(batch)),
)
let(
    "Resumption(token, token) // the next finite verb after a comma or a bracket, as after an insertion",
    lambda batch: first_after(resumes(batch), sentence(batch)),
)


def _on_each_side(batch: Batch, flags: np.ndarray) -> Coded:
    counts = bounds_of(flags)
    before = counts[:-1] - counts[tokens.sentence_first(batch)]
    after = counts[tokens.sentence_last(batch) + 1] - counts[1:]
    return Coded(3 * np.minimum(before, 2) + np.minimum(after, 2), _COUNTS)


let(
    "FiniteVerbs(token, verbs) // how many its sentence has on each side of it: NoneAndOne, MoreAndNone ...",
    lambda batch: _on_each_side(batch, grammar.finite_verb(batch)),
)
let(
    "LikelyVerbs(token, verbs) // the same by the lexicon, before there are tags",
    lambda batch: _on_each_side(batch, seems_finite(batch)),
)


@observers.refine(mentions.mention_role)
def role_of_whole(batch: Batch) -> np.ndarray:
    """The first part of a coordination bears its role, and not the conjunction that heads it."""
    own, heads = batch.mentions, batch.mentions.head
    if (joined := mentions.kind.among(batch, "Coordination")).any():
        heads = np.where(joined, np.minimum(grammar.chunk_end(batch)[own.first], heads), heads)
    return decisions.role.ids(batch)[heads]


@observers.add("LastSubject(mention, mention)")
def last_subject(batch: Batch) -> np.ndarray:
    """The last subject that ends before it in its sentence."""
    own = batch.mentions
    subjects = own.numbers[mentions.mention_role.among(batch, "Subject")][::-1]  # so the outermost stays
    ending = cover(len(batch.tokens), own.last[subjects], own.last[subjects], subjects)
    return at(ending, last_before(ending >= 0, sentence(batch))[own.first])
