"""Merges the clauses over each set of variables into one table of log-weights."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array

from spacy_mln.engine.ground.graph import Graph, build_graph, sizes_of
from spacy_mln.engine.ground.rows import grouped, joined, owners_of, spans, starts_of, sums, unique_rows
from spacy_mln.jit import kernel

WIDE_CLAUSE = 1024  # entries, for a clause over more than three variables
MAX_ENTRIES = 40_000_000  # in all tables


class Factors(NamedTuple):
    scope_start: Array
    scope: Array  # ascending; the first variable changes fastest in the table
    table_start: Array
    of_clause: Array
    link_start: Array  # by variable: its factors
    links: Array


def clause_scopes(graph: Graph) -> tuple[Array, Array]:
    """The distinct variables of each clause, as segment starts and members."""
    variables = graph.variable_of[graph.literal_value]
    fresh = np.diff(variables, prepend=-1) != 0
    fresh[graph.clause_start[:-1]] = True
    return starts_of(fresh)[graph.clause_start], variables[fresh]


def wide_clauses(graph: Graph) -> Array:
    """Marks the clauses that would need too large a table."""
    starts, variables = clause_scopes(graph)
    bits = sums(owners_of(starts), np.log2(sizes_of(graph))[variables], len(graph.weights))
    return (bits > np.log2(WIDE_CLAUSE) + 1e-9) & (np.diff(starts) > 3)


def factors_of(graph: Graph) -> Factors:
    """The graph must have no wide clause."""
    starts, variables = clause_scopes(graph)
    arities = np.diff(starts)
    of_clause = np.empty(len(arities), np.int64)
    scopes: list[Array] = []
    for arity in np.flatnonzero(np.bincount(arities)):
        clauses = np.flatnonzero(arities == arity)
        rows = variables[starts[clauses, None] + np.arange(arity)]
        firsts, numbers = unique_rows(rows)
        of_clause[clauses] = numbers + sum(map(len, scopes))
        scopes.append(rows[firsts])
    scope_start = starts_of(joined([np.full(*rows.shape) for rows in scopes]))
    scope = joined([rows.ravel() for rows in scopes])
    sizes = sizes_of(graph)
    table_start = starts_of(joined([sizes[rows].prod(axis=1) for rows in scopes]))
    link_start, order = grouped(scope, len(sizes))
    return Factors(scope_start, scope, table_start, of_clause, link_start, owners_of(scope_start)[order])


def tables_of(graph: Graph, factors: Factors) -> Array:
    """Each entry is minus the weight of the clauses that are false there."""
    tables = np.zeros(factors.table_start[-1])
    _falsify(graph, factors, tables, np.zeros(len(graph.weights), np.int64), np.empty(0, np.int64))
    return tables


def false_entries(graph: Graph, factors: Factors) -> tuple[Array, Array]:
    """The entries at which each clause is false, as segment starts and members."""
    unused, lengths = np.zeros(factors.table_start[-1]), np.zeros(len(graph.weights), np.int64)
    _falsify(graph, factors, unused, lengths, np.empty(0, np.int64))
    listed = np.empty(lengths.sum(), np.int64)
    _falsify(graph, factors, unused, lengths, listed)
    return starts_of(lengths), listed


@kernel
def _falsify(graph: Graph, factors: Factors, tables: Array, lengths: Array, listed: Array) -> None:
    """Subtract each clause's weight where it is false. Count those entries, and list them if asked."""
    largest, cursor = 1, 0
    for factor in range(len(factors.table_start) - 1):
        largest = max(largest, factors.table_start[factor + 1] - factors.table_start[factor])
    entries = np.empty(largest, np.int64)
    for clause in range(len(lengths)):
        factor = factors.of_clause[clause]
        entries[0], count, stride = factors.table_start[factor], 1, 1
        at, end = graph.clause_start[clause], graph.clause_start[clause + 1]
        while at < end:
            variable = graph.variable_of[graph.literal_value[at]]
            first, last = graph.value_start[variable], graph.value_start[variable + 1]
            own, low, high = at, first, last
            while at < end and graph.literal_value[at] < last:
                if graph.literal_sign[at] < 0:
                    low, high = max(low, graph.literal_value[at]), min(high, graph.literal_value[at] + 1)
                at += 1
            copies, previous = 0, first
            for value in range(low, high):
                false = True
                for literal in range(own, at):
                    false &= graph.literal_value[literal] != value or graph.literal_sign[literal] < 0
                if false:
                    source = max(copies - 1, 0) * count
                    for entry in range(count):
                        entries[copies * count + entry] = (
                            entries[source + entry] + (value - previous) * stride
                        )
                    copies, previous = copies + 1, value
            count *= copies
            stride *= last - first
        lengths[clause] = count
        for entry in range(count):
            tables[entries[entry]] -= graph.weights[clause]
            if cursor < len(listed):
                listed[cursor] = entries[entry]
                cursor += 1


def narrowed(graph: Graph) -> Graph:
    """The same distribution with no wide clause. Added variables hold running disjunctions."""
    wide = wide_clauses(graph)
    if not wide.any():
        return graph
    clauses: list[tuple[list[tuple[int, int]], float, int]] = []
    next_value = len(graph.scores) + 1
    for clause in np.flatnonzero(wide):
        span = slice(*graph.clause_start[clause : clause + 2])
        by_variable: dict[int, list[tuple[int, int]]] = {}
        for literal in zip(
            graph.literal_value[span].tolist(), graph.literal_sign[span].tolist(), strict=True
        ):
            by_variable.setdefault(graph.variable_of[literal[0]], []).append(literal)
        so_far: list[tuple[int, int]] = []
        for literals in by_variable.values():
            parts = literals + so_far
            clauses.append(([*parts, (next_value, -1)], np.inf, -1))
            # Each clause names all three variables, so that they share one table and form no cycle.
            for value, sign in literals:
                for before in [[(so_far[0][0], 1)], [(so_far[0][0], -1)]] if so_far else [[]]:
                    clauses.append(([(value, -sign), *before, (next_value, 1)], np.inf, -1))
            for either in (1, -1) if so_far else ():
                clauses.append(([(literals[0][0], either), (so_far[0][0], -1), (next_value, 1)], np.inf, -1))
            so_far = [(next_value, 1)]
            next_value += 2
        clauses.append((so_far, graph.weights[clause], graph.origins[clause]))
    added = np.array([literal for literals, _, _ in clauses for literal in literals])
    lengths = np.diff(graph.clause_start)[~wide]
    kept = spans(graph.clause_start[:-1][~wide], lengths)
    extra = next_value - 1 - len(graph.scores)
    return build_graph(
        np.append(sizes_of(graph), np.full(extra // 2, 2)),
        np.append(graph.scores, np.zeros(extra)),
        np.append(lengths, [len(literals) for literals, _, _ in clauses]),
        np.append(graph.literal_value[kept], added[:, 0]),
        np.append(graph.literal_sign[kept], added[:, 1]),
        np.append(graph.weights[~wide], [weight for _, weight, _ in clauses]),
        np.append(graph.origins[~wide], [origin for _, _, origin in clauses]),
    )
