"""Functions and built-in predicates, evaluated on whole columns of constants."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy import ndarray as Array

from spacy_mln.engine.ground.rows import unique_rows
from spacy_mln.engine.ground.world import NOT_A_NUMBER, World
from spacy_mln.logic.spelling import quote, unspell
from spacy_mln.logic.syntax import Atom, Call, Constant, Term, Variable

_COMPARISONS = {
    "lessThan": np.less,
    "greaterThan": np.greater,
    "lessThanEq": np.less_equal,
    "greaterThanEq": np.greater_equal,
}
# Division rounds towards zero, as in C.
_ARITHMETIC: dict[str, Callable[..., Array]] = {
    "succ": lambda number: number + 1,
    "plus": np.add,
    "minus": np.subtract,
    "times": np.multiply,
    "dividedBy": lambda left, right: (left - np.fmod(left, right)) // right,
    "mod": np.fmod,
}


class NotANumber(Exception):
    """Arithmetic met the constant that is this error's argument."""


def evaluate(term: Term, columns: Mapping[str, Array], count: int, world: World) -> Array:
    """The term's constant in each row, or -1 where a function has no value."""
    if isinstance(term, Variable):
        return columns[term.name]
    if isinstance(term, Constant):
        return np.repeat(world.constants.ids([term.name]), count)
    arguments = [evaluate(argument, columns, count, world) for argument in term.arguments]
    if term.function in world.functions:
        table, results = world.functions[term.function]
        return results[table.index(range(len(arguments))).lookup(arguments, count)]
    defined = np.logical_and.reduce([argument >= 0 for argument in arguments])
    result = np.full(count, -1, np.int32)
    if term.function == "concat":
        pairs, numbers = _distinct_pairs([argument[defined] for argument in arguments], world)
        result[defined] = world.constants.ids(_concatenate(*pair) for pair in pairs)[numbers]
        return result
    operands = np.array([_numbers(argument[defined], world) for argument in arguments])
    usable = np.ones(operands.shape[1], bool)
    if term.function in ("dividedBy", "mod"):
        usable = operands[1] != 0
    elif term.function == "times":
        usable = np.abs(operands.astype(np.float64).prod(axis=0)) < 1e18
    values, numbers = np.unique(_ARITHMETIC[term.function](*operands[:, usable]), return_inverse=True)
    result[np.flatnonzero(defined)[usable]] = world.constants.ids(map(str, values.tolist()))[numbers]
    return result


def built_in_truth(
    atom: Atom, columns: Mapping[str, Array], count: int, world: World, types: Mapping[str, str]
) -> Array:
    """1 or 0 in each row, and -1 where a function has no value in its type."""
    left, right = (evaluate(argument, columns, count, world) for argument in atom.arguments)
    defined = (left >= 0) & (right >= 0)
    if atom.predicate == "=":
        for one, other, values in zip(atom.arguments, atom.arguments[::-1], (right, left), strict=True):
            computed = isinstance(other, Call) and other.function not in world.functions
            if computed and isinstance(one, Variable) and one.name in types:
                defined &= world.constants.positions(types[one.name], values) >= 0
        return np.where(defined, left == right, -1)
    truth = np.full(count, -1, np.int8)
    left, right = left[defined], right[defined]
    if atom.predicate == "substr":
        pairs, numbers = _distinct_pairs([left, right], world)
        truth[defined] = np.array([unspell(part) in unspell(whole) for part, whole in pairs], bool)[numbers]
    else:
        truth[defined] = _COMPARISONS[atom.predicate](_numbers(left, world), _numbers(right, world))
    return truth


def _numbers(ids: Array, world: World) -> Array:
    numbers = world.constants.numbers(ids)
    if len(wrong := ids[numbers == NOT_A_NUMBER]):
        raise NotANumber(world.constants.names[wrong[0]])
    return numbers


def _distinct_pairs(columns: Sequence[Array], world: World) -> tuple[list[tuple[str, str]], Array]:
    matrix = np.stack(columns, axis=1)
    firsts, numbers = unique_rows(matrix)
    names = world.constants.names
    return [(names[left], names[right]) for left, right in matrix[firsts].tolist()], numbers


def _concatenate(left: str, right: str) -> str:
    text = unspell(left) + unspell(right)
    return quote(text) if '"' in (left[0], right[0]) else text
