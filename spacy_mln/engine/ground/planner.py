"""Chooses a method for each component of a graph, from its structure."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array

from spacy_mln.engine.ground.elimination import BlockSampler
from spacy_mln.engine.ground.enumeration import MAX_STATES
from spacy_mln.engine.ground.factors import MAX_ENTRIES, factors_of, narrowed, wide_clauses
from spacy_mln.engine.ground.graph import (
    Graph,
    Part,
    clause_variables,
    components,
    sizes_of,
    subset,
    subset_clauses,
)
from spacy_mln.engine.ground.mcsat import McSat
from spacy_mln.engine.ground.ordering import Structure, members_of
from spacy_mln.engine.ground.partitions import PartitionSampler
from spacy_mln.engine.ground.rows import joined, sums
from spacy_mln.engine.ground.samplers import Sampler, Tempering
from spacy_mln.errors import MlnError

TINY = 256  # states of a component that is enumerated
MAX_ELIMINATION = 30_000_000  # table entries, for one component
_SPARSE = 6  # factors for each variable, up to which blocks are worth their cost
_DENSE = 30
_LARGE = 1000  # atoms
_STRONG = 2.0  # a weight beyond which single-variable moves may stall
_EFFORT = {False: 2000, True: 30}  # passes over the factors that elimination may cost; learning repeats it
_MAX_WIDE_LITERALS = 100_000

NAMES = {
    "independent": "closed form (exact)",
    "enumeration": "enumeration (exact)",
    "elimination": "variable elimination (exact)",
    "partitions": "partition moves",
    "blocked-gibbs": "blocked Gibbs",
    "gibbs": "Gibbs",
    "mcsat": "MC-SAT",
    "tempering": "tempering",
    "bp": "belief propagation",
    "maxwalksat": "MaxWalkSAT",
}


class Step(NamedTuple):
    method: str
    part: Part
    components: int

    def __str__(self) -> str:
        graph = self.part.graph
        items = sum(map(len, self.part.partitions))
        return (
            f"{NAMES[self.method]}: components {self.components:,}, variables {len(self.part.variables):,}, "
            f"clauses {len(graph.weights):,} ({np.isinf(graph.weights).sum():,} hard)"
            + (f", items to cluster {items:,}" if items else "")
        )


def plan(
    graph: Graph, partitions: list[Array], method: str, wanted: Array | None = None, learning: bool = False
) -> list[Step]:
    """`wanted` lists the values asked for; a component with none of them and no hard clause is skipped."""
    planner = _Planner(graph, partitions, learning)
    if wanted is not None:
        planner.left = planner.holding(graph.variable_of[wanted]) | planner.hard
    planner.take(
        "partitions",
        planner.holding(graph.variable_of[joined([pairs.max(None)[None] for pairs in partitions])]),
    )
    planner.take("elimination" if learning else "independent", ~planner.holding(clause_variables(graph)))
    if method == "auto":
        planner.choose()
    else:
        planner.force(method)
    return planner.steps()


def sampler_for(step: Step, random: np.random.Generator) -> Sampler:
    graph = step.part.graph
    if step.method == "partitions":
        return PartitionSampler(graph, step.part.partitions, random)
    if step.method in ("blocked-gibbs", "elimination"):
        return BlockSampler(graph, random, exact=step.method == "elimination")
    return {"gibbs": Sampler, "tempering": Tempering}.get(step.method, McSat)(graph, random)


def tangled_variables(graph: Graph) -> list[int]:
    """One variable of each set that the hard clauses alone make too wide for a block."""
    hard = subset_clauses(graph, np.isinf(graph.weights))
    structure = Structure(hard, factors_of(hard))
    return [group[0] for group in members_of(components(hard)) if not structure.is_block(group)]


class _Planner:
    """Its masks and counts are by component."""

    def __init__(self, graph: Graph, partitions: list[Array], learning: bool) -> None:
        self.graph = graph
        self.partitions = partitions
        self.learning = learning
        self.labels = components(graph, partitions)
        self.count = self.labels.max(initial=-1) + 1
        self.left = np.ones(self.count, bool)
        self.chosen: dict[str, Array] = {}
        self.clause_labels = self.labels[clause_variables(graph)]
        self.hard = self.having(np.isinf(graph.weights))
        self.bits = sums(self.labels, np.log2(sizes_of(graph)), self.count) - 1e-9

    def holding(self, variables: Array) -> Array:
        return np.bincount(self.labels[variables], minlength=self.count) > 0

    def having(self, clauses: Array) -> Array:
        return np.bincount(self.clause_labels[clauses], minlength=self.count) > 0

    def take(self, method: str, mask: Array) -> None:
        self.chosen[method] = self.chosen.get(method, False) | (mask & self.left)
        self.left = self.left & ~mask

    def steps(self) -> list[Step]:
        return [
            Step(method, subset(self.graph, mask[self.labels], self.partitions), int(mask.sum()))
            for method, mask in self.chosen.items()
            if mask.any()
        ]

    def choose(self) -> None:
        if not self.learning:
            self.take("enumeration", self.bits <= np.log2(TINY))
        if not self.left.any():
            return
        density, entries, wide = self._measure()
        fits = self._fitting(entries, wide)
        self.take("elimination", self._narrow(fits & (density < _DENSE), entries, _EFFORT[self.learning]))
        if not self.learning:
            self.take("enumeration", self.bits <= 16)
        tabled = fits & (wide == 0)
        strong = self.having(np.abs(self.graph.weights) > _STRONG)
        # A large network of weakly coupled atoms mixes well without blocks, at a fifth of the cost.
        plain = ~strong & ~self.holding(np.flatnonzero(sizes_of(self.graph) > 2)) & (self.bits > _LARGE)
        self.take("blocked-gibbs", tabled & ~self.hard & ~plain & (density <= _SPARSE))
        self.take("blocked-gibbs", self._hard_clauses_are_narrow(tabled & self.hard & (density < _DENSE)))
        self.take("mcsat", self.hard | (strong & (density < _DENSE)))
        self.take("gibbs", self.left)

    def force(self, method: str) -> None:
        if method == "enumeration" and (self.bits[self.left] > np.log2(MAX_STATES)).any():
            raise MlnError(
                f"a component has about 2^{self.bits[self.left].max():.0f} states, and the limit of "
                f"enumeration is 2^{np.log2(MAX_STATES):.0f}; choose another method"
            )
        if method in ("elimination", "bp", "blocked-gibbs", "gibbs") and self.left.any():
            density, entries, wide = self._measure()
            fits = self._fitting(entries, wide)
            if method == "elimination":
                fits = self._narrow(fits & (density < 200), entries, np.inf)
            if method in ("elimination", "bp") and (self.left & ~fits).any():
                limit = MAX_ENTRIES if method == "bp" else MAX_ELIMINATION
                raise MlnError(f"{NAMES[method]} needs over {limit:,} table entries; choose another method")
            if method in ("blocked-gibbs", "gibbs"):
                # Single-variable moves may never cross a hard clause, so Gibbs takes blocks there too.
                self.take("blocked-gibbs", fits & (wide == 0) & (self.hard | (method == "blocked-gibbs")))
                method = "gibbs"
        self.take(method, self.left)

    def _measure(self) -> tuple[Array, Array, Array]:
        """Factors for each variable, table entries, and literals of wide clauses."""
        graph = self.graph
        wide = wide_clauses(graph)
        literals = sums(self.clause_labels, wide * np.diff(graph.clause_start), self.count)
        factors = factors_of(subset_clauses(graph, ~wide) if wide.any() else graph)
        labels = self.labels[factors.scope[factors.scope_start[:-1]]]
        density = np.bincount(labels, minlength=self.count) / np.bincount(self.labels)
        density[self.bits <= 20] = 0  # no table can be larger than the component
        return density, sums(labels, np.diff(factors.table_start), self.count) + 8 * literals, literals

    def _fitting(self, entries: Array, wide: Array) -> Array:
        """The smallest components whose tables fit in memory together."""
        order = np.argsort(entries)
        usable = self.left & (wide <= (0 if self.learning else _MAX_WIDE_LITERALS))
        usable[order] &= np.cumsum((entries * usable)[order]) <= MAX_ENTRIES
        return usable

    def _narrow(self, candidates: Array, entries: Array, effort: float) -> Array:
        """Those whose elimination costs at most `effort` passes over their factors."""
        narrow = np.zeros(self.count, bool)
        if candidates.any():
            part = subset(self.graph, candidates[self.labels])
            graph = narrowed(part.graph)
            structure = Structure(graph, factors_of(graph))
            for variables in members_of(components(graph)):
                component = self.labels[part.variables[variables[0]]]
                budget = min(MAX_ELIMINATION, effort * (entries[component] + 100))
                narrow[component] = structure.order(variables, budget) is not None
        return narrow

    def _hard_clauses_are_narrow(self, candidates: Array) -> Array:
        narrow = candidates & self.left
        if narrow.any():
            part = subset(self.graph, narrow[self.labels])
            narrow[self.labels[part.variables[tangled_variables(part.graph)]]] = False
        return narrow
