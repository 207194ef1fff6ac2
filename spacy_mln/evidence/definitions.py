"""Evidence that a model's settings define from other evidence. docs/architecture.md has the notation."""

import operator
from collections.abc import Callable, Mapping
from functools import partial, reduce
from typing import Any

import numpy as np

from spacy_mln.engine.lifted.observations import Coded
from spacy_mln.errors import MlnError
from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import at, choose, first_true
from spacy_mln.evidence.declarations import Observer
from spacy_mln.logic.spelling import unknown_name

ITEM_SORTS = frozenset({"token", "head", "mention", "quotation"})
_FLAGS = np.dtype(bool)
Test = Callable[[Batch], np.ndarray]


def compile_definition(
    name: str, definition: Any, known: Mapping[str, Observer[Any]]
) -> Callable[[Batch], Any]:
    """A flag has one condition. Anything else has cases, and takes the first whose condition holds."""
    try:
        sort, *value = _known(name, known).sorts
        if not value:
            return _condition(definition, sort, known)
        if not isinstance(definition, dict) or not definition:
            raise MlnError("expected a table with a condition for each value")
        tests = {case: _condition(condition, sort, known) for case, condition in definition.items()}
        if value[0] not in ITEM_SORTS:
            return partial(_classes, tests)
        return partial(_links, {_known(link, known).name: test for link, test in tests.items()})
    except MlnError as error:
        raise MlnError(f"In the definition of {name}: {error}") from None


def _known(name: str, known: Mapping[str, Observer[Any]]) -> Observer[Any]:
    if name not in known:
        raise MlnError(unknown_name("observer", name, list(known)))
    return known[name]


def _classes(tests: Mapping[str, Test], batch: Batch) -> Coded:
    codes, names = first_true({case: test(batch) for case, test in tests.items()})
    return Coded(codes, tuple(name or None for name in names))


def _links(tests: Mapping[str, Test], batch: Batch) -> np.ndarray:
    return choose([test(batch) for test in tests.values()], [batch[link] for link in tests], -1)


def _has_value(name: str, batch: Batch) -> np.ndarray:
    found = batch[name]
    return found if getattr(found, "dtype", None) is _FLAGS else batch.column(name) >= 0


def _condition(condition: Any, sort: str, known: Mapping[str, Observer[Any]]) -> Test:
    if isinstance(condition, bool):
        return lambda batch: np.full(batch.size(sort), condition)
    if isinstance(condition, str):
        return _test("Word", condition, sort, known)
    if isinstance(condition, list) and condition:
        tests = [_condition(each, sort, known) for each in condition]
    elif isinstance(condition, dict) and condition:
        tests = [_test(*each, sort, known) for each in condition.items()]
    else:
        raise MlnError(f"{condition!r} is no condition")
    join = operator.or_ if isinstance(condition, list) else operator.and_
    return tests[0] if len(tests) == 1 else lambda batch: reduce(join, [test(batch) for test in tests])


def _test(name: str, wanted: Any, sort: str, known: Mapping[str, Observer[Any]]) -> Test:
    if name in ("any", "not"):
        inner = _condition(wanted, sort, known)
        return inner if name == "any" else lambda batch: ~inner(batch)
    own, *value = _known(name, known).sorts
    if own not in (sort, "") or len(value) > 1:
        raise MlnError(f"{name} is not about one {sort}")
    if isinstance(wanted, bool):
        return partial(_has_value, name) if wanted else lambda batch: ~_has_value(name, batch)
    if value and value[0] in ITEM_SORTS:
        linked = _condition(wanted, value[0], known)
        return lambda batch: at(linked(batch), batch[name])
    if not isinstance(wanted, str) or not wanted.split():
        raise MlnError(f"{name} takes true, false, or values with spaces between them")
    return lambda batch: batch.among(name, wanted)
