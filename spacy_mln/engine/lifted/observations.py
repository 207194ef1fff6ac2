"""Evidence as columns, an entry per token or mention: real numbers, or integers with -1 for "no value"."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, filterfalse, repeat
from typing import Any, NamedTuple

import numpy as np

from spacy_mln.engine.lifted.store import ColumnStore
from spacy_mln.errors import MlnError
from spacy_mln.logic.syntax import Predicate

_ADDING_SYMBOLS = threading.Lock()
_ONE = np.ones(1, np.int32)


class Coded(NamedTuple):
    """A column with few values: `codes` index `names`."""

    codes: np.ndarray
    names: tuple[str | None, ...]


class Symbols:
    """Numbers the constants of one type."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self._ids: dict[str | None, int] = {None: -1}
        self._tables: dict[tuple[str | None, ...], np.ndarray] = {}
        self._wanted: dict[str, np.ndarray] = {}

    def ids(self, names: Iterable[str | None]) -> np.ndarray:
        names, known = list(names), self._ids
        ids = np.fromiter(map(known.get, names, repeat(-2)), np.int32, len(names))
        if len(missing := (ids == -2).nonzero()[0]):
            names = list(map(names.__getitem__, missing.tolist()))
            with _ADDING_SYMBOLS:
                new: list[Any] = list(filterfalse(known.__contains__, dict.fromkeys(names)))
                self.names += new
                known.update(zip(new, count(len(self.names) - len(new))))
            ids[missing] = np.fromiter(map(known.get, names), np.int32, len(names))
        return ids

    def id(self, name: str) -> int:
        return self._ids[name] if name in self._ids else int(self.ids([name])[0])

    def table(self, names: tuple[str | None, ...]) -> np.ndarray:
        """The ids of a fixed list of names, then -1."""
        if (table := self._tables.get(names)) is None:
            table = self._tables[names] = self.ids([*names, None])
        return table

    def wanted(self, names: str) -> np.ndarray:
        """A flag for each id, true for these names, which spaces separate. The last entry is false."""
        if names not in self._wanted:
            ids = self.ids(names.split())
            self._wanted[names] = np.bincount(ids, minlength=ids.max() + 2) > 0
        return self._wanted[names]

    def encode(self, values: Coded | list[str | None]) -> np.ndarray:
        return self.table(values.names).take(values.codes) if isinstance(values, Coded) else self.ids(values)

    def truncate(self, size: int) -> None:
        for name in self.names[size:]:
            del self._ids[name]
        del self.names[size:]
        self._tables.clear()
        self._wanted.clear()


class Vocabulary(dict[str, Symbols]):
    """The symbols of every type, shared by the networks of one model."""

    def __missing__(self, type_name: str) -> Symbols:
        return self.setdefault(type_name, Symbols())


class Gap(NamedTuple):
    """Pair evidence: `outcomes[left[x] - right[shift[x] + y] - lowest]`, clipped at both ends.

    `shift` lets each x choose one of several counts laid end to end in `right`.
    """

    left: np.ndarray
    right: np.ndarray
    outcomes: tuple[str | None, ...]
    lowest: int = 0
    shift: np.ndarray | None = None
    reflexive: bool = False  # whether x has a value with itself


class Agreement(NamedTuple):
    """Pair evidence: whether `left[x]` equals `right[y]`."""

    left: np.ndarray
    right: np.ndarray
    outcomes: tuple[str | None, ...] = ("Same", "Different", "Unknown")


class Sets(NamedTuple):
    """A sorted set of integers per item: `members[bounds[i]:bounds[i + 1]]`."""

    bounds: np.ndarray
    members: np.ndarray


class Overlap(NamedTuple):
    """Pair evidence: how the set `left[x]` lies to the set `right[y]`."""

    left: Sets
    right: Sets
    outcomes: tuple[str | None, ...] = ("Equal", "Subset", "Superset", "Partial", "Disjoint", "Empty")


class DotProduct(NamedTuple):
    """Real-valued pair evidence: row x of `left` times row y of `right`.

    Any other function from two arrays of items to their values can stand in its place.
    """

    left: np.ndarray
    right: np.ndarray

    def __call__(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        values = np.empty(len(first), np.float32)
        for start in range(0, len(first), 4096):  # the rows of all pairs at once could fill the memory
            part = slice(start, start + 4096)
            values[part] = np.einsum("ij,ij->i", self.left[first[part]], self.right[second[part]])
        return values


class LabelValues(NamedTuple):
    """Real-valued evidence with a row for each item, and a column for each of these labels."""

    values: np.ndarray
    labels: Sequence[str]


class Candidates(NamedTuple):
    """The sparse domain of a `!` variable: item i chooses among `targets[bounds[i]:bounds[i + 1]]`."""

    bounds: np.ndarray
    targets: np.ndarray


@dataclass(frozen=True)
class Schema:
    """What the planner must know of the evidence beyond its declarations."""

    item_types: frozenset[str]  # types that index columns; every other type holds values
    chain: str = "Next"  # the link from each item to the one after it
    inverses: Mapping[str, str] = field(default_factory=dict)
    phrases: frozenset[str] = frozenset()  # predicates that hold for several constants of one item


def phrase_column(predicate: str, constant: str) -> str:
    return f"{predicate}:{constant}"


class Observations(ABC):
    """Observations by predicate name, each made on first use.

    An observation is a Boolean column, a column of item numbers or of symbol ids, a `Coded` column, a list
    of constants, or one of the forms above. That of a real-valued predicate of one item is a float column.
    """

    TEMPLATES_AT_A_TIME = 2**31  # scoring holds a copy of all the columns that so many templates read

    def __init__(self, predicates: Mapping[str, Predicate], vocabulary: Vocabulary) -> None:
        self.predicates = predicates
        self.vocabulary = vocabulary
        self._observations: dict[str, Any] = {}
        self._columns: dict[str, np.ndarray] = {}
        self._last_pairs: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        self._store = ColumnStore()

    @abstractmethod
    def observe(self, name: str) -> Any: ...

    @abstractmethod
    def size(self, item_type: str) -> int: ...

    def describe(self, item_type: str, item: int) -> str:
        """An item, as an error message names it."""
        return f"{item_type} {item}"

    def possible(self, phrase_columns: frozenset[str]) -> Iterable[str]:
        """Those that may hold of some item. The others are never observed."""
        return phrase_columns

    def __getitem__(self, name: str) -> Any:
        if name not in self._observations:
            self._observations[name] = self.observe(name)
        return self._observations[name]

    def __setitem__(self, name: str, observation: Any) -> None:
        self._observations[name] = observation
        self._columns.pop(name, None)
        self._last_pairs.pop(name, None)
        self._store.forget(name)

    def store(self) -> ColumnStore:
        return self._store

    def symbols(self, name: str) -> Symbols:
        return self.vocabulary[self.predicates[name].types[-1]]

    def column(self, name: str) -> np.ndarray:
        """The observation as the kernels read it: a true flag is 0, a value is its symbol id."""
        if name not in self._columns:
            observation = self[name]
            if isinstance(observation, (Coded, list)):
                observation = self.symbols(name).encode(observation)
            elif observation.dtype.kind == "b":
                observation = observation - _ONE
            elif observation.dtype.kind == "f" and not np.array_equal(observation, observation.round()):
                raise MlnError(f"{name} has fractions among its values: declare it with `: real`")
            self._columns[name] = np.ascontiguousarray(observation, np.int32)
        return self._columns[name]

    def reals(self, name: str, items: np.ndarray, labels: Sequence[str] = ()) -> np.ndarray:
        """A row of values for each column of `items`, which has a row per argument. An item of -1 gets 0."""
        observation, present = self[name], items.min(axis=0) >= 0
        values = np.zeros((len(present), len(labels) or 1), np.float32)
        if labels:
            for column, label in enumerate(observation.labels):
                if label in labels:
                    values[present, labels.index(label)] = observation.values[items[0, present], column]
        elif len(items) == 1:
            values[present, 0] = observation[items[0, present]]
        elif present.any():
            values[present, 0] = self._pair_values(name, observation, items[:, present])
        if not np.isfinite(values).all():
            raise MlnError(f"{name} has a value that is not a finite number")
        return values

    def _pair_values(self, name: str, function: Callable[..., np.ndarray], pairs: np.ndarray) -> np.ndarray:
        """Several formulas ask for the same pairs in turn, and the function may be a whole network."""
        if name not in self._last_pairs or not np.array_equal(self._last_pairs[name][0], pairs):
            self._last_pairs[name] = pairs, function(*pairs)
        return self._last_pairs[name][1]
