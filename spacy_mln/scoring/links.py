"""Link scores by the type of the anaphor."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from spacy_mln.scoring.metrics import PRF, Counts, summarise

OrderedChains = Sequence[Sequence[Any]]


def count_links(
    keys: Sequence[OrderedChains], responses: Sequence[OrderedChains], types: Sequence[Mapping[Any, str]]
) -> dict[str, Counts]:
    counts: dict[str, Counts] = defaultdict(lambda: np.zeros((len(keys), 4)))
    for row, (key, response, type_of) in enumerate(zip(keys, responses, types, strict=True)):
        place = {
            mention: (entity, rank) for entity, chain in enumerate(key) for rank, mention in enumerate(chain)
        }
        for chain in key:
            for anaphor in chain[1:]:
                counts[type_of[anaphor]][row, 1] += 1
        for chain in response:
            for antecedent, anaphor in pairwise(chain):
                first, second = place.get(antecedent), place.get(anaphor)
                correct = bool(first and second and first[0] == second[0] and second[1] > 0)
                counts[type_of[anaphor]][row] += (correct, 0, correct, 1)
    return dict(counts)


def score_links(
    keys: Iterable[OrderedChains], responses: Iterable[OrderedChains], types: Iterable[Mapping[Any, str]]
) -> dict[str, PRF]:
    """Score each mention's link to the one before it in its chain, which is right if the key agrees.

    Per document: chains of mentions in text order, and the type of every mention on either side.
    """
    return summarise(count_links(list(keys), list(responses), list(types)))
