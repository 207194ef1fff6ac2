"""Joins evidence for a block of rows at a time.

A row is one or two items. Each register holds one variable or one test for every row of the block, and is
negative where the variable has no value or the test fails.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import filterfalse, repeat
from typing import NamedTuple

import numpy as np

from spacy_mln.engine.lifted.observations import Agreement, Gap, Observations, Sets
from spacy_mln.engine.lifted.store import ColumnStore
from spacy_mln.jit import borrowing, kernel

BLOCK = 512
FIRST, SECOND = 0, 1
INPUT, LOOK_UP, IS, EQUAL, NOT, PAIR, GAP, AGREEMENT, OVERLAP, NOTHING = range(10)
_UNREAD = [NOTHING] + [0] * 7


class Step(NamedTuple):
    operation: int
    x: int = 0
    y: int = 0
    predicate: str = ""
    constant: int = 0


class BoundProgram(NamedTuple):
    """Steps as rows of (operation, x, y, operands...), where operands locate columns in `data`."""

    steps: np.ndarray
    data: np.ndarray


class _Layout:
    """What binding a program's steps needs, whatever the evidence."""

    def __init__(self, steps: list[Step]) -> None:
        self.steps = np.zeros((len(steps), 10), np.int64)
        self.steps[:, :4] = [(step.operation, step.x, step.y, step.constant) for step in steps]
        readers: dict[str, list[int]] = {}
        for register, step in enumerate(steps):
            readers.setdefault(step.predicate, []).append(register)
        self.phrases = {name: registers for name, registers in readers.items() if ":" in name}
        self.phrase_columns = frozenset(self.phrases)
        self.steps[[each for registers in self.phrases.values() for each in registers], 0] = NOTHING

        def read_by(operation: int) -> tuple[list[str], np.ndarray, np.ndarray]:
            """The predicates, the registers that read them, and which of them each reads."""
            names = [name for name, own in readers.items() if self.steps[own[0], 0] == operation]
            found = [(each, number) for number, name in enumerate(names) for each in readers[name]]
            registers, numbers = np.array(found, np.int64).reshape(-1, 2).T.copy()
            return names, registers, numbers

        self.look_ups, self.pairs = read_by(LOOK_UP), read_by(PAIR)


@dataclass
class Program:
    steps: list[Step] = field(default_factory=lambda: [Step(INPUT, FIRST), Step(INPUT, SECOND)])
    _registers: dict[Step, int] = field(default_factory=dict)
    _layout: _Layout | None = None

    def register(self, step: Step) -> int:
        """Formulas that need the same value share its register."""
        if step not in self._registers:
            self._registers[step] = len(self.steps)
            self.steps.append(step)
            self._layout = None
        return self._registers[step]

    def inputs(self, register: int) -> list[int]:
        """The registers that lead to this one, in the order in which they must be filled, and then itself."""
        step = self.steps[register]
        if step.operation == INPUT:
            return [register]
        sources = (step.x,) if step.operation in (LOOK_UP, IS, NOT) else (step.x, step.y)
        return sorted({register, *(each for source in sources for each in self.inputs(source))})

    def phrase_needed_by(self, tests: Collection[int]) -> str | None:
        """A phrase column without which one of these tests fails."""
        return next((name for test in tests if ":" in (name := self.steps[test].predicate)), None)

    def bind(self, evidence: Observations, only: Collection[int] | None = None) -> BoundProgram:
        """`only` lists the registers that will be filled, if not all."""
        layout = self._layout = self._layout or _Layout(self.steps)
        read = None if only is None else {self.steps[register].predicate for register in only}
        steps, store, (names, registers, which) = layout.steps.copy(), evidence.store(), layout.look_ups
        for name in filterfalse(store.starts.__contains__, names):
            if read is None or name in read:
                store.starts[name] = store.append(evidence.column(name))
        steps[registers, 3] = np.fromiter(map(store.starts.get, names, repeat(0)), np.int64)[which]
        for name in evidence.possible(layout.phrase_columns) if layout.phrases else ():
            for register in layout.phrases[name]:
                steps[register, 0], steps[register, 3] = LOOK_UP, store.place(evidence.column(name))
        names, registers, which = layout.pairs
        for name in filterfalse(store.operands.__contains__, names):
            if read is None or name in read:
                store.operands[name] = _operands(evidence, name, store)
        if names:
            rows = np.array(list(map(store.operands.get, names, repeat(_UNREAD))), np.int64)[which]
            steps[registers, 0], steps[registers, 3:] = rows[:, 0], rows[:, 1:]
        return BoundProgram(steps, store.data())

    def run(
        self, evidence: Observations, first: np.ndarray, second: np.ndarray, only: list[int] | None = None
    ) -> np.ndarray:
        """Every register for every row. `only` lists those to fill, in order, with all their inputs."""
        registers = np.empty((len(self.steps), len(first)), np.int32)
        registers[FIRST], registers[SECOND] = first, second
        order = np.arange(len(self.steps)) if only is None else np.array(only, np.int64)
        fill_registers(*self.bind(evidence), order, len(first), registers)
        return registers


def _operands(evidence: Observations, name: str, store: ColumnStore) -> list[int]:
    """The operation of a predicate over pairs, and then where its columns lie."""
    pair, place = evidence[name], store.place
    outcomes = place(evidence.symbols(name).table(pair.outcomes))
    if isinstance(pair, Gap):
        sides = place(pair.left), place(pair.right), -1 if pair.shift is None else place(pair.shift)
        return [GAP, outcomes, *sides, pair.lowest, len(pair.outcomes) - 1, pair.reflexive]
    if isinstance(pair, Agreement):
        return [AGREEMENT, outcomes, place(pair.left), place(pair.right), 0, 0, 0, 0]
    return [OVERLAP, outcomes, *_place_sets(pair.left, store), *_place_sets(pair.right, store)]


def _place_sets(sets: Sets, store: ColumnStore) -> list[int]:
    return [*map(store.place, sets), store.place(sets, lambda sets: _signatures(*sets))]


@kernel
def _signatures(bounds: np.ndarray, members: np.ndarray) -> np.ndarray:
    """A bit for each member, so that most disjoint sets show at a glance."""
    signatures = np.empty(len(bounds) - 1, np.int32)
    for item in range(len(signatures)):
        signatures[item] = 0
        for entry in range(bounds[item], bounds[item + 1]):
            signatures[item] |= 1 << members[entry] % 31
    return signatures


@borrowing
def _compare_sets(
    step: np.ndarray, data: np.ndarray, xs: np.ndarray, ys: np.ndarray, count: int, out: np.ndarray
) -> None:
    at, outcomes = np.uint64, step[3]
    left_bounds, left_members, left_signatures = step[4], step[5], step[6]
    right_bounds, right_members, right_signatures = step[7], step[8], step[9]
    for row in range(count):
        x, y = xs[row], ys[row]
        ours, theirs = data[at(left_signatures + x)], data[at(right_signatures + y)]
        outcome = 5 if min(ours, theirs) == 0 else 4
        missing = ((x | y) >> 31) | -np.int64(x == y)
        if ours & theirs & ~missing:
            left, left_end = data[at(left_bounds + x)], data[at(left_bounds + x + 1)]
            right, right_end = data[at(right_bounds + y)], data[at(right_bounds + y + 1)]
            left_size, right_size, shared = left_end - left, right_end - right, 0
            while left < left_end and right < right_end:
                ours, theirs = data[at(left_members + left)], data[at(right_members + right)]
                shared += ours == theirs
                left += ours <= theirs
                right += ours >= theirs
            if shared:
                outcome = (shared < right_size) + 2 * (shared < left_size)
        out[row] = data[at(outcomes + outcome)] | missing


@borrowing
def fill_register(
    steps: np.ndarray, data: np.ndarray, register: int, count: int, registers: np.ndarray
) -> int:
    """Run one step, whose inputs are filled. Returns how many rows have a value."""
    # Unsigned indices spare numba's test for negative ones. An item of -1 reads the entry before its column.
    at, step = np.uint64, steps[register]
    operation, operand, left, right = step[0], step[3], step[4], step[5]
    xs, ys, out = registers[step[1]], registers[step[2]], registers[register]
    if operation == LOOK_UP:
        for row in range(count):
            out[row] = data[at(operand + xs[row])] | (xs[row] >> 31)
    elif operation == NOTHING:
        for row in range(count):
            out[row] = -1
    elif operation == IS:
        for row in range(count):
            out[row] = 0 if xs[row] == operand else -1
    elif operation == EQUAL:
        for row in range(count):
            out[row] = (0 if xs[row] == ys[row] else -1) | (xs[row] >> 31)
    elif operation == NOT:
        for row in range(count):
            out[row] = ~(xs[row] >> 31)
    elif operation == GAP:
        shift, lowest, last, irreflexive = step[6], step[7], step[8], step[9] - 1
        if shift < 0:
            for row in range(count):
                out[row] = data[at(left + xs[row])] - data[at(right + ys[row])]
        else:
            for row in range(count):
                x = max(xs[row], 0)
                out[row] = data[at(left + x)] - data[at(right + data[at(shift + x)] + ys[row])]
        for row in range(count):
            out[row] = min(max(out[row] - lowest, 0), last)
        for row in range(count):
            out[row] = data[at(operand + out[row])]
        for row in range(count):
            out[row] |= ((xs[row] | ys[row]) >> 31) | (irreflexive if xs[row] == ys[row] else 0)
    elif operation == AGREEMENT:
        for row in range(count):
            x, y = xs[row], ys[row]
            ours, theirs = data[at(left + x)], data[at(right + y)]
            outcome = 2 if (ours | theirs) < 0 else np.int64(ours != theirs)
            out[row] = data[at(operand + outcome)] | ((x | y) >> 31) | -np.int64(x == y)
    elif operation == OVERLAP:
        _compare_sets(step, data, xs, ys, count, out)
    missing = np.int32(0)
    for row in range(count):
        missing = np.int32(missing - (out[row] >> 31))
    return count - missing  # type: ignore[return-value]


@borrowing
def load_rows(first: np.ndarray, second: np.ndarray, start: int, count: int, registers: np.ndarray) -> None:
    for row in range(count):
        registers[FIRST, row] = first[np.uint64(start + row)]
        registers[SECOND, row] = second[np.uint64(start + row)]


@kernel
def fill_registers(
    steps: np.ndarray, data: np.ndarray, order: np.ndarray, count: int, registers: np.ndarray
) -> None:
    for register in order:
        fill_register(steps, data, register, count, registers)
