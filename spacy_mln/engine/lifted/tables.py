"""Weights frozen into flat look-up tables, which fold the evidence into the scores of query atoms."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from spacy_mln.engine.lifted.cuckoo import cuckoo_find, cuckoo_table
from spacy_mln.engine.lifted.keys import Slots, combine, hash_strides, salts
from spacy_mln.engine.lifted.lanes import LANES, add_scaled
from spacy_mln.engine.lifted.observations import Observations, Vocabulary
from spacy_mln.engine.lifted.planning import Section, Template, is_learned
from spacy_mln.engine.lifted.registers import (
    BLOCK,
    FIRST,
    LOOK_UP,
    NOT,
    SECOND,
    Program,
    fill_register,
    load_rows,
)
from spacy_mln.engine.lifted.weights import Weights
from spacy_mln.errors import MlnError
from spacy_mln.jit import borrowing, kernel

LARGEST_INDEX = 1 << 16  # templates with more possible keys are hashed
_MOST_SORTED = 1 << 18  # rows at a time, to spare memory
_UNFILLED = -1
_RARE = 3  # a test that fewer than one row in this many pass


def template_weights(
    template: Template, weights: Weights, vocabulary: Vocabulary
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A template's weights: the constants of its keys, their rows in its design, and their values."""
    formula = template.formula
    if not is_learned(formula):
        value = np.inf if formula.hard else formula.weight
        return np.zeros((0, 1), np.int32), np.zeros(1, np.int64), np.array([value], np.float32)
    if formula.text not in weights.by_formula:
        raise MlnError(
            f"{formula.location}: `{formula.text}` has no weight. Put one before it, "
            "end it with a period to make it hard, or learn its weight with `spacy train`"
        )
    _, constants, values = weights.by_formula[formula.text]
    design_rows = np.zeros(len(values), np.int64)
    kept = np.ones(len(values), bool)
    for name, labels in template.label_keys:
        symbols = vocabulary[formula.variable_types[name]]
        ids = symbols.ids(labels)
        position = np.full(len(symbols.names), -1)
        position[ids] = np.arange(len(ids))
        found = position[constants[formula.per_constant.index(name)]]
        design_rows = design_rows * len(labels) + found
        kept &= found >= 0
    keyed = constants[[formula.per_constant.index(name) for name in template.keys]]
    return (keyed, design_rows, values) if kept.all() else (keyed[:, kept], design_rows[kept], values[kept])


class Frozen(NamedTuple):
    """`values` starts with a row of zeros, where a grounding without a weight points.

    A template with few possible keys finds a row's position in `positions`, from its `index_starts` on;
    where rows are one wide, the same entry of `direct` is the weight itself. Any other template has a
    start of -1, and finds its positions in the cuckoo table `hashed`.
    """

    salts: np.ndarray
    index_starts: np.ndarray
    positions: np.ndarray
    direct: np.ndarray
    hashed: np.ndarray
    values: np.ndarray


class Tables:
    def __init__(
        self, section: Section, templates: Sequence[Template], weights: Weights, vocabulary: Vocabulary
    ) -> None:
        self.section, width = section, section.width
        own_salts, index_starts = salts(range(len(templates))), np.full(len(templates), -1)
        strides, sizes = [], []
        values, indexes = [np.zeros(width, np.float32)], [np.zeros(1, np.int32)]
        hashed_keys, hashed_positions = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        filled, indexed = width, 1
        for number, template in enumerate(templates):
            constants, design_rows, amounts = template_weights(template, weights, vocabulary)
            size = constants.max(axis=1, initial=0).astype(np.int64) + 1
            direct = len(size) < 2 or size.prod(dtype=float) <= LARGEST_INDEX
            stride = np.cumprod([1, *size])[:-1] if direct else hash_strides(template)
            keys, rows = _distinct((constants * stride[:, None]).sum(axis=0))
            block = np.zeros(len(keys) * width, np.float32)
            _spread(block, rows * width, design_rows, amounts, *template.design)
            positions = filled + np.arange(len(keys)) * width
            if direct:
                indexes.append(np.zeros(size.prod(), np.int32))
                indexes[-1][keys], index_starts[number] = positions, indexed
                indexed += len(indexes[-1])
            else:
                hashed_keys.append(keys + own_salts[number])
                hashed_positions.append(positions)
            values.append(block)
            filled += len(block)
            strides.append(stride)
            sizes.append(size)
        self._slots = Slots.of(templates, strides, sizes)
        self._schedule = _schedule(section.program, templates)
        self._sorting = _sorting_test(section.program, templates)
        all_values, index = np.concatenate(values), np.concatenate(indexes)
        hashed = cuckoo_table(np.concatenate(hashed_keys), np.concatenate(hashed_positions))
        self._frozen = Frozen(
            own_salts, index_starts, index, all_values[index if width == 1 else index[:0]], hashed, all_values
        )

    def score(self, evidence: Observations, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        scores = np.zeros((len(first), self.section.width), np.float32)
        count = len(self._frozen.salts) if len(first) else 0
        for start in range(0, count, evidence.TEMPLATES_AT_A_TIME):
            stop = min(start + evidence.TEMPLATES_AT_A_TIME, count)
            self._add_scores(evidence, first, second, scores, self._plan(evidence, start, stop))
        return scores

    def _plan(self, evidence: Observations, start: int, stop: int) -> tuple[Any, ...]:
        """What `_score` needs for these templates, with no other evidence."""
        program, frozen, (bounds, schedule) = self.section.program, self._frozen, self._schedule
        if stop - start == len(frozen.salts):
            return (*program.bind(evidence), bounds, schedule, *self._slots, frozen)
        frozen = frozen._replace(salts=frozen.salts[start:stop], index_starts=frozen.index_starts[start:stop])
        bound = program.bind(evidence, schedule[bounds[start] : bounds[stop], 0].tolist())
        return (*bound, bounds[start:], schedule, self._slots.bounds[start:], self._slots.rows, frozen)

    def _add_scores(
        self,
        evidence: Observations,
        first: np.ndarray,
        second: np.ndarray,
        scores: np.ndarray,
        plan: tuple[Any, ...],
    ) -> None:
        if self._sorting is None or len(first) <= BLOCK or self.section.width > 1:
            _score(first, second, scores.ravel(), *plan)
            return
        flags = evidence.column(self._sorting)
        for part in (slice(start, start + _MOST_SORTED) for start in range(0, len(first), _MOST_SORTED)):
            passes = flags.take(first[part]) >= 0
            for rows in (passes, ~passes):
                if len(found := scores[part, 0][rows]):
                    _score(first[part][rows], second[part][rows], found, *plan)
                    scores[part, 0][rows] = found


class SectionTables:
    """The tables of each part of a section, for the templates that `wanted` picks."""

    def __init__(
        self,
        section: Section,
        weights: Weights,
        vocabulary: Vocabulary,
        wanted: Callable[[Template], bool] = bool,
    ) -> None:
        chosen = [(part, list(filter(wanted, part.templates))) for part in section.parts]
        self._plain, *self._scaled = (
            Tables(part, templates, weights, vocabulary)
            for part, templates in chosen
            if templates or part is section
        )

    def score(self, evidence: Observations, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        scores = self._plain.score(evidence, first, second)
        for tables in self._scaled:
            scores += tables.score(evidence, first, second) * tables.section.values(evidence, first, second)
        return scores


def _distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`np.unique` with the inverse.

    A key's weights mostly lie together, so only the first of a run is sorted.
    """
    fresh = np.append(True, keys[1:] != keys[:-1])[: len(keys)]
    distinct, rows = np.unique(keys[fresh], return_inverse=True)
    return distinct, rows[np.cumsum(fresh) - 1]


def _schedule(program: Program, templates: Sequence[Template]) -> tuple[np.ndarray, np.ndarray]:
    """For each template, rows of (register, whether it must have a value), tests before keys."""
    bounds, rows = [0], []
    for template in templates:
        required = [*template.join.tests, *(template.join.variables[name] for name in template.keys)]
        needed = dict.fromkeys(
            each for register in required for each in program.inputs(register) if each > SECOND
        )
        rows += [(register, register in required) for register in needed]
        bounds.append(len(rows))
    return np.array(bounds, np.int64), np.array(rows, np.int64).reshape(-1, 2)


def _sorting_test(program: Program, templates: Sequence[Template]) -> str | None:
    """The flag of the first item that most templates hang on. Blocks that agree on it skip many of them."""
    steps, flags = program.steps, Counter[str]()
    for template in templates:
        for test in set(template.join.tests).difference(template.join.variables.values()):
            step = steps[steps[test].x if steps[test].operation == NOT else test]
            if step.operation == LOOK_UP and step.x == FIRST:
                flags[step.predicate] += 1
    return next((name for name, count in flags.most_common(1) if 4 * count > len(templates)), None)


@kernel
def _spread(
    block: np.ndarray,
    positions: np.ndarray,
    design_rows: np.ndarray,
    weights: np.ndarray,
    bounds: np.ndarray,
    cells: np.ndarray,
    amounts: np.ndarray,
) -> None:
    for weight in range(len(weights)):
        for entry in range(bounds[design_rows[weight]], bounds[design_rows[weight] + 1]):
            block[positions[weight] + cells[entry]] += weights[weight] * amounts[entry]


@borrowing
def _index_keys(
    registers: np.ndarray, slots: np.ndarray, start: int, count: int, keys: np.ndarray, failed: np.ndarray
) -> None:
    """As `combine`, in 32 bits, for keys that index a table from `start` on. Rows that fail get 0."""
    for row in range(count):
        keys[row], failed[row] = start, 0
    for slot in range(len(slots)):
        values, stride, last = (
            registers[slots[slot, 0]],
            np.int32(slots[slot, 1]),
            np.int32(slots[slot, 2] - 1),
        )
        for row in range(count):
            keys[row] += values[row] * stride
            failed[row] |= values[row] | (last - values[row])
    for row in range(count):
        keys[row] &= ~(failed[row] >> 31)


@borrowing
def _narrow(registers: np.ndarray, test: int, count: int, rows: np.ndarray, filled: np.ndarray) -> None:
    """Lists the rows that pass the test, and loads them into the second set of registers."""
    passing = 0
    for row in range(count):
        rows[np.uint64(passing)] = row
        passing += registers[0, test, row] >= 0
    for side in range(SECOND + 1):
        for row in range(passing):
            registers[1, side, row] = registers[0, side, rows[row]]
    for register in range(len(filled)):
        filled[register] = _UNFILLED


@kernel
def _score(
    first: np.ndarray,
    second: np.ndarray,
    cells: np.ndarray,
    steps: np.ndarray,
    data: np.ndarray,
    schedule_bounds: np.ndarray,
    schedule: np.ndarray,
    slot_bounds: np.ndarray,
    slots: np.ndarray,
    frozen: Frozen,
) -> None:
    count: Any
    salts, index_starts, index, direct, hashed, values = frozen
    width, at = len(cells) // len(first), np.uint32
    # Each block has two sets of registers: for all its rows, and for those that pass the last rare test.
    registers, filled = np.empty((2, len(steps), BLOCK), np.int32), np.empty((2, len(steps)), np.int16)
    keys, failed, positions = np.empty(BLOCK, np.int64), np.empty(BLOCK, np.int32), np.empty(BLOCK, np.int32)
    rows = np.empty((2, BLOCK + 1), np.uint32)
    for row in range(BLOCK):
        rows[0, row] = row
    for start in range(0, len(first), BLOCK):
        total, rare_test, block = min(BLOCK, len(first) - start), -1, cells[start * width :]
        load_rows(first, second, start, total, registers[0])
        for register in range(len(steps)):
            filled[0, register] = _UNFILLED
        for template in range(len(salts)):
            narrowed, count, entry = 0, total, schedule_bounds[template]
            while count and entry < schedule_bounds[template + 1]:
                register, required = schedule[entry, 0], schedule[entry, 1]
                if filled[narrowed, register] == _UNFILLED:
                    filled[narrowed, register] = fill_register(
                        steps, data, register, count, registers[narrowed]
                    )
                entry, passing = entry + 1, np.int64(filled[narrowed, register])
                if required and not passing:
                    count = 0
                elif required and not narrowed and _RARE * passing < count:
                    if register != rare_test:
                        _narrow(registers, register, count, rows[1], filled[1])
                    narrowed, count, entry, rare_test = 1, passing, schedule_bounds[template], register
            if not count:
                continue
            own_slots, table = slots[slot_bounds[template] : slot_bounds[template + 1]], values
            if index_starts[template] < 0:
                combine(registers[narrowed], own_slots, salts[template], count, keys, failed)
                cuckoo_find(hashed, keys, failed, count, positions)
            else:
                _index_keys(registers[narrowed], own_slots, index_starts[template], count, positions, failed)
                if width == 1:
                    table = direct
                else:
                    for row in range(count):
                        positions[row] = index[at(positions[row])]
            if width == 1:
                for row in range(count):
                    block[rows[narrowed, row]] += table[at(positions[row])]
            else:
                for row in range(count):
                    for lane in range(0, width, LANES):
                        add_scaled(
                            block, rows[narrowed, row] * width + lane, values, positions[row] + lane, 1.0
                        )
