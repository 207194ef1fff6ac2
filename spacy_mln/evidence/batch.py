"""Several Docs as tables of tokens, mentions and candidates, with all that has been observed of them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE, ORTH, SENT_START, SPACY
from spacy.tokens import Doc, Span

from spacy_mln.engine.lifted.observations import Candidates, Observations, Symbols, Vocabulary
from spacy_mln.errors import MlnError
from spacy_mln.evidence.columns import flagged
from spacy_mln.evidence.settings import Settings
from spacy_mln.evidence.tables import Mentions, Tokens
from spacy_mln.evidence.words import WordTable
from spacy_mln.logic.spelling import unknown_name
from spacy_mln.logic.syntax import Predicate
from spacy_mln.markup.spans import DECODED, HIDDEN, hidden_tokens, shown_text

_ATTRIBUTES = [ORTH, SENT_START, SPACY, ENT_IOB, ENT_TYPE]
_TOKEN_OF = {"head": "HeadToken", "mention": "Head", "quotation": "Opening"}


@dataclass(frozen=True)
class Sources:
    """What a model gives each of its batches to observe with."""

    observers: Mapping[str, Callable[..., Any]]
    words: WordTable
    settings: Settings
    find_heads: Callable[["Batch", np.ndarray, np.ndarray], np.ndarray]  # of spans, by first and last token
    predicates: Mapping[str, Predicate]
    vocabulary: Vocabulary
    possible: Callable[["Batch", frozenset[str]], Iterable[str]] | None = None  # as the method of `Batch`


def _as_read(doc: Doc) -> np.ndarray:
    """The tokens' attributes, with "é" for "&eacute;"."""
    array = doc.to_array(_ATTRIBUTES)
    for span in doc.spans.get(DECODED, ()):
        array[span.start, _ATTRIBUTES.index(ORTH)] = span.label
    return array


class Batch(Observations):
    """Our code reads a column through its observer. `batch[name]` is the same column, for plugins."""

    def __init__(self, docs: Sequence[Doc], sources: Sources) -> None:
        super().__init__(sources.predicates, sources.vocabulary)
        self.docs, self.table, self.settings, self._sources = docs, sources.words, sources.settings, sources
        self._unfinished: set[str] = set()
        arrays = list(map(_as_read, docs))
        self.offsets = np.cumsum([0, *map(len, arrays)])
        orths, *marks, types = (arrays[0] if len(arrays) == 1 else np.concatenate(arrays)).T
        self.attributes = dict(zip(_ATTRIBUTES[1:], [*np.array(marks, np.int8), types.copy()], strict=True))
        if len({id(doc.vocab) for doc in docs}) == 1:
            self.all_words = self.table.rows(orths, docs[0].vocab.strings)
        else:
            self.all_words = np.concatenate(
                [self.table.rows(a[:, 0], d.vocab.strings) for a, d in zip(arrays, docs, strict=True)]
            )
        self.hidden = np.zeros(len(self.all_words), bool)  # markup, which observers do not see
        for offset, doc in zip(self.offsets.tolist(), docs, strict=False):
            if HIDDEN in doc.spans:
                self.hidden[offset : offset + len(doc)] = hidden_tokens(doc)
        if "margin" in sources.observers:
            self.hidden |= self["margin"]
        self._lay_out_tokens()
        self.recased = np.zeros(len(self.all_words), bool)  # where the text's own case says nothing
        if "recased" in sources.observers and (words := self["recased"]) is not None:
            changed = self.kept[words >= 0]
            self.all_words[changed], self.recased[changed] = words[words >= 0], True
            super().__init__(sources.predicates, sources.vocabulary)  # forget what the old words showed
            self._lay_out_tokens()

    def _lay_out_tokens(self) -> None:
        self.kept = kept = np.flatnonzero(~(self.word_column("blank")[self.all_words] | self.hidden))
        bounds = np.searchsorted(kept, self.offsets)
        documents = np.repeat(np.arange(len(self.docs)), np.diff(bounds))
        numbers = np.arange(len(kept), dtype=np.int32)
        self.tokens = Tokens(numbers, documents, kept - self.offsets[documents], self.all_words[kept], bounds)
        self.found_phrases: dict[str, tuple[np.ndarray, np.ndarray]] = {}

    @cached_property
    def spellings(self) -> list[str]:
        """Each token as the observers read it, which may differ from the Doc in letter case."""
        return list(map(self.table.texts.__getitem__, self.tokens.words.tolist()))

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions.of(self["mentions"], self.tokens)

    @property
    def candidates(self) -> Candidates:
        return self["Candidate"]

    def symbols(self, name: str) -> Symbols:
        # Workings, which are not predicates, hold words.
        return self.vocabulary[self.predicates[name].types[-1] if name in self.predicates else "word"]

    def possible(self, phrase_columns: frozenset[str]) -> Iterable[str]:
        return self._sources.possible(self, phrase_columns) if self._sources.possible else phrase_columns

    def word_column(self, name: str) -> np.ndarray:
        return self.table.column(name, self.symbols)

    def observe(self, name: str) -> Any:
        observers, (predicate, is_phrase, phrase) = self._sources.observers, name.partition(":")
        if predicate in observers:
            if name in self._unfinished:
                through = ", ".join(sorted(self._unfinished))
                raise MlnError(f"{name} depends on itself, through some of {through}")
            self._unfinished.add(name)
            try:
                return observers[predicate](self, phrase) if is_phrase else observers[name](self)
            finally:
                self._unfinished.remove(name)
        if name in self.table.observers:
            return self.table.column(name, self.symbols).take(self.tokens.words)
        if name in self.predicates:
            raise MlnError(
                f"{name} is declared, but nothing observes it: give it a source in the `evidence` setting"
            )
        raise MlnError(unknown_name("observer", name, [*observers, *self.table.observers]))

    def size(self, item_type: str) -> int:
        return len(self.tokens if item_type == "token" else self[_TOKEN_OF[item_type]])

    def describe(self, item_type: str, item: int) -> str:
        token = item if item_type == "token" else self[_TOKEN_OF[item_type]][item]
        span = self.mention_span(item) if item_type == "mention" else self.span(token, token)
        return f"{span.text!r} (token {span.start})"

    def span(self, first: int, last: int) -> Span:
        positions = self.tokens.positions
        return self.docs[self.tokens.documents[first]][positions[first] : positions[last] + 1]

    def text(self, first: int, last: int) -> str:
        """As it reads, without markup."""
        span = self.span(first, last)
        return shown_text(span) if HIDDEN in span.doc.spans else span.text

    def mention_span(self, mention: int) -> Span:
        return self.span(self.mentions.first[mention], self.mentions.last[mention])

    def find_heads(self, first: np.ndarray, last: np.ndarray) -> np.ndarray:
        return self._sources.find_heads(self, first, last)

    def locate(self, spans_of: Callable[[Doc], Sequence[Span]]) -> tuple[np.ndarray, np.ndarray, list[Span]]:
        """The first and last token of each Doc's spans, and the spans, but for those with no token here."""
        starts = zip(self.offsets.tolist(), self.docs, strict=False)
        found = [(offset, span) for offset, doc in starts for span in spans_of(doc)]
        if not found:
            return self.tokens.numbers[:0], self.tokens.numbers[:0], []
        edges = np.array([(offset + span.start, offset + span.end) for offset, span in found], int)
        first, stop = np.searchsorted(self.kept, edges.reshape(-1, 2).T).astype(np.int32)
        filled = np.flatnonzero(stop > first)
        return first[filled], stop[filled] - 1, [found[each][1] for each in filled.tolist()]

    def attribute(self, name: str) -> np.ndarray:
        """A token attribute that another component set, as spaCy's hashes."""
        return np.concatenate([doc.to_array(name) for doc in self.docs])[self.kept]

    def among(self, name: str, values: str) -> np.ndarray:
        """Whether each item's value is one of `values`, which spaces separate."""
        column, symbols = self.column(name), self.symbols(name)
        if values.isalnum():
            return column == symbols.id(values)
        if len(column) < 500:  # numpy starts sooner than a kernel
            return symbols.wanted(values).take(column.view(np.uint32), mode="clip")
        return flagged(column, symbols.wanted(values))
