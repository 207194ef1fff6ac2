"""Exact inference by visiting every state of each component."""

import numpy as np
from numpy import ndarray as Array

from spacy_mln.engine.ground.graph import Graph, Unsatisfiable, clause_variables, components, true_counts
from spacy_mln.engine.ground.rows import grouped, owners_of
from spacy_mln.jit import kernel

MAX_STATES = 2**24  # of one component


def enumerate_states(graph: Graph) -> tuple[Array, Array]:
    """Each value's probability, and the most probable state."""
    labels = components(graph)
    starts, members = grouped(labels, 0)
    state = graph.value_start[:-1].copy()
    counts = true_counts(graph, state)
    broken = labels[clause_variables(graph)[(counts == 0) & np.isinf(graph.weights)]]
    totals, best = np.zeros(len(graph.scores)), state.copy()
    _enumerate(
        graph, starts, members, np.bincount(broken, minlength=len(starts)), state, counts, totals, best
    )
    mass = np.add.reduceat(totals, graph.value_start[:-1])
    if not mass.all():
        raise Unsatisfiable(graph, int(np.argmin(mass)), proven=True)
    return totals / mass[owners_of(graph.value_start)], best


@kernel
def _enumerate(
    graph: Graph,
    starts: Array,
    members: Array,
    broken_at_first: Array,
    state: Array,
    counts: Array,
    totals: Array,
    best: Array,
) -> None:
    for component in range(len(starts) - 1):
        variables = members[starts[component] : starts[component + 1]]
        highest = -np.inf
        for second_pass in range(2):  # the first finds the highest score, so that no weight overflows
            score, broken = 0.0, broken_at_first[component]
            digit = 0
            while digit < len(variables):
                if broken == 0 and second_pass:
                    weight = np.exp(score - highest)
                    for variable in variables:
                        totals[state[variable]] += weight
                elif broken == 0 and score > highest:
                    highest = score
                    for variable in variables:
                        best[variable] = state[variable]
                for digit in range(len(variables) + 1):  # count up, as an odometer does
                    if digit == len(variables):
                        break
                    variable = variables[digit]
                    old = state[variable]
                    new = (
                        old + 1 if old + 1 < graph.value_start[variable + 1] else graph.value_start[variable]
                    )
                    state[variable] = new
                    for value, direction in ((old, -1), (new, 1)):
                        score += direction * graph.scores[value]
                        for at in range(graph.occurrence_start[value], graph.occurrence_start[value + 1]):
                            clause = graph.occurrence_clause[at]
                            was_false = int(counts[clause] == 0)
                            counts[clause] += direction * graph.occurrence_sign[at]
                            change = was_false - int(counts[clause] == 0)
                            if graph.weights[clause] == np.inf:
                                broken -= change
                            else:
                                score += change * graph.weights[clause]
                    if new > old:
                        break
