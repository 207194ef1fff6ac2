"""`papers_expletive` and `papers_binding`: classify places in a parsed Doc."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.training import Example

from spacy_mln.errors import MlnError
from spacy_mln.papers.component import BatchTrained, State
from spacy_mln.papers.kernels import Instance
from spacy_mln.papers.learners.instances import InstanceLearner

MOST_INSTANCES = 20_000  # their kernel matrix takes 3 GB


class Task(Protocol):
    key: str  # of doc.spans

    def candidates(self, doc: Doc) -> list[Span]: ...

    def describe(self, span: Span) -> Instance: ...

    def truth(self, reference: Doc, spans: Sequence[Span]) -> list[bool | None]: ...

    def label(self, positive: bool) -> str | None:
        """None leaves the span out of the result."""


class Detector(BatchTrained):
    def __init__(
        self, nlp: Language, name: str, task: Task, learner: InstanceLearner, most_instances: int
    ) -> None:
        if not 1 < most_instances <= MOST_INSTANCES:
            raise MlnError(f"most_instances must be from 2 to {MOST_INSTANCES:,}, not {most_instances}")
        super().__init__(nlp, name)
        self.task, self.learner, self.most_instances = task, learner, most_instances

    def _candidates(self, doc: Doc) -> list[Span]:
        if len(doc) and not (doc.has_annotation("DEP") and doc.has_annotation("TAG")):
            raise MlnError(
                f"{self.name} reads tags and parse trees: add it to a pipeline such as en_core_web_sm"
            )
        return self.task.candidates(doc)

    def labelled(self, examples: Iterable[Example]) -> list[tuple[Span, bool]]:
        """The annotated candidates, in a fixed random order."""
        found = []
        for example in examples:
            spans = self._candidates(example.predicted)
            answers = zip(spans, self.task.truth(example.reference, spans), strict=True)
            found += [(span, answer) for span, answer in answers if answer is not None]
        return [found[place] for place in np.random.default_rng(0).permutation(len(found))]

    def learn(self, examples: Sequence[Example]) -> State:
        labelled = self.labelled(examples)[: self.most_instances]
        labels = np.array([answer for _, answer in labelled], bool)
        if labels.all() or not labels.any():
            raise MlnError(f"{self.name}: the examples need both positive and negative cases")
        return self.learner.fit([self.task.describe(span) for span, _ in labelled], labels)

    def margins(self, spans: Sequence[Span]) -> np.ndarray:
        instances = [self.task.describe(span) for span in spans]
        return self.learner.margins(self.trained(), instances) if spans else np.zeros(0)

    def predict(self, docs: Sequence[Doc]) -> list[list[tuple[Span, float]]]:
        self.trained()
        candidates = [self._candidates(doc) for doc in docs]
        margins = iter(self.margins([span for spans in candidates for span in spans]).tolist())
        return [list(zip(spans, margins, strict=False)) for spans in candidates]

    def set_annotations(self, docs: Sequence[Doc], predictions: Sequence[list[tuple[Span, float]]]) -> None:
        for doc, scored in zip(docs, predictions, strict=True):
            kept = [
                (span, margin, label) for span, margin in scored if (label := self.task.label(margin > 0))
            ]
            doc.spans[self.task.key] = SpanGroup(
                doc,
                name=self.task.key,
                spans=[Span(doc, span.start, span.end, label) for span, _, label in kept],
                attrs={"scores": [margin for _, margin, _ in kept]},
            )

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, float]:
        labelled = self.labelled(examples)
        truth, found = (
            np.array([answer for _, answer in labelled], bool),
            self.margins([each for each, _ in labelled]) > 0,
        )
        correct = int((truth & found).sum())
        scores = {
            "p": correct / max(found.sum(), 1),
            "r": correct / max(truth.sum(), 1),
            "f": 2 * correct / max(found.sum() + truth.sum(), 1),
            "accuracy": (truth == found).sum() / max(len(truth), 1),
        }
        return {f"{self.task.key}_{name}": float(value) for name, value in scores.items()}
