"""Relational operations on columns of non-negative integers."""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray as Array

_LARGEST_KEY = 2**62


def starts_of(lengths: Array) -> Array:
    """Where each of a run of segments starts, and then where the last ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def owners_of(starts: Array) -> Array:
    """The segment of each element."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def spans(firsts: Array, lengths: Array) -> Array:
    """The ranges `firsts[i] : firsts[i] + lengths[i]`, one after another."""
    starts = starts_of(lengths)
    return np.repeat(firsts - starts[:-1], lengths) + np.arange(starts[-1])


def grouped(labels: Array, count: int) -> tuple[Array, Array]:
    """Segment starts and members, such that segment k lists the positions that hold label k."""
    return starts_of(np.bincount(labels, minlength=count)), np.argsort(labels, kind="stable")


def joined(arrays: Sequence[Array], dtype: type = np.int64) -> Array:
    return np.concatenate([np.empty(0, dtype), *arrays]).astype(dtype, copy=False)


def sums(labels: Array, amounts: Array, count: int) -> Array:
    return np.bincount(labels, amounts, count).astype(np.float64, copy=False)


def unique_rows(matrix: Array) -> tuple[Array, Array]:
    """The position of one copy of each distinct row, and each row's number among those."""
    index = RowIndex(list(matrix.T), len(matrix))
    fresh = np.diff(index.keys, prepend=-1) != 0
    numbers = np.empty(len(matrix), np.int64)
    numbers[index.order] = np.cumsum(fresh) - 1
    return index.order[fresh], numbers


class RowIndex:
    """Finds the rows of a table that equal given rows."""

    def __init__(self, columns: Sequence[Array], count: int) -> None:
        keys = np.zeros(count, np.int64)
        self.steps: list[tuple[Array | None, int]] = []
        size = 1
        for column in columns:
            radix = int(column.max(initial=0)) + 1
            seen = None
            if size * radix > _LARGEST_KEY:  # renumber, so that the next column still fits
                seen, keys = np.unique(keys, return_inverse=True)
                size = len(seen)
            self.steps.append((seen, radix))
            keys = keys * radix + column
            size *= radix
        self.order = np.argsort(keys, kind="stable")
        self.keys = keys[self.order]
        self.starts = starts_of(np.bincount(keys, minlength=size)) if size <= 16 * count + 65536 else None

    def find(self, columns: Sequence[Array], count: int) -> tuple[Array, Array]:
        """For each given row: where its matches start in `order`, and how many there are."""
        keys = np.zeros(count, np.int64)
        present = np.ones(count, bool)
        for (seen, radix), column in zip(self.steps, columns, strict=True):
            if seen is not None:
                ranks = np.minimum(np.searchsorted(seen, keys), len(seen) - 1)
                present &= seen[ranks] == keys
                keys = ranks
            present &= (column >= 0) & (column < radix)
            keys = (keys * radix + column) * present
        if self.starts is not None:
            firsts, ends = self.starts[keys], self.starts[keys + 1]
        else:
            firsts, ends = np.searchsorted(self.keys, keys), np.searchsorted(self.keys, keys, "right")
        return firsts, (ends - firsts) * present

    def lookup(self, columns: Sequence[Array], count: int) -> Array:
        """The one matching row for each given row, or -1."""
        firsts, matches = self.find(columns, count)
        return (
            np.where(matches > 0, self.order.take(firsts, mode="clip"), -1)
            if len(self.order)
            else matches - 1
        )


class Table:
    """Columns of equal length, with an index for each set of columns that a join has asked for."""

    def __init__(self, columns: Sequence[Array], count: int) -> None:
        self.columns = columns
        self.count = count
        self._indexes: dict[tuple[int, ...], RowIndex] = {}

    def index(self, positions: Sequence[int]) -> RowIndex:
        key = tuple(positions)
        if key not in self._indexes:
            self._indexes[key] = RowIndex([self.columns[position] for position in key], self.count)
        return self._indexes[key]
