"""Recognises hard clauses that make a predicate symmetric and transitive, however they are written.

A clause of at most three variables holds of a relation exactly when it holds of every three constants.
So two sets of such clauses mean the same if they allow the same of the 512 relations on three constants.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy import ndarray as Array

from spacy_mln.engine.ground.groups import ClauseGroup
from spacy_mln.engine.ground.world import World
from spacy_mln.logic.clauses import variables_of
from spacy_mln.logic.syntax import Atom, Literal, Variable

_RELATIONS = (np.arange(512)[:, None] >> np.arange(9) & 1).astype(bool).reshape(512, 3, 3)


@dataclass(frozen=True)
class Equivalence:
    """A predicate whose atoms on two different constants say that they share a cluster."""

    predicate: str
    size: int
    formulas: list[int]
    partial: bool  # P(x, x) must hold only if x has a partner


def split_equivalences(
    groups: Sequence[ClauseGroup], world: World
) -> tuple[list[Equivalence], list[ClauseGroup]]:
    """The equivalences among hard clauses, and the clauses that still need grounding."""
    equivalences = []
    remaining = list(groups)
    for name, relation in world.relations.items():
        types = relation.predicate.types
        if relation.listed or relation.predicate.exclusive or len(types) != 2 or types[0] != types[1]:
            continue
        size = world.shape(relation.predicate)[0]
        allowed = {
            id(group): _allowed(group.literals) for group in groups if _is_about(group, name, types[0])
        }
        for diagonal in _diagonal_clauses(name) if size >= 3 and allowed else []:
            target = _clustered() & _allowed(diagonal) if diagonal else _clustered()
            implied = [group for group in groups if id(group) in allowed and allowed[id(group)][target].all()]
            if implied and (np.logical_and.reduce([allowed[id(group)] for group in implied]) == target).all():
                formulas = list(dict.fromkeys(group.family.numbers[0] for group in implied))
                equivalences.append(Equivalence(name, size, formulas, len(diagonal) == 2))
                remaining = [group for group in remaining if not any(group is each for each in implied)]
                remaining += [_with_literals(implied[0], diagonal, types[0])] if diagonal else []
                break
    return equivalences, remaining


def _diagonal_clauses(name: str) -> list[tuple[Literal, ...]]:
    """What the clauses may say of P(x, x): it holds; it holds if x has a partner; or nothing."""
    x, y = Variable("x"), Variable("y")
    itself = Literal(Atom(name, (x, x)), True)
    return [(itself,), (Literal(Atom(name, (x, y)), False), itself), ()]


def _with_literals(group: ClauseGroup, literals: tuple[Literal, ...], type_name: str) -> ClauseGroup:
    template = replace(
        group.family.template, variable_types={"x": type_name, "y": type_name}, per_constant=()
    )
    return replace(group, family=replace(group.family, template=template), literals=literals)


def _is_about(group: ClauseGroup, name: str, type_name: str) -> bool:
    atoms = [literal.atom for literal in group.literals]
    terms = {term for atom in atoms for term in atom.arguments}
    types = group.family.template.variable_types
    return (
        len(terms) <= 3
        and not group.family.slots
        and {atom.predicate for atom in atoms} - {"="} == {name}
        and all(isinstance(term, Variable) and types[term.name] == type_name for term in terms)
    )


def _allowed(literals: Sequence[Literal]) -> Array:
    names = sorted({name for literal in literals for name in variables_of(literal.atom)})
    allowed = np.ones(len(_RELATIONS), bool)
    for choice in itertools.product(range(3), repeat=len(names)):
        satisfied = np.zeros(len(_RELATIONS), bool)
        for literal in literals:
            left, right = (choice[names.index(variables_of(term)[0])] for term in literal.atom.arguments)
            truth = left == right if literal.atom.predicate == "=" else _RELATIONS[:, left, right]
            satisfied |= truth == literal.positive
        allowed &= satisfied
    return allowed


def _clustered() -> Array:
    symmetric = (_RELATIONS.transpose(0, 2, 1) == _RELATIONS).all(axis=(1, 2))
    return symmetric & (_RELATIONS[:, [0, 0, 1], [1, 2, 2]].sum(axis=1) != 2)
