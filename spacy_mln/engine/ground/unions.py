"""Connected components by union and find."""

import numpy as np
from numpy import ndarray as Array

from spacy_mln.engine.ground.chance import inlined
from spacy_mln.jit import kernel


def connect(count: int, left: Array, right: Array) -> Array:
    """Label `count` nodes from 0 up, so that the two ends of each edge share a label."""
    roots = _roots(np.arange(count), left.astype(np.int64), right.astype(np.int64))
    return (np.cumsum(roots == np.arange(count)) - 1)[roots]


@inlined
def find_root(parents: Array, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@inlined
def unite(parents: Array, one: int, other: int) -> None:
    one, other = find_root(parents, one), find_root(parents, other)
    parents[max(one, other)] = min(one, other)


@kernel
def _roots(parents: Array, left: Array, right: Array) -> Array:
    for edge in range(len(left)):
        unite(parents, left[edge], right[edge])
    for node in range(len(parents)):
        parents[node] = parents[parents[node]]  # a parent is never later than its child
    return parents
