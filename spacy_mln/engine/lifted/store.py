"""Columns laid end to end in one array, which is how the kernels read evidence."""

from collections.abc import Callable
from typing import Any

import numpy as np

_GROWTH = 2


class ColumnStore:
    """All the stages of a batch share one, so that a column is copied once."""

    def __init__(self) -> None:
        self.starts: dict[str, int] = {}  # of each predicate's column
        self.operands: dict[str, list[int]] = {}  # of each predicate over pairs
        self._placed: dict[int, tuple[Any, int]] = {}  # holds each object too, or its id could be used again
        self._data, self._written = np.empty(0, np.int32), 0
        # An item of -1 reads the entry before its column.
        self._waiting, self._size = [np.zeros(1, np.int32)], 1

    def append(self, column: np.ndarray) -> int:
        """Returns where it starts."""
        start, self._size = self._size, self._size + len(column)
        self._waiting.append(column)
        return start

    def place(self, source: Any, column_of: Callable[[Any], np.ndarray] = np.asarray) -> int:
        """`append` an array, or the one that is made of an object, unless that very source is here."""
        if (key := id(source)) not in self._placed:
            self._placed[key] = source, self.append(column_of(source))
        return self._placed[key][1]

    def forget(self, name: str) -> None:
        self.starts.pop(name, None)
        self.operands.pop(name, None)

    def data(self) -> np.ndarray:
        if self._size > len(self._data):
            self._waiting.insert(0, self._data[: self._written])
            self._data, self._written = np.empty(_GROWTH * self._size, np.int32), 0
        if self._waiting:
            np.concatenate(self._waiting, out=self._data[self._written : self._size], casting="unsafe")
            self._waiting, self._written = [], self._size
        return self._data
