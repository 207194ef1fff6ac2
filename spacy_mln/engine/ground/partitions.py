"""Sampling when hard symmetry and transitivity make a predicate a partition.

A move takes an item out of its cluster and draws a new cluster for it, so transitivity never breaks and is
never ground. Items that attract each other strongly would rarely leave one by one, so every step also bonds
some of them at random and moves each bonded set as one (partial decoupling; Higdon 1998). Clauses that tie
pairs to anything else accept or reject each move, by the Metropolis rule.
"""

import numpy as np
from numpy import ndarray as Array

from spacy_mln.engine.ground.chance import draw, normalise, uniform
from spacy_mln.engine.ground.graph import Graph, indicators, true_counts
from spacy_mln.engine.ground.mcsat import McSat
from spacy_mln.engine.ground.moves import gain, shift
from spacy_mln.engine.ground.rows import joined
from spacy_mln.engine.ground.samplers import Sampler
from spacy_mln.engine.ground.unions import connect, find_root, unite
from spacy_mln.engine.ground.walksat import require_satisfied
from spacy_mln.jit import kernel

_REPAIR_ROUNDS = 200


class PartitionSampler(Sampler):
    def __init__(self, graph: Graph, partitions: list[Array], random: np.random.Generator) -> None:
        self.partitions = partitions
        self._pair_values = joined([pairs[np.triu(pairs >= 0)] for pairs in partitions])
        super().__init__(graph, random)
        self._others = McSat(graph, random)
        self._others.variables = np.setdiff1d(self.variables, graph.variable_of[self._pair_values])

    def reweight(self, scores: Array, weights: Array) -> None:
        super().reweight(scores, weights)
        self._affinities = [
            np.where(pairs >= 0, scores[pairs] - scores[pairs - 1], -np.inf) for pairs in self.partitions
        ]

    def restart(self) -> None:
        state = self.random_state()
        state[self.graph.variable_of[self._pair_values]] = self._pair_values - 1
        self.resume(state)
        # One sweep under noisy scores sends each chain its own way.
        scores, weights = self.graph.scores, self.graph.weights
        self.reweight(scores * self.random.random() + self.random.normal(size=len(scores)), weights)
        hard = np.isinf(weights)
        for round_number in range(_REPAIR_ROUNDS):
            self.run(2)
            if true_counts(self.graph, self.state)[hard].all():
                break
            # Softened hard clauses let the search out of a dead end.
            self.reweight(0 * scores, np.where(hard, 1.0 + round_number % 10 * 2, 0.0))
        self.reweight(scores, weights)
        require_satisfied(self.graph, self.state)

    def resume(self, state: Array) -> None:
        self.state = state.copy()
        held = np.append(indicators(self.graph, state), 0)
        self._clusters = [connect(len(pairs), *np.nonzero(held[pairs])) for pairs in self.partitions]

    def run(self, steps: int) -> Array:
        totals = np.zeros(len(self.graph.scores))
        if not len(self._others.variables):
            self._move_items(steps, totals)
        else:
            self._others.reweight(self.graph.scores, self.graph.weights)
            self._others.state = self.state
            for done in range(0, steps, 4):
                self._move_items(min(4, steps - done), totals)
                totals += self._others.run(min(4, steps - done))
        totals[self._pair_values - 1] = steps - totals[self._pair_values]
        return totals

    def _move_items(self, steps: int, totals: Array) -> None:
        counts = true_counts(self.graph, self.state)
        weights = self.finite_weights
        for pairs, affinity, clusters in zip(self.partitions, self._affinities, self._clusters, strict=True):
            _run(
                self.graph, weights, pairs, affinity, clusters, self.state, counts, self.stream, totals, steps
            )


@kernel
def _bond(affinity: Array, clusters: Array, strength: float, stream: Array) -> tuple[Array, Array]:
    """Each item's leader, and the next item with the same leader or -1."""
    leaders, following = np.arange(len(clusters)), np.full(len(clusters), -1)
    if strength > 0:
        for item in range(len(clusters)):
            for other in range(item):
                if clusters[other] == clusters[item] and affinity[item, other] > 0:  # noqa: SIM102
                    if uniform(stream) > np.exp(-strength * affinity[item, other]):
                        unite(leaders, item, other)
    for item in range(len(clusters)):
        leader = leaders[item] = find_root(leaders, item)
        if leader != item:
            following[item], following[leader] = following[leader], item
    return leaders, following


@kernel
def _relink(
    graph: Graph,
    weights: Array,
    pairs: Array,
    clusters: Array,
    leaders: Array,
    leader: int,
    target: int,
    state: Array,
    counts: Array,
) -> float:
    """Move a bonded set to a cluster, and return the change in the weight of true clauses."""
    change, source = 0.0, clusters[leader]
    for item in range(len(clusters)):
        if leaders[item] != leader:
            continue
        for other in range(len(clusters)):
            if leaders[other] == leader or (clusters[other] != source and clusters[other] != target):
                continue
            together = pairs[item, other]  # all literals on a pair are on this value
            if clusters[other] == target:
                change += gain(graph, weights, counts, together)
                shift(graph, counts, together, 1)
            else:
                shift(graph, counts, together, -1)
                change -= gain(graph, weights, counts, together)
            state[graph.variable_of[together]] = together - (clusters[other] != target)
        clusters[item] = target
    return change


@kernel
def _run(
    graph: Graph,
    weights: Array,
    pairs: Array,
    affinity: Array,
    clusters: Array,
    state: Array,
    counts: Array,
    stream: Array,
    totals: Array,
    steps: int,
) -> None:
    size = len(clusters)
    odds, occupied = np.empty(size), np.empty(size, np.bool_)
    together = np.zeros((size, size))
    for sweep in range(2 * steps):
        strength = np.exp(-4 * uniform(stream)) if sweep % 2 == 0 else 0.0
        leaders, following = _bond(affinity, clusters, strength, stream)
        for leader in range(size):
            if leaders[leader] != leader:
                continue
            odds[:], occupied[:] = 0.0, False
            item = leader
            while item >= 0:
                for other in range(size):
                    if leaders[other] != leader:
                        pull = affinity[item, other]
                        odds[clusters[other]] += pull - strength * max(pull, 0.0)
                        occupied[clusters[other]] = True
                item = following[item]
            source = alone = clusters[leader]
            for cluster in range(size):
                if not occupied[cluster]:
                    odds[cluster] = -np.inf
                    alone = cluster if occupied[source] else source
            odds[alone] = 0.0
            normalise(odds, 0, size)
            target = draw(stream, odds, 0, size)
            if target != source:
                change = _relink(graph, weights, pairs, clusters, leaders, leader, target, state, counts)
                if change < 0 and uniform(stream) > np.exp(change):
                    _relink(graph, weights, pairs, clusters, leaders, leader, source, state, counts)
            if sweep % 2 and len(weights):  # the draw may have been refused, so only its outcome counts
                odds[:] = 0.0
                odds[clusters[leader]] = 1.0
            if sweep % 2:
                for other in range(size):
                    together[leader, other] += odds[clusters[other]]
    for item in range(size):
        for other in range(item):
            if pairs[item, other] >= 0:
                totals[pairs[item, other]] += (together[item, other] + together[other, item]) / 2
