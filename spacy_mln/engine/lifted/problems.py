"""The two shapes of query that the lifted paths solve, each laid over one batch of evidence.

A problem names the rows that each section must score. Given those scores it finds the best values, the
marginals, or the expected counts that learning needs.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from spacy_mln.engine.lifted.chain import LOWEST_SCORE, propagate, viterbi
from spacy_mln.engine.lifted.observations import Candidates, Observations
from spacy_mln.engine.lifted.planning import ITEM, PAIR, Section
from spacy_mln.jit import kernel

Scores = Sequence[np.ndarray]


class Rows(NamedTuple):
    section: str
    first: np.ndarray
    second: np.ndarray


def ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The ranges that begin at `starts`, end to end."""
    offsets = (starts - (np.add.accumulate(sizes, dtype=np.int64) - sizes)).repeat(sizes)
    offsets += np.arange(len(offsets))
    return offsets


def bounds_of(sizes: np.ndarray) -> np.ndarray:
    """0, and then where each part ends."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, dtype=np.int64, out=bounds[1:])
    return bounds


class _Exclusive(ABC):
    @abstractmethod
    def expectations(self, scores: Scores) -> list[np.ndarray]:
        """The expected count of each scored cell."""

    def clamped(self, scores: Scores, allowed: np.ndarray) -> list[np.ndarray]:
        """The expectations when each variable takes an allowed value."""
        return self.expectations([np.where(allowed, scores[0], np.float32(-np.inf)), *scores[1:]])


class Choice(_Exclusive):
    """Each item picks one of its candidates, independently of the others: a softmax."""

    def __init__(self, candidates: Candidates, items: np.ndarray | None = None) -> None:
        sizes = candidates.bounds[1:] - candidates.bounds[:-1]
        self.selection: np.ndarray | slice = slice(None)
        if items is None:
            items = np.arange(len(sizes), dtype=np.int32)
        else:
            sizes = sizes[items]
            self.selection = ranges(candidates.bounds[items], sizes)
        self.bounds = bounds_of(sizes)
        self.targets = candidates.targets[self.selection].astype(np.int32, copy=False)
        self.sources = items.astype(np.int32, copy=False).repeat(sizes)
        self._own_rows = (self.sources == self.targets).nonzero()[0]
        own = self.sources[self._own_rows]
        self.rows = [Rows(PAIR, self.sources, self.targets), Rows(ITEM, own, own)]

    def totals(self, scores: Scores) -> np.ndarray:
        totals = scores[0][:, 0].copy()
        totals[self._own_rows] += scores[1][:, 0]
        return totals

    def marginals(self, scores: Scores) -> np.ndarray:
        """One probability per candidate; all 0 for an item whose candidates are all ruled out."""
        return _softmax(self.totals(scores), self.bounds)

    def best(self, scores: Scores) -> np.ndarray:
        return _best_targets(self.totals(scores), self.bounds, self.targets)

    def expectations(self, scores: Scores) -> list[np.ndarray]:
        marginals = self.marginals(scores)[:, None]
        return [marginals, marginals[self._own_rows]]

    def mass(self, marginals: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        return np.add.reduceat(marginals[:, 0] * allowed[:, 0], self.bounds[:-1])


@kernel
def _softmax(scores: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    marginals = np.empty(len(scores), np.float32)
    for item in range(len(bounds) - 1):
        top, total = -np.inf, 0.0
        for row in range(bounds[item], bounds[item + 1]):
            top, marginals[row] = max(top, scores[row]), 0
        if top > -np.inf:
            for row in range(bounds[item], bounds[item + 1]):
                marginals[row] = np.exp(np.float32(scores[row] - top))
                total += marginals[row]
            for row in range(bounds[item], bounds[item + 1]):
                marginals[row] *= np.float32(1 / total)
    return marginals


@kernel
def _best_targets(scores: np.ndarray, bounds: np.ndarray, targets: np.ndarray) -> np.ndarray:
    best = np.empty(len(bounds) - 1, np.int32)
    for item in range(len(best)):
        top, best[item] = -np.inf, -1
        for row in range(bounds[item], bounds[item + 1]):
            if scores[row] > top:
                top, best[item] = scores[row], targets[row]
    return best


class Labelling(_Exclusive):
    """Items from `start` to `stop` take labels, in chains that other links may join."""

    def __init__(
        self,
        sections: Mapping[str, Section],
        chain: str,
        labels: int,
        evidence: Observations,
        start: int,
        stop: int,
    ) -> None:
        self.labels = labels
        self.selection = slice(start, stop)
        items = np.arange(start, stop, dtype=np.int32)
        self.rows = [Rows(ITEM, items, items)]
        self.edges = np.full(len(items), -1, np.int32)
        links = [np.zeros((3, 0), np.int64)]
        for link, section in sections.items():
            if link == ITEM:
                continue
            targets = evidence.column(link)[start:stop]
            first = items[(targets >= start) & (targets < stop)]
            second = targets[first - start]
            examples, kinds = _distinct_edges(section, evidence, first, second)
            tables = kinds + sum(len(rows.first) for rows in self.rows[1:])
            self.rows.append(Rows(link, first[examples], second[examples]))
            if link == chain:
                self.edges[first - start] = tables
            else:
                links.append(np.stack([first - start, second - start, tables]))
        self.links = np.concatenate(links, axis=1)
        self.chain_bounds = np.concatenate([[0], np.flatnonzero(self.edges < 0) + 1])

    def _tables(self, scores: Scores) -> np.ndarray:
        width = scores[0].shape[1]
        return np.concatenate([np.zeros((0, self.labels * width), np.float32), *scores[1:]]).reshape(
            -1, self.labels, width
        )

    def _propagate(
        self,
        scores: Scores,
        links: np.ndarray,
        tolerance: float,
        wanted: np.ndarray | bool,
        counting: bool = False,
    ) -> tuple[np.ndarray, ...]:
        """Solves the `wanted` chains, and all that the links touch."""
        logs = self._tables(scores)[:, :, : self.labels].astype(float)
        top = logs.max(axis=(1, 2), keepdims=True, initial=-1e30)
        tables = np.zeros((2, len(logs), self.labels, scores[0].shape[1]))
        tables[0, :, :, : self.labels] = np.exp(np.maximum(logs - top, LOWEST_SCORE)) * (logs > -np.inf)
        tables[1, :, :, : self.labels] = tables[0, :, :, : self.labels].transpose(0, 2, 1)
        order = np.argsort(links[:2].ravel(), kind="stable")
        ends = links[:2].ravel()[order]
        end_tables = np.concatenate([links[2], ~links[2]])[order]
        partners = np.roll(np.argsort(order), links.shape[1])[order]
        chain_ends = np.searchsorted(ends, self.chain_bounds)
        stale = (np.diff(chain_ends) > 0) | wanted
        counts = np.zeros_like(tables[0] if counting else tables[0, :0])
        messages = np.ones((len(ends), scores[0].shape[1]))
        beliefs = propagate(
            scores[0],
            self.edges,
            self.chain_bounds,
            tables[0],
            tables[1],
            ends,
            end_tables,
            partners,
            chain_ends,
            stale,
            tolerance,
            counts,
            messages,
        ).reshape(-1, scores[0].shape[1])
        return beliefs, counts * tables[0, : len(counts)], ends, messages

    def marginals(self, scores: Scores) -> np.ndarray:
        if len(self.rows) > 1:
            return self._propagate(scores, self.links, 1e-4, True)[0][:, : self.labels]
        odds = np.ascontiguousarray(scores[0][:, : self.labels].T)
        odds = np.exp(odds - odds.max(axis=0, initial=-1e30))
        return (odds / np.maximum(odds.sum(axis=0), 1e-30)).T

    def expectations(self, scores: Scores) -> list[np.ndarray]:
        if len(self.rows) == 1:
            return [np.pad(self.marginals(scores), ((0, 0), (0, scores[0].shape[1] - self.labels)))]
        beliefs, counts, _, _ = self._propagate(scores, self.links, 0.02, True, counting=True)
        return [beliefs, *self._by_section(counts, beliefs.shape[1])]

    def clamped(self, scores: Scores, allowed: np.ndarray) -> list[np.ndarray]:
        if np.count_nonzero(allowed) > len(allowed):
            return super().clamped(scores, allowed)
        labels, width = allowed.argmax(axis=1), allowed.shape[1]
        chained = np.flatnonzero(self.edges >= 0)
        first, second, table = np.concatenate(
            [[chained, chained + 1, self.edges[chained]], self.links], axis=1
        )
        cells = (table * self.labels + labels[first]) * width + labels[second]
        return [
            allowed,
            *self._by_section(np.bincount(cells, minlength=sum(part.size for part in scores[1:])), width),
        ]

    def _by_section(self, counts: np.ndarray, width: int) -> list[np.ndarray]:
        splits = np.cumsum([len(rows.first) for rows in self.rows[1:]], dtype=int)
        return np.split(counts.reshape(-1, self.labels * width), splits)[:-1]

    def mass(self, marginals: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        return (marginals * allowed).sum(axis=1)

    def best(self, scores: Scores) -> np.ndarray:
        """Each chain's best labels given the messages from its links; -1 where hard formulas leave none."""
        return self.decode(scores)[0]

    def decode(self, scores: Scores) -> tuple[np.ndarray, np.ndarray]:
        """The best labels, and the items' scores with the messages added."""
        tables, settled = self._tables(scores), scores[0]
        if not self.links.size:
            return viterbi(settled.copy(), tables, self.edges, self.labels), settled
        first, second, table = self.links
        while True:
            ends, messages = self._propagate([settled, *scores[1:]], self.links, 0.25, False)[2:]
            informed = settled.copy()
            with np.errstate(divide="ignore"):
                np.add.at(informed, ends, np.log(messages).astype(np.float32))
            best = viterbi(informed.copy(), tables, self.edges, self.labels)
            broken = np.flatnonzero(tables[table, best[first], best[second]] == -np.inf)
            if not len(broken) or best.min() < 0:
                return best, informed
            # Messages are approximate in loops, and ties break apart, so settle one end of a broken hard
            # link.
            pair = self.links[:2, broken[0]]
            free = pair[np.isfinite(settled[pair, : self.labels]).sum(axis=1) > 1]
            if not len(free):
                best[pair] = -1
                return best, informed
            settled = settled.copy()
            settled[free[0], np.arange(settled.shape[1]) != best[free[0]]] = -np.inf

    def probabilities(self, informed: Scores, items: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Of these items' labels, given scores that hold the messages already."""
        wanted = np.zeros(len(self.chain_bounds) - 1, bool)
        wanted[chains := np.searchsorted(self.chain_bounds, items, side="right") - 1] = True
        skipped = np.add.accumulate((self.chain_bounds[1:] - self.chain_bounds[:-1]) * ~wanted)
        return self._propagate(informed, self.links[:, :0], 0.0, wanted)[0][items - skipped[chains], labels]


def _distinct_edges(
    section: Section, evidence: Observations, first: np.ndarray, second: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Edges with the same evidence share a table. Returns one edge of each kind, and each edge's kind."""
    if section.scaled:
        return np.arange(len(first)), np.arange(len(first))
    keyed = {template.join.variables[name] for template in section.templates for name in template.keys}
    tested = {test for template in section.templates for test in template.join.tests} - keyed
    if not (keyed or tested) or not len(first):
        return np.arange(min(1, len(first))), np.zeros(len(first), np.int64)
    registers = section.program.run(evidence, first, second)
    kinds = np.zeros(len(first), np.int64)
    for values in (*registers[sorted(keyed)], *(registers[sorted(tested)] >> 31)):
        _, examples, kinds = np.unique(kinds * 2**32 + values + 1, return_index=True, return_inverse=True)
    return examples, kinds
