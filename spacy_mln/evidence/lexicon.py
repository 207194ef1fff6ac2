"""A table of words and their classes, derived from outside resources."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from weakref import WeakValueDictionary

import numpy as np

from spacy_mln.engine.lifted.keys import empty_table, find
from spacy_mln.engine.lifted.observations import Coded
from spacy_mln.engine.lifted.weights import pack, unpack
from spacy_mln.jit import kernel

FORMAT = 1
_BETWEEN_WORDS = bytearray(b"\xff")  # UTF-8 never has this byte
_IN_USE: "WeakValueDictionary[bytes | None, Lexicon]" = WeakValueDictionary()


class _Names(tuple[str, ...]):
    """A column's values, which can be too many to hash at each look-up."""

    __hash__ = object.__hash__


class Lexicon:
    def __init__(self, content: bytes | None, source: str) -> None:
        header, codes = unpack(content, source, FORMAT) if content is not None else ({}, {})
        self._codes = {name: np.append(column, np.int8(-1)) for name, column in codes.items()}
        self._words: str = header.get("words", "")
        self._values = {name: _Names(values) for name, values in header.get("values", {}).items()}

    @classmethod
    def shared(cls, content: bytes | None, source: str) -> "Lexicon":
        """Both components of a pipeline mostly have the same one."""
        return _IN_USE.get(content) or _IN_USE.setdefault(content, cls(content, source))

    def words(self) -> list[str]:
        return self._words.split("\n")

    @cached_property
    def _table(self) -> np.ndarray:
        """A dictionary of the words would take ten times as long to build."""
        count = self._words.count("\n") + 1
        table, spelled = empty_table(count), bytearray(self._words.encode()).replace(b"\n", _BETWEEN_WORDS)
        _rows_of(table, np.frombuffer(spelled, np.uint8), count, True)
        return table

    def rows(self, words: Sequence[str]) -> np.ndarray:
        """Each word's row, or -1."""
        spelled = np.frombuffer(_BETWEEN_WORDS.join(map(str.encode, words)), np.uint8)
        return _rows_of(self._table, spelled, len(words), False)

    def column(self, name: str, rows: np.ndarray) -> Coded:
        if name not in self._codes:
            return Coded(np.full(len(rows), -1), ())
        return Coded(self._codes[name].take(rows), self._values[name])

    @staticmethod
    def write(words: Sequence[str], columns: Mapping[str, Sequence[str | None]]) -> bytes:
        values = {name: sorted(set(filter(None, column))) for name, column in columns.items()}
        codes = {}
        for name, column in columns.items():
            numbers = {value: number for number, value in enumerate(values[name])}
            dtype = np.int8 if len(numbers) < 128 else np.int16
            codes[name] = np.array([numbers[value] if value else -1 for value in column], dtype)
        return pack({"format": FORMAT, "words": "\n".join(words), "values": values}, **codes)


@kernel
def _rows_of(table: np.ndarray, spelled: np.ndarray, count: int, adding: bool) -> np.ndarray:
    """The table maps the 64-bit hash of a word to its row, counted from 1."""
    keys, rows, at = np.empty(count, np.int64), np.empty(count, np.int32), 0
    for word in range(count):
        key = 1
        while at < len(spelled) and spelled[at] != 0xFF:
            key = (key + spelled[at]) * -7046029254386353131
            key, at = key ^ (key >> 29), at + 1
        keys[word], at = key | 1, at + 1
    for word in range(count):  # in a loop of their own, the look-ups wait for memory side by side
        found = find(table, keys[word])
        if adding:
            table[found, 0], table[found, 1] = keys[word], word + 1
        rows[word] = table[found, 1] - 1
    return rows
