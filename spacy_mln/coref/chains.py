"""From each mention's entity to the chains of each Doc."""

from typing import NamedTuple

import numpy as np

from spacy_mln.evidence.batch import Batch
from spacy_mln.lang.base import naming
from spacy_mln.memory import collection_paused


class Chain(NamedTuple):
    """An entity's mentions in text order, as token offsets in its Doc."""

    starts: list[int]
    ends: list[int]
    scores: list[float]
    kinds: list[str]
    heads: list[int]  # counted from each mention's start
    # Which mention stands for the rest, the bounds of its short form within it, and 1 if it keeps a capital
    main: list[int]


@collection_paused()
def chains_of_entities(
    batch: Batch, kept: np.ndarray, roots: np.ndarray, scores: np.ndarray
) -> list[list[Chain]]:
    chains: list[list[Chain]] = [[] for _ in batch.docs]
    if not len(kept):
        return chains
    mentions, positions = batch.mentions, batch.tokens.positions
    kept = kept[np.lexsort((-mentions.last[kept], mentions.first[kept]))]
    _, firsts, entities = np.unique(roots[kept], return_index=True, return_inverse=True)
    kept = kept[np.argsort(firsts[entities], kind="stable")]
    bounds = np.append(0, np.cumsum(np.bincount(entities)[np.argsort(firsts)])).tolist()
    starts, (codes, names) = positions[mentions.first[kept]], naming.usage(batch)
    columns = (
        starts.tolist(),
        (positions[mentions.last[kept]] + 1).tolist(),
        scores[kept].astype(float).round(4).tolist(),
        [names[code] for code in codes[kept].tolist()],
        (positions[mentions.head[kept]] - starts).tolist(),
    )
    chain_of = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
    mains = np.lexsort((-naming.fitness(batch)[kept], chain_of))[bounds[:-1]]
    first, last, capital = (column[kept[mains]] for column in naming.short_form(batch))
    shorts = [
        mains - bounds[:-1],
        positions[first] - starts[mains],
        positions[last] + 1 - starts[mains],
        capital,
    ]
    for document, start, stop, main in zip(
        batch.tokens.documents[first].tolist(),
        bounds,
        bounds[1:],
        np.stack(shorts, axis=1).tolist(),
        strict=False,
    ):
        chains[document].append(Chain._make([*(column[start:stop] for column in columns), main]))
    return chains
