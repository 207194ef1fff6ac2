"""What a language gives the components: observers, rule files, settings and, where it ships them, weights."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span, Token

from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.declarations import Observers

Functions = Mapping[str, Callable[..., Any]]


@dataclass(frozen=True)
class Plugin:
    name: str
    folders: Sequence[Path]  # a file in an earlier folder hides one of the same name in a later folder
    groups: Sequence[Observers]  # an observer in a later group hides one of the same name in an earlier group
    find_heads: Callable[[Batch, np.ndarray, np.ndarray], np.ndarray]  # of spans, by first and last token
    gold_labels: Mapping[str, Callable[[Doc], list[str | None] | None]] = field(default_factory=dict)
    gold_head: Callable[[Span], int | None] = lambda span: None  # from an annotated tree, if any
    # A name as it must stand in a pronoun's place, and how many more tokens it replaces; None leaves it.
    inflect: Callable[[str, Span, str], tuple[str, int] | None] = lambda name, pronoun, usage: None
    # A name without article, title and possessive. The flag says that it is known to be a person's.
    bare_name: Callable[[Span, bool], Span] = lambda name, is_person: name
    bare_noun: Callable[[Span, Token], Span] = lambda phrase, head: phrase  # without what trails its head
    person_pronouns: frozenset[str] = frozenset()  # in lower case; a chain with one of these is a person
    type_aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)  # other names of entity types
    requires: Mapping[str, str] = field(default_factory=dict)  # token attributes, and what would set them
    least_certainty: float | None = None  # in place of the limit of that name in settings.toml
    encoder: str | None = None  # in the accurate tier: the one that a new network is trained over
    replaced: frozenset[str] = frozenset()  # what `extended` was given by name, which hides definitions too
    given: Sequence[Observers] = ()  # the groups that hold those
    min_probability: float = 0.0  # the default for resolved text, where probabilities are calibrated

    def extended(
        self,
        name: str,
        folder: Path | None = None,
        *,
        words: Functions | None = None,
        observers: Functions | None = None,
        groups: Sequence[Observers] = (),
        **fields: Any,
    ) -> "Plugin":
        """A plugin whose own files and observers hide those of this one that have the same names."""
        named = Observers()
        for key, function in (words or {}).items():
            named.of_words(key, function)
        for key, function in (observers or {}).items():
            named.let(key, function)
        folders = (folder, *self.folders) if folder else self.folders
        fields["replaced"] = self.replaced.union(words or (), observers or ())
        fields["given"] = (*self.given, named)
        return replace(self, name=name, folders=folders, groups=(*self.groups, *groups, named), **fields)
