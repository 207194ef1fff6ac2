"""Kernels for labels in chains: Viterbi, forward-backward, and belief propagation over long links.

Scores are rows padded to whole lanes. `edges[i]` picks the table between item i and item i + 1, and is
negative at the end of a chain. Without links, or with links that close no loop, the marginals are exact.
"""

from typing import Any

import numpy as np

from spacy_mln.engine.lifted.lanes import LANES, add_scaled, raise_to_sum
from spacy_mln.jit import borrowing, kernel

MOST_SWEEPS = 12
_START: Any = np.int64(0)  # for a plain 0, numba would compile a kernel once more
LOWEST_SCORE = -200.0  # soft scores stop here, so that only hard formulas give a probability of 0


@kernel
def viterbi(scores: np.ndarray, tables: np.ndarray, edges: np.ndarray, labels: int) -> np.ndarray:
    """The best label of each item, or -1 throughout a chain that has no valid labelling.

    Overwrites `scores`.
    """
    count, width = scores.shape
    best, reach = np.empty(count, np.int32), np.empty(width, np.float32)
    for item in range(count - 1):
        if edges[item] >= 0:
            for label in range(width):
                reach[label] = -np.inf
            for lane in range(0, width, LANES):
                for label in range(labels):
                    row = (edges[item] * labels + label) * width
                    raise_to_sum(reach, lane, tables, row + lane, scores[item, label])
            for label in range(width):
                scores[item + 1, label] += reach[label]
    for item in range(count - 1, -1, -1):
        top, chosen = -np.inf, -1
        if edges[item] < 0 or best[item + 1] >= 0:
            for label in range(labels):
                score = scores[item, label]
                if edges[item] >= 0:
                    score += tables[edges[item], label, best[item + 1]]
                if score > top:
                    top, chosen = score, label
        best[item] = chosen
    return best


@borrowing
def _normalise(values: np.ndarray, start: int, size: int) -> None:
    total = 0.0
    for cell in range(start, start + size):
        total += values[np.uint64(cell)]
    scale = 1.0 / total if total > 0 else 0.0
    for cell in range(start, start + size):
        values[np.uint64(cell)] *= scale


@borrowing
def _pass_through(
    source: np.ndarray, start: int, tables: np.ndarray, table: int, target: np.ndarray, at: int
) -> None:
    """Multiply a row of `source` by a table, into a row of `target`."""
    _, labels, width = tables.shape
    for label in range(width):
        target[np.uint64(at + label)] = 0.0
    for label in range(labels):
        mass = source[np.uint64(start + label)]
        for lane in range(0, width, LANES):
            add_scaled(target, at + lane, tables, (table * labels + label) * width + lane, mass)


@borrowing
def _count_pair(
    left: np.ndarray, at: int, right: np.ndarray, reached: np.ndarray, table: int, counts: np.ndarray
) -> None:
    """Add an edge's pair marginals, short of the factor from its table.

    `reached` is `right` through the table.
    """
    _, labels, width = counts.shape
    total = 0.0
    for label in range(labels):
        total += left[at + label] * reached[label]
    if total > 0:
        for label in range(labels):
            for lane in range(0, width, LANES):
                add_scaled(
                    counts, (table * labels + label) * width + lane, right, lane, left[at + label] / total
                )


@borrowing
def _forward_backward(
    local: np.ndarray,
    edges: np.ndarray,
    tables: np.ndarray,
    reverse: np.ndarray,
    beliefs: np.ndarray,
    counts: np.ndarray,
    behind: np.ndarray,
    onward: np.ndarray,
) -> None:
    """Marginals of one chain from its potentials in `local`.

    Adds pair marginals to `counts` unless it is empty. `behind` and `onward` are room for a row each.
    """
    _, labels, width = tables.shape
    for label in range(width):
        beliefs[label], behind[label], onward[label] = local[label], 1.0, 0.0
    for item in range(1, len(edges)):
        _pass_through(beliefs, (item - 1) * width, tables, np.int64(edges[item - 1]), beliefs, item * width)  # type: ignore[arg-type]
        for cell in range(item * width, item * width + labels):
            beliefs[np.uint64(cell)] *= local[np.uint64(cell)]
        _normalise(beliefs, item * width, labels)
    _normalise(beliefs, (len(edges) - 1) * width, labels)
    for item in range(len(edges) - 2, -1, -1):
        for label in range(labels):
            onward[label] = behind[label] * local[np.uint64((item + 1) * width + label)]
        _normalise(onward, _START, labels)
        _pass_through(onward, _START, reverse, np.int64(edges[item]), behind, _START)  # type: ignore[arg-type]
        if len(counts):
            _count_pair(beliefs, item * width, onward, behind, np.int64(edges[item]), counts)  # type: ignore[arg-type]
        for label in range(labels):
            beliefs[np.uint64(item * width + label)] *= behind[label]
        _normalise(beliefs, item * width, labels)


@borrowing
def _cavity(beliefs: np.ndarray, at: int, message: np.ndarray, cavity: np.ndarray) -> None:
    for label in range(len(cavity)):
        cavity[label] = beliefs[at + label] / message[label] if message[label] > 0 else 0.0


@kernel
def propagate(
    scores: np.ndarray,
    edges: np.ndarray,
    chain_bounds: np.ndarray,
    tables: np.ndarray,
    reverse: np.ndarray,
    ends: np.ndarray,
    end_tables: np.ndarray,
    partners: np.ndarray,
    chain_ends: np.ndarray,
    stale: np.ndarray,
    tolerance: float,
    counts: np.ndarray,
    messages: np.ndarray,
) -> np.ndarray:
    """Marginals of the `stale` chains. `messages`, all 1 at first, gets what reaches each end of each link.

    They lie end to end, with no rows for other chains. Every chain that a link touches must be stale.

    `ends` holds the items at which links end, in order; `chain_ends` bounds each chain's share of them.
    `end_tables[e]` is the link's table, or `~table` where e is its second item. Chains are solved in turn,
    forwards and backwards, until no message moves by more than `tolerance`.
    """
    width, labels, chains = scores.shape[1], tables.shape[1], len(stale)
    skipped, count = np.empty(chains, np.int64), 0  # the items before each chain that have no rows
    for chain in range(chains):
        skipped[chain] = chain_bounds[chain] - count
        count += (chain_bounds[chain + 1] - chain_bounds[chain]) * stale[chain]
    potentials, beliefs = np.empty(count * width), np.empty(count * width)
    cavity, message, behind, onward = np.empty(labels), np.empty(width), np.empty(width), np.empty(width)
    longest = 0
    for chain in range(chains):
        if stale[chain]:
            longest = max(longest, chain_bounds[chain + 1] - chain_bounds[chain])
            for item in range(chain_bounds[chain], chain_bounds[chain + 1]):
                top = -np.inf
                for label in range(labels):
                    top = max(top, scores[item, label])
                for label in range(width):
                    allowed = label < labels and scores[item, label] > -np.inf
                    potentials[(item - skipped[chain]) * width + label] = (
                        np.exp(max(scores[item, label] - top, LOWEST_SCORE)) if allowed else 0.0
                    )
    for label in range(width):
        message[label] = 0.0
    local, no_counts = np.empty(longest * width), counts[:0]
    for sweep in range(MOST_SWEEPS + (len(counts) > 0)):
        counting = sweep == MOST_SWEEPS
        for turn in range(chains):
            chain = chains - 1 - turn if sweep % 2 else turn
            linked = chain_ends[chain + 1] > chain_ends[chain]
            if not counting and (not stale[chain] or (len(counts) > 0 and not linked)):
                continue
            stale[chain] = False
            start, stop = chain_bounds[chain], chain_bounds[chain + 1]
            for cell in range((stop - start) * width):
                local[cell] = potentials[np.uint64((start - skipped[chain]) * width + cell)]
            for end in range(chain_ends[chain], chain_ends[chain + 1]):
                for label in range(labels):
                    local[(ends[end] - start) * width + label] *= messages[end, label]
            _forward_backward(
                local,
                edges[start:stop],
                tables,
                reverse,
                beliefs[(start - skipped[chain]) * width :],
                counts if counting else no_counts,
                behind,
                onward,
            )
            for end in range(chain_ends[chain], chain_ends[chain + 1]):
                table, partner = end_tables[end], partners[end]
                _cavity(beliefs, (ends[end] - skipped[chain]) * width, messages[end], cavity)
                if counting:
                    if table >= 0:
                        _cavity(beliefs, ends[partner] * width, messages[partner], message[:labels])
                        _pass_through(message, _START, reverse, table, local, _START)
                        _count_pair(cavity, _START, message, local, table, counts)
                    continue
                facing = tables if table >= 0 else reverse
                _pass_through(cavity, _START, facing, max(table, ~table), message, _START)
                _normalise(message, _START, labels)
                moved = False
                for label in range(labels):
                    moved |= (
                        abs(message[label] * labels - messages[partner, label])
                        > tolerance * messages[partner, label]
                    )
                if moved:
                    for label in range(labels):
                        messages[partner, label] = message[label] * labels
                    stale[_chain_of(chain_bounds, ends[partner])] = True
    return beliefs


@borrowing
def _chain_of(chain_bounds: np.ndarray, item: int) -> int:
    low, high = 0, len(chain_bounds) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if chain_bounds[middle] <= item else (low, middle)
    return low
