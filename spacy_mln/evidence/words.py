"""Evidence that depends on a word's spelling alone, worked out once for each word."""

import threading
from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import repeat
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any

import numpy as np
from spacy.strings import StringStore, get_string_id

from spacy_mln.engine.lifted.keys import empty_table, find, with_room
from spacy_mln.engine.lifted.observations import Coded, Symbols
from spacy_mln.evidence.lexicon import Lexicon
from spacy_mln.jit import kernel

_ALIKE = bytes.maketrans(
    (ascii_lowercase + ascii_uppercase + digits).encode(), b"a" * 26 + b"A" * 26 + b"0" * 10
)
_FEWEST_BY_SHAPE = 200


class Words:
    """New words, as their observers see them."""

    def __init__(self, texts: list[str], lexicon: Lexicon, stop_words: set[str]) -> None:
        self.texts = texts
        self.lexicon = lexicon
        self.stop_words = stop_words

    @cached_property
    def lowers(self) -> list[str]:
        return list(map(str.replace, map(str.lower, self.texts), repeat("’"), repeat("'")))

    @cached_property
    def _shapes(self) -> tuple["Words", list[int]]:
        """The distinct words that are left once all ASCII letters of a case are alike, and all digits."""
        shapes = b"\xff".join(map(str.encode, self.texts)).translate(_ALIKE).split(b"\xff")
        numbers = {shape: number for number, shape in enumerate(dict.fromkeys(shapes))}
        distinct = Words(list(map(bytes.decode, numbers)), self.lexicon, self.stop_words)
        return distinct, list(map(numbers.__getitem__, shapes))

    def by_shape(self, function: Callable[["Words"], Any]) -> Any:
        """What the function gives, if it cannot tell one ASCII letter or digit from another of its kind."""
        if len(self.texts) < _FEWEST_BY_SHAPE:
            return function(self)
        values, rows = function(self._shapes[0]), self._shapes[1]
        return list(map(values.__getitem__, rows)) if isinstance(values, list) else values[self._shape_rows]

    @cached_property
    def _shape_rows(self) -> np.ndarray:
        return np.array(self._shapes[1])

    @cached_property
    def _rows(self) -> np.ndarray:
        rows = self.lexicon.rows(self.texts)
        for respell in (str.capitalize, str.lower):
            if len(missing := (rows < 0).nonzero()[0]):
                rows[missing] = self.lexicon.rows(
                    list(map(respell, map(self.texts.__getitem__, missing.tolist())))
                )
        return rows

    def listed(self, column: str) -> Coded:
        """A column of the lexicon, without values if the model has no such column."""
        return self.lexicon.column(column, self._rows)

    def among(self, lowers: set[str] | frozenset[str]) -> np.ndarray:
        return self.flags(map(lowers.__contains__, self.lowers))

    def flags(self, values: Any) -> np.ndarray:
        return np.fromiter(values, bool, len(self.texts))


class WordTable:
    def __init__(
        self, observers: Mapping[str, Callable[..., Any]], lexicon: Lexicon, stop_words: set[str]
    ) -> None:
        self.observers = observers
        self._lexicon, self._stop_words = lexicon, stop_words
        self._lock = threading.RLock()
        self.clear()

    def clear(self) -> None:
        self.texts: list[str] = []
        self._table = empty_table(0)
        self._columns: dict[str, tuple[np.ndarray, int]] = {}
        self._fresh = self.words([])

    def words(self, texts: list[str]) -> Words:
        return Words(texts, self._lexicon, self._stop_words)

    def rows_of(self, texts: list[str]) -> np.ndarray:
        """For words that may be in no Doc."""
        orths = list(map(get_string_id, texts))
        return self.rows(np.array(orths, np.uint64), dict(zip(orths, texts, strict=True)))

    def rows(self, orths: np.ndarray, strings: StringStore | Mapping[int, str]) -> np.ndarray:
        with self._lock:
            known = len(self.texts)
            most_new = len(orths) if len(orths) < 2**16 else len(np.unique(orths))
            self._table = with_room(self._table, known + most_new)
            rows, new = _number(self._table, orths.astype(np.int64), known)
            if len(new):
                self._fresh = self.words(list(map(strings.__getitem__, new.view(np.uint64).tolist())))
                self.texts += self._fresh.texts
        return rows

    def column(self, name: str, symbols: Callable[[str], Symbols]) -> np.ndarray:
        with self._lock:
            column, filled = self._columns.get(name, (None, 0))
            if column is None or filled < len(self.texts):
                words = self._fresh
                if filled + len(words.texts) != len(self.texts):
                    words = self.words(self.texts[filled:])
                values = self.observers[name](words)
                if isinstance(values, (Coded, list)):
                    values = symbols(name).encode(values)
                if column is None:
                    column = values
                else:
                    if len(column) < len(self.texts):
                        column = np.append(column, np.empty(len(self.texts), column.dtype))
                    column[filled : len(self.texts)] = values
                self._columns[name] = column, len(self.texts)
        return column


@kernel
def _number(table: np.ndarray, orths: np.ndarray, known: int) -> tuple[np.ndarray, np.ndarray]:
    rows, new, count = np.empty(len(orths), np.int64), np.empty(len(orths), np.int64), 0
    for token, orth in enumerate(orths):
        found = find(table, orth)
        if table[found, 0] == 0:
            table[found, 0], table[found, 1], new[count] = orth, known + count, orth
            count += 1
        rows[token] = table[found, 1]
    return rows, new[:count]
