"""What an annotated Doc teaches the accurate tier's network."""

from collections.abc import Callable

import numpy as np
from spacy.training import Example

from spacy_mln.coref.gold import FOREIGN, UNSURE_PRONOUNS, Annotation
from spacy_mln.coref.model import CorefModel
from spacy_mln.coref.stages import HEADS
from spacy_mln.encoder.lessons import SOME_TYPE, UNKNOWN, UNMARKED, UNSURE, CorefLesson, Marks
from spacy_mln.evidence.batch import Batch
from spacy_mln.lang.accurate.evidence import passages
from spacy_mln.lang.ud.categories import VALUES
from spacy_mln.models.training import weight_of


def _marks_links(annotation: Annotation) -> bool:
    return bool(annotation.linked) or "mentions" in annotation.doc.spans


class Lessons:
    def __init__(
        self, model: CorefModel, annotate: Callable[[Example], Annotation], marks_every_mention: bool
    ) -> None:
        self._annotate, self._marks_every_mention = annotate, marks_every_mention
        self.types = model.lifted(HEADS).label_names
        # The network tags words where no rule file does.
        decided = {stage.query for stage in model.rulebook.stages}
        self.classes = {name: VALUES[name] for name in model.plugin.gold_labels if name not in decided}

    def of(self, example: Example, batch: Batch) -> CorefLesson | None:
        annotation = self._annotate(example)
        classes = self._classes(annotation, batch)
        if not (_marks_links(annotation) or (classes >= 0).any()):
            return None
        ((_, passage),) = passages(batch, with_voices=True)
        marks = Marks(*self._mentions(annotation, batch), *self._entities(annotation, batch), classes)
        return CorefLesson(passage, marks, bool(annotation.doc.user_data.get(FOREIGN)), weight_of(example))

    def _mentions(self, annotation: Annotation, batch: Batch) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        types, before, after = np.full((3, len(batch.tokens)), UNKNOWN, np.int16)
        if not annotation.partial and (marked := annotation.mentions or annotation.linked):
            if annotation.mentions and self._marks_every_mention:
                types[:] = 0
            (heads, first, last), labels = annotation.by_head(batch, marked)
            names = (annotation.type_of(label, self.types) for label in labels)
            types[heads] = [self.types.index(name) if name else SOME_TYPE for name in names]
            before[heads], after[heads] = heads - first, last - heads
        return types, before, after

    def _entities(self, annotation: Annotation, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        doubted = bool(annotation.doc.user_data.get(UNSURE_PRONOUNS))
        entities = np.where(annotation.unsure(batch) | doubted, UNSURE, UNMARKED).astype(np.int32)
        if annotation.linked:
            spans, _ = annotation.by_head(batch, annotation.linked)
            entities[spans.head] = annotation.entities(batch, spans)
        if annotation.partial:
            # Where each word of a name is marked, the last stands for it.
            entities[:-1][(entities[:-1] >= 0) & (entities[:-1] == entities[1:])] = UNSURE
        complete = _marks_links(annotation) and not annotation.partial and not doubted
        return entities, (entities >= 0) | complete

    def _classes(self, annotation: Annotation, batch: Batch) -> np.ndarray:
        classes = np.full((len(batch.tokens), len(self.classes)), -1, np.int8)
        for column, (name, values) in enumerate(self.classes.items()):
            if labels := annotation.word_labels(name):
                ours = annotation.alignment(batch).labels(labels)
                classes[:, column] = [values.index(each) if each in values else -1 for each in ours]
        return classes
