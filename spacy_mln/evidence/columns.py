"""Small steps on columns, which observers are made of."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from spacy_mln.engine.lifted.keys import empty_table, find
from spacy_mln.engine.lifted.observations import Coded, Sets
from spacy_mln.engine.lifted.problems import ranges
from spacy_mln.jit import borrowing, kernel

_ZERO, _SIGN = np.array(0, np.int8), np.array(31, np.int8)  # numpy takes as long again to convert an int


def at(column: np.ndarray, items: np.ndarray) -> np.ndarray:
    """`column[items]`, with no value (or false) where the item is -1."""
    if not len(column):
        return np.full(len(items), False if column.dtype == bool else -1, column.dtype)
    values = column.take(items)
    return values & (items >= _ZERO) if values.dtype.kind == "b" else values | (items >> _SIGN)


def no_values(count: int) -> np.ndarray:
    return np.full(count, -1, np.int32)


def first_true(cases: Mapping[str, np.ndarray], otherwise: str | None = None) -> Coded:
    """For each item, the name of the first flag that holds."""
    return Coded(_first_rows(np.array(list(cases.values()), bool)), (*cases, otherwise))


@kernel
def _first_rows(flags: np.ndarray) -> np.ndarray:
    rows = np.empty(flags.shape[1], np.int32)
    for item in range(len(rows)):
        rows[item] = len(flags)
    for row in range(len(flags) - 1, -1, -1):
        for item in range(len(rows)):
            rows[item] = row if flags[row, item] else rows[item]
    return rows


def choose(flags: Sequence[np.ndarray], values: Sequence[np.ndarray | int], otherwise: Any) -> np.ndarray:
    """As `np.select`, which is slow to start."""
    for flag, value in zip(reversed(flags), reversed(values), strict=True):
        otherwise = np.where(flag, value, otherwise)
    return otherwise


def steps_up(values: np.ndarray, before: int) -> np.ndarray:
    """As `np.diff` with `prepend`, which is slow to start."""
    steps = values.copy()
    steps[1:] -= values[:-1]
    steps[:1] -= before
    return steps


def from_previous(values: np.ndarray) -> np.ndarray:
    """As `np.roll` by 1."""
    return np.concatenate([values[-1:], values[:-1]])


def from_next(values: np.ndarray) -> np.ndarray:
    """As `np.roll` by -1, which is slow to start."""
    return np.concatenate([values[1:], values[:1]])


def scale(steps: Sequence[int], lowest: int = 0) -> tuple[str, ...]:
    """Outcomes for a `Gap`: each number from `lowest` up is named after the last step that it reaches."""
    return tuple(
        str(max((step for step in steps if step <= n), default=lowest)) for n in range(lowest, steps[-1] + 1)
    )


def bucket(values: np.ndarray, steps: Sequence[int]) -> Coded:
    edges, names = _buckets(*steps)
    return Coded(edges.searchsorted(values, side="right") - 1, names)


@cache
def _buckets(*steps: int) -> tuple[np.ndarray, tuple[str, ...]]:
    return np.array(steps), tuple(map(str, steps))


def running_count(flags: np.ndarray) -> np.ndarray:
    return np.add.accumulate(flags, dtype=np.int32)


def last_before(flags: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each item, the nearest earlier one of its group that is flagged, or -1."""
    return _nearest(flags, groups, False)


def first_after(flags: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return _nearest(np.ascontiguousarray(flags), np.ascontiguousarray(groups), True)


@kernel
def _nearest(flags: np.ndarray, groups: np.ndarray, later: bool) -> np.ndarray:
    nearest, found, last = np.empty(len(flags), np.int32), -1, 0
    for turn in range(len(flags)):
        item = len(flags) - 1 - turn if later else turn
        found = found if groups[item] == groups[last] else -1
        nearest[item], last = found, item
        found = item if flags[item] else found
    return nearest


@kernel
def shifted_within(flags: np.ndarray, groups: np.ndarray, by: int) -> np.ndarray:
    """The flag of the item `by` places on, if that is in the same group."""
    moved = np.empty(len(flags), np.bool_)
    for item in range(len(flags)):
        other = min(max(item + by, 0), len(flags) - 1)
        moved[item] = flags[other] & (other == item + by) & (groups[other] == groups[item])
    return moved


def previous_with(keys: np.ndarray, groups: np.ndarray, sources: np.ndarray | None = None) -> np.ndarray:
    """For each item, the nearest earlier one of its group with its key, among `sources`. -1 is no key."""
    sources = keys >= _ZERO if sources is None else sources
    table = empty_table(int(np.count_nonzero(sources)))
    return _previous(
        table, np.ascontiguousarray(keys, np.int64), np.ascontiguousarray(groups, np.int64), sources
    )


@kernel
def _previous(table: np.ndarray, keys: np.ndarray, groups: np.ndarray, sources: np.ndarray) -> np.ndarray:
    previous = np.empty(len(keys), np.int32)
    for item in range(len(keys)):
        previous[item], key = -1, (groups[item] << 32 | keys[item]) + 1
        if key > 0:
            found = find(table, key)
            previous[item] = table[found, 1] - 1
            if sources[item]:
                table[found, 0], table[found, 1] = key, item + 1
    return previous


@kernel
def follow_links(antecedents: np.ndarray) -> np.ndarray:
    """The first item of each one's chain. An item with no antecedent names itself, or -1."""
    roots = np.empty(len(antecedents), np.int64)
    for item, earlier in enumerate(antecedents):
        roots[item] = roots[earlier] if 0 <= earlier < item else item
    return roots


@kernel
def chain_lengths(previous: np.ndarray) -> np.ndarray:
    """How many links lead back from each item."""
    lengths = np.empty(len(previous), np.int32)
    for item, earlier in enumerate(previous):
        lengths[item] = lengths[earlier] + 1 if earlier >= 0 else 0
    return lengths


def distinct(values: np.ndarray) -> np.ndarray:
    values = np.sort(values)
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])


def groups_of(keys: np.ndarray, documents: np.ndarray) -> np.ndarray:
    """A number for each distinct key of each Doc."""
    return np.unique(documents.astype(np.int64) << 32 | keys + 1, return_inverse=True)[1]


def total(groups: np.ndarray, amounts: np.ndarray | None = None) -> np.ndarray:
    """For each item, the sum of the amounts in its group, or the group's size."""
    return np.bincount(groups, amounts)[groups]


def each_one(keys: np.ndarray) -> Sets:
    """Sets of one key, or of none where it is -1."""
    items = np.arange(len(keys), dtype=np.int32)
    return Sets(*_sets_within(np.ascontiguousarray(keys, np.int32), items, items))


def sets_within(values: np.ndarray, first: np.ndarray, last: np.ndarray) -> Sets:
    """The distinct values, other than -1, from each first to each last position."""
    return Sets(*_sets_within(*[np.ascontiguousarray(each, np.int32) for each in (values, first, last)]))


@kernel
def _sets_within(values: np.ndarray, first: np.ndarray, last: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    end: Any
    room = 0
    for item in range(len(first)):
        room += max(last[item] - first[item] + 1, 0)
    bounds, members, end = np.empty(len(first) + 1, np.int32), np.empty(room, np.int32), np.int64(0)
    for item in range(len(first)):
        bounds[item] = end
        for position in range(first[item], last[item] + 1):
            if values[position] >= 0:
                end = insert_sorted(members, bounds[item], end, values[position])
    bounds[len(first)] = end
    return bounds, members[:end]


@borrowing
def insert_sorted(members: np.ndarray, start: int, end: int, value: int) -> int:
    """Add a value to the small sorted set `members[start:end]`, and return its new end."""
    place = end
    while place > start and members[place - 1] > value:
        place -= 1
    if place > start and members[place - 1] == value:
        return end
    for later in range(end, place, -1):
        members[later] = members[later - 1]
    members[place] = value
    return end + 1


@kernel
def flagged(column: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """`wanted[column]`, where values past either end take its last entry."""
    flags, last = np.empty(len(column), np.bool_), np.uint32(len(wanted) - 1)
    for item in range(len(column)):
        flags[item] = wanted[min(np.uint32(column[item]), last)]
    return flags


@kernel
def sequence_keys(values: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """A hash of the values, other than -1, from each first to each last position; -1 if there are none."""
    keys = np.empty(len(first), np.int32)
    for item in range(len(first)):
        key = 0
        for position in range(first[item], last[item] + 1):
            if values[position] >= 0:
                key = (key + values[position] + 1) * -7046029254386353131
                key ^= key >> 29
        keys[item] = key & 0x7FFFFFFF if key else -1
    return keys


def cover(count: int, first: np.ndarray, last: np.ndarray, values: np.ndarray | int = 0) -> np.ndarray:
    """A column with each span's value on its positions, and -1 elsewhere."""
    column = np.full(count, -1, np.int32)
    if len(first):
        sizes = last - first + 1
        column[ranges(first, sizes)] = values if isinstance(values, int) else np.repeat(values, sizes)
    return column
