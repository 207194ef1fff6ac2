"""Joins evidence for a block of rows at a time.

A row is one or two items. Each register holds one variable or one test for every row of the block, and is
negative where the variable has no value or the test fails.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from spacy_mln.engine.lifted.evidence import Agreement, Evidence, Gap
from spacy_mln.jit import kernel

BLOCK = 256
FIRST, SECOND = 0, 1
INPUT, LOOK_UP, IS, EQUAL, NOT, PAIR, GAP, AGREEMENT, OVERLAP = range(9)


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


@dataclass
class Program:
    steps: list[Step] = field(default_factory=lambda: [Step(INPUT, FIRST), Step(INPUT, SECOND)])
    _registers: dict[Step, int] = field(default_factory=dict)

    def register(self, step: Step) -> int:
        """Formulas that need the same value share its register."""
        if step not in self._registers:
            self._registers[step] = len(self.steps)
            self.steps.append(step)
        return self._registers[step]

    def bind(self, evidence: Evidence) -> BoundProgram:
        columns = [np.zeros(1, np.int32)]
        starts: dict[int, int] = {}
        end = 1

        def place(column: np.ndarray) -> int:
            nonlocal end
            if id(column) not in starts:
                starts[id(column)] = end
                columns.append(column)
                end += len(column)
            return starts[id(column)]

        rows = []
        for operation, x, y, predicate, constant in self.steps:
            operands = [constant]
            if operation == LOOK_UP:
                operands = [place(evidence.column(predicate))]
            elif operation == PAIR:
                pair = evidence[predicate]
                operands = [place(evidence.symbols(predicate).table(pair.outcomes))]
                if isinstance(pair, Gap):
                    operation, shift = GAP, -1 if pair.shift is None else place(pair.shift)
                    operands += [place(pair.left), place(pair.right), shift]
                    operands += [pair.lowest, len(pair.outcomes) - 1, pair.reflexive]
                elif isinstance(pair, Agreement):
                    operation = AGREEMENT
                    operands += [place(pair.left), place(pair.right)]
                else:
                    operation = OVERLAP
                    operands += map(place, (*pair.left, *pair.right))
            rows.append([operation, x, y, *operands] + [0] * (7 - len(operands)))
        return BoundProgram(
            np.array(rows, np.int64), np.concatenate(columns, dtype=np.int32, casting="unsafe")
        )

    def run(self, evidence: Evidence, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Every register for every row."""
        registers = np.empty((len(self.steps), len(first)), np.int32)
        fill_registers(*self.bind(evidence), first, second, 0, len(first), registers)
        return registers


@kernel
def _overlap(data: np.ndarray, left: int, left_end: int, right: int, right_end: int) -> int:
    left_size, right_size = left_end - left, right_end - right
    if left_size == 0 or right_size == 0:
        return 5
    shared = 0
    while left < left_end and right < right_end:
        ours, theirs = data[left], data[right]
        shared += ours == theirs
        left += ours <= theirs
        right += ours >= theirs
    if shared == 0:
        return 4
    if shared == left_size:
        return 0 if shared == right_size else 1
    return 2 if shared == right_size else 3


@kernel
def fill_registers(
    steps: np.ndarray,
    data: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    start: int,
    count: int,
    registers: np.ndarray,
) -> None:
    # Unsigned indices spare numba's test for negative ones, which stops vectorising.
    at = np.uint64
    for row in range(count):
        registers[FIRST, row] = first[at(start + row)]
        registers[SECOND, row] = second[at(start + row)]
    for register in range(2, len(steps)):
        operation, operand = steps[register, 0], steps[register, 3]
        xs, ys, out = registers[steps[register, 1]], registers[steps[register, 2]], registers[register]
        left, right = steps[register, 4], steps[register, 5]
        if operation == LOOK_UP:
            for row in range(count):
                out[row] = data[at(operand + xs[row])] | (xs[row] >> 31)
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
            shift, lowest = steps[register, 6], steps[register, 7]
            last, reflexive = steps[register, 8], steps[register, 9] == 1
            for row in range(count):
                x, y = xs[row], ys[row]
                if (x | y) < 0 or (x == y and not reflexive):
                    out[row] = -1
                    continue
                counts = right if shift < 0 else right + data[at(shift + x)]
                gap = data[at(left + x)] - data[at(counts + y)] - lowest
                out[row] = data[at(operand + min(max(gap, 0), last))]
        elif operation == AGREEMENT:
            for row in range(count):
                x, y = xs[row], ys[row]
                ours, theirs = data[at(left + x)], data[at(right + y)]
                outcome = 2 if (ours | theirs) < 0 else np.int64(ours != theirs)
                out[row] = data[at(operand + outcome)] | ((x | y) >> 31) | -np.int64(x == y)
        else:
            left_members, right, right_members = steps[register, 5], steps[register, 6], steps[register, 7]
            for row in range(count):
                x, y = xs[row], ys[row]
                if (x | y) < 0 or x == y:
                    out[row] = -1
                    continue
                outcome = _overlap(
                    data,
                    left_members + data[at(left + x)],
                    left_members + data[at(left + x + 1)],
                    right_members + data[at(right + y)],
                    right_members + data[at(right + y + 1)],
                )
                out[row] = data[at(operand + outcome)]
