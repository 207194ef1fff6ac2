"""A token's surroundings, once the taggers have run. A chunk is a noun phrase without its complements."""

import numpy as np

from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import (
    at,
    first_after,
    from_next,
    running_count,
)
from spacy_mln.evidence.declarations import Column, Observers
from spacy_mln.lang.base import grammar, tokens
from spacy_mln.lang.base.decisions import role, tag
from spacy_mln.lang.base.tokens import counting, next_token, shifted

observers = Observers("English grammar")
declare, let = observers.declare, observers.let
in_chunk: Column = declare("in_chunk(token)")


@observers.add("chunk_start(token)")
def starts_chunk(batch: Batch) -> np.ndarray:
    """Where a simple noun phrase, or any other token, begins."""
    fresh = tag.among(batch, "Determiner Possessive") & ~shifted(batch, tag.among(batch, "Determiner"), -1)
    return tokens.sentence_start(batch) | ~in_chunk(batch) | ~shifted(batch, in_chunk(batch), -1) | fresh


chunk = let("chunk(token)", lambda batch: running_count(starts_chunk(batch)) - 1)
chunk_start = let(
    "ChunkStart(token, token) // the first token of its chunk: a noun phrase without its complements",
    lambda batch: batch.tokens.numbers[starts_chunk(batch)][chunk(batch)],
)
chunk_end = let(
    "ChunkEnd(token, token)",
    lambda batch: batch.tokens.numbers[from_next(starts_chunk(batch))][chunk(batch)],
)
let(
    "BeforeChunk(token, token) // the token before its chunk",
    lambda batch: tokens.previous_token(batch)[chunk_start(batch)],
)
after_chunk = let("AfterChunk(token, token)", lambda batch: next_token(batch)[chunk_end(batch)])
let(
    "NextChunkEnd(token, token) // the end of the chunk or token after its own",
    lambda batch: at(chunk_end(batch), after_chunk(batch)),
)
counting(observers, "ChunksBetween", "starts of chunks", starts_chunk)
finite_verb: Column = declare("finite_verb(token)")
counting(observers, "FiniteVerbsBetween", "finite verbs", finite_verb)
counting(observers, "NounLinksBetween", "words that join nouns", declare("noun_link(token)"))
counting(observers, "VerbLinksBetween", "words that join to a verb", declare("verb_link(token)"))
counting(observers, "DeterminersBetween", "determiners", declare("determiner(token)"))
counting(
    observers, "ArgumentsBetween", "subjects, objects, obliques and predicates", declare("argument(token)")
)


@observers.refine(grammar.governor)
def governor(batch: Batch) -> np.ndarray:
    """The next main verb for a subject, else the last verb."""
    verb = grammar.verb(batch)
    helps = shifted(batch, verb, 1) | (
        shifted(batch, tag.among(batch, "Adverb"), 1) & shifted(batch, verb, 2)
    )
    next_main = first_after(verb & ~helps, tokens.sentence(batch))
    return np.where(role.among(batch, "Subject Expletive"), next_main, grammar.verb_before(batch))
