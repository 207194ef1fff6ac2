"""Two arguments of one verb. If they were one entity, the object would be a reflexive."""

import numpy as np

from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import at, cover, last_before, no_values, running_count
from spacy_mln.evidence.declarations import Column, Observers
from spacy_mln.lang.base import mentions, tokens

observers = Observers("English mentions", version=2)
plain_object: Column = observers.declare("plain_object(mention)")
reflexive_object: Column = observers.declare("reflexive_object(mention)")
noun_object: Column = observers.declare("noun_object(mention)")
may_change_subject: Column = observers.declare("may_change_subject(token)")
takes_up_subject: Column = observers.declare("takes_up_subject(mention)")


@observers.add("OwnSubject(mention, mention)")
def own_subject(batch: Batch) -> np.ndarray:
    """For a pronoun just after its verb: the subject, where nothing between the two could be one instead."""
    return _subjects_of(batch, plain_object(batch))


@observers.add("Binder(mention, mention)")
def binder(batch: Batch) -> np.ndarray:
    """The same for a reflexive."""
    return _subjects_of(batch, reflexive_object(batch))


@observers.add("NounSubject(mention, mention)")
def noun_subject(batch: Batch) -> np.ndarray:
    """And for a name or a noun phrase."""
    return _subjects_of(batch, noun_object(batch))


def _subjects_of(batch: Batch, objects: np.ndarray) -> np.ndarray:
    return np.where(objects, open_subject(batch), -1) if objects.any() else no_values(len(objects))


@observers.add("open_subject(mention, mention)")
def open_subject(batch: Batch) -> np.ndarray:
    """The last subject before it, if no obstacle lies between the two."""
    own, subjects = batch.mentions, mentions.mention_role.among(batch, "Subject")
    ends = cover(len(batch.tokens), own.last[subjects], own.last[subjects], own.numbers[subjects])
    before = last_before(ends >= 0, tokens.sentence(batch))[own.head]
    obstacles = may_change_subject(batch).copy()
    obstacles[own.head[takes_up_subject(batch)]] = True
    passed = running_count(obstacles)
    return np.where(passed[own.head - 1] == at(passed, before), at(ends, before), -1)
