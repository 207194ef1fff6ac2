"""`papers_tagger`: one label for each token, as in the thesis. A run of equal labels is one entity."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from spacy.language import Language
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_mln.errors import MlnError
from spacy_mln.models.alignment import Alignment
from spacy_mln.papers.chen.methods import Method
from spacy_mln.papers.component import BatchTrained, State
from spacy_mln.papers.reader import reader_for, rule_texts

NONE = "O"


class Tagger(BatchTrained):
    def __init__(self, nlp: Language, name: str, rules: Sequence[str], method: Method) -> None:
        super().__init__(nlp, name)
        self.rules, self.method = rules, method

    def learn(self, examples: Sequence[Example]) -> State:
        names = [
            name or NONE
            for example in examples
            for name in Alignment(example).labels(
                [each.ent_type_ for each in example.reference if not each.is_space]
            )
        ]
        labels = [NONE, *sorted(set(names) - {NONE})]
        if len(labels) == 1:
            raise MlnError(f"{self.name}: the examples have no entities to learn from")
        reader, truth = reader_for(self.language), np.array(list(map(labels.index, names)))
        batch = reader.batch([example.predicted for example in examples])
        return {"labels": labels} | self.method.learn(reader, rule_texts(self.rules), labels, batch, truth)

    def load(self, state: State) -> Self:
        self.label = self.method.labeller(reader_for(self.language), state["labels"], state)
        return super().load(state)

    def predict(self, docs: Sequence[Doc]) -> list[list[Span]]:
        return list(map(self._entities, docs))

    def set_annotations(self, docs: Sequence[Doc], predictions: Sequence[list[Span]]) -> None:
        for doc, entities in zip(docs, predictions, strict=True):
            doc.set_ents(entities)

    def _entities(self, doc: Doc) -> list[Span]:
        names, batch = self.trained()["labels"], reader_for(self.language).batch([doc])
        if not len(batch.tokens):
            return []
        labels = self.label(batch)
        starts = np.flatnonzero(batch["SentenceStart"] | (np.diff(labels, prepend=-1) != 0))
        runs = zip(
            batch.tokens.positions[starts],
            batch.tokens.positions[np.append(starts[1:], 0) - 1],
            labels[starts],
            strict=True,
        )
        return [Span(doc, first, last + 1, names[label]) for first, last, label in runs if label]

    def score(self, examples: Iterable[Example], **_: Any) -> Mapping[str, Any]:
        return get_ner_prf(examples)
