"""Weights frozen into flat look-up tables, which fold the evidence into the scores of query atoms."""

from collections.abc import Sequence

import numpy as np

from spacy_mln.engine.lifted.evidence import Evidence, Vocabulary
from spacy_mln.engine.lifted.keys import (
    UNBOUNDED,
    Slots,
    combine,
    empty_table,
    find,
    hash_strides,
    insert,
    salts,
)
from spacy_mln.engine.lifted.lanes import LANES, add_scaled
from spacy_mln.engine.lifted.planning import Section, Template, is_learned
from spacy_mln.engine.lifted.registers import BLOCK, fill_registers
from spacy_mln.engine.lifted.weights import Weights
from spacy_mln.errors import MlnError
from spacy_mln.jit import kernel

LARGEST_INDEX = 1 << 16  # templates with more possible keys are hashed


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


class Tables:
    def __init__(
        self, section: Section, templates: Sequence[Template], weights: Weights, vocabulary: Vocabulary
    ) -> None:
        self.section = section
        width = section.width
        self._salts = salts(range(len(templates)))
        self._index_starts = np.full(len(templates), -1)
        strides, sizes = [], []
        # Position 0 of `values` is a row of zeros, where a grounding without a weight points.
        values, indexes = [np.zeros(width, np.float32)], [np.zeros(1, np.int32)]
        hashed_keys, hashed_positions = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        filled, indexed = width, 1
        for number, template in enumerate(templates):
            constants, design_rows, amounts = template_weights(template, weights, vocabulary)
            size = constants.max(axis=1, initial=0).astype(np.int64) + 1
            direct = len(size) < 2 or size.prod(dtype=float) <= LARGEST_INDEX
            stride = np.cumprod([1, *size])[:-1] if direct else hash_strides(template)
            keys, rows = np.unique((constants * stride[:, None]).sum(axis=0), return_inverse=True)
            block = np.zeros(len(keys) * width, np.float32)
            _spread(block, rows * width, design_rows, amounts, *template.design)
            positions = filled + np.arange(len(keys)) * width
            if direct:
                index = np.zeros(size.prod(), np.int32)
                index[keys] = positions
                self._salts[number], self._index_starts[number] = 0, indexed
                indexes.append(index)
                indexed += len(index)
            else:
                hashed_keys.append(keys + self._salts[number])
                hashed_positions.append(positions)
            values.append(block)
            filled += len(block)
            strides.append(stride)
            sizes.append(np.minimum(size, UNBOUNDED))
        self._slots = Slots.of(templates, strides, sizes)
        self._values, self._index = np.concatenate(values), np.concatenate(indexes)
        self._hashed = empty_table(sum(map(len, hashed_keys)))
        insert(self._hashed, np.concatenate(hashed_keys), np.concatenate(hashed_positions))

    def score(self, evidence: Evidence, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        scores = np.zeros((len(first), self.section.width), np.float32)
        if len(self._salts) and len(first):
            tables = (self._salts, self._index_starts, self._index, self._hashed, self._values)
            _score(*self.section.program.bind(evidence), first, second, *self._slots, *tables, scores)
        return scores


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


@kernel
def _score(
    steps: np.ndarray,
    data: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    slot_bounds: np.ndarray,
    slots: np.ndarray,
    salts: np.ndarray,
    index_starts: np.ndarray,
    index: np.ndarray,
    hashed: np.ndarray,
    values: np.ndarray,
    scores: np.ndarray,
) -> None:
    width, at = scores.shape[1], np.uint64
    registers = np.empty((len(steps), BLOCK), np.int32)
    keys, failed, positions = np.empty(BLOCK, np.int64), np.empty(BLOCK, np.int32), np.empty(BLOCK, np.int32)
    for start in range(0, len(first), BLOCK):
        count = min(BLOCK, len(first) - start)
        fill_registers(steps, data, first, second, start, count, registers)
        block = scores[start : start + count].reshape(count * width)
        for template in range(len(salts)):
            combine(
                registers,
                slots,
                slot_bounds[template],
                slot_bounds[template + 1],
                salts[template],
                count,
                keys,
                failed,
            )
            index_start = index_starts[template]
            if index_start >= 0:
                for row in range(count):
                    positions[row] = index[at((index_start + keys[row]) & ~(failed[row] >> 31))]
            else:
                for row in range(count):
                    positions[row] = hashed[find(hashed, keys[row]), 1] if failed[row] >= 0 else 0
            if width == 1:
                for row in range(count):
                    block[row] += values[at(positions[row])]
            else:
                for lane in range(0, width, LANES):
                    for row in range(count):
                        add_scaled(block, row * width + lane, values, positions[row] + lane, 1.0)
