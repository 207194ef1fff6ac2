"""Alchemy's clause form: weights belong to clauses, not to formulas."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence

from spacy_mln.errors import MlnError
from spacy_mln.logic.spelling import shorten
from spacy_mln.logic.syntax import (
    Atom,
    Call,
    Clause,
    Connective,
    Constant,
    Expression,
    Formula,
    Literal,
    Not,
    Quantified,
    Star,
    Term,
    Variable,
)

MAX_LITERALS = 100_000  # in all the clauses of one formula

_Clauses = list[tuple[Literal, ...]]


def clauses_of(formula: Formula, constants: Mapping[str, Sequence[str]]) -> list[Clause]:
    """The clauses of a formula, each with its share of the weight.

    `*` is expanded, `+` variables stay variables, and `constants` (by type) serve only to expand EXIST.
    Tautologies and repeats are kept, since they count when the weight is divided.
    """
    converter = _Converter(formula, constants)
    converter.check_size(2 ** sum(isinstance(part, Star) for part in parts_of(formula.expression)))
    result: list[Clause] = []
    size = 0
    for expression in star_copies(formula.expression):
        clauses = converter.convert(expression, True, {})
        size += sum(map(len, clauses))
        converter.check_size(size)
        signs = [1.0] * len(clauses)
        units = [clause[0] for clause in clauses if len(clause) == 1]
        if len(units) > 1 and not formula.hard:
            fused = tuple(Literal(unit.atom, not unit.positive) for unit in units)
            clauses = [fused, *(clause for clause in clauses if len(clause) != 1)]
            signs = [-1.0] + [1.0] * (len(clauses) - 1)
        for clause, sign in zip(clauses, signs, strict=True):
            result.append(Clause(tuple(dict.fromkeys(clause)), sign / len(clauses)))
    return result


def variables_of(part: Atom | Term) -> list[str]:
    """The variables of an atom or a term, once each, in order."""
    if isinstance(part, Variable):
        return [part.name]
    if isinstance(part, Constant):
        return []
    return list(dict.fromkeys(name for argument in part.arguments for name in variables_of(argument)))


def substitute(atom: Atom, values: Mapping[str, Term]) -> Atom:
    """Replace variables (or constants) by name."""

    def replace(term: Term) -> Term:
        if isinstance(term, Call):
            return Call(term.function, tuple(map(replace, term.arguments)))
        return values.get(term.name, term)

    return Atom(atom.predicate, tuple(map(replace, atom.arguments))) if values else atom


def parts_of(expression: Expression) -> Iterator[Expression]:
    """An expression and all those inside it."""
    pending = [expression]
    while pending:
        yield (part := pending.pop())
        match part:
            case Not(inner) | Star(inner) | Quantified(_, _, inner):
                pending.append(inner)
            case Connective(_, left, right):
                pending += [right, left]


def star_copies(expression: Expression) -> list[Expression]:
    """The expression with each `*` read as the atom and as its negation."""
    match expression:
        case Star(atom):
            return [atom, Not(atom)]
        case Not(operand):
            return [Not(copy) for copy in star_copies(operand)]
        case Quantified(quantifier, variables, body):
            return [Quantified(quantifier, variables, copy) for copy in star_copies(body)]
        case Connective(operator, left, right):
            sides = itertools.product(star_copies(left), star_copies(right))
            return [Connective(operator, *pair) for pair in sides]
    return [expression]


class _Converter:
    def __init__(self, formula: Formula, constants: Mapping[str, Sequence[str]]) -> None:
        self.formula = formula
        self.constants = constants
        self.atoms_visited = 0

    def check_size(self, literals: int) -> None:
        if literals > MAX_LITERALS:
            raise MlnError(
                f"{self.formula.location}: the clause form has more than the limit of {MAX_LITERALS:,} "
                f"literals: {shorten(self.formula.text)}"
            )

    def convert(self, expression: Expression, positive: bool, values: dict[str, Term]) -> _Clauses:
        match expression:
            case Atom():
                self.atoms_visited += 1
                self.check_size(self.atoms_visited)
                return [(Literal(substitute(expression, values), positive),)]
            case Not(operand):
                return self.convert(operand, not positive, values)
            case Connective("<=>", left, right):
                both = Connective("^", Connective("=>", left, right), Connective("=>", right, left))
                return self.convert(both, positive, values)
            case Connective(operator, left, right):
                first = self.convert(left, positive != (operator == "=>"), values)
                second = self.convert(right, positive, values)
                return first + second if (operator == "^") == positive else self._either([first, second])
            case Quantified(quantifier, variables, body):
                if (quantifier == "FORALL") == positive:
                    return self.convert(body, positive, values)
                domains = [self.constants.get(self.formula.variable_types[name], ()) for name in variables]
                self.check_size(math.prod(map(len, domains)))
                bindings = (
                    values | dict(zip(variables, map(Constant, choice), strict=True))
                    for choice in itertools.product(*domains)
                )
                return self._either([self.convert(body, positive, binding) for binding in bindings])
        raise AssertionError("* is expanded before conversion")

    def _either(self, options: list[_Clauses]) -> _Clauses:
        count = math.prod(map(len, options))
        self.check_size(count)
        self.check_size(sum(sum(map(len, option)) * (count // len(option)) for option in options))
        return [tuple(itertools.chain(*choice)) for choice in itertools.product(*options)]
