"""Convolution kernels: they count the parts that two trees, or two sequences, have in common."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spacy_mln.jit import kernel
from spacy_mln.papers.kernels.algebra import ViewKernel

Tree = str | list  # a leaf, or a label followed by the children


class Forest(NamedTuple):
    """Each tree's nodes, children before parents. Nodes match only if their keys are equal."""

    bounds: np.ndarray
    keys: np.ndarray
    child_bounds: np.ndarray
    children: np.ndarray  # counted from the tree's first node
    by_key: np.ndarray  # each tree's nodes in the order of their keys

    @classmethod
    def of(cls, trees: Sequence[Tree], productions: bool) -> "Forest":
        """A node's key is its label or, with `productions`, its label and those of its children."""
        numbers: dict[tuple[str, ...], int] = {}
        bounds, keys, children = [0], list[int](), list[list[int]]()

        def add(tree: Tree) -> int:
            label, *below = [tree] if isinstance(tree, str) else tree
            children.append([add(child) for child in below])
            labels = [child if isinstance(child, str) else child[0] for child in below] if productions else []
            keys.append(numbers.setdefault((label, *labels), len(numbers)))
            return len(keys) - 1 - bounds[-1]

        for tree in trees:
            add(tree)
            bounds.append(len(keys))
        owners = np.repeat(np.arange(len(trees)), np.diff(bounds))
        return cls(
            np.array(bounds),
            np.array(keys, int),
            np.cumsum([0, *map(len, children)]),
            np.array([child for each in children for child in each], int),
            np.lexsort((np.array(keys, int), owners)),
        )


@kernel
def _convolve(
    forest: Forest, first: np.ndarray, second: np.ndarray, partial: bool, decay: float, gap_decay: float
) -> np.ndarray:
    bounds, keys, child_bounds, children, by_key = forest
    size = np.diff(bounds).max() + 1 if len(first) else 1
    values, rooted, earlier = np.zeros(len(first)), np.zeros((size, size)), np.zeros((size, size))
    runs = np.zeros(keys.max() + 1 if len(first) else 1, np.int64)  # where each key starts in `by_key`
    for pair in range(len(first)):
        ours, theirs, stop = bounds[first[pair]], bounds[second[pair]], bounds[second[pair] + 1]
        for place in range(stop - 1, theirs - 1, -1):
            runs[keys[by_key[place]]] = place
        for node in range(ours, bounds[first[pair] + 1]):
            place = runs[keys[node]]
            while theirs <= place < stop and keys[by_key[place]] == keys[node]:
                match = by_key[place]
                place += 1
                own, count = child_bounds[node], child_bounds[node + 1] - child_bounds[node]
                other, other_count = child_bounds[match], child_bounds[match + 1] - child_bounds[match]
                if partial:
                    # `earlier` sums the common subsequences of children so far, decayed by their distance.
                    value = gap_decay**2
                    for row in range(count):
                        child = children[own + row]
                        for column in range(other_count):
                            mate, ending = children[other + column], 0.0
                            before = gap_decay**2 * earlier[row, column]
                            if keys[ours + child] == keys[theirs + mate]:
                                ending = rooted[child, mate] * (1 + before)
                            beside = gap_decay * (earlier[row, column + 1] + earlier[row + 1, column])
                            earlier[row + 1, column + 1] = ending + beside - before
                            value += ending
                else:
                    value = 1.0 if count else 0.0
                    for row in range(count):
                        child, mate = children[own + row], children[other + row]
                        if keys[ours + child] == keys[theirs + mate]:
                            value *= 1 + rooted[child, mate]
                rooted[node - ours, match - theirs] = decay * value
                values[pair] += decay * value
    return values


Comparer = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class SubsetTree(ViewKernel):
    """Common fragments of whole productions, each worth `decay` to the power of their number."""

    decay: float = 0.4

    def comparer(self, views: Sequence[Tree]) -> Comparer:
        forest = Forest.of(views, productions=True)
        return lambda first, second: _convolve(forest, first, second, False, float(self.decay), 0.0)


@dataclass(frozen=True)
class PartialTree(ViewKernel):
    """Common fragments in which a node may keep any subsequence of its children (Moschitti 2006).

    Each node costs `decay`. In each tree, each leaf of the fragment costs `gap_decay`, and so does each step
    from a node's first kept child to its last.
    """

    decay: float = 0.4
    gap_decay: float = 0.4

    def comparer(self, views: Sequence[Tree]) -> Comparer:
        forest, decays = Forest.of(views, productions=False), (float(self.decay), float(self.gap_decay))
        return lambda first, second: _convolve(forest, first, second, True, *decays)


@kernel
def _subsequences(
    bounds: np.ndarray, symbols: np.ndarray, first: np.ndarray, second: np.ndarray, longest: int, decay: float
) -> np.ndarray:
    size = np.diff(bounds).max() + 1 if len(first) else 1
    values, earlier = np.zeros(len(first)), np.zeros((longest + 1, size, size))
    earlier[0] = 1
    for pair in range(len(first)):
        ours, theirs = bounds[first[pair]], bounds[second[pair]]
        for length in range(1, longest + 1):
            for row in range(bounds[first[pair] + 1] - ours):
                along = 0.0
                for column in range(bounds[second[pair] + 1] - theirs):
                    along *= decay
                    if symbols[ours + row] == symbols[theirs + column]:
                        ending = decay**2 * earlier[length - 1, row, column]
                        along += ending
                        values[pair] += ending
                    earlier[length, row + 1, column + 1] = decay * earlier[length, row, column + 1] + along
    return values


@dataclass(frozen=True)
class Subsequence(ViewKernel):
    """Common subsequences of up to `longest` symbols, at `decay` for each position that they stretch over."""

    longest: int = 3
    decay: float = 0.7

    def comparer(self, views: Sequence[Sequence[str]]) -> Comparer:
        numbers: dict[str, int] = {}
        symbols = np.array([numbers.setdefault(each, len(numbers)) for view in views for each in view], int)
        bounds = np.cumsum([0, *map(len, views)])
        return lambda first, second: _subsequences(
            bounds, symbols, first, second, self.longest, float(self.decay)
        )
