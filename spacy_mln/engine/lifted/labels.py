"""The label side of a clause: which labels, or pairs of labels, each of its weights rewards."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from spacy_mln.engine.lifted.joins import UnsupportedFormula
from spacy_mln.engine.lifted.lanes import padded
from spacy_mln.logic.clauses import variables_of
from spacy_mln.logic.spelling import spell, unspell
from spacy_mln.logic.syntax import Atom, Clause, Constant, Formula, Literal, Predicate, Term, Variable

MOST_ASSIGNMENTS = 50_000_000


@dataclass(frozen=True)
class LabelSet:
    """The values of a `!` variable, with the evidence that speaks of them."""

    names: tuple[str, ...]
    facts: Mapping[str, Sequence[tuple[str, ...]]] = field(default_factory=dict)
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict)  # shorthand for "one of these labels"

    def domains(self, label_type: str, predicates: Mapping[str, Predicate]) -> dict[str, list[str]]:
        domains = {label_type: list(self.names)}
        for name, facts in self.facts.items():
            for position, type_name in enumerate(predicates[name].types):
                values = [*domains.get(type_name, []), *(fact[position] for fact in facts)]
                domains[type_name] = list(dict.fromkeys(values))
        return domains

    def spell_out(self, formula: Formula, clause: Clause, query: str) -> list[Clause]:
        """Replace each group by its labels. They exclude each other, so copies keep the full weight."""
        copies: list[tuple[Literal, ...]] = [()]
        for literal in clause.literals:
            options = [literal]
            if literal.atom.predicate == query and isinstance(literal.atom.arguments[1], Constant):
                item, label = literal.atom.arguments[0], unspell(literal.atom.arguments[1].name)
                if label not in self.names and label not in self.groups:
                    known = [*self.groups, *self.names]
                    nearest = difflib.get_close_matches(label.upper(), known, 1, 0)
                    raise UnsupportedFormula(
                        formula, f"there is no label {label}; the nearest is {nearest[0]}"
                    )
                members = [label] if label in self.names else self.groups[label]
                options = [
                    Literal(Atom(query, (item, Constant(spell(name)))), literal.positive) for name in members
                ]
            if literal.positive:
                copies = [(*copy, *options) for copy in copies]
            else:
                copies = [(*copy, option) for copy in copies for option in options]
        return [Clause(copy, clause.share) for copy in copies]


class Design(NamedTuple):
    """A sparse matrix: weight k adds `amounts[i]` to `cells[i]`, for i from `bounds[k]` to
    `bounds[k + 1]`.
    """

    bounds: np.ndarray
    cells: np.ndarray
    amounts: np.ndarray

    @classmethod
    def of(cls, size: int, weights: np.ndarray, cells: np.ndarray, amount: float) -> "Design":
        order = np.argsort(weights, kind="stable")
        bounds = np.searchsorted(weights[order], np.arange(size + 1))
        return cls(
            bounds.astype(np.int32), cells[order].astype(np.int32), np.full(len(cells), amount, np.float32)
        )

    @property
    def size(self) -> int:
        return len(self.bounds) - 1


def design_of(
    formula: Formula,
    share: float,
    sites: Sequence[Sequence[Literal]],
    conditions: Sequence[Literal],
    keys: Sequence[str],
    pinned: Mapping[str, str],
    labels: LabelSet,
    domains: Mapping[str, Sequence[str]],
) -> Design:
    """`sites` holds the query literals of each item, and `keys` the + variables that number the weights."""
    used = [name for literal in conditions for name in variables_of(literal.atom)]
    used += [name for site in sites for literal in site for name in variables_of(literal.atom)[1:]]
    axes = list(dict.fromkeys([*keys, *used]))
    values = {name: domains[formula.variable_types[name]] for name in axes}
    shape = [len(values[name]) for name in axes]
    if np.prod(shape, dtype=float) > MOST_ASSIGNMENTS:
        raise UnsupportedFormula(formula, f"its labels combine in more than {MOST_ASSIGNMENTS:,} ways")
    grid = dict(zip(axes, np.indices(shape, sparse=True), strict=True))

    def named(term: Term) -> np.ndarray:
        if isinstance(term, Variable):
            return np.array(values[term.name], dtype=str)[grid[term.name]]
        assert isinstance(term, Constant)
        return np.array(unspell(term.name))

    undecided = np.ones([1, *shape], bool)
    for name, constant in pinned.items():
        undecided &= named(Variable(name)) == constant
    for literal in conditions:
        arguments = [named(term) for term in literal.atom.arguments]
        if literal.atom.predicate == "=":
            holds = arguments[0] == arguments[1]
        else:
            facts = set(labels.facts[literal.atom.predicate])
            holds = np.vectorize(lambda *fact, facts=facts: fact in facts, otypes=[bool])(*arguments)
        undecided &= holds != literal.positive
    first, *found = np.nonzero(undecided)
    chosen = dict(zip(axes, found, strict=True))
    weights = first
    for name in keys:
        weights = weights * len(values[name]) + chosen[name]

    def violations(site: Sequence[Literal]) -> np.ndarray:
        broken = np.ones((len(first), len(labels.names)), bool)
        for literal in site:
            term = literal.atom.arguments[1]
            assert isinstance(term, Variable | Constant)
            label = (
                chosen[term.name]
                if isinstance(term, Variable)
                else first + labels.names.index(unspell(term.name))
            )
            broken &= (label[:, None] == np.arange(len(labels.names))) != literal.positive
        return broken

    size = int(np.prod([len(values[name]) for name in keys]))
    broken = violations(sites[0])
    if len(sites) == 1 and not formula.hard and any(literal.positive for literal in sites[0]):
        # Rewarding the labels that satisfy the clause differs from penalising the rest by a constant.
        assignment, cells = np.nonzero(~broken)
        return Design.of(size, weights[assignment], cells, share)
    assignment, cells = np.nonzero(broken)
    if len(sites) == 2:
        entry, second = np.nonzero(violations(sites[1])[assignment])
        assignment, cells = assignment[entry], cells[entry] * padded(len(labels.names)) + second
    return Design.of(size, weights[assignment], cells, -1.0 if formula.hard else -share)
