"""`papers_coref`: runs one of the papers' coreference systems."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_mln.components.extensions import register_extensions
from spacy_mln.coref.gold import Annotation
from spacy_mln.corpora.chains import DEFAULT_PREFIX, chain_keys, character_chains
from spacy_mln.errors import MlnError
from spacy_mln.evidence.batch import Batch
from spacy_mln.files import read_text
from spacy_mln.models.alignment import gold_chains
from spacy_mln.papers.component import BatchTrained, State
from spacy_mln.papers.observers import read_thesaurus
from spacy_mln.papers.reader import Reader, reader_for
from spacy_mln.scoring import score_chains

Place = tuple[int, int]


class GoldDoc(NamedTuple):
    batch: Batch
    entities: np.ndarray  # a number for each mention; one that is in no chain has its own
    links: int  # in the annotated chains, whether or not their mentions were found


class System(Protocol):
    def learn(self, reader: Reader, gold_docs: Sequence[GoldDoc]) -> State: ...

    def resolver(self, reader: Reader, state: State) -> Callable[[Batch], np.ndarray]:
        """A function that gives each mention a cluster label."""


class Resolver(BatchTrained):
    def __init__(
        self, nlp: Language, name: str, system: System, mentions: str | None, thesaurus: str | None
    ) -> None:
        super().__init__(nlp, name)
        self.system, self.mentions, self._thesaurus_file = system, mentions, thesaurus
        self._thesaurus: dict[str, set[int]] = {}
        register_extensions()

    @property
    def reader(self) -> Reader:
        return reader_for(self.language)

    def read(self, doc: Doc) -> Batch | None:
        if (batch := self.reader.mentions(doc, self.mentions)) is not None:
            batch["thesaurus"] = self._thesaurus
        return batch

    def gold_docs(self, examples: Iterable[Example]) -> list[GoldDoc]:
        gold_docs = []
        for example in examples:
            annotation = Annotation(example, self.reader.plugin, DEFAULT_PREFIX)
            if annotation.linked and (batch := self.read(example.predicted)):
                entities = annotation.entities(batch, batch["mentions"])
                entities = np.where(entities < 0, len(annotation.chains) + batch.mentions.numbers, entities)
                gold_docs.append(GoldDoc(batch, entities, len(annotation.linked) - len(annotation.chains)))
        if not any(len(set(gold_doc.entities)) < len(gold_doc.entities) for gold_doc in gold_docs):
            raise MlnError(f"{self.name}: the examples have no chain of two mentions to learn from")
        return gold_docs

    def open_thesaurus(self) -> str:
        if self._thesaurus_file and not Path(self._thesaurus_file).is_file():
            raise MlnError(f"thesaurus: there is no file {self._thesaurus_file}")
        text = read_text(Path(self._thesaurus_file)) if self._thesaurus_file else ""
        self._thesaurus = read_thesaurus(text)
        return text

    def learn(self, examples: Sequence[Example]) -> State:
        return {"thesaurus": self.open_thesaurus()} | self.system.learn(self.reader, self.gold_docs(examples))

    def load(self, state: State) -> Self:
        self._thesaurus = read_thesaurus(state.get("thesaurus", ""))
        self.resolve = self.system.resolver(self.reader, state)
        return super().load(state)

    def predict(self, docs: Sequence[Doc]) -> list[list[list[Place]]]:
        self.trained()
        return [chains_in(batch, self.resolve(batch)) if batch else [] for batch in map(self.read, docs)]

    def set_annotations(self, docs: Sequence[Doc], predictions: Sequence[list[list[Place]]]) -> None:
        for doc, chains in zip(docs, predictions, strict=True):
            for key in chain_keys(doc):
                del doc.spans[key]
            for number, chain in enumerate(chains, 1):
                doc.spans[f"{DEFAULT_PREFIX}_{number}"] = [Span(doc, *place) for place in chain]

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, float]:
        sides = [(gold_chains(each, DEFAULT_PREFIX), character_chains(each.predicted)) for each in examples]
        scores = score_chains([key for key, _ in sides], [response for _, response in sides])
        return {f"coref_{metric}_f": scores[metric].f1 for metric in ("muc", "conll")}


def places_in(batch: Batch) -> list[Place]:
    starts, ends = (
        batch.tokens.positions[batch.mentions.first],
        batch.tokens.positions[batch.mentions.last] + 1,
    )
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


def chains_in(batch: Batch, labels: np.ndarray) -> list[list[Place]]:
    """The clusters of two or more mentions, in text order."""
    chains: dict[int, list[Place]] = {}
    for label, place in zip(labels.tolist(), places_in(batch), strict=True):
        chains.setdefault(label, []).append(place)
    return [chain for chain in chains.values() if len(chain) > 1]
