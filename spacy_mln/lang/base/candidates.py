"""Finds the earlier mentions that each mention may refer to, without looking at every pair.

Every mention within a mention's `reach` is a candidate. So are the last few that are alike, at any distance:
settings.toml lists the likenesses, and how many to take for each.
"""

from typing import NamedTuple

import numpy as np

from spacy_mln.engine.lifted.keys import empty_table, find
from spacy_mln.engine.lifted.observations import Candidates, Sets
from spacy_mln.engine.lifted.problems import ranges
from spacy_mln.engine.unions import connected
from spacy_mln.errors import MlnError
from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import distinct, each_one
from spacy_mln.evidence.declarations import Classes, Column, Observer, Observers
from spacy_mln.jit import kernel
from spacy_mln.lang.base import dialogue, matching, mentions

observers = Observers("Candidates for an antecedent")
let = observers.let
reach: Classes = observers.declare("reach(mention, count)")
has_voice: Column = observers.declare("has_voice(mention)")
name_keys: Observer[Sets] = observers.declare("name_keys(mention)")


class Likeness(NamedTuple):
    """An earlier mention is alike if it offers a key that the later one asks for."""

    asked: Sets
    offered: Sets

    @classmethod
    def sharing(cls, keys: Sets | np.ndarray) -> "Likeness":
        sets = keys if isinstance(keys, Sets) else each_one(keys)
        return cls(sets, sets)


def recent_sharers(batch: Batch, asked: Sets, offered: Sets, most: int) -> np.ndarray:
    """Pairs, as `mention << 32 | earlier`: the last few mentions that offer each key a mention asks for."""
    columns = [np.ascontiguousarray(each, np.int32) for each in (*asked, *offered, batch.mentions.openers)]
    return _sharers(empty_table(len(offered.members)), most, *columns)


@kernel
def _sharers(
    latest: np.ndarray,
    most: int,
    ask_bounds: np.ndarray,
    asks: np.ndarray,
    offer_bounds: np.ndarray,
    offers: np.ndarray,
    openers: np.ndarray,
) -> np.ndarray:
    """`latest` maps a key to its last offer, counted from 1, and `earlier` leads on from there."""
    pairs, count = np.empty(most * len(asks), np.int64), 0
    owners, earlier = np.empty(len(offers) + 1, np.int32), np.empty(len(offers) + 1, np.int32)
    for mention in range(len(openers)):
        for ask in range(ask_bounds[mention], ask_bounds[mention + 1]):
            offer, stop = latest[find(latest, asks[ask] + 1), 1], count + most
            while offer > 0 and count < stop and owners[offer] >= openers[mention]:
                pairs[count], offer = mention << 32 | owners[offer], earlier[offer]
                count += 1
        for offer in range(offer_bounds[mention], offer_bounds[mention + 1]):
            row = find(latest, offers[offer] + 1)
            owners[offer + 1], earlier[offer + 1] = mention, latest[row, 1]
            latest[row, 0], latest[row, 1] = offers[offer] + 1, offer + 1
    return pairs[:count]


def groups_sharing(batch: Batch, keys: Sets) -> np.ndarray:
    """The first mention that each is tied to by shared keys, directly or through others; -1 without keys."""
    if not len(keys.members):
        return np.full(len(batch.mentions), -1)
    pairs = recent_sharers(batch, keys, keys, 1)
    roots = connected(len(batch.mentions), pairs >> 32, pairs & 0xFFFFFFFF)
    return np.where(np.diff(keys.bounds) > 0, roots, -1)


name_group = let(
    "NameGroup(mention, mention) // the first person's name that it is tied to by words that start alike",
    lambda batch: groups_sharing(batch, name_keys(batch)),
)
let("same_head", lambda batch: Likeness.sharing(matching.head_set(batch)))
let("same_name", lambda batch: Likeness.sharing(matching.name_words(batch)))
same_participant = let(
    "same_participant",
    lambda batch: Likeness.sharing(np.where(has_voice(batch), dialogue.participant(batch), -1)),
)


@observers.add("same_pronoun")
def same_pronoun(batch: Batch) -> Likeness:
    """For "I", "we" and "you", in the same voice too."""
    voices = dialogue.mention_voice(batch) % 2**24 * mentions.kind.among(batch, "Speech")
    return Likeness.sharing(np.where(mentions.is_pronoun(batch), mentions.form.ids(batch) + 32 * voices, -1))


# Further pairs, in the form of `recent_sharers`
proposed = let("proposed", lambda batch: np.zeros(0, np.int64))


@observers.add("Candidate(mention, mention)")
def candidates(batch: Batch) -> Candidates:
    """What Antecedent chooses from: the mention itself, those just before it, and far ones alike."""
    numbers, (codes, reaches) = batch.mentions.numbers.astype(np.int64), reach(batch)
    earliest = np.maximum(
        numbers - np.array([int(each or 0) for each in reaches])[codes], batch.mentions.openers
    )
    found = [proposed(batch)]
    for name, most in batch.settings.likenesses.items():
        if not isinstance(likeness := batch[name], Likeness):
            raise MlnError(f"settings.toml lists {name} under likenesses, and it is none")
        if len(likeness.asked.members) and len(likeness.offered.members):
            found.append(recent_sharers(batch, *likeness, most))
    far = np.concatenate(found)
    far = distinct(far[far & 0xFFFFFFFF < earliest[far >> 32]])
    near_sizes, far_sizes = numbers - earliest + 1, np.bincount(far >> 32, minlength=len(numbers))
    bounds = np.append(0, np.cumsum(near_sizes + far_sizes))
    targets = np.repeat(earliest - far_sizes - bounds[:-1], near_sizes + far_sizes) + np.arange(bounds[-1])
    targets[ranges(bounds[:-1], far_sizes)] = far & 0xFFFFFFFF
    return Candidates(bounds, targets.astype(np.int32))
