"""Chooses orders of elimination, and blocks of variables that are cheap to eliminate together."""

import heapq
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array

from spacy_mln.engine.ground.factors import Factors
from spacy_mln.engine.ground.graph import Graph, components, sizes_of, subset_clauses
from spacy_mln.engine.ground.rows import grouped, starts_of, sums

BLOCK_TABLE = 4096  # the largest table for a block that hard clauses hold together
_FREE_MERGE = 64  # a block with no more states than this may have cycles
_MAX_SEPARATOR = 26

Order = list[tuple[int, Iterable[int]]]  # each variable, with those that its message mentions


class Schedule(NamedTuple):
    """Blocks of buckets. A bucket eliminates one variable and sends a message to its parent."""

    block_start: Array
    variables: Array  # by bucket
    bucket_of: Array  # by variable
    separator_start: Array
    separator: Array
    child_start: Array
    children: Array
    table_start: Array  # by bucket, as if all tables were stored at once
    message_start: Array


def members_of(labels: Array) -> list[list[int]]:
    starts, members = grouped(labels, 0)
    return _segments(starts, members)


def _segments(starts: Array, members: Array) -> list[list[int]]:
    flat, bounds = members.tolist(), starts.tolist()
    return [flat[start:end] for start, end in zip(bounds, bounds[1:], strict=False)]


class Structure:
    """Which variables share a factor."""

    def __init__(self, graph: Graph, factors: Factors) -> None:
        self.graph = graph
        self.factors = factors
        self.sizes: list[int] = sizes_of(graph).tolist()
        self.scopes = _segments(factors.scope_start, factors.scope)
        self.links = _segments(factors.link_start, factors.links)

    def order(
        self, variables: Sequence[int], budget: float = math.inf, largest: float = math.inf
    ) -> Order | None:
        """Cheapest variable first. None if all tables pass `budget` entries, or one passes `largest`."""
        if len(variables) == 1:
            return [(variables[0], ())]
        inside, sizes, scopes = set(variables), self.sizes, self.scopes
        neighbours = {
            variable: {other for factor in self.links[variable] for other in scopes[factor]} & inside
            for variable in variables
        }

        def cost(variable: int) -> float:
            near = neighbours[variable]  # holds the variable too
            return math.prod([sizes[other] for other in near]) if len(near) <= _MAX_SEPARATOR else math.inf

        costs = {variable: cost(variable) for variable in variables}
        queue = [(entries, variable) for variable, entries in costs.items()]
        heapq.heapify(queue)
        order: Order = []
        while costs:
            entries, variable = heapq.heappop(queue)
            if costs.get(variable) != entries:
                continue
            budget -= entries
            if entries == math.inf or budget < 0 or entries > largest:
                return None
            del costs[variable]
            separator = neighbours.pop(variable)
            separator.discard(variable)
            order.append((variable, separator))
            for other in separator:
                neighbours[other] |= separator
                neighbours[other].discard(variable)
                if (updated := cost(other)) != costs[other]:
                    costs[other] = updated
                    heapq.heappush(queue, (updated, other))
        return order

    def schedule(self, orders: Sequence[Order]) -> Schedule:
        buckets = [bucket for order in orders for bucket in order]
        variables = np.array([variable for variable, _ in buckets], np.int64)
        bucket_of = np.argsort(variables)
        separators = [list(separator) for _, separator in buckets]
        separator_start = starts_of(np.array([len(each) for each in separators]))
        separator = np.array([other for each in separators for other in each], np.int64)
        senders = np.flatnonzero(np.diff(separator_start))
        sizes = sizes_of(self.graph)
        parents, messages = np.empty(0, np.int64), np.ones(len(buckets), np.int64)
        if len(senders):
            parents = np.minimum.reduceat(bucket_of[separator], separator_start[senders])
            messages[senders] = np.multiply.reduceat(sizes[separator], separator_start[senders])
        child_start, order = grouped(parents, len(buckets))
        return Schedule(
            starts_of(np.array([len(each) for each in orders])),
            variables,
            bucket_of,
            separator_start,
            separator,
            child_start,
            senders[order],
            starts_of(messages * sizes[variables]),
            starts_of(messages),
        )

    def whole(self, blocks: Iterable[Sequence[int]]) -> Schedule:
        """The schedule for blocks that are known to be narrow."""
        return self.schedule([self.order(block) or [] for block in blocks])

    def is_block(self, variables: Sequence[int]) -> bool:
        largest = max(BLOCK_TABLE, max(self.sizes[variable] for variable in variables) ** 2)
        return self.order(variables, largest=largest) is not None

    def hard_groups(self) -> tuple[list[list[int]], bool]:
        """Sets of variables that hard clauses join, and whether all were narrow enough to be kept whole."""
        groups, whole = [], True
        for group in members_of(components(subset_clauses(self.graph, np.isinf(self.graph.weights)))):
            if self.is_block(group):
                groups.append(group)
            else:
                groups += [[variable] for variable in group]
                whole = False
        return groups, whole

    def cover(self, groups: Sequence[Sequence[int]], random: np.random.Generator) -> Schedule:
        """Join groups into blocks along the strongest factors first, as long as no cycle forms."""
        weights = np.minimum(np.abs(self.graph.weights), 1e6)
        strengths = sums(self.factors.of_clause, weights, len(self.scopes))
        members = {number: list(group) for number, group in enumerate(groups)}
        block_of = {variable: number for number, group in members.items() for variable in group}
        touching = {
            number: {f for each in group for f in self.links[each]} for number, group in members.items()
        }
        bits = {
            number: sum(math.log2(self.sizes[each]) for each in group) for number, group in members.items()
        }
        for factor in np.argsort(-strengths * random.uniform(0.3, 1, len(strengths))).tolist():
            blocks = sorted(
                {block_of[each] for each in self.scopes[factor]}, key=lambda each: -len(members[each])
            )
            if len(blocks) == 1:
                continue
            shared = (touching[one] & touching[other] for one in blocks for other in blocks if one < other)
            if sum(bits[each] for each in blocks) > math.log2(_FREE_MERGE) and any(
                len(each) > 1 for each in shared
            ):
                continue
            for block in blocks[1:]:
                block_of.update(dict.fromkeys(members[block], blocks[0]))
                members[blocks[0]] += members.pop(block)
                touching[blocks[0]] |= touching.pop(block)
                bits[blocks[0]] += bits.pop(block)
        return self.whole(members.values())
