"""Sums and products of kernels, and normalisation."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from spacy_mln.errors import MlnError

Instance = Mapping[str, Any]
KernelFunction = Callable[[Sequence[Instance], Sequence[Instance]], np.ndarray]


class Kernel(ABC):
    @abstractmethod
    def __call__(self, left: Sequence[Instance], right: Sequence[Instance]) -> np.ndarray: ...

    def __add__(self, other: KernelFunction) -> "Sum":
        return Sum((self, other))

    def __mul__(self, other: KernelFunction) -> "Product":
        return Product((self, other))

    __radd__, __rmul__ = __add__, __mul__


@dataclass(frozen=True)
class Sum(Kernel):
    parts: Sequence[KernelFunction]

    def __call__(self, left: Sequence[Instance], right: Sequence[Instance]) -> np.ndarray:
        return sum((part(left, right) for part in self.parts), np.zeros((len(left), len(right))))


@dataclass(frozen=True)
class Product(Kernel):
    parts: Sequence[KernelFunction]

    def __call__(self, left: Sequence[Instance], right: Sequence[Instance]) -> np.ndarray:
        return math.prod((part(left, right) for part in self.parts), start=np.ones((len(left), len(right))))


@dataclass(frozen=True)
class ViewKernel(Kernel):
    """Compares one view. With `normalise`, an instance's value with itself is 1."""

    view: str
    normalise: bool = field(default=True, kw_only=True)

    @abstractmethod
    def comparer(self, views: Sequence[Any]) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
        """A function from two arrays of positions in `views` to the value of each pair."""

    def __call__(self, left: Sequence[Instance], right: Sequence[Instance]) -> np.ndarray:
        instances = left if left is right else [*left, *right]
        if instances and self.view not in instances[0]:
            raise MlnError(f"There is no view {self.view!r}; these instances have {', '.join(instances[0])}")
        compare, everything = (
            self.comparer([each[self.view] for each in instances]),
            np.arange(len(instances)),
        )
        others, values = everything[len(instances) - len(right) :], np.zeros((len(left), len(right)))
        for row in range(len(left)):
            columns = others[: row + 1] if left is right else others
            values[row, : len(columns)] = compare(np.full(len(columns), row), columns)
        if left is right:
            values += np.tril(values, -1).T
        if self.normalise:
            lengths = np.sqrt(np.maximum(compare(everything, everything), 1e-300))
            values /= np.outer(lengths[: len(left)], lengths[others])
        return values
