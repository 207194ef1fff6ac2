"""Declaring what is observed, once, beside the function that observes it.

A declaration reads as in a rule file: `"Case(token, case) // Lower, Title ..."`. The first argument is the
sort of item that it is about. A capitalised name is a predicate, which rules can mention. The rest are
workings, which only observers and definitions read.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np

from spacy_mln.engine.lifted.observations import Coded
from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.words import Words

Value = TypeVar("Value")


@dataclass(frozen=True)
class Observer(Generic[Value]):
    """Calling it gives the batch's column, which is made once, in the way of the batch's language."""

    name: str
    signature: str
    meaning: str
    function: Callable[..., Any] | None  # without one, a definition, a language or a stage gives the values
    of_words: bool = False  # the function is given new words, and not a batch

    @property
    def sorts(self) -> list[str]:
        return self.signature.partition("(")[2].partition(")")[0].replace("!", "").split(", ")

    def __call__(self, batch: Batch) -> Value:
        return batch[self.name]

    def ids(self, batch: Batch) -> np.ndarray:
        """A number for each item's value, and -1 for none."""
        return batch.column(self.name)

    def id(self, batch: Batch, value: str) -> int:
        return batch.symbols(self.name).id(value)

    def among(self, batch: Batch, values: str) -> np.ndarray:
        return batch.among(self.name, values)

    def set(self, batch: Batch, column: Value) -> None:
        batch[self.name] = column


Column = Observer[np.ndarray]
Classes = Observer[Coded]


class Observers:
    """A group of declarations, which is a section of docs/predicates.md."""

    def __init__(self, title: str = "", *, for_tagger: bool = False, version: int = 1) -> None:
        """`for_tagger` shows the predicates to `mln_ner` too. Models from before `version` skip the group."""
        self.title, self.for_tagger, self.version = title, for_tagger, version
        self.members: list[Observer[Any]] = []

    def _add(self, text: str, function: Callable[..., Any] | None, of_words: bool = False) -> Observer[Any]:
        signature, _, meaning = text.partition(" // ")
        meaning = meaning or " ".join(((function and function.__doc__) or "").split("\n\n")[0].split())
        self.members.append(Observer(signature.partition("(")[0], signature, meaning, function, of_words))
        return self.members[-1]

    def declare(self, declaration: str) -> Observer[Any]:
        """For what a definition, a language or a stage gives."""
        return self._add(declaration, None)

    def let(self, declaration: str, function: Callable[[Batch], Value]) -> Observer[Value]:
        return self._add(declaration, function)

    def add(self, declaration: str) -> Callable[[Callable[..., Value]], Observer[Value]]:
        """`let` as a decorator. The first paragraph of the docstring says what the predicate means."""
        return lambda function: self._add(declaration, function)

    def of_words(self, declaration: str, function: Callable[[Words], Any]) -> Column:
        """For what spelling alone decides. The function sees each word once."""
        return self._add(declaration, function, of_words=True)

    def of_shapes(self, declaration: str, function: Callable[[Words], Any]) -> Column:
        """`of_words`, for what is the same in "Paris" and "Milan", and in "2024" and "1999"."""
        return self.of_words(declaration, lambda new: new.by_shape(function))

    def refine(self, observer: Observer[Any]) -> Callable[[Callable[..., Value]], Callable[..., Value]]:
        """A decorator for a language's own way to observe what is declared already."""

        def register(function: Callable[..., Value]) -> Callable[..., Value]:
            self._add(observer.name, function)
            return function

        return register


def by_name(groups: Iterable[Observers]) -> dict[str, Observer[Any]]:
    """The last function given for each name, under its declaration."""
    found: dict[str, Observer[Any]] = {}
    for observer in (observer for group in groups for observer in group.members):
        if observer.signature == observer.name and observer.name in found:
            observer = replace(found[observer.name], function=observer.function, of_words=observer.of_words)
        found[observer.name] = observer
    return found


def declarations(groups: Iterable[Observers]) -> Iterator[tuple[str, list[Observer[Any]]]]:
    """Each group's title and predicates."""
    for group in groups:
        if found := [each for each in group.members if each.name[0].isupper() and "(" in each.signature]:
            yield group.title, found
