"""Kernels on a set of named Boolean features."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from spacy_mln.jit import kernel
from spacy_mln.papers.kernels.algebra import ViewKernel


@kernel
def _shared(bounds: np.ndarray, members: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    counts = np.zeros(len(first))
    for pair in range(len(first)):
        one, other = bounds[first[pair]], bounds[second[pair]]
        while one < bounds[first[pair] + 1] and other < bounds[second[pair] + 1]:
            ours, theirs = members[one], members[other]
            counts[pair] += ours == theirs
            one += ours <= theirs
            other += ours >= theirs
    return counts


@dataclass(frozen=True)
class Linear(ViewKernel):
    def comparer(self, views: Sequence[Iterable[str]]) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
        numbers: dict[str, int] = {}
        sets = [sorted({numbers.setdefault(name, len(numbers)) for name in view}) for view in views]
        bounds, members = (
            np.cumsum([0, *map(len, sets)]),
            np.array([each for own in sets for each in own], int),
        )
        return lambda first, second: _shared(bounds, members, first, second)


@dataclass(frozen=True)
class Polynomial(Linear):
    degree: int = 2
    offset: float = 1.0

    def comparer(self, views: Sequence[Iterable[str]]) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
        linear = super().comparer(views)
        return lambda first, second: (linear(first, second) + self.offset) ** self.degree
